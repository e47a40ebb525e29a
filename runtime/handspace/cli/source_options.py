"""The options of every command that reads a source."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from handspace.sources.options import DEFAULT_FOV_DEG, SourceOptions


def not_nan(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and math.isnan(value):  # it passes every range
        raise click.BadParameter("must be a number")
    return value


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the options, and passes them on as `source: SourceOptions`."""

    @click.option(
        "--calibration", type=click.Path(path_type=Path), metavar="FILE",
        help="The camera's calibration, in ORB-SLAM, OpenCV, ROS or Kalibr style.",
    )  # fmt: skip
    @click.option(
        "--depth-scale", type=click.FloatRange(1e-3, 1e6), metavar="UNITS", callback=not_nan,
        help="Stored depth units a metre: 1000 for millimetres.",
    )  # fmt: skip
    @click.option(
        "--fov", type=click.FloatRange(5, 170), metavar="DEGREES", callback=not_nan,
        default=DEFAULT_FOV_DEG, show_default=True,
        help="Field of view across the longer side of a video or photo.",
    )  # fmt: skip
    @functools.wraps(command)
    def with_source(
        *args: Any, calibration: Path | None, depth_scale: float | None, fov: float, **kwargs: Any
    ) -> Any:
        return command(*args, source=SourceOptions(calibration, depth_scale, fov), **kwargs)

    return with_source
