"""What blanks, factors, ties, weights, clusters and exposure cost, beside a plain table."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import silvics
from harness import THREADS, in_r, print_heading, print_row, saved, timed
from tables import correlated, mostly_zeros

ROWS, COLUMNS, TREES, MTRY, LEAF = 30_000, 20, 50, 6, 5


def kinds() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """Each kind's table, and the roles of its extra column."""
    random, plain = np.random.default_rng(10), correlated(ROWS, COLUMNS, classes=False)
    x, y = plain.drop(columns="y"), plain["y"]
    yield "plain", plain, {}
    yield "half blanks", x.mask(random.random(x.shape) < 0.5).assign(y=y), {}
    for levels in 10, 1000:
        bands = {name: pd.qcut(x[name], levels, labels=False) for name in x.columns[::4]}
        factors = {name: "l" + band.astype(str) for name, band in bands.items()}
        yield f"five factors of {levels:,} levels", plain.assign(**factors), {}
    yield "heavy ties", x.round().assign(y=y), {}
    yield "mostly zeros", mostly_zeros(ROWS, COLUMNS), {}
    yield "weights", plain.assign(role=random.gamma(2, 1, ROWS)), {"weight": "role"}
    yield "clusters", plain.assign(role=np.arange(ROWS) // 5), {"cluster": "role"}
    years = random.uniform(0.1, 1, ROWS)
    claims = random.poisson(years * np.exp(y / 5))
    yield "exposure", plain.assign(role=years, y=claims), {"exposure": "role"}


def seconds(table: pd.DataFrame, roles: dict[str, Any]) -> list[float]:
    job = {"target": "y", "threads": THREADS, **roles}
    sizes = {"trees": TREES, "mtry": MTRY, "min_leaf": LEAF}
    return [
        timed(lambda: silvics.fit(table, **job, **sizes).results())[0],
        timed(lambda: silvics.fit(table, **job, **sizes).importance())[0],
        timed(lambda: silvics.diagnose(table, **job))[0],
    ]


def main() -> None:
    print_heading("table", "fit", "permutation", "diagnosis", "permutation, against ranger")
    plain: list[float] = []
    for name, table, roles in kinds():
        ours = seconds(table, roles)
        plain = plain or ours
        against: object = ""
        if not roles:
            with saved(table) as path:
                against = in_r("time_native", path, TREES, MTRY, LEAF) / ours[1]
        print_row([name, *(own / base for own, base in zip(ours, plain, strict=True)), against])


if __name__ == "__main__":
    main()
