"""Seconds for every command and measure through each interface, on a small and a large table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
import silvics as package
from harness import BINARY, THREADS, in_r, print_heading, print_row, run, saved, timed
from tables import public

MEASURES = [
    "impurity",
    "impurity_corrected",
    "permutation",
    "permutation_per_tree",
    "conditional",
    "drop_column",
    "linear_aic",
    "min_depth",
]
TREES, LEAF = 100, 5
Jobs = dict[str, Callable[[], object]]


def command_jobs(path: Path) -> Jobs:
    model, result = path.with_name("model"), path.with_name("result.json")
    data = [path, "--target", "y", "--threads", THREADS]
    sizes = [*data, "--trees", TREES, "--min-leaf", LEAF]
    run(BINARY, "importance", *sizes, "--json", result)
    run(BINARY, "fit", *sizes, "--out", model)
    return {
        "fit": partial(run, BINARY, "fit", *sizes),
        **{
            name: partial(run, BINARY, "importance", *sizes, "--measure", name) for name in MEASURES
        },
        "predict": partial(run, BINARY, "predict", model, path, "--threads", THREADS),
        "compare": partial(run, BINARY, "compare", result, result),
        "diagnose": partial(run, BINARY, "diagnose", *data),
    }


def python_jobs(table: pd.DataFrame) -> Jobs:
    fit = partial(package.fit, table, target="y", threads=THREADS, trees=TREES, min_leaf=LEAF)
    forest = fit()
    result = forest.importance()
    return {
        "fit": lambda: fit().results(),
        **{name: partial(lambda name: fit().importance(name), name) for name in MEASURES},
        "predict": partial(forest.predict, table),
        "compare": partial(package.compare, result, result),
        "diagnose": partial(package.diagnose, table, target="y", threads=THREADS),
    }


def seconds(table: pd.DataFrame) -> list[dict[str, float]]:
    with saved(table) as path:
        jobs = [command_jobs(path), python_jobs(table)]
        ours = [{name: timed(job)[0] for name, job in own.items()} for own in jobs]
        return [*ours, in_r("time_interface", path, TREES, LEAF, *MEASURES)]


def main() -> None:
    table = public("AER", "CPS1988", "wage")
    sizes = [200, len(table)]
    columns = [own for rows in sizes for own in seconds(table.sample(rows, random_state=1))]
    ways = ["command", "Python", "R"]
    print_heading("job, ms", *(f"{rows:,} rows, {way}" for rows in sizes for way in ways))
    for name in columns[0]:
        print_row([name, *(f"{1000 * column[name]:.1f}" for column in columns)])


if __name__ == "__main__":
    main()
