"""Skeleton data sets in their own formats: SHREC2019, Jackknife-LM and .npz."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from handspace.dataset.rows import Row, TextFile, is_number, read_table
from handspace.dataset.skeleton_files import MAX_SET_BYTES, parse_json, read_members
from handspace.dataset.skeleton_set import PALM_AND_TIPS_OF_21, Sample, SkeletonSet
from handspace.dataset.zips import ARRAY_ERRORS, open_arrays
from handspace.errors import InputError

_FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")
_SHREC2019_JOINTS = (
    "Palm",
    *(f"{finger}_{joint}" for finger in _FINGERS for joint in ("Metac", "Intermed", "tip")),
)
_PALM_AND_TIPS = ("palm", *(f"{finger.lower()}_tip" for finger in _FINGERS))
_JACKKNIFE_JOINTS = 21


def read_skeletons(path: Path) -> SkeletonSet:
    if not path.exists():
        raise InputError(path, "no such file or folder")
    if path.is_file() and path.suffix.lower() == ".npz":
        found = _read_npz(path)
    elif path.is_dir() or path.suffix.lower() == ".zip":
        found = _read_jackknife(path) or _read_shrec2019(path)
    else:
        found = SkeletonSet(path, [], ())
    if not found.samples:
        raise InputError(
            path,
            "has no skeleton samples; give SHREC2019 (PERSON/CLASS-N.json) or Jackknife-LM"
            " (Sub_ID/CLASS/ex_N.txt) as a folder or zip, an .npz, or taught gestures",
        )
    return found


def _read_shrec2019(path: Path) -> SkeletonSet:
    samples = [_shrec2019_sample(file) for file in read_members(path, "*-[0-9]*.json")]
    # The published split: U1 and U2 are groups of people, and the smaller one is tested.
    test_person = "U2" if {sample.person for sample in samples} == {"U1", "U2"} else None
    return SkeletonSet(path, samples, (0, 3, 6, 9, 12, 15), test_person=test_person)


def _shrec2019_sample(file: TextFile) -> Sample:
    document, tracks = parse_json(file), []
    for joint in _SHREC2019_JOINTS:
        try:
            strokes = document["paths"][joint.lower()]["strokes"]
            points = [(at["x"], at["y"], at["z"]) for at in strokes]
            tracks.append(np.array(points, np.float64).reshape(len(points), 3))
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            problem = f"needs paths.{joint}.strokes, a list of points with numbers x, y and z"
            raise InputError(file.path, problem) from error
        if len(tracks[-1]) != len(tracks[0]):
            problem = f"{joint} has {len(points)} frames but Palm has {len(tracks[0])}"
            raise InputError(file.path, problem)
    person, label = file.path.resolve().parent.name, re.sub(r"-\d[^-]*$", "", file.path.stem)
    return Sample(f"{person}/{file.path.name}", label, person, np.stack(tracks, axis=1))


def _read_jackknife(path: Path) -> SkeletonSet | None:
    samples = [_jackknife_sample(file) for file in read_members(path, "sub_*/*/ex_*.txt")]
    return SkeletonSet(path, samples, PALM_AND_TIPS_OF_21) if samples else None


def _jackknife_sample(file: TextFile) -> Sample:
    """The class is the folder's name. The `####` before each frame reads as a comment."""
    rows = iter(read_table(file))
    first = next((row for row in rows if all(map(is_number, row.fields))), None)
    if first and (len(first.fields) != 1 or not first.number(0).is_integer()):
        raise first.error("expected the number of frames, on the line after the class name")
    points = np.array([_point(row) for row in rows]).reshape(-1, 3)
    if first and len(points) != first.number(0) * _JACKKNIFE_JOINTS:
        raise first.error(
            f"promises {first.fields[0]} frames of {_JACKKNIFE_JOINTS} joints, but {len(points)}"
            " rows of x,y,z follow; restore the file, or move it out of the data set"
        )
    folder = file.path.absolute().parent
    label, person = folder.name, folder.parent.name
    frames = points.reshape(-1, _JACKKNIFE_JOINTS, 3)
    return Sample(f"{person}/{label}/{file.path.name}", label, person, frames)


def _point(row: Row) -> list[float]:
    if len(row.fields) != 3 or not all(map(is_number, row.fields)):
        raise row.error(f"expected three numbers x,y,z, found {' '.join(row.fields)[:60]!r}")
    return [float(field) for field in row.fields]


def _read_npz(path: Path) -> SkeletonSet:
    try:
        with open_arrays(path, MAX_SET_BYTES) as arrays:
            xyz, offsets = arrays["xyz"].astype(np.float64), arrays["offsets"].astype(np.int64)
            joints = [str(name).lower() for name in arrays["joints"]]
            labels, people = list(arrays["label"]), list(arrays["subject"])
    except ARRAY_ERRORS as error:
        problem = "needs the plain arrays xyz, offsets, joints, label and subject"
        raise InputError(path, f"{problem} ({error})") from error
    if xyz.shape[1:] != (len(joints), 3):
        raise InputError(path, f"xyz must be frames x {len(joints)} joints x 3, not {xyz.shape}")
    if missing := [name for name in _PALM_AND_TIPS if name not in joints]:
        raise InputError(path, f"joints must include {', '.join(missing)}")
    if offsets.shape != (len(labels) + 1,) or len(people) != len(labels):
        raise InputError(path, "needs a label and a subject a sample, and one offset more")
    if (np.diff([0, *offsets, len(xyz)]) < 0).any():
        raise InputError(path, f"offsets must rise from 0 to at most {len(xyz)}")
    samples = [
        Sample(str(index), str(labels[index]), str(people[index]), xyz[start:end])
        for index, (start, end) in enumerate(pairwise(offsets))
    ]
    return SkeletonSet(path, samples, tuple(map(joints.index, _PALM_AND_TIPS)))
