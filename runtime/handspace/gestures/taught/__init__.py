"""Gestures that the wearer teaches from a few examples."""
