"""Output to a headset: a side-by-side screen, or OpenXR."""
