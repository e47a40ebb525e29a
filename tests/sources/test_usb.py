from itertools import islice

import cv2
import numpy as np
import pytest

from handspace.errors import InputError, SetupError
from handspace.frame import Frame, RightEye
from handspace.geometry import Camera
from handspace.sources import zed_conf, zed_usb
from handspace.sources.cameras import CameraOptions, open_camera
from handspace.sources.options import SourceOptions
from handspace.sources.stereo import StereoDepth
from handspace.sources.zed_conf import Rectifier

MODES = {
    "HD": (1280, 720, 700, 0.004),
    "VGA": (672, 376, 350, -0.006),
    "FHD": (1920, 1080, 1400, 0.01),
}
DISTORTION = np.array([-0.17, 0.027, 0, 0, 0])


def lens(mode, side):
    width, height, focal, _ = MODES[mode]
    shift = 12 if side == "LEFT" else -9
    return Camera(width, height, focal, focal, width / 2 + shift, height / 2 + shift)


@pytest.fixture
def conf(tmp_path):
    text = "[STEREO]\nBaseline=63\nTY=0.3\n"
    text += "".join(f"RX_{m}={v[3]}\nCV_{m}={2 * v[3]}\nRZ_{m}={-v[3]}\n" for m, v in MODES.items())
    for mode in MODES:
        for side in ("LEFT", "RIGHT"):
            camera = lens(mode, side)
            text += f"[{side}_CAM_{mode}]\nk1=-0.17\nk2=0.027\n"
            text += "".join(f"{key}={getattr(camera, key)}\n" for key in ("fx", "fy", "cx", "cy"))
    (path := tmp_path / "SN1.conf").write_text(text)
    return path


@pytest.fixture
def device(monkeypatch):
    """Stands in for the USB camera. None in `pictures` is a failed read."""

    class Capture:
        pictures, settings, numbers = [], {}, []

        def __init__(self, number):
            self.numbers.append(number)

        def set(self, setting, value):
            self.settings[setting] = value

        def get(self, setting):
            return 30.0

        def read(self):
            picture = self.pictures.pop(0) if self.pictures else None
            return picture is not None, picture

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    return Capture


