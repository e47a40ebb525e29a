"""Hands in metres: the distance between your two index fingertips, as a caption.

usage: python examples/tape_measure.py [SOURCE]
"""

import math
import sys

import handspace

INDEX_TIP = 8
app = handspace.App(*sys.argv[1:2], recognition=handspace.Recognition(gestures="off"))
lengths_m = [0.0]


@app.on_frame
def measure(update: handspace.Update) -> None:
    app.caption = "Show both hands"
    if update.hands and len(update.hands.hands) == 2:
        lengths_m.append(math.dist(*(h.joints_in_world_m[INDEX_TIP] for h in update.hands.hands)))
        app.caption = f"{100 * lengths_m[-1]:.0f} cm"


app.run()
print(f"longest: {100 * max(lengths_m):.1f} cm")
