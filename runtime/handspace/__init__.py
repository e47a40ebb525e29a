"""Handspace: move, turn, scale and lock virtual objects with hand gestures."""
