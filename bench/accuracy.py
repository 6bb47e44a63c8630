"""Brier score or MSE on held-out rows, with each package's own defaults."""

import math
import warnings
from statistics import geometric_mean

import numpy as np
import pandas as pd
import silvics
from harness import THREADS, in_r, print_heading, print_row, saved
from sklearn import ensemble
from tables import public

MAX_ROWS = 12_000
HELD_OUT = 0.3
# One split of a small table is too noisy, so they are repeated until this many rows were held out.
SCORED_ROWS = 1000
TABLES = [
    ("modeldata", "cells", "class", ["case"]),
    ("modeldata", "lending_club", "Class", []),
    ("modeldata", "mlc_churn", "churn", []),
    ("modeldata", "attrition", "Attrition", []),
    ("modeldata", "hpc_data", "class", []),
    ("modeldata", "Sacramento", "price", []),
    ("modeldata", "concrete", "compressive_strength", []),
    ("ISLR", "Wage", "logwage", ["wage", "region"]),
    ("ISLR", "College", "Grad.Rate", []),
    ("ISLR", "Default", "default", []),
    ("AER", "CPS1988", "wage", []),
    ("AER", "DoctorVisits", "visits", []),
    ("ISLR", "Carseats", "Sales", []),
    ("ISLR", "Auto", "mpg", []),
    ("ISLR", "OJ", "Purchase", []),
    ("MASS", "Boston", "medv", []),
    ("DAAG", "spam7", "yesno", []),
    ("AER", "Guns", "violent", []),
    ("ISLR", "Credit", "Balance", ["ID"]),
    # The defaults were chosen without these.
    ("AER", "SwissLabor", "participation", []),
    ("AER", "NMES1988", "visits", []),
    ("Ecdat", "Computers", "price", []),
]


def losses(table: pd.DataFrame, split: int) -> list[float]:
    """Those of silvics, ranger and scikit-learn, which takes levels one-hot."""
    table = table.sample(min(len(table), MAX_ROWS), random_state=split)
    held_out = np.arange(len(table)) < HELD_OUT * len(table)
    has_classes = not pd.api.types.is_numeric_dtype(table["y"])
    if has_classes:
        # Every package sorts these labels alike.
        table["y"] = "c" + table["y"].astype("category").cat.codes.astype(str)
    truth = (pd.get_dummies(table["y"]) if has_classes else table["y"]).to_numpy(float)[held_out]

    ours = silvics.fit(table[~held_out], target="y", threads=THREADS)
    x = pd.get_dummies(table.drop(columns="y")).to_numpy(float)
    kind = ensemble.RandomForestClassifier if has_classes else ensemble.RandomForestRegressor
    theirs = kind(n_jobs=THREADS, random_state=1).fit(x[~held_out], table["y"][~held_out])
    with saved(table.assign(held_out=held_out.astype(int))) as path:
        ranger = np.array(in_r("predict_held_out", path))
    method = "predict_proba" if has_classes else "predict"
    predictions = [
        getattr(ours, method)(table[held_out]),
        ranger,
        getattr(theirs, method)(x[held_out]),
    ]
    return [float(np.mean((prediction - truth) ** 2)) for prediction in predictions]


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)  # Held-out rows have unseen levels.
    print_heading("table", "loss / ranger's", "loss / scikit-learn's")
    rows = []
    for package, name, target, drop in TABLES:
        table = public(package, name, target, drop)
        splits = range(1, 1 + math.ceil(SCORED_ROWS / (HELD_OUT * len(table))))
        ours, *peers = np.mean([losses(table, split) for split in splits], axis=0)
        rows.append([ours / peer for peer in peers])
        print_row([name, *rows[-1]])
    print_row(["**geometric mean**", *map(geometric_mean, zip(*rows, strict=True))])


if __name__ == "__main__":
    main()
