"""How time and peak memory grow with rows, columns and threads. Each run is a whole process.

The argument `huge` runs 3 million rows instead, which takes some minutes.
"""

import subprocess
import sys

from contestants import Problem, numeric
from harness import BENCH, BINARY, THREADS, print_heading, print_row, saved, timed
from tables import CORE, correlated

# A first run pays for memory that the machine has never touched.
REPEAT_SECONDS = 4.0
SHAPES = [(10_000, 20), (100_000, 20), (1000, 500), (1000, 5000), (100, 10_000), (100, 100_000)]


def cost(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes. GNU time is a small parent, whose memory the child inherits."""
    words = ["time", "--format=%M", *map(str, command)]
    seconds, done = timed(
        lambda: subprocess.run(words, capture_output=True, text=True, check=True), REPEAT_SECONDS
    )
    return seconds, int(done.stderr.split()[-1]) / 1024


def costs(rows: int, columns: int) -> list[float]:
    with saved(correlated(rows, columns, classes=True)) as path:
        job = [path, "--target", "y", "--threads", THREADS]
        fit = cost(BINARY, "importance", *job, "--trees", 100, "--min-leaf", 1)
        return [*fit, *cost(BINARY, "diagnose", *job)]


def growth(shapes: list[tuple[int, int]]) -> None:
    print_heading("rows x columns", "permutation, s", "MB", "diagnosis, s", "MB")
    for rows, columns in shapes:
        print_row([f"{rows:,} x {columns:,}", *costs(rows, columns)])


def threads_and_memory() -> None:
    print_heading("workload", "two threads against one", "peak memory / ranger's")
    for name in "diamonds", "tall_classes", "flights":
        table = numeric(CORE[name].load())
        with saved(table) as path:
            problem = Problem(table, path, CORE[name].trees)
            one, two = (cost(BINARY, "fit", *problem.arguments, "--threads", n) for n in (1, 2))
            sizes = [problem.trees, problem.mtry, problem.leaf]
            ranger = cost("Rscript", BENCH / "peers.R", "fit_once", path, *sizes)
        print_row([name, one[0] / two[0], two[1] / ranger[1]])


if __name__ == "__main__":
    if sys.argv[1:] == ["huge"]:
        growth([(3_000_000, 30)])
    else:
        growth(SHAPES)
        threads_and_memory()
