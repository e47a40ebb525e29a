import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.errors import InputError
from handspace.gestures.taught.library import (
    Sample,
    TaughtGesture,
    file_for,
    is_taught,
    read_taught,
    write_gesture,
)
from handspace.hands.hand import Side
from handspace.interaction.config import Config, GrabSettings, load_config
from handspace.interaction.models import OUR_MODELS
from handspace.interaction.scene import MAX_SCALE, MIN_SCALE, Scene, SceneObject
from handspace.interaction.scene_file import Autosave, read_scene, write_scene
from interaction.staging import BOX, ONE_BOX, Stage

VERSION_1 = """{"version": 1, "speed": 3, "selected": 7, "objects": [{"id": 7, "model": "ball",
"position": [1, 2, 3], "size_m": [0.1, 0.1, 0.1], "rotation": [0, 0, 0, 1], "scale": [1, 2, 1],
"locked": true, "bouncing": false}]}"""


def test_a_scene_comes_back_exactly(tmp_path):
    stage = Stage()
    stage.do("speed_4", "yaw_cw", "roll_cw", "scale_x_up", "bounce", "lock", "insert", "ok")
    write_scene(tmp_path / "scene.json", stage.scene)
    assert read_scene(tmp_path / "scene.json") == stage.scene
    assert [path.name for path in tmp_path.iterdir()] == ["scene.json"]


def test_saving_keeps_what_a_person_wrote_in_the_scene(tmp_path):
    path = tmp_path / "scene.json"
    path.write_text(VERSION_1.replace("3,", "3, // slow # enough\n", 1) + "\n/* by the window")
    for _ in range(2):
        Autosave(path).update(faster := replace(read_scene(path), speed=5), 0)
        assert path.read_text().startswith("// slow # enough\n/* by the window */\n{")
        assert read_scene(path) == faster


def test_version_1_opens_as_windows_saves_it(tmp_path):
    (path := tmp_path / "scene.json").write_text(VERSION_1, encoding="utf-8-sig", newline="\r\n")
    ball = replace(BOX, id=7, model="ball", position=(1, 2, 3), scale=(1, 2, 1), locked=True)
    assert read_scene(path) == Scene((ball,), 7, 3)


def test_a_scene_as_people_type_it(tmp_path):
    (clean := tmp_path / "clean.json").write_text(VERSION_1)
    typed = "// my desk\n" + VERSION_1.title().replace("}]}", ", /* more\nlater */ },] # end\n}")
    typed = typed.replace("True", "true").replace("False", "false").replace(" ", "\t")
    (path := tmp_path / "scène 1.json").write_text(typed)
    assert read_scene(path) == read_scene(clean)


def test_a_scenes_model_may_lie_beside_it(tmp_path):
    (tmp_path / "mug.obj").touch()
    (path := tmp_path / "scene.json").write_text(VERSION_1.replace("ball", "mug.obj"))
    assert read_scene(path).selected.model == str(tmp_path / "mug.obj")


_objects = st.builds(
    SceneObject,
    id=st.integers(0, 2**53),
    model=st.sampled_from(OUR_MODELS) | st.text().map("/gone/{}.glb".format),
    position=st.tuples(*[st.floats(-1e7, 1e7)] * 3),
    size_m=st.tuples(*[st.floats(1e-4, 100)] * 3),
    scale=st.tuples(*[st.floats(MIN_SCALE, MAX_SCALE)] * 3),
    locked=st.booleans(),
    bouncing=st.booleans(),
)


@given(st.lists(_objects, max_size=3, unique_by=lambda item: item.id), st.integers(1, 10))
def test_any_scene_reads_back(tmp_path_factory, objects, speed):
    scene = Scene(tuple(objects), objects[-1].id if objects else None, speed)
    write_scene(path := tmp_path_factory.getbasetemp() / "any scene.json", scene)
    assert read_scene(path) == scene


