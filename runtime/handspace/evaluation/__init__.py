"""Score trajectories and gestures against the truth."""
