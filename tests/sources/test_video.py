import select
import socket
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from handspace.errors import InputError
from handspace.sources.open import is_photo, open_source, read_label_spans
from samples import read_frames


def marked(number=0):
    """64x48, with a red top-left corner."""
    rgb = np.random.default_rng(number).integers(0, 60, (48, 64, 3), np.uint8)
    rgb[:16, :16] = 255, 0, 0
    return rgb


def write_video(path, times_ms=range(0, 2000, 40), codec="libx264", display=None, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 25)
        stream.width, stream.height = 64, 48
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if path.suffix != ".avi":
            stream.codec_context.time_base = Fraction(1, 1000)
        if display:
            stream.set_display_rotation(**display)
        for time_ms in times_ms:
            picture = av.VideoFrame.from_ndarray(marked(time_ms), "rgb24")
            picture.pts, picture.time_base = time_ms, Fraction(1, 1000)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def red_corner(rgb):
    corners = {
        "top left": (4, 4),
        "top right": (4, -4),
        "bottom left": (-4, 4),
        "bottom right": (-4, -4),
    }
    return max(corners, key=lambda name: rgb[corners[name]][0])


@pytest.mark.parametrize("name", ["a vidéo: 1.mp4", "b.MKV", "c.ts"])
def test_a_variable_rate_keeps_its_times(tmp_path, name):
    frames = read_frames(write_video(tmp_path / name, [100, 133, 200, 210, 500]))
    assert [frame.time_s for frame in frames] == [0, 0.033, 0.1, 0.11, 0.4]
    assert frames[0].rgb.flags.c_contiguous
    assert frames[0].rgb.flags.writeable


@pytest.mark.parametrize(
    ("display", "shape", "corner"),
    [
        ({"degrees": 0}, (48, 64), "top left"),
        ({"degrees": 90}, (64, 48), "bottom left"),
        ({"degrees": -90}, (64, 48), "top right"),
        ({"degrees": 180}, (48, 64), "bottom right"),
        ({"degrees": 0, "hflip": True}, (48, 64), "top right"),
        ({"degrees": 0, "vflip": True}, (48, 64), "bottom left"),
        ({"degrees": 90, "hflip": True}, (64, 48), "bottom right"),
    ],
)
def test_a_phones_rotation_tag_is_applied(tmp_path, display, shape, corner):
    frame = read_frames(write_video(tmp_path / "phone.mov", [0, 40], display=display), fov_deg=90)[
        0
    ]
    assert frame.rgb.shape[:2] == (frame.camera.height, frame.camera.width) == shape
    assert red_corner(frame.rgb) == corner
    assert frame.camera.fx == pytest.approx(32)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"movflags": "faststart"}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mjpeg"}),
    ],
)
@pytest.mark.parametrize("share", [0, 0.7])
def test_a_cut_video_is_one_line(tmp_path, capfd, name, options, share):
    whole = write_video(path := tmp_path / name, **options).read_bytes()
    assert open_source(path).info.frame_count == len(read_frames(path)) == 50
    path.write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(InputError, match="cut short"):
        open_source(path)
    assert capfd.readouterr().err == ""


def test_an_unreadable_frame_is_skipped_and_counted(tmp_path, capfd):
    path = write_video(tmp_path / "a.avi", codec="mjpeg")
    with av.open(str(path)) as container:
        packet = bytes(list(container.demux())[20])
    path.write_bytes(path.read_bytes().replace(packet, bytes(len(packet))))
    source = open_source(path)
    assert [frame.index for frame in source] == [n for n in range(50) if n != 20]
    assert source.skipped_frames == 1
    assert capfd.readouterr().err == ""


def test_clips_joined_end_to_end_have_rising_times(tmp_path):
    path = write_video(tmp_path / "a.ts", range(0, 400, 40))
    path.write_bytes(path.read_bytes() * 2)
    assert np.diff([frame.time_s for frame in read_frames(path)]) == pytest.approx([0.04] * 19)
    assert open_source(path).info.fps == pytest.approx(25)


