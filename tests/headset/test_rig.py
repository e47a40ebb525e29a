import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.errors import InputError
from handspace.render.headset.rig import SETTINGS, Rig, read_rig, update_rig
from handspace.render.headset.tuner import ADJUST_RIG, Tuner

VERSION_1 = """\
version = 1
camera_right_mm = 1
camera_up_mm = 2
camera_forward_mm = 3
camera_yaw_deg = 4
camera_pitch_deg = 5
camera_roll_deg = 6
zoom = 1.5
camera_delay_ms = 7
follow_depth = 0.5
sheet_distance_m = 8
panel_distance_m = 9
panel_width_deg = 30
eye_spacing_mm = 60
screen_fov_deg = 70
screen_delay_ms = 10
lens_spacing = 0.4
lens_height = 0.6
lens_k1 = 0.1
lens_k2 = 0.2
monitor = 2
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_version_1_file_opens_and_can_be_updated(tmp_path, encoding, newline):
    (path := tmp_path / "rig.toml").write_text(VERSION_1, encoding, newline=newline)
    values = (2, 3, 4, 5, 6, 1.5, 7, 0.5, 8, 9, 30, 60, 70, 10, 0.4, 0.6, 0.1, 0.2, 2)
    assert read_rig(path) == Rig(1, *values)
    update_rig(path, {"camera_right_mm": -4})
    assert read_rig(path) == Rig(-4, *values)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("version = 2", "upgrade Handspace"),
        ("eye_spacing = 63", "did you mean eye_spacing_mm"),
        ("eye_spacing_mm = 0.063", "from 45 to 80"),
        ('zoom = "1"', "without quotes"),
        ("zoom = nan", "from 0.25 to 4"),
        ("zoom = true", "from 0.25 to 4"),
        ("zoom = 1,5", "line 1"),
    ],
)
def test_a_bad_file_gets_its_remedy(tmp_path, text, advice):
    (path := tmp_path / "rig.toml").write_text(text)
    with pytest.raises(InputError, match=advice):
        read_rig(path)


def test_adjusting_keeps_the_users_comments_and_link(tmp_path):
    (real := tmp_path / "real.toml").write_text("# the blue mount\ncamera_up_mm = 30  # by ruler\n")
    (link := tmp_path / "rig.toml").symlink_to(real)
    tuner = Tuner(link, with_screen=True)
    keys = ["move_right", ADJUST_RIG, "move_down", "move_right", "lock", ADJUST_RIG, "undo"]
    assert [key for key in keys if not tuner.take(key)] == ["move_right", "lock", "undo"]
    assert real.read_text() == "# the blue mount\ncamera_up_mm = 32  # by ruler\n"
    assert tuner.caption is None


def test_undo_restores_a_value_and_a_failed_save_is_shown(tmp_path):
    (blocker := tmp_path / "folder").touch()
    tuner = Tuner(blocker / "rig.toml", with_screen=False)
    for key in (ADJUST_RIG, "move_left", "move_left"):
        tuner.take(key)
    assert "NOT SAVED" in tuner.caption and "camera_right_mm = -4" in tuner.caption
    blocker.unlink()
    for key in ("move_up", "move_right", "undo"):
        tuner.take(key)
    assert read_rig(blocker / "rig.toml") == Rig(camera_right_mm=-4)
    assert "NOT SAVED" not in tuner.caption and "panel_width_deg" in tuner.caption


@given(st.lists(st.sampled_from(["move_up", "move_down", "move_left", "move_right"]), max_size=12))
def test_whatever_is_pressed_the_file_holds_what_is_worn(tmp_path_factory, keys):
    path = tmp_path_factory.mktemp("rig") / "rig.toml"
    tuner = Tuner(path, with_screen=True)
    for key in (ADJUST_RIG, *keys):
        tuner.take(key)
    assert read_rig(path) == tuner.rig


def test_the_manual_lists_every_setting(pytestconfig):
    manual = (pytestconfig.rootpath / "docs" / "headset.md").read_text()
    assert [name for name in SETTINGS if f"`{name}`" not in manual] == []
