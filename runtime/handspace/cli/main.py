"""The `handspace` command."""

import atexit
import gc
import logging
import sys
from importlib import import_module

import click

from handspace.errors import HandspaceError

COMMANDS = (
    "demo", "live", "record", "replay", "simulate", "track", "detect", "inspect",
    "evaluate", "train", "teach", "compare", "doctor",
)  # fmt: skip


class _Commands(click.Group):
    """Each command is `command` in the module of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"handspace.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="handspace")
def handspace() -> None:
    """Move, turn, scale and lock virtual objects with hand gestures."""


def main() -> None:
    # Searching all the libraries for garbage would cost a fifth of a short run, as they load and
    # again on the way out. Young garbage is collected as ever.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("handspace").setLevel(logging.INFO)
    try:
        handspace(prog_name="handspace")
    except HandspaceError as error:
        sys.exit(f"handspace: {error}")
    except ImportError as error:
        if "cannot open shared object" not in str(error):  # OpenCV itself links to GL
            raise
        sys.exit(f"handspace: {error}; install the packages libgl1, libegl1 and libglib2.0-0")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"handspace: {place}{error.strerror or error}")
