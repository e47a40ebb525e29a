"""The camera's pose, the map and its planes."""
