"""Gestures from clips of video, by the networks that `train --arch` makes."""
