import os
import subprocess
import sys

from samples import make_frames, write_sequence


def test_compiling_is_announced_and_happens_once(tmp_path):
    command = [
        sys.executable,
        "-m",
        "handspace",
        "inspect",
        write_sequence(tmp_path / "take", make_frames(2)),
    ]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    first, second = (
        subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        for _ in range(2)
    )
    assert first.stderr.count("Compiling") == 1
    assert (second.stdout, second.stderr) == (first.stdout, "")
