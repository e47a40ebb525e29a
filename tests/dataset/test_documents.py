"""JSON and YAML: calibrations and manifests."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.calibration import calibration_yaml, read_calibration
from handspace.dataset.documents import loads_json
from handspace.dataset.layout import Manifest, read_manifest
from handspace.dataset.rows import TextFile
from handspace.errors import InputError
from samples import CAMERA, LENS, text

_words = st.text('a/#*"\\,]} \né', max_size=6)


@given(
    st.recursive(
        _words | st.integers() | st.none(),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_words, inner, max_size=3),
    ),
    st.sampled_from(["", ' // "a', " # it's", ' /* " \n */']),
)
def test_json_may_have_comments_and_last_commas_but_its_strings_stay(value, comment):
    lines = json.dumps([value], indent=1).splitlines()
    for number, following in enumerate(lines[1:]):
        lines[number] += "," * (following.strip()[0] in "]}") + comment
    assert loads_json("\n".join(lines)) == [value]


@pytest.mark.parametrize(
    ("name", "fx", "cy", "width", "k1", "scale"),
    [
        ("orbslam2_TUM1", 517.306408, 255.313989, 640, 0.262383, 5000),
        ("orbslam3_D435i", 617.201, 242.462, 640, 0, 1000),
        ("ros_camera_info_d435i", 391.351109, 244.176384, 640, 0.00983, None),
        ("opencv_zedmini_vins_cam_l", 350.67106, 193.25709, 672, 0.00814778, None),
        ("kalibr_zedmini_camchain", 350.671064, 193.257091, 672, 0.00814778, None),
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        lambda t: t.replace("\n", "\r"),
        lambda t: "\ufeff" + t.replace("\n", "\r\n"),
        lambda t: t.replace(": ", ":\t "),
        lambda t: re.sub(r"\n +(?=\w)", "\n\t", t, count=1),
        lambda t: t.replace("\n", "  # note\n\n"),
    ],
)
def test_real_calibrations(real_data, name, fx, cy, width, k1, scale, change):
    content = change((real_data / "formats" / "calibration" / f"{name}.yaml").read_text())
    found = read_calibration(TextFile.decode(Path(), content.encode()))
    values = found.fx, found.cy, found.size[0], (*found.distortion, 0)[0]
    assert values == pytest.approx((fx, cy, width, k1))
    assert found.depth_units_per_metre == scale


def test_opencvs_own_matrices_are_read():
    found = read_calibration(
        text(
            "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n"
            "  data: [ 7.0e+01, 0., 30.5, 0., 71., 24.25,\n    0., 0., 1. ]\n"
            "dist_coeffs: [[1e-1, 0, 0, 0, 0]]\n"
        )
    )
    assert (found.camera(64, 48), found.distortion) == (CAMERA, (0.1, 0, 0, 0, 0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no Camera.fx"),
        (LENS.replace("30.5", "30,5"), ":3: expected a number"),
        (LENS + "fx: 80\n", ":5: .*more than one value"),
        (LENS.replace("70", "0"), "positive"),
        (LENS + "camera_model: omni\n", "not supported"),
        (LENS + "a: [1\n", "not valid YAML"),
        ("fx: !!python/object/apply:math.sqrt [x]\n", "expected a number"),
        ("a: " + "[" * 100_000, "limit"),
        ("a: &a [*a]", "limit"),
        (
            "k0: &k0 [1]\n"
            + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 20}]\n" for n in range(9)),
            "limit",
        ),
        ("#" * 300_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_calibration_names_the_fault(content, message):
    with pytest.raises(InputError, match=message):
        read_calibration(text(content))


def test_our_calibration_reads_back():
    found = read_calibration(text(calibration_yaml(CAMERA, 29.97, 1000, 0.063)))
    assert (found.camera(64, 48), found.distortion, found.fps) == (CAMERA, (), 30)


def test_a_manifest_may_gain_keys_but_not_a_version():
    assert read_manifest(text('{"version": 1, "later": 5}')) == Manifest()
    with pytest.raises(InputError, match="upgrade"):
        read_manifest(text('{"version": 2}'))
