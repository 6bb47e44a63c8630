"""Draws docs/speed.svg from the speed tables of docs/performance.md."""

import matplotlib.pyplot as plt
from harness import BENCH
from tables import AWKWARD, CORE, UNSEEN

DOCS = BENCH.parent / "docs"
# The cells of the two jobs from Python, with their markers.
SERIES = {"fit + OOB": (1, "o"), "with permutation importance": (4, "s")}


def main() -> None:
    lines = (DOCS / "performance.md").read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines]
    rows = [row for row in rows if len(row) == 10 and row[0] in CORE | UNSEEN | AWKWARD][::-1]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "silvics"})
    figure, axes = plt.subplots(figsize=(7, 5.5), layout="constrained")
    for label, (cell, marker) in SERIES.items():
        axes.plot([float(row[cell]) for row in rows], [row[0] for row in rows], marker, label=label)
    axes.axvline(1, color="gray")
    axes.set(xlim=(0, None), xlabel="times as fast as the fastest peer")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
