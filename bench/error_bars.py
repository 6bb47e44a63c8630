"""How often a null predictor passes 1.96 standard errors, and how large those errors are."""

import numpy as np
import pandas as pd
from harness import print_heading, print_row, saved, silvics
from tables import named

DATA_SETS = 200
MEASURES = ["permutation", "drop_column"]
NULLS = slice(2, 8)


def simulate(seed: int, rows: int, cluster_size: int, *, classes: bool) -> pd.DataFrame:
    """Two causes and six nulls. Half the predictors and half the noise belong to the cluster."""
    random = np.random.default_rng(seed)
    cluster = np.arange(rows) // cluster_size
    x = random.standard_normal((rows, 8))
    x[:, ::2] = x[cluster, ::2]
    noise = random.standard_normal(rows)[cluster] + random.standard_normal(rows)
    y = x[:, 0] + x[:, 1] + noise / np.sqrt(2)
    return named(x, y > 0 if classes else y).assign(cluster=cluster)


def study(rows: int, cluster_size: int, *, classes: bool) -> None:
    runs = []
    for seed in range(DATA_SETS):
        with saved(simulate(seed, rows, cluster_size, classes=classes)) as path:
            role = "--cluster" if cluster_size > 1 else "--drop"
            job = [path, "--target", "y", role, "cluster", "--measure", ",".join(MEASURES)]
            entries = silvics("importance", *job)["importance"]
        runs.append([[[v["value"], v["se"]] for v in entry["values"]] for entry in entries])
    cells: list[object] = ["classes" if classes else "numbers", rows, cluster_size]
    for value, se in np.transpose(runs, (1, 3, 0, 2)):
        ratio = np.sqrt((se**2).mean(axis=0)) / value.std(axis=0, ddof=1)
        passed = (value > 1.96 * se)[:, NULLS].mean()
        cells += [f"{passed:.1%}", f"{ratio[NULLS].mean():.2f}, {ratio[:2].mean():.2f}"]
    print_row(cells)


def main() -> None:
    columns = [text for name in MEASURES for text in (f"{name}: nulls passing", "s.e. over spread")]
    print_heading("target", "rows", "cluster size", *columns)
    for classes in (False, True):
        for rows, cluster_size in [(100, 1), (1000, 1), (1000, 5)]:
            study(rows, cluster_size, classes=classes)


if __name__ == "__main__":
    main()