def raw_picture_of(point_m, mode):
    turn = MODES[mode][3] * np.array([1, 2, -1])
    eyes = []
    for side, rotation, shift in (
        ("LEFT", 0 * turn, [0, 0, 0]),
        ("RIGHT", turn, [-0.063, 3e-4, 0]),
    ):
        camera = lens(mode, side)
        pixel = cv2.projectPoints(
            np.array([point_m]), rotation, np.array(shift, float), camera.matrix, DISTORTION
        )[0].ravel()
        rows, columns = np.indices((camera.height, camera.width))
        eyes.append(255 * np.exp(-((columns - pixel[0]) ** 2 + (rows - pixel[1]) ** 2) / 18))
    return cv2.cvtColor(np.hstack(eyes).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def centre(rgb):
    moments = cv2.moments(rgb[..., 0])
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


@pytest.mark.parametrize(("size", "mode"), [("720p", "HD"), ("vga", "VGA")])
def test_a_known_point_has_one_row_and_its_true_distance(conf, device, size, mode):
    point_m = [0.3, -0.15, 0.6]
    device.pictures += [raw_picture_of(point_m, mode)] * 2
    options = CameraOptions(size, stereo_depth=False)
    frame = next(iter(open_camera("zed-usb:2", options, SourceOptions(conf))))
    assert device.numbers == [2]
    assert device.settings[cv2.CAP_PROP_FRAME_WIDTH] == 2 * MODES[mode][0]
    left, right = centre(frame.rgb), centre(frame.right_eye.rgb)
    assert left[1] == pytest.approx(right[1], abs=0.1)
    depth_m = frame.camera.fx * frame.right_eye.baseline_m / (left[0] - right[0])
    distance_m = np.linalg.norm(frame.camera.unproject(left, depth_m))
    assert distance_m == pytest.approx(np.linalg.norm(point_m), rel=0.005)


@pytest.mark.parametrize("scene", ["indoor", "outdoor"])
def test_real_matches_lie_on_one_row(real_data, scene):
    options = SourceOptions(real_data / "zed" / "SN10027514.conf")
    (frame,) = open_camera(f"zed-usb:{real_data}/zed/{scene}_raw.jpg", source=options)
    sift = cv2.SIFT.create(1500)
    (left, a), (right, b) = (
        sift.detectAndCompute(eye.rgb, None) for eye in (frame, frame.right_eye)
    )
    pairs = [m for m, n in cv2.BFMatcher().knnMatch(a, b, 2) if m.distance < 0.7 * n.distance]
    assert len(pairs) > 100
    assert np.median([abs(left[m.queryIdx].pt[1] - right[m.trainIdx].pt[1]) for m in pairs]) < 0.6
    assert (frame.depth_m > 0).mean() > 0.4
    assert not ((frame.depth_m > 0) & (frame.depth_m < 0.4)).any()


def test_a_conf_with_a_byte_order_mark_and_other_spelling_is_read(real_data):
    rectifier = Rectifier(real_data / "zed" / "SN10026047.conf", 3840, 1080)
    assert rectifier.baseline_m == pytest.approx(0.0629001)
    assert rectifier.camera.fx == pytest.approx(1400, rel=0.05)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Baseline=63", "Baseline=0.063", "millimetres"),
        ("Baseline=63", "Baseline=63,1", "not a number"),
        ("Baseline=63", "Baseline 63", r"SN1\.conf:2"),
        ("[LEFT_CAM_HD]", "[LEFT_CAM_2K]", r"no fx in \[LEFT_CAM_HD\]"),
    ],
)
def test_a_faulty_conf_names_the_fault(conf, old, new, message):
    conf.write_text(conf.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Rectifier(conf, 2560, 720)


def test_a_file_finds_the_conf_beside_it(conf, monkeypatch):
    monkeypatch.setattr(zed_conf, "SETTINGS_FOLDERS", ())
    cv2.imwrite(str(path := conf.with_name("pair.png")), np.zeros((376, 1344, 3), np.uint8))
    assert [frame.depth_m.shape for frame in open_camera(f"zed-usb:{path}")] == [(376, 672)]
    conf.unlink()
    with pytest.raises(SetupError, match="--calibration"):
        open_camera(f"zed-usb:{path}")


def test_the_zed_is_found_among_other_cameras(conf, device, tmp_path, monkeypatch):
    for number, name in enumerate(["Integrated", "Integrated", "ZED-M: ZED-M", "ZED-M: ZED-M"]):
        (tmp_path / f"video{number}").mkdir()
        (tmp_path / f"video{number}" / "name").write_text(name)
    monkeypatch.setattr(zed_usb, "LINUX_VIDEO_DEVICES", tmp_path)
    device.pictures.append(np.zeros((480, 640, 3), np.uint8))
    with pytest.raises(InputError, match="camera 2: is 640x480"):
        open_camera("zed-usb", source=SourceOptions(conf))


@pytest.mark.parametrize("near_m", [0.13, 0.25, 0.6])
def test_stereo_depth_reaches_a_near_hand_and_the_wall_behind(near_m):
    camera, rng = Camera(1280, 720, 700, 700, 640, 360), np.random.default_rng(0)

    def texture():
        return cv2.resize(rng.integers(40, 200, (90, 160), np.uint8), (1280, 720), interpolation=2)

    def shifted(picture, depth_m):
        return cv2.warpAffine(picture, np.array([[1, 0, -44.1 / depth_m], [0, 1, 0]]), (1280, 720))

    wall, hand, mask = texture(), texture(), np.zeros((720, 1280), np.uint8)
    mask[200:520, 600:900] = 255
    left = np.where(mask, hand, wall)
    right = np.where(shifted(mask, near_m), shifted(hand, near_m), shifted(wall, 2.3)) + np.uint8(
        20
    )
    left, right = (cv2.cvtColor(eye, cv2.COLOR_GRAY2RGB) for eye in (left, right))
    frame = StereoDepth(True).add_depth(Frame(0, 0, camera, left, right_eye=RightEye(0.063, right)))
    np.testing.assert_allclose(frame.depth_m[230:490, 630:870], near_m, rtol=0.03)
    np.testing.assert_allclose(np.percentile(frame.depth_m[:180, 40:], [5, 95]), 2.3, rtol=0.02)
    in_right_eye = frame.right_eye.depth_m[360, 750 - round(44.1 / near_m)]
    assert in_right_eye == pytest.approx(near_m, rel=0.02)


def test_a_webcam_is_a_mirror_and_outlasts_a_replug(device, tmp_path):
    bgr = np.zeros((48, 64, 3), np.uint8)
    bgr[0, 0] = 0, 0, 255
    device.pictures += [bgr, bgr, None, None, bgr]
    (calibration := tmp_path / "webcam.yaml").write_text("fx: 60\nfy: 60\ncx: 20\ncy: 24\n")
    webcam = open_camera("webcam", CameraOptions(reconnect_s=30), SourceOptions(calibration))
    first, second = islice(webcam, 2)
    assert first.faces_user
    assert first.rgb[0, -1].tolist() == [255, 0, 0]
    assert first.camera.cx == 43
    assert 0 == first.time_s < second.time_s
    assert (webcam.status, webcam.info.is_live) == ("", True)


def test_a_webcam_that_is_gone_ends_the_run(device):
    device.pictures.append(np.zeros((48, 64, 3), np.uint8))
    with pytest.raises(SetupError, match="plug it in again"):
        list(open_camera("webcam:1", CameraOptions(reconnect_s=0)))


def test_no_webcam_is_one_line(capfd):
    with pytest.raises(SetupError, match="camera 63 gives no picture"):
        open_camera("webcam:63")
    assert capfd.readouterr().err == ""
