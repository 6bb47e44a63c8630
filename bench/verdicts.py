"""How often each table of tests/misjudged.py gets its right account, and its clean twin none."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import BENCH, BINARY, print_heading, print_row

sys.path.append(str(BENCH.parent / "tests"))
from misjudged import TABLES, Account, run

SEEDS = range(100, 110)


def count_right(account: Account, faulty: bool) -> int:
    """Counts the seeds on which the faulty table, or its twin, is judged rightly."""
    is_right = account.is_given if faulty else account.is_withheld
    tables = (account.make(np.random.default_rng(seed), faulty) for seed in SEEDS)
    with tempfile.TemporaryDirectory() as folder:
        return sum(is_right(run(BINARY, table, Path(folder))) for table in tables)


def main() -> None:
    print_heading("table", f"right of {len(SEEDS)}", "twins left alone")
    totals = [0, 0]
    for account in TABLES:
        counts = [count_right(account, faulty) for faulty in (True, False)]
        print_row([account.make.__name__, *map(str, counts)])
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
    print_row([f"all {len(TABLES)}", *map(str, totals)])


if __name__ == "__main__":
    main()
