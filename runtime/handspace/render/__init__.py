"""Draw the scene over the camera's picture. GL conventions stay in this package."""
