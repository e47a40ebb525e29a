"""Gestures as a remote control: one-finger strokes turn pages, and a fist ends the talk.

usage: python examples/slides.py [SOURCE] | your-slide-show
"""

import sys

import handspace

app = handspace.App(sys.argv[1] if sys.argv[1:] else "webcam")

app.on("move_right")(lambda event: print("next", flush=True))
app.on("move_left")(lambda event: print("previous", flush=True))
app.on("lock")(lambda event: app.stop())

app.run()
