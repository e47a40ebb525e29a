"""Which colour and depth pictures make each frame."""

import logging
import re
import statistics
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from handspace.dataset.pictures import PICTURE_SUFFIXES
from handspace.dataset.rows import Row, TextFile, is_number, read_table
from handspace.errors import InputError

_MAX_PAIR_OFFSET_S = 0.02  # as in the TUM benchmark's own tools
_SHORTEST_STEP_S = 0.002  # no RGB-D camera takes 500 pictures a second
_TIME, _FILE = "(t|time|timestamp)", "(file|filename|name|path|image)"
_LIST_COLUMNS = (_TIME, f"(rgb|colou?r|depth){_FILE}?|{_FILE}")
_PAIR_COLUMNS = (
    f"(rgb|colou?r)?{_TIME}|{_TIME}(rgb|colou?r)", f"(rgb|colou?r){_FILE}?",
    f"depth{_TIME}|{_TIME}depth", f"depth{_FILE}?",
)  # fmt: skip
_DIGITS = re.compile(r"(\d+(?:\.\d+)?)")
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class FrameFiles:
    time_s: float
    """Of the colour picture; depth may be on another clock."""
    colour: str
    depth: str | None


_Listed = tuple[int, FrameFiles]
"""A frame and its line."""


def read_associations(file: TextFile, depth_first: bool = False) -> list[FrameFiles]:
    """Frames in order of time. `depth_first` settles rows whose names do not say which is which."""
    frames = []
    for row in read_table(file, _PAIR_COLUMNS, _is_value):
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
    rows = read_table(file, _LIST_COLUMNS, _is_value)
    return _in_order(
        file, [(r.line, FrameFiles(*_pictures(r, "time file")[0], None)) for r in rows]
    )


def _is_value(field: str) -> bool:
    """A first row that has lost its time must not pass for a header."""
    return is_number(field) or (_is_picture(field) and bool(_DIGITS.search(field)))


def _is_picture(field: str) -> bool:
    return field.lower().endswith(PICTURE_SUFFIXES)


def _pictures(row: Row, expected: str) -> list[tuple[float, str]]:
    """A name runs up to its picture suffix, so it may have spaces in it."""
    pictures, start = [], 0
    for end, field in enumerate(row.fields, 1):
        if end - start > 1 and _is_picture(field):
            if not is_number(row.fields[start]) or is_number(row.fields[start + 1]):
                break
            pictures.append((row.time_s(start), row.text(start + 1, end)))
            start = end
    if start != len(row.fields) or 2 * len(pictures) != len(expected.split()):
        raise row.error(f"expected `{expected}`, found {' '.join(row.fields)[:60]!r}")
    return pictures


def _depth_likeness(name: str) -> int:
    """Names such as `aligned_depth_to_color/1.png` and `rgbd/rgb/1.png` both occur."""
    name = name.lower()
    return 2 * name.count("depth") - bool(re.search(r"rgb(?!d)|colou?r|\.jpe?g$", name))


def _in_order(file: TextFile, listed: list[_Listed]) -> list[FrameFiles]:
    if not listed:
        raise InputError(file.path, "lists no frames")
    numbered = _by_file_number(listed)
    if _are_durations(given_s := [frame.time_s for _, frame in numbered]):
        _log.warning(
            "%s: its times are too close together to be capture times; each is read as the time"
            " since the frame before, in the order of the files' numbers", file.path,
        )  # fmt: skip
        pairs = zip(numbered, accumulate(given_s), strict=True)
        return [replace(frame, time_s=round(time_s, 9)) for (_, frame), time_s in pairs]
    # Rows that are in order of time outvote the files' numbers.
    if any(later.time_s < earlier.time_s for (_, earlier), (_, later) in pairwise(listed)):
        for (_, earlier), (line, later) in pairwise(numbered):
            if later.time_s < earlier.time_s:
                raise InputError(
                    file.path,
                    "time goes backwards while the files' numbers rise, so the order is"
                    " ambiguous; give each frame's capture time in seconds",
                    line,
                )
    frames: dict[float, FrameFiles] = {}
    for line, frame in listed:
        if (known := frames.setdefault(frame.time_s, frame)).colour != frame.colour:
            raise InputError(
                file.path, f"two pictures have the time {frame.time_s}; give each its own", line
            )
        frames[frame.time_s] = min(known, frame, key=lambda one: one.depth or "")
    return [frames[time_s] for time_s in sorted(frames)]


def _by_file_number(listed: list[_Listed]) -> list[_Listed]:
    """Empty unless each picture has its own name, and these differ only in their last number."""
    by_number: dict[float, _Listed] = {}
    stems = set()
    for line, frame in listed:
        *stem, number, _ = ["", "", *_DIGITS.split(frame.colour.lower())]
        stems.add(tuple(stem))
        if len(stems) > 1 or not number:
            return []
        if by_number.setdefault(float(number), (line, frame))[1] != frame:
            return []
    return [by_number[number] for number in sorted(by_number)]


def _are_durations(given_s: Sequence[float]) -> bool:
    """Some capture scripts log how long each frame took, in place of when it was taken."""
    if len(given_s) < 4 or given_s[0] < 0 or min(given_s[1:]) <= 0 or max(given_s) >= 1:
        return False
    steps_s = [later - earlier for earlier, later in pairwise(sorted(given_s))]
    rising = all(earlier < later for earlier, later in pairwise(given_s))
    return not rising and statistics.median(steps_s) < _SHORTEST_STEP_S
