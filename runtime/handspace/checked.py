"""Settings from users' programs, held to their annotations as the command line's are."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from handspace.errors import HandspaceError


class Checked:
    """For a frozen dataclass. A path may come as text, and a misspelt choice is refused."""

    def __post_init__(self: Any) -> None:
        for field in fields(self):
            value, kinds = getattr(self, field.name), (field.type, *get_args(field.type))
            if value is None and type(None) in kinds:
                continue
            if Path in kinds:
                object.__setattr__(self, field.name, Path(value))
            for choices in (get_args(kind) for kind in kinds if get_origin(kind) is Literal):
                if value not in choices:
                    name = f"{type(self).__name__}.{field.name}"
                    raise HandspaceError(f"{name} is {value!r}; choose from {', '.join(choices)}")
