"""Cameras, sequences, videos and photos, all as streams of frames."""
