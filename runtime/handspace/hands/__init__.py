"""Find hands, follow them and lift them to 3D."""
