"""A seeded, furnished room, in the wearer's world (see `body`)."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from handspace.geometry import Array, Pose, make_pose
from handspace.simulator import furniture, painting
from handspace.simulator.anatomy import X, Y, turn
from handspace.simulator.body import EYE_HEIGHT_M
from handspace.simulator.cache import Arrays, cached_arrays
from handspace.simulator.furniture import Decor, pixels
from handspace.simulator.lighting import Light, Lighting
from handspace.simulator.modelling import Atlas, Model, Piece
from handspace.simulator.motion import Wobble

_HEIGHT_M = 2.75
_BAYS_A_WALL = 3
_BRICKS = np.array([(0.58, 0.42, 0.36), (0.42, 0.44, 0.47), (0.84, 0.83, 0.8)])
_TRAFFIC_RADIUS_M = 2.15


@dataclass(frozen=True, eq=False)
class Room:
    atlas: Array
    fixtures: list[Model]
    movers: list[tuple[Model, Callable[[float], Pose]]]
    """Each with what moves it from where it was modelled, at a time."""


def _standing(heading_deg: float, distance_m: float, sideways_m: float = 0.0) -> Pose:
    """A spot on the floor, facing back toward the room's middle."""
    axes = turn(Y, heading_deg)
    return make_pose(axes @ turn(X, 180), axes @ (sideways_m, EYE_HEIGHT_M, distance_m))


def build_room(seed: int, lighting: Lighting, table: bool, traffic: bool) -> Room:
    """`table` stands in front of the wearer, where a walker would bump into it."""
    rng, atlas = np.random.default_rng([seed, 3]), Atlas()
    half_x, half_z = rng.uniform(3.2, 3.6, 2)
    boards = painting.wood(rng, pixels(2 * half_x, 2 * half_z), painting.timber(rng))
    floor_patch = atlas.add(painting.courses(rng, boards, (170, 22), (0.22, 0.16, 0.11)))
    decor = Decor(
        rng,
        painting.palette(rng),
        wood=atlas.add(painting.wood(rng, (240, 100), painting.timber(rng))),
        cloth=atlas.add(painting.fabric(rng, (100, 100), np.full(3, 0.92))),
        daylight=lighting.light is Light.DAY,
    )
    pieces: list[Piece] = []

    def piece(pose: Pose) -> Piece:
        pieces.append(Piece(atlas, pose))
        return pieces[-1]

    brick_wall = rng.integers(5)
    for wall, (away, half) in enumerate([(half_z, half_x), (half_x, half_z)] * 2):
        _wall(piece(_standing(90 * wall, away)), decor, half, wall == brick_wall)
        for bay, choice in enumerate(rng.choice(len(furniture.BAYS), _BAYS_A_WALL, replace=False)):
            sideways_m = (bay - 1) * (half - 1.45) + rng.uniform(-0.04, 0.04)
            furniture.BAYS[choice](piece(_standing(90 * wall, away, sideways_m)), decor)
        _corner(piece(_standing(90 * wall, away - 0.33, half - 0.33)), decor)
    if table:
        furniture.table(piece(_standing(0, 1.42)), decor)

    across, along = (2 * half_x, 0, 0), np.array([0, 0, 2 * half_z])
    ceiling = atlas.add(painting.plaster(rng, (400, 400), np.full(3, 0.95)))
    piece(_standing(0, 0)).panel((-half_x, _HEIGHT_M, half_z), across, -along, ceiling, glow=0.05)
    width, depth = rng.uniform(3.6, 4.6, 2)
    rug = atlas.add(painting.rug(rng, pixels(width, depth), decor.colours))
    piece(_standing(0, 0)).panel((-width / 2, 0.008, -depth / 2), (width, 0, 0), (0, 0, depth), rug)
    piece(_standing(0, 0)).panel((-half_x, 0, -half_z), across, along, floor_patch)

    walls = np.array([(-half_x, EYE_HEIGHT_M - _HEIGHT_M, -half_z), (half_x, EYE_HEIGHT_M, half_z)])
    blockers = np.array([box for one in pieces for box in one.blockers], np.float32)
    # Drawn in this order, what is nearer mostly comes first and saves shading what it hides.
    pieces.sort(key=lambda one: not one.blockers)
    fixtures = [one.bake(lighting, blockers, walls) for one in pieces]
    movers = []
    for make in (furniture.trolley, furniture.balloon, furniture.balloon) if traffic else ():
        make(piece(_standing(0, _TRAFFIC_RADIUS_M)), decor)
        model = pieces[-1].bake(lighting, blockers[:0], walls)
        movers.append((model, _wandering(rng, floats=make is furniture.balloon)))
    return Room(atlas.picture(), fixtures, movers)


def cached_room(seed: int, lighting: Lighting, table: bool) -> Room:
    """`build_room` without traffic. The cache holds one room, of about 35 MB."""
    parts = [field.name for field in fields(Model)]

    def build() -> Arrays:
        room = build_room(seed, lighting, table, traffic=False)
        return {"atlas": room.atlas, "count": len(room.fixtures)} | {
            f"{part}_{place}": getattr(model, part)
            for place, model in enumerate(room.fixtures)
            for part in parts
        }

    arrays = cached_arrays("room", build, inputs=repr((seed, lighting, table)))
    fixtures = [
        Model(*(arrays[f"{part}_{place}"] for part in parts)) for place in range(arrays["count"])
    ]
    return Room(arrays["atlas"], fixtures, movers=[])


def _wall(piece: Piece, decor: Decor, half_m: float, brick: bool) -> None:
    rng, size = decor.rng, pixels(2 * half_m, _HEIGHT_M)
    if brick:
        clay = painting.fabric(rng, size, rng.choice(_BRICKS) * rng.uniform(0.9, 1.1))
        picture = painting.courses(rng, clay, (36, 12), (0.68, 0.66, 0.62))
    else:
        picture = painting.plaster(rng, size, 0.62 + 0.28 * decor.colour())
    patch = piece.atlas.add(picture)
    piece.panel((-half_m, _HEIGHT_M, 0), (2 * half_m, 0, 0), (0, -_HEIGHT_M, 0), patch)
    piece.panel((-half_m, 0.1, 0.012), (2 * half_m, 0, 0), (0, -0.1, 0), piece.atlas.white)


def _corner(piece: Piece, decor: Decor) -> None:
    y = 0.0
    for side in np.sort(decor.rng.uniform(0.25, 0.45, decor.rng.integers(1, 4)))[::-1]:
        cover = painting.abstract(decor.rng, (60, 60), decor.colours, 10)
        piece.box((0, y, 0), (side, side, side), patch=piece.atlas.add(cover))
        y += side


def _wandering(rng: np.random.Generator, floats: bool) -> Callable[[float], Pose]:
    """To and fro around the clear floor."""
    heading, home_deg = Wobble(rng, 35.0, (0.015, 0.05)), rng.uniform(-50, 50)
    bob = Wobble(rng, np.array([0.03, 0.08, 0.03]) * floats, (0.05, 0.25))
    return lambda time_s: make_pose(turn(Y, home_deg + heading.at(time_s)), bob.at(time_s))
