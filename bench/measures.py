"""What drop-column, conditional importance and the sweep cost."""

from contestants import Problem
from harness import BINARY, THREADS, in_r, print_heading, print_row, run, saved, silvics, timed
from tables import CORE

PARTY_TREES = 3
SWEEP_FITS = 150


def fits_for_drop_column(*arguments: object) -> float:
    """Reading and scoring are taken out of both sides, by timing a forest of one tree."""
    fit, _ = timed(lambda: silvics("fit", *arguments, "--trees", 500))
    overhead, _ = timed(lambda: silvics("fit", *arguments, "--trees", 1))
    both, _ = timed(lambda: silvics("importance", *arguments, "--measure", "drop_column"))
    return (both - fit) / (fit - overhead)


def drop_column() -> None:
    print_heading(
        "table", "predictors", "fits, at the peers' leaf size", "fits, at the chosen size"
    )
    for name in ["credit", "ames", "caravan", "wide"]:
        table = CORE[name].load()
        with saved(table) as path:
            job = [path, "--target", "y"]
            sizes = [Problem(table, path, 500).leaf, silvics("fit", *job)["settings"]["min_leaf"]]
            costs = [fits_for_drop_column(*job, "--min-leaf", size) for size in sizes]
        print_row([name, table.shape[1] - 1, *costs])


def against_r() -> None:
    print_heading("job", "peer, s", "silvics, s", "times as fast")
    # party takes no blanks. It has one thread, so silvics gets one too.
    with saved(CORE["credit"].load().dropna()) as path:
        peer = in_r("time_party", path, PARTY_TREES)
        job = [path, "--target", "y", "--measure", "conditional", "--threads", 1]
        ours = timed(lambda: run(BINARY, "importance", *job))[0] / 500
    print_row(["conditional importance per tree, against party", peer, ours, peer / ours])
    peer = in_r("time_sweep", SWEEP_FITS)
    ours, _ = timed(lambda: run(BINARY, "sweep", "--threads", THREADS))
    print_row(["the whole sweep, against randomForest's fits alone", peer, ours, peer / ours])


if __name__ == "__main__":
    drop_column()
    against_r()
