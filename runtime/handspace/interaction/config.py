"""The user's config file: which gesture does what, and how grabbing is constrained."""

import difflib
import math
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from handspace.dataset.documents import read_document
from handspace.errors import InputError
from handspace.files import config_folder
from handspace.gestures.vocabulary import BY_NAME, GESTURES, Gesture
from handspace.interaction.commands import COMMANDS

CONFIG_VERSION = 1
UNBOUND = "none"
MOVES = ("free", "horizontal", "vertical", "none")
TURNS = ("free", "upright", "none")


@dataclass(frozen=True)
class GrabSettings:
    enabled: bool = True
    move: str = "free"
    turn: str = "free"
    scale: bool = True
    range_m: float = 10.0
    """A grab takes an object no further than this from the wearer."""


@dataclass(frozen=True)
class Config:
    bindings: Mapping[str, str | None] = field(default_factory=dict)
    """By gesture name, the commands that replace the vocabulary's own."""
    grab: GrabSettings = GrabSettings()

    def command_for(self, gesture: Gesture) -> str | None:
        return self.bindings.get(gesture.name, gesture.command)

    def without_grabbing(self) -> "Config":
        return replace(self, grab=replace(self.grab, enabled=False))


def default_config_path() -> Path:
    return config_folder() / "config.toml"


def load_config(path: Path | None = None) -> Config:
    """A file that is named has to exist; the default one need not."""
    if path is None:
        path = default_config_path()
        if not path.exists():
            return Config()
    document = read_document(path, tomllib.loads, "TOML")
    try:
        sections = {_choice(k, ("version", "gestures", "grab")): v for k, v in document.items()}
        if sections.get("version", CONFIG_VERSION) not in (CONFIG_VERSION, str(CONFIG_VERSION)):
            raise ValueError(f"only version {CONFIG_VERSION} is known; upgrade Handspace")
        return Config(_bindings(_table(sections, "gestures")), _grab(_table(sections, "grab")))
    except ValueError as error:
        raise InputError(path, str(error)) from error


def _table(sections: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(table := sections.get(name, {}), dict):
        raise ValueError(f"{name} must be a table; start it with the line [{name}]")
    return table


def _choice(typed: object, choices: Collection[str]) -> str:
    word = str(typed).strip().lower().replace("-", "_").replace(" ", "_")
    if word in choices:
        return word
    close = difflib.get_close_matches(word, choices, n=1)
    hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
    raise ValueError(f"{typed!r} is not known; {hint}")


def _bindings(table: dict[str, Any]) -> dict[str, str | None]:
    name_of_class = {str(gesture.number): gesture.name for gesture in GESTURES}
    bindings: dict[str, str | None] = {}
    for key, value in table.items():
        name = name_of_class.get(key.lstrip("0")) or _choice(key, BY_NAME)
        if name in bindings:
            raise ValueError(f"{name} is bound twice; remove the line for {key}")
        command = _choice(value or UNBOUND, (*COMMANDS, UNBOUND))
        bindings[name] = None if command == UNBOUND else command
    return bindings


def _grab(table: dict[str, Any]) -> GrabSettings:
    names = [setting.name for setting in fields(GrabSettings)]
    grab = GrabSettings(**{_choice(key, names): value for key, value in table.items()})
    if not (isinstance(grab.enabled, bool) and isinstance(grab.scale, bool)):
        raise ValueError("enabled and scale must be true or false, without quotes")
    if type(grab.range_m) not in (int, float) or not 0 < grab.range_m < math.inf:
        raise ValueError("range_m must be a number of metres above 0, without quotes")
    return replace(grab, move=_choice(grab.move, MOVES), turn=_choice(grab.turn, TURNS))
