"""What all benchmarks share: where the real data and the peers are, and how tables look."""

from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
DATA, PEERS = SHARED / "data", SHARED / "peers"


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
