import errno
import shutil
import subprocess
import sys
import tarfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import samples
from handspace.dataset import recorder as recorder_module
from handspace.dataset.labels import LabelSpan
from handspace.dataset.layout import LabelOrigin
from handspace.dataset.recorder import Recorder
from handspace.dataset.usage import StageUse
from handspace.dataset.writer import SequenceWriter
from handspace.errors import InputError
from handspace.frame import SourceInfo
from handspace.sources.open import open_source, read_frame_labels, read_stage_uses
from samples import CAMERA, assert_same_frames, make_frames, read_frames

INFO = SourceInfo("test", CAMERA, 30, None, has_depth=True, has_poses=True)
RECORD_FOR_EVER = """
import itertools, resource, signal, sys
from dataclasses import replace
from pathlib import Path
from handspace.dataset.labels import LabelSpan
from handspace.dataset.recorder import Recorder
from handspace.frame import SourceInfo
from samples import CAMERA, make_frames
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
(frame,) = make_frames(1)
with Recorder(Path(sys.argv[1]), SourceInfo("", CAMERA, 30, None, True, True), "prompted") as r:
    for index in itertools.takewhile(lambda _: not r.status.problem, itertools.count()):
        r.add(replace(frame, time_s=index / 30), wait=True)
        r.label(LabelSpan(index % 40, index / 30 - 1, index / 30))
        print(index, flush=True)
"""


def record_for_ever(path, file_limit_bytes=1 << 30):
    command = [sys.executable, "-c", RECORD_FOR_EVER, path, str(file_limit_bytes)]
    folder = Path(samples.__file__).parent
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize("name", ["take", "take.tgz"])
def test_frames_labels_and_uses_are_stored(tmp_path, name):
    frames = make_frames(90)
    with Recorder(path := tmp_path / name, INFO, LabelOrigin.PROMPTED) as recorder:
        recorder.label(LabelSpan(3, frames[80].time_s, frames[82].time_s))
        for frame in frames:
            recorder.add(frame, wait=True)
            if frame.index % 3 == 0:
                recorder.set_box(frame.time_s, (frame.index, 0, 5, 5) if frame.index < 30 else None)
            if 50 <= frame.index < 55:
                recorder.label(LabelSpan(23, frames[30].time_s, frame.time_s))
        recorder.label(LabelSpan(1, frames[2].time_s, frames[4].time_s))
        (recorder.folder / "scene.json").write_bytes(b"{}")
        recorder.note_use("hands", frames[3].time_s)
        recorder.note_use("render", frames[4].time_s, frames[3].time_s)
    assert_same_frames(read_frames(path), frames)
    source = open_source(path)
    labels = read_frame_labels(source)
    expected = [0] * 2 + [1] * 3 + [0] * 25 + [23] * 25 + [0] * 25 + [3] * 3 + [0] * 7
    assert [label.gesture for label in labels] == expected
    assert [label.box and label.box[0] for label in labels[25:31]] == [24, 27, 27, 27, None, None]
    assert read_stage_uses(source) == [StageUse("hands", 0.1), StageUse("render", 0.133333, (0.1,))]
    assert (source.stored.extra("scene.json"), source.stored.extra("map.npz")) == (b"{}", None)
    assert source.stored.manifest.label_origin == "prompted"
    assert str(recorder.status).startswith("REC 0:03, ")
    assert (recorder.status.frames, recorder.status.dropped) == (90, 0)
    with pytest.raises(InputError, match="already exists"):
        Recorder(path, INFO, LabelOrigin.MODEL)