@pytest.mark.parametrize(
    ("good", "bad", "named"),
    [
        ("false}]}", "fal", "scene.json:3: is not valid JSON"),
        (VERSION_1, "", "not valid JSON"),
        (VERSION_1, "[" * 100_000, "not valid JSON"),
        (VERSION_1, "[]", "is no scene"),
        ('"version": 1', '"version": 2', "upgrade"),
        ("[1, 2, 3]", "[1, NaN, 3]", 'object 1: "position"'),
        ("[1, 2, 3]", '["1", 2, 3]', '"position"'),
        ("[0, 0, 0, 1]", "[0, 0, 0, 0]", "quaternion"),
        ("[1, 2, 1]", "[1, 0, 1]", '"scale"'),
        ("true", '"no"', '"locked"'),
        ('"speed": 3', '"speed": 11', '"speed"'),
        ("}]}", '}, {"id": 7, "position": [0, 0, 1]}]}', "same"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_scene_is_reported_and_untouched(tmp_path, good, bad, named):
    (path := tmp_path / "scene.json").write_text(text := VERSION_1.replace(good, bad))
    with pytest.raises(InputError, match=named):
        read_scene(path)
    assert path.read_text() == text


def test_a_failed_save_keeps_the_old_file(tmp_path):
    write_scene(path := tmp_path / "scene.json", ONE_BOX)
    with pytest.raises(ValueError):
        write_scene(path, Scene((replace(BOX, position=(float("nan"), 0, 0)),)))
    assert read_scene(path) == ONE_BOX and list(tmp_path.iterdir()) == [path]


def test_autosave_trails_by_at_most_a_second(tmp_path):
    autosave = Autosave(path := tmp_path / "scene.json")
    autosave.update(Scene(), 0)
    assert not path.exists()
    for time_s, speed, saved in [(0.1, 1, 1), (0.5, 2, 1), (1.2, 2, 2)]:
        autosave.update(replace(ONE_BOX, speed=speed), time_s)
        assert json.loads(path.read_text())["speed"] == saved


def test_gestures_are_rebound_by_name_or_class(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text('[gestures]\ntwo_thumbs = "Move Up"\n25 = "none"\n[grab]\nturn = "upright"')
    config = load_config(path)
    assert config.grab == GrabSettings(turn="upright")
    stage = Stage(config=config)
    stage.do("two_thumbs", "erase_all")
    assert stage.item.position == pytest.approx((0, -0.02, 0.5))


def test_the_default_config_is_optional(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDSPACE_CONFIG", str(tmp_path / "handspace"))
    assert load_config() == Config()
    (tmp_path / "handspace").mkdir()
    (tmp_path / "handspace" / "config.toml").write_text('gestures.ok = "undo"')
    assert load_config().bindings == {"ok": "undo"}
    with pytest.raises(InputError, match="cannot be read"):
        load_config(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[gestures]\nok = "undoo"', "did you mean undo"),
        ('[gestures]\n41 = "undo"', "'41' is not known"),
        ('[gestures]\nok = "undo"\n36 = "redo"', "bound twice"),
        ("[gestures]\nok = undo", "line 2"),
        ('ok = "undo"', "gestures"),
        ("gestures = 3", "must be a table"),
        ('[grab]\nenabled = "false"', "without quotes"),
        ("[grab]\nrange_m = nan", "range_m"),
        ("version = 2", "upgrade"),
    ],
)
def test_a_config_mistake_is_named(tmp_path, text, named):
    (path := tmp_path / "config.toml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_config(path)


def test_a_taught_gesture_as_an_editor_leaves_it(tmp_path):
    hand = np.array([[0.02 * (i // 4), -0.03 * (i % 4), 0.4] for i in range(21)])
    example = Sample(np.stack([hand + n / 100 for n in range(9)]), (Side.LEFT,))
    write_gesture(path := tmp_path / "wave.json", TaughtGesture("other", "undo", (example,)))
    sorted_keys = json.dumps(json.loads(path.read_text()), sort_keys=True, indent="\t")
    path.write_text("// mine\n" + sorted_keys.upper(), encoding="utf-8-sig", newline="\r\n")
    assert is_taught(tmp_path)
    (gesture,) = read_taught(tmp_path)
    assert (gesture.name, gesture.command, gesture.samples[0].sides) == ("other", "undo", ("left",))
    assert gesture.examples[0] == pytest.approx(example.frames)
    assert file_for(tmp_path, "other") == path
    with pytest.raises(InputError, match="holds the gesture other"):
        file_for(tmp_path, "wave")
