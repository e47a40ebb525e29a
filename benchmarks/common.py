"""What all benchmarks share: where the real data and the peers are, and how tables look."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA, PEERS = SHARED / "data", SHARED / "peers"


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*columns):
    print()
    print_row(*columns)
    print_row(*["---"] * len(columns))


def table(columns, rows):
    print_heading(*columns)
    for row in rows:
        print_row(*row)