def test_a_stalled_disk_holds_no_one_up_and_every_drop_is_counted(tmp_path, monkeypatch):
    disk_is_back, write = threading.Event(), SequenceWriter.write_pictures
    monkeypatch.setattr(
        SequenceWriter, "write_pictures", lambda *a: disk_is_back.wait() and write(*a)
    )
    frames = make_frames(200)
    with Recorder(tmp_path / "take", INFO, LabelOrigin.MODEL) as recorder:
        for frame in frames:
            recorder.add(frame)
        dropped = recorder.status.dropped
        disk_is_back.set()
        assert f"{dropped} dropped" in str(recorder.status)
    source = open_source(tmp_path / "take")
    kept, lost = [f.time_s for f in source], [use.time_s for use in read_stage_uses(source)]
    assert sorted(kept + lost) == [frame.time_s for frame in frames]
    assert len(kept) == 200 - recorder.status.dropped < 30
    assert kept[-1] == frames[-1].time_s


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
@pytest.mark.parametrize("frames_before_kill", [31, 77, 151])
def test_after_a_kill_it_opens_and_lacks_under_a_second(tmp_path, frames_before_kill):
    with record_for_ever(tmp_path / "take.tgz") as process:
        for _ in range(frames_before_kill):
            process.stdout.readline()
        process.kill()
        added = frames_before_kill + len(process.stdout.readlines())
    source = open_source(tmp_path / "take.unpacked")
    assert len(list(source)) >= added - 8
    assert len(read_frame_labels(source)) > added - 30
    assert (source.skipped_frames, source.stored.manifest.complete) == (0, False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
def test_a_write_that_fails_halfway_leaves_whole_rows(tmp_path):
    with record_for_ever(tmp_path / "take", file_limit_bytes=20_000) as process:
        assert b"frames are kept" in process.communicate(timeout=60)[1]
    assert (tmp_path / "take" / "groundtruth.txt").read_text().endswith("\n")
    source = open_source(tmp_path / "take")
    assert len(list(source)) == source.info.frame_count > 100


def test_half_a_row_after_a_crash_is_ignored(tmp_path):
    writer = SequenceWriter(path := tmp_path / "take", CAMERA, 30)
    for frame in make_frames():
        writer.write(frame)
    for name in ("associations.txt", "groundtruth.txt"):
        writer.append(name, "0.166667 0.0")
    assert_same_frames(read_frames(path), make_frames())
    writer.close()


def test_a_filling_disk_shows_the_time_left_then_stops_and_keeps_the_frames(tmp_path, monkeypatch):
    def disk_usage(path):
        used = sum(file.stat().st_size for file in tmp_path.rglob("*.png"))
        return real._replace(free=recorder_module.DISK_RESERVE_BYTES + 200_000 - used)

    real = shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    recorder = Recorder(tmp_path / "take", INFO, LabelOrigin.MODEL)
    ends_s = []
    for frame in make_frames(60):
        recorder.add(frame, wait=True)
        if (status := recorder.status).frames:
            ends_s.append(status.seconds + status.time_left_s)
    with pytest.raises(InputError, match=r"disk is full.*frames are kept"):
        recorder.close()
    assert ends_s == pytest.approx([21 / 30] * len(ends_s), abs=0.12)
    kept = recorder.status.frames
    assert 19 <= kept <= 22
    assert "disk is full" in str(recorder.status)
    assert_same_frames(read_frames(tmp_path / "take"), make_frames(kept))
    assert len(read_frame_labels(open_source(tmp_path / "take"))) == kept


def test_a_fault_in_the_caller_is_not_swallowed(tmp_path):
    with (
        pytest.raises(ValueError, match="rise"),
        Recorder(tmp_path / "a", INFO, LabelOrigin.MODEL) as r,
    ):
        for frame in make_frames(2):
            r.add(replace(frame, time_s=0), wait=True)


def test_a_recording_with_no_frame_leaves_nothing(tmp_path):
    Recorder(tmp_path / "take.tgz", INFO, LabelOrigin.MODEL).close()
    assert list(tmp_path.iterdir()) == []


def test_an_archive_that_does_not_fit_stays_a_folder(tmp_path, monkeypatch):
    def add(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tarfile.TarFile, "add", add)
    recorder = Recorder(tmp_path / "take.tgz", INFO, LabelOrigin.MODEL)
    recorder.add(make_frames(1)[0])
    with pytest.raises(InputError, match=r"take\.unpacked: could not be packed"):
        recorder.close()
    assert [len(read_frames(path)) for path in tmp_path.iterdir()] == [1]


def test_closing_gives_up_on_a_slow_disks_backlog_and_counts_it(tmp_path, monkeypatch):
    def write_once_frames_are_dropped(*arguments):
        while not recorder.status.dropped:
            time.sleep(0.01)
        return write(*arguments)

    write = SequenceWriter.write_pictures
    monkeypatch.setattr(SequenceWriter, "write_pictures", write_once_frames_are_dropped)
    with Recorder(tmp_path / "take", INFO, LabelOrigin.MODEL) as recorder:
        for frame in make_frames(20):
            recorder.add(frame)
    source = open_source(tmp_path / "take")
    assert len(read_stage_uses(source)) == recorder.status.dropped == 20 - len(list(source)) > 10
