"""Your own model, and a gesture of your own: both thumbs up puts it back to its first size.

usage: python examples/own_model.py [SOURCE [MODEL.glb]]
"""

import sys
from dataclasses import replace

import handspace

app = handspace.App(*sys.argv[1:2], objects=sys.argv[2:] or ["teapot"])


@app.on("two_thumbs")
def reset_size(event: handspace.GestureEvent) -> None:
    if item := app.scene.selected:
        app.scene = app.scene.with_object(replace(item, scale=(1, 1, 1)))
        app.say("Back to its first size")
        print(f"reset {item.model} from {item.scale[0]:.2f}")


app.run()
