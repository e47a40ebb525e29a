"""The names in a sequence, and the extra file that holds what VOEDH has no place for."""

import json
import math
from dataclasses import asdict, dataclass
from enum import StrEnum

from handspace.dataset.documents import loads_json, parse_document
from handspace.dataset.rows import TextFile
from handspace.errors import InputError

ASSOCIATIONS = "associations.txt"
POSES = "groundtruth.txt"
LABELS = "gestureinforamtion.txt"  # the paper's spelling
CALIBRATION = "calibration.yaml"
MANIFEST = "handspace.json"
USAGE = "usage.txt"
TUM_COLOUR_LIST = "rgb.txt"
TUM_DEPTH_LIST = "depth.txt"

ASSOCIATION_NAMES = (ASSOCIATIONS, "association.txt", "associate.txt", "associated.txt")
LABEL_NAMES = (LABELS, "gestureinformation.txt")
CALIBRATION_NAMES = (CALIBRATION, "calibration.yml")
ARCHIVE_SUFFIXES = (".tgz", ".tar.gz", ".tar")

MANIFEST_VERSION = 1


class LabelOrigin(StrEnum):
    SIMULATED = "simulated"
    PROMPTED = "prompted"
    MODEL = "model-labelled"


@dataclass(frozen=True)
class Manifest:
    label_origin: LabelOrigin | None = None
    up_in_world: tuple[float, float, float] | None = None
    has_depth: bool = True
    """False when the depth pictures are blank, and only keep the layout."""
    faces_user: bool = False
    complete: bool = True
    """False while it is being written, and so after a crash."""

    def to_json(self) -> str:
        return json.dumps({"version": MANIFEST_VERSION, **asdict(self)}, indent=2) + "\n"


def read_manifest(file: TextFile) -> Manifest:
    """Unknown keys are ignored, so that a release can add some without a new version."""
    fields = parse_document(file, loads_json, "JSON")
    try:
        if int(fields["version"]) > MANIFEST_VERSION:
            raise InputError(file.path, "was written by a newer Handspace; upgrade to open it")
        origin, up = fields.get("label_origin"), fields.get("up_in_world")
        if up is not None:
            x, y, z = up = tuple(map(float, up))
            if not 0.99 < math.hypot(x, y, z) < 1.01:
                raise ValueError("up_in_world is not a unit vector")
        flags = {
            key: fields[key] for key in ("has_depth", "faces_user", "complete") if key in fields
        }
        if not all(isinstance(flag, bool) for flag in flags.values()):
            raise ValueError("expected true or false")
        return Manifest(LabelOrigin(str(origin).strip().lower()) if origin else None, up, **flags)
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise InputError(file.path, f"is damaged ({error}); mend or delete it") from None


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(ARCHIVE_SUFFIXES)


def sequence_name(file_name: str) -> str:
    """The name of a folder, or of an archive without its suffix."""
    for suffix in ARCHIVE_SUFFIXES:
        if file_name.lower().endswith(suffix):
            return file_name[: -len(suffix)]
    return file_name
