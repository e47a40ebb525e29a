"""The hands in a source, without its pictures, to learn from."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from handspace.frame import Frame, Source
from handspace.gestures.taught.lesson import Glimpse
from handspace.pipeline.perception import Perception
from handspace.pipeline.settings import Recognition


def glimpses(source: Source, recognition: Recognition) -> Generator[Glimpse, None, None]:
    with closing(Perception(source, replace(recognition, gestures="off"))) as perception:
        for frame in source:
            seen = perception.see(frame)
            pose = perception.locate(frame, seen.mask)
            hands = perception.recognise(frame, seen, pose).hands.hands
            # Spotters look only at whether there is depth, so a pixel stands for each picture.
            depth_m = None if frame.depth_m is None else frame.depth_m[:1, :1].copy()
            bare = Frame(
                frame.index,
                frame.time_s,
                frame.camera,
                frame.rgb[:1, :1].copy(),
                depth_m,
                faces_user=frame.faces_user,
            )
            yield Glimpse(bare, replace(pose, map_correction=None), hands)
