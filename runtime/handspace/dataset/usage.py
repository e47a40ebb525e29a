"""Which frames each stage of a live run used: `stage time [time...]`, in the order of use."""

from dataclasses import dataclass

from handspace.dataset.rows import TextFile, read_table

HEADER = "# stage, the time of the frame that it used, then those of other frames that it drew on\n"
DROPPED = "dropped"
"""The stage name for a frame that the recorder could not store."""


@dataclass(frozen=True, slots=True)
class StageUse:
    stage: str
    time_s: float
    input_times_s: tuple[float, ...] = ()


def usage_row(use: StageUse) -> str:
    return " ".join([use.stage, *(f"{t:.6f}" for t in (use.time_s, *use.input_times_s))]) + "\n"


def read_usage(file: TextFile) -> list[StageUse]:
    uses = []
    for row in read_table(file):
        if len(row.fields) < 2:
            raise row.error("expected a stage and the time of a frame")
        time_s, *input_times_s = map(row.time_s, range(1, len(row.fields)))
        uses.append(StageUse(row.fields[0], time_s, tuple(input_times_s)))
    return uses
