"""Timing, running the command and R, and printing results as Markdown."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

BENCH = Path(__file__).resolve().parent
BINARY = BENCH.parent / "target/release/silvics"
THREADS = 2
# Short work is repeated, since the least of several timings is the least disturbed.
REPEAT_SECONDS = 1.0
MAX_REPEATS = 5


def timed(work: Callable[[], Any], seconds: float = REPEAT_SECONDS) -> tuple[float, Any]:
    """The least time that `work` takes, and its result."""
    timings: list[float] = []
    while len(timings) < MAX_REPEATS and sum(timings) < seconds:
        start = time.perf_counter()
        result = work()
        timings.append(time.perf_counter() - start)
    return min(timings), result


def run(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def silvics(*arguments: object) -> Any:
    return json.loads(run(BINARY, *arguments, "--threads", THREADS, "--json", "-"))


def in_r(job: str, *arguments: object) -> Any:
    """Runs one job of peers.R, and returns what it measured."""
    return json.loads(run("Rscript", BENCH / "peers.R", job, *arguments))


@contextmanager
def saved(table: pd.DataFrame) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table.to_csv(path, index=False)
        yield path


def print_heading(*names: str) -> None:
    print()
    print_row(names)
    print_row(["---"] * len(names))


def print_row(cells: Iterable[object]) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
