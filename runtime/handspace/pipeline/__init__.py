"""The per-frame step, and the threads around it."""
