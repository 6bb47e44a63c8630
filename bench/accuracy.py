"""Brier score or MSE on held-out rows, with each package's own defaults."""

import math
import warnings
from statistics import geometric_mean

import fastforest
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
Source = tuple[str, str, str, list[str]]
# The defaults were chosen with these in view.
SEEN: list[Source] = [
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
    ("AER", "SwissLabor", "participation", []),
    ("AER", "NMES1988", "visits", []),
    ("Ecdat", "Computers", "price", []),
]
# These played no part in any choice.
UNSEEN: list[Source] = [
    ("AER", "GSS7402", "kids", []),
    ("AER", "CPSSW9298", "earnings", []),
    ("AER", "ResumeNames", "call", []),
    ("AER", "Medicaid1986", "visits", []),
    ("AER", "BankWages", "job", []),
    ("wooldridge", "bwght", "bwght", ["bwghtlbs", "lbwght"]),
    ("wooldridge", "crime1", "narr86", ["nfarr86", "nparr86"]),
    ("wooldridge", "beauty", "lwage", ["wage"]),
    ("wooldridge", "meap01", "math4", ["dcode", "bcode"]),
    ("wooldridge", "fertil1", "kids", []),
    ("Ecdat", "Fishing", "mode", ["price", "catch"]),
    ("Ecdat", "Benefits", "ui", []),
    ("Ecdat", "Workinghours", "hours", []),
    ("Ecdat", "BudgetFood", "wfood", []),
    ("Ecdat", "Star", "tmathssk", []),
    ("Ecdat", "Heating", "depvar", ["idcase"]),
    ("modeldata", "ad_data", "Class", []),
    ("modeldata", "wa_churn", "churn", []),
    ("modeldata", "taxi", "tip", []),
    ("modeldata", "car_prices", "Price", []),
    ("modeldata", "chem_proc_yield", "yield", []),
    ("modeldata", "two_class_dat", "Class", []),
    ("carData", "Mroz", "lfp", ["lwg"]),
    ("DAAG", "nassCDS", "dead", ["injSeverity", "caseid"]),
    ("COUNT", "azpro", "los", []),
]


def losses(table: pd.DataFrame, split: int) -> list[float]:
    """Those of silvics, ranger, scikit-learn, which takes levels one-hot, and fastforest."""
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
    frame = table.drop(columns="y")
    kind = fastforest.FastForestClassifier if has_classes else fastforest.FastForest
    labels = table["y"][~held_out].to_numpy(str if has_classes else float)
    fast = kind(seed=1, allow_new_missing=True).fit(frame[~held_out], labels)
    with saved(table.assign(held_out=held_out.astype(int))) as path:
        ranger = np.array(in_r("predict_held_out", path))
    method = "predict_proba" if has_classes else "predict"
    predictions = [
        getattr(ours, method)(table[held_out]),
        ranger,
        getattr(theirs, method)(x[held_out]),
        getattr(fast, method)(frame[held_out]),
    ]
    return [float(np.mean((prediction - truth) ** 2)) for prediction in predictions]


def compare(sources: list[Source]) -> None:
    peers = ["ranger's", "scikit-learn's", "fastforest's", "the best"]
    print_heading("table", *(f"loss / {peer}" for peer in peers))
    rows = []
    for package, name, target, drop in sources:
        table = public(package, name, target, drop)
        splits = range(1, 1 + math.ceil(SCORED_ROWS / (HELD_OUT * len(table))))
        ours, *theirs = np.mean([losses(table, split) for split in splits], axis=0)
        rows.append([ours / loss for loss in [*theirs, min(theirs)]])
        print_row([name, *rows[-1]])
    print_row(["**geometric mean**", *map(geometric_mean, zip(*rows, strict=True))])


def main() -> None:
    warnings.simplefilter("ignore", UserWarning)  # Held-out rows have unseen levels.
    compare(UNSEEN)
    compare(SEEN)


if __name__ == "__main__":
    main()
