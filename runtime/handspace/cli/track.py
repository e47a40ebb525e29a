"""`handspace track`"""

import json
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handspace.cli.source_options import source_options
from handspace.errors import InputError
from handspace.files import refuse_overwrite, replacing
from handspace.sources.options import SourceOptions

if TYPE_CHECKING:
    from handspace.tracking.slam import SlamTracker

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("track")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--out", type=_FILE, required=True, help="The TUM trajectory to write.")
@click.option(
    "--map", "map_path", type=_FILE,
    help="Track in this saved map. If there is none yet, the new map is saved here.",
)  # fmt: skip
@click.option("--extend-map", is_flag=True, help="Save what this run adds to an existing map.")
@click.option("--mesh", type=_FILE, metavar="FILE.ply", help="Write the room's coloured surface.")
@click.option("--no-hands", is_flag=True, help="Do not look for hands to leave out.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--force", is_flag=True, help="Replace the trajectory and the mesh if they exist.")
@source_options
def command(
    path: Path, out: Path, map_path: Path | None, extend_map: bool, mesh: Path | None,
    no_hands: bool, as_json: bool, force: bool, source: SourceOptions,
) -> None:  # fmt: skip
    """Find the camera's pose in every frame of a sequence or video.

    Poses are written as they were known at the time, and frames where the camera was lost are
    left out. Without depth, only the rotation is found. Recorded poses are never read.
    """
    _check_outputs(out, map_path, mesh, force)
    if extend_map and not map_path:
        raise click.UsageError("--extend-map needs --map FILE")

    from handspace.pipeline.tracking_only import track_to_file
    from handspace.sources.open import open_source
    from handspace.tracking.map_file import load_map, save_map
    from handspace.tracking.rotation import RotationTracker
    from handspace.tracking.slam import SlamTracker

    with closing(open_source(path, replace(source, read_poses=False))) as opened:
        if (map_path or mesh) and not opened.info.has_depth:
            raise InputError(path, "has no depth, which --map and --mesh need")
        room = load_map(map_path) if map_path and map_path.exists() else None
        slam = SlamTracker(room) if opened.info.has_depth else None
        summary = track_to_file(opened, slam or RotationTracker(), out, find_hands=not no_hands)
    if slam:
        summary |= _describe_map(slam)
        if (map_path or mesh) and not slam.room.keyframes:
            raise InputError(path, "no frame shows enough to start a map; check its depth")
        if map_path and (room is None or extend_map):
            save_map(slam.room, map_path)
        if mesh:
            _write_mesh(slam, mesh)
    if as_json:
        click.echo(json.dumps(summary))
    else:
        click.echo(
            f"{out}: tracked {summary['tracked']} of {summary['frames']} frames,"
            f" at {summary['cpu_ms']} ms of CPU time each"
        )
    if summary.get("interrupted"):
        sys.exit(130)


def _check_outputs(out: Path, map_path: Path | None, mesh: Path | None, force: bool) -> None:
    paths = [path.resolve() for path in (out, map_path, mesh) if path]
    if len(set(paths)) < len(paths):
        raise click.UsageError("--out, --map and --mesh must name different files")
    refuse_overwrite(out, force)
    if mesh:
        if mesh.suffix.lower() != ".ply":
            raise InputError(mesh, "a mesh's name must end in .ply")
        refuse_overwrite(mesh, force)


def _describe_map(slam: "SlamTracker") -> dict[str, Any]:
    return {
        "keyframes": len(slam.room.keyframes),
        "loops": slam.room.loop_count,
        "up": None if slam.up_in_world is None else slam.up_in_world.round(4).tolist(),
        "planes": [
            {
                "height_m": round(plane.height_m, 3),
                "area_m2": round(plane.area_m2, 2),
                "centre": plane.outline_in_world.mean(axis=0).round(3).tolist(),
            }
            for plane in slam.planes()
        ],
    }


def _write_mesh(slam: "SlamTracker", path: Path) -> None:
    import trimesh

    from handspace.tracking.mesh import reconstruct

    mesh = reconstruct(slam.room.keyframes)
    surface = trimesh.Trimesh(
        mesh.vertices_in_world, mesh.triangles, vertex_colors=mesh.rgb, process=False
    )
    with replacing(path) as scratch:
        surface.export(scratch, file_type="ply")
