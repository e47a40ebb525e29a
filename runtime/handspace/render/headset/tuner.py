"""Adjusts the rig from inside the headset, with keys that can be found by touch."""

import logging
from dataclasses import replace
from pathlib import Path

from handspace.errors import InputError
from handspace.interaction.desk import DeskInput
from handspace.render.headset.rig import SETTINGS, read_rig, update_rig

ADJUST_KEY = "r"
ADJUST_RIG = "adjust_rig"
log = logging.getLogger(__name__)


class Tuner:
    """While it is on, it takes the arrow keys and undo. Every change is stored at once."""

    def __init__(self, path: Path, with_screen: bool) -> None:
        self._path = path
        self.rig = self._rig_before = read_rig(path)
        if not path.exists():
            log.warning("There is no %s yet; press %s to adjust the default rig", path, ADJUST_KEY)
        self._names = [
            name
            for name, setting in SETTINGS.items()
            if name != "monitor" and (with_screen or not setting.screen_only)
        ]
        self._chosen = 0
        self._adjusting = False
        self._unsaved: dict[str, float] = {}

    @property
    def caption(self) -> str | None:
        if not self._adjusting:
            return None
        name = self._names[self._chosen]
        keys = f"Up, Down: choose. Left, Right: change. u: undo. {ADJUST_KEY}: done"
        warning = f"NOT SAVED: cannot write {self._path}. " if self._unsaved else ""
        return f"{warning}{name} = {getattr(self.rig, name):g} ({SETTINGS[name].meaning}). {keys}"

    def take(self, entry: DeskInput) -> bool:
        """Whether the input was meant for the rig."""
        name = self._names[self._chosen]
        if entry == ADJUST_RIG:
            self._adjusting, self._rig_before = not self._adjusting, self.rig
        elif not self._adjusting:
            return False
        elif entry in ("move_up", "move_down"):
            self._chosen = (self._chosen + (1 if entry == "move_down" else -1)) % len(self._names)
        elif entry in ("move_left", "move_right"):
            setting = SETTINGS[name]
            value = getattr(self.rig, name) + setting.step * (1 if entry == "move_right" else -1)
            self._set(name, min(max(round(value, 6), setting.low), setting.high))
        elif entry == "undo":
            self._set(name, getattr(self._rig_before, name))
        else:
            return False
        return True

    def _set(self, name: str, value: float) -> None:
        self.rig = replace(self.rig, **{name: value})
        self._unsaved[name] = value
        try:
            update_rig(self._path, self._unsaved)
        except (OSError, InputError) as error:  # The wearer must not lose the picture over this.
            log.warning("%s = %g is not saved: %s", name, value, error)
        else:
            self._unsaved.clear()
