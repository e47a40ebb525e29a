import json

import pytest

from handspace import App, Outputs, Recognition
from handspace.gestures.taught.library import write_gesture
from taught.acted import taught


@pytest.fixture
def teach(handspace, tmp_path):
    def run(*args, ok=True, user="me"):
        return handspace("teach", *args, ok=ok, env={"HANDSPACE_CONFIG": str(tmp_path / user)})

    return run


def test_a_shape_from_two_real_clips_runs_its_command_and_handler_alone(teach, real_data, tmp_path):
    first, second, third = (
        real_data / f"videos/strokes/carret_{n}.mp4" for n in ("07", "11", "05")
    )
    result = teach("Peak", first, second, "--bind", "scale-up")
    assert "peak: one hand, moving, 2 examples, runs scale_up" in result.stdout
    assert "move_up" in result.stderr

    recognition = Recognition(taught=tmp_path / "me" / "gestures")
    app = App(
        third, recognition=recognition, outputs=Outputs(window=False, folder=tmp_path / "run")
    )
    heard, scenes = [], []
    app.on("peak")(heard.append)
    app.on_frame(lambda update: scenes.append(app.scene))
    app.run()
    before, after = scenes[0].selected, app.scene.selected
    assert len(heard) == 1
    assert any(scene.selected.position != before.position for scene in scenes)
    assert after.position == before.position
    assert after.scale[0] > before.scale[0]
    *strokes, peak = map(json.loads, (tmp_path / "run" / "events.jsonl").read_text().splitlines())
    assert sorted(peak["replaces"]) == sorted(stroke["serial"] for stroke in strokes)


def test_the_camera_gives_examples(teach, real_data):
    camera = f"webcam:{real_data / 'videos/strokes/tick_05.mp4'}"
    result = teach("tick", "--camera", camera, "--examples", 1)
    assert "Example 1 of 1" in result.stderr
    assert "tick: one hand, moving, 1 example" in result.stdout


def test_a_photo_of_a_built_in_sign_is_a_still_gesture_that_collides(teach, real_data):
    photo = min((real_data / "photos/asl_digits/5").glob("*.jpg"))
    result = teach("stop", photo, "--bind", "undo")
    assert "one hand, still" in result.stdout
    assert "collides with the built-in speed_5" in result.stderr
    assert "runs undo" in teach("stop", photo, "--force").stdout


def test_gestures_are_listed_rebound_shared_and_removed(teach, tmp_path):
    write_gesture(tmp_path / "me" / "gestures" / "caret.json", taught("caret"))
    teach("caret", "--bind", "undo")
    teach("caret", "--export", shared := tmp_path / "shared.json")
    teach("--import", shared, user="you")
    assert "--force" in teach("--import", shared, user="you", ok=False).stderr
    assert "collides with caret" in teach("peak", "--import", shared, user="you").stderr
    teach("caret", "--remove", user="you")
    assert teach("--list", user="you").stdout == "peak: one hand, moving, 2 examples, runs undo\n"
    assert teach("--list").stdout.startswith("caret:")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["lock", "clip.mp4"], "built-in"),
        (["wave", "clip.mp4", "--bind", "explode"], "no command"),
        (["wave", "missing.mp4"], "no such file"),
        (["wave", *"abcd"], "at most 3"),
        (["wave", "--remove"], "no gesture is called wave"),
    ],
)
def test_bad_requests_are_refused_and_store_nothing(teach, tmp_path, args, message):
    assert message in teach(*args, ok=False).stderr
    assert not list(tmp_path.rglob("*.json"))
