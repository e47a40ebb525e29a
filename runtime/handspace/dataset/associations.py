"""Which colour and depth pictures make each frame."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from handspace.dataset.pictures import PICTURE_SUFFIXES
from handspace.dataset.rows import Row, TextFile, is_number, read_table
from handspace.errors import InputError

_MAX_PAIR_OFFSET_S = 0.02  # as in the TUM benchmark's own tools


@dataclass(frozen=True, slots=True)
class FrameFiles:
    time_s: float
    """Of the colour picture; depth may be on another clock."""
    colour: str
    depth: str | None


def read_associations(file: TextFile, depth_first: bool = False) -> list[FrameFiles]:
    """Frames in order of time. `depth_first` settles rows whose names do not say which is which."""
    frames = []
    for row in read_table(file):
        first, second = _pictures(row, "time rgb-file time depth-file")
        lean = _depth_likeness(first[1]) - _depth_likeness(second[1])
        colour, depth = (
            (second, first) if lean > 0 or (not lean and depth_first) else (first, second)
        )
        frames.append((row.line, FrameFiles(*colour, depth[1])))
    return _in_order(file, frames)


def read_tum_lists(colour_list: TextFile, depth_list: TextFile | None) -> list[FrameFiles]:
    """Pairs each colour picture with the depth nearest in time, and drops those with none."""
    colours = _read_list(colour_list)
    if depth_list is None:
        return colours
    depths = _read_list(depth_list)
    times_s = [depth.time_s for depth in depths]
    frames = []
    for frame in colours:
        after = bisect_left(times_s, frame.time_s)
        offset_s, name = min(
            (abs(depth.time_s - frame.time_s), depth.colour)
            for depth in depths[max(after - 1, 0) : after + 1]
        )
        if offset_s <= _MAX_PAIR_OFFSET_S:
            frames.append(replace(frame, depth=name))
    if not frames:
        raise InputError(
            depth_list.path,
            f"no time is within {_MAX_PAIR_OFFSET_S} s of one in {colour_list.path.name};"
            " if they are on different clocks, pair them in associations.txt",
        )
    return frames


def association_row(frame: FrameFiles) -> str:
    return f"{frame.time_s:.6f} {frame.colour} {frame.time_s:.6f} {frame.depth}\n"


def _read_list(file: TextFile) -> list[FrameFiles]:
    rows = read_table(file)
    return _in_order(
        file, ((r.line, FrameFiles(*_pictures(r, "time file")[0], None)) for r in rows)
    )


def _pictures(row: Row, expected: str) -> list[tuple[float, str]]:
    """A name runs up to its picture suffix, so it may have spaces in it."""
    pictures, start = [], 0
    for end, field in enumerate(row.fields, 1):
        if end - start > 1 and field.lower().endswith(PICTURE_SUFFIXES):
            if not is_number(row.fields[start]) or is_number(row.fields[start + 1]):
                break
            pictures.append((row.time_s(start), " ".join(row.fields[start + 1 : end])))
            start = end
    if start != len(row.fields) or 2 * len(pictures) != len(expected.split()):
        raise row.error(f"expected `{expected}`, found {' '.join(row.fields)[:60]!r}")
    return pictures


def _depth_likeness(name: str) -> int:
    """Names such as `aligned_depth_to_color/1.png` and `rgbd/rgb/1.png` both occur."""
    name = name.lower()
    return 2 * name.count("depth") - bool(re.search(r"rgb(?!d)|colou?r|\.jpe?g$", name))


def _in_order(file: TextFile, rows: Iterable[tuple[int, FrameFiles]]) -> list[FrameFiles]:
    listed = list(rows)
    if not listed:
        raise InputError(file.path, "lists no frames")
    numbers = [re.findall(r"\d+(?:\.\d+)?", frame.colour) for _, frame in listed]
    if all(numbers) and all(float(a[-1]) < float(b[-1]) for a, b in pairwise(numbers)):
        for (_, earlier), (line, frame) in pairwise(listed):
            if frame.time_s < earlier.time_s:
                raise InputError(
                    file.path,
                    "time goes backwards while the files' numbers rise, so the order is"
                    " ambiguous; give each frame's capture time in seconds",
                    line,
                )
    frames: dict[float, FrameFiles] = {}
    for line, frame in listed:
        if frames.setdefault(frame.time_s, frame).colour != frame.colour:
            raise InputError(
                file.path, f"two pictures have the time {frame.time_s}; give each its own", line
            )
    return [frames[time_s] for time_s in sorted(frames)]