@pytest.mark.parametrize("name", ["clip.mp4", "clip.m3u8", "clip.ffconcat"])
@pytest.mark.parametrize(
    "text",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile {url}\n",
        "ffconcat version 1.0\nfile real.mp4\n",
    ],
)
def test_a_playlist_is_refused_and_opens_no_connection(tmp_path, name, text):
    write_video(tmp_path / "real.mp4", [0, 40])
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / name).write_text(text.format(url=url))
        with pytest.raises(InputError, match="unknown format"):
            open_source(tmp_path / name)
        with pytest.raises(InputError, match="no such file"):
            open_source(url)
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize("name", ["IMG é1.JPG", "a.png", "a.webp", "a.tif"])
@pytest.mark.parametrize(
    ("orientation", "corner"),
    list(enumerate(["top left", "top right", "bottom right", "bottom left"] * 2, 1)),
)
def test_a_photo_is_one_upright_frame(tmp_path, name, orientation, corner):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(marked()).save(path := tmp_path / name, exif=exif)
    (frame,) = read_frames(path)
    assert is_photo(path)
    assert frame.rgb.shape == ((48, 64, 3) if orientation < 5 else (64, 48, 3))
    assert red_corner(frame.rgb) == corner
    with pytest.raises(InputError, match="no labels"):
        read_label_spans(open_source(path))


@pytest.mark.parametrize("mode", ["L", "RGBA", "P", "I;16", "1"])
def test_every_kind_of_png_gives_rgb(tmp_path, mode):
    white = (
        Image.new("I;16", (8, 6), 65535)
        if mode == "I;16"
        else Image.new("RGB", (8, 6), "white").convert(mode)
    )
    white.save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_frames(tmp_path / "a.png")[0].rgb, np.full((6, 8, 3), 255))


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_cut_photo_is_one_line(tmp_path, capfd, name):
    Image.fromarray(marked()).save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="cut short"):
        open_source(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("size", [(20000, 1), (10000, 10000)])
def test_a_picture_past_the_limit_is_refused(tmp_path, size):
    Image.new("1", size).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="80 megapixels"):
        open_source(tmp_path / "a.png")


def test_real_clips_have_the_frames_that_they_announce(real_data):
    videos = real_data / "videos"
    for path in (videos / "strokes" / "right_01.mp4", min(videos.glob("isl/**/*.[aA][vV][iI]"))):
        source = open_source(path)
        assert sum(1 for _ in source) == source.info.frame_count > 5


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    whole = write_video(path := tmp_path / "a.avi", [0, 40], "mjpeg").read_bytes()
    assert b"ISFT" in whole
    path.write_bytes(whole.replace(b"Lavf", b"Caf\xe9"))
    assert len(read_frames(path)) == 2


def test_an_upright_phones_ten_bit_clip_with_sound_and_a_varying_rate(tmp_path):
    with av.open(str(path := tmp_path / "IMG_0001.MOV"), "w") as container:
        sound = container.add_stream("aac", 8000, layout="mono")
        stream = container.add_stream("libx264", 30, width=64, height=48, pix_fmt="yuv420p10le")
        stream.codec_context.time_base = Fraction(1, 600)
        stream.set_display_rotation(-90)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode()])
        for ticks in (0, 20, 45, 60, 120):
            picture = av.VideoFrame.from_ndarray(marked(), "rgb24")
            picture.pts, picture.time_base = ticks, Fraction(1, 600)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    frames = read_frames(path)
    assert [frame.time_s for frame in frames] == [0, 0.033333, 0.075, 0.1, 0.2]
    assert {red_corner(frame.rgb) for frame in frames} == {"top right"}


def test_a_heic_photo_says_what_to_do(tmp_path):
    (tmp_path / "IMG_1.HEIC").touch()
    with pytest.raises(InputError, match="export it as JPEG"):
        open_source(tmp_path / "IMG_1.HEIC")
