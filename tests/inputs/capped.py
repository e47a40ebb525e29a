"""Opens each file that it is given under a cap on memory and CPU time, and prints the refusal."""

import json
import resource
import signal
import sys
from pathlib import Path

import psutil

import handspace.interaction.mesh_files
import handspace.sources.video  # noqa: F401
from handspace.dataset.calibration import read_calibration
from handspace.dataset.skeletons import read_skeletons
from handspace.dataset.trajectory import read_trajectory
from handspace.errors import InputError
from handspace.interaction.config import load_config
from handspace.interaction.models import load_model
from handspace.interaction.scene_file import read_scene
from handspace.sources.open import open_source
from handspace.tracking.map_file import load_map

SPARE_BYTES, CPU_S = 400 << 20, 10
READERS = {
    ".yaml": read_calibration, ".txt": read_trajectory, ".toml": load_config, ".json": read_scene,
    ".map": load_map, ".npz": read_skeletons, ".zip": read_skeletons,
    ".obj": load_model, ".gltf": load_model, ".glb": load_model,
}  # fmt: skip

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + SPARE_BYTES,) * 2)
for path in map(Path, sys.argv[1:]):
    signal.setitimer(signal.ITIMER_PROF, CPU_S)  # which ends the process
    try:
        READERS.get(path.suffix, open_source)(path)
        outcome = "it opened"
    except InputError as error:
        outcome = error.problem
    print(json.dumps([path.name, outcome]), flush=True)
