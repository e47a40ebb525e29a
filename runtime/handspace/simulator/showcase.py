"""The demonstration: a tidy wearer does all 40 gestures, so ordered that each has an effect."""

from dataclasses import replace

from handspace.gestures.vocabulary import BY_NAME, BY_NUMBER, Gesture
from handspace.simulator.body import Style
from handspace.simulator.lighting import Light
from handspace.simulator.source import Setting, SimulatedSource
from handspace.simulator.wearer import Wearer

ORDER = """
    speed_4 move_left move_right speed_5 move_up move_down speed_6 move_away move_toward
    speed_7 roll_cw roll_ccw speed_8 pitch_cw pitch_ccw speed_9 yaw_cw yaw_ccw
    speed_10 scale_up scale_down scale_x_up scale_x_down scale_y_up scale_y_down
    scale_z_up scale_z_down
    insert l_shape little_finger ok lock unlock bounce speed_3 speed_2 speed_1
    two_thumbs erase_all love
"""
"""Each speed is followed by steps that show it, and the help comes last as it covers the view."""
_SEED = 4


class Showcase:
    def __init__(self, size: tuple[int, int] = (1280, 720), fps: float = 30.0) -> None:
        # The hands keep to one side, so that they do not hide the object.
        style = Style(tempo=1.3, sloppiness=0.0, head_motion=0.25, gaze_down_deg=19, aside_m=0.15)
        script = [BY_NAME[name].number for name in ORDER.split()]
        self.wearer = Wearer(_SEED, script, style=style)
        setting = Setting.sample(_SEED, Light.DAY, tone=0.4, traffic=False)
        complexion = replace(setting.complexion, cuff_m=0.12)
        setting = replace(setting, complexion=complexion, caches_room=True)
        self.source = SimulatedSource(self.wearer, setting, size, fps)

    def gesture_at(self, time_s: float) -> tuple[int, Gesture]:
        """What is being shown or is about to be, and its place in the order, from 1."""
        spans, ends_s = self.wearer.spans, self.wearer.turn_ends_s
        place = min(sum(end_s < time_s for end_s in ends_s), len(spans) - 1)
        return place + 1, BY_NUMBER[spans[place].number]

    def caption_at(self, time_s: float) -> str:
        place, gesture = self.gesture_at(time_s)
        name = gesture.name.replace("_", " ").capitalize()
        return f"{place}/{len(self.wearer.spans)}  {name}: {gesture.how}"
