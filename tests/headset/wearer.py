"""An OpenXR client, which the tests start with Monado's libraries. It runs until it gets a line.

With `live`, the camera keeps sending pictures. With `once`, it sends one; then each display frame
prints the red spot's place in the left swapchain, and the head's rotation at exposure and now.
"""

import json
import os
import select
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import xr

from handspace.errors import SetupError
from handspace.interaction.view import View
from handspace.render.headset.painter import Painter
from handspace.render.headset.renderer import HeadsetRenderer
from handspace.render.headset.rig import read_rig
from handspace.tracking.estimate import PoseEstimate
from headset.scenery import CAMERA, find_spot, photograph


def report_painting(exposed_s):
    """Asks the runtime by itself where the head is, and reads back what was painted."""
    wait_frame, paint, rotations = xr.wait_frame, Painter.paint, []

    def waiting(session):
        state = wait_frame(session)
        head, room = (
            xr.create_reference_space(session, xr.ReferenceSpaceCreateInfo(kind))
            for kind in (xr.ReferenceSpaceType.VIEW, xr.ReferenceSpaceType.LOCAL)
        )
        moment = xr.timespec(*divmod(round(exposed_s * 1e9), 10**9))
        exposed = xr.convert_timespec_time_to_time_khr(session.instance, moment).value
        times = (exposed, state.predicted_display_time)
        rotations[:] = [list(xr.locate_space(head, room, at).pose.orientation) for at in times]
        xr.destroy_space(head)
        xr.destroy_space(room)
        return state

    def painting(painter, eye, turn, target, viewport):
        paint(painter, eye, turn, target, viewport)
        if eye.side == 0:
            picture = np.frombuffer(target.read(), np.uint8).reshape(*target.size[::-1], 3)[::-1]
            print(json.dumps([find_spot(picture, 0).tolist(), *rotations]), flush=True)

    xr.wait_frame, Painter.paint = waiting, painting


def main(mode, points, rig):
    frame, stopped_at_s = photograph(json.loads(points)), []

    def clock():
        return stopped_at_s[0] if stopped_at_s else time.monotonic()

    def draw():
        now_s = clock()
        pose = PoseEstimate(now_s, np.eye(4))
        renderer.draw(replace(frame, time_s=now_s), pose, View(), guides=False)

    window = "DISPLAY" in os.environ
    with HeadsetRenderer(CAMERA, "openxr", window, rig=Path(rig), clock=clock) as renderer:
        if mode == "once":
            stopped_at_s.append(time.monotonic())
            report_painting(clock() - read_rig(Path(rig)).camera_delay_ms / 1000)
        draw()
        stopped_at_s.clear()
        while not (renderer.quit_requested or select.select([sys.stdin], [], [], 0.002)[0]):
            (renderer.refresh if mode == "once" else draw)()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except SetupError as error:
        sys.exit(str(error))
