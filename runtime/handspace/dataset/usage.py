"""Which frames each stage of a live run used: `stage time [time...]`, in the order of use."""

from dataclasses import dataclass

from handspace.dataset.rows import TextFile, is_number, read_table

HEADER = "# stage, the time of the frame that it used, then those of other frames that it drew on\n"
DROPPED = "dropped"
"""The stage name for a frame that the recorder could not store."""
_UNORDERED = (DROPPED, "stall")  # their times may go back


@dataclass(frozen=True, slots=True)
class StageUse:
    stage: str
    time_s: float
    input_times_s: tuple[float, ...] = ()


def usage_row(use: StageUse) -> str:
    return " ".join([use.stage, *(f"{t:.6f}" for t in (use.time_s, *use.input_times_s))]) + "\n"


def read_usage(file: TextFile, order_matters: bool = False) -> list[StageUse]:
    """The order of the rows is itself what is stored, so sorting cannot bring it back."""
    uses = []
    latest_s: dict[str, float] = {}
    for row in read_table(file):
        if len(row.fields) < 2 or is_number(stage := row.fields[0].lower()):
            raise row.error("expected a stage and the time of a frame")
        time_s, *input_times_s = map(row.time_s, range(1, len(row.fields)))
        if order_matters and stage not in _UNORDERED and time_s < latest_s.get(stage, time_s):
            raise row.error(f"{stage} goes back in time; restore the rows' original order")
        latest_s[stage] = time_s
        uses.append(StageUse(stage, time_s, tuple(input_times_s)))
    return uses
