"""`inputs.jsonl`: a recording's keys and mouse actions, by the number of the picture they met."""

import json
import math
from collections import defaultdict
from typing import Any

from handspace.dataset.documents import loads_json, without_comments
from handspace.dataset.rows import TextFile
from handspace.errors import InputError
from handspace.interaction.commands import COMMANDS
from handspace.interaction.desk import Click, DeskInput, Drag

NAME = "inputs.jsonl"


def input_line(picture: int, action: DeskInput) -> str:
    fields: dict[str, Any] = {"command": action}
    if isinstance(action, Click):
        fields = {"click": action.pixel}
    elif isinstance(action, Drag):
        fields = {"turn" if action.turning else "drag": action.shift_px}
    return json.dumps({"picture": picture} | fields) + "\n"


def read_inputs(file: TextFile | None) -> dict[int, list[DeskInput]]:
    inputs: defaultdict[int, list[DeskInput]] = defaultdict(list)
    for number, line in enumerate(without_comments(file.text).splitlines() if file else (), 1):
        try:
            if line.strip():
                fields = loads_json(line)
                inputs[int(fields.pop("picture"))].append(_action(*fields.popitem()))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            assert file
            problem = "is no picture with a command, click, drag or turn; mend or remove the line"
            raise InputError(file.path, problem, number) from error
    return inputs


def _action(kind: str, value: Any) -> DeskInput:
    if kind == "command" and value in COMMANDS:
        return str(value)
    x, y = map(float, value)
    if not math.isfinite(x + y):
        raise ValueError(value)
    return Click((x, y)) if kind == "click" else Drag((x, y), {"drag": False, "turn": True}[kind])
