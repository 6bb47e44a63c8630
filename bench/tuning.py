"""How near the default forest comes to the best leaf size in hindsight, and what tuning costs."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import silvics
from harness import THREADS, print_heading, print_row, timed
from sklearn.metrics import mean_poisson_deviance
from tables import AWKWARD, CORE, UNSEEN
from weak_signals import TABLES

SEEDS = (1, 2, 3)
HELD_OUT_ROWS = 50_000
LEAF_SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
TIMED_FROM_ROWS = 5000


def fit(table: pd.DataFrame, **options: Any) -> silvics.Forest:
    exposure = "exposure" if "exposure" in table else None
    return silvics.fit(table, target="y", exposure=exposure, threads=THREADS, **options)


def chosen(forest: silvics.Forest) -> dict[str, Any]:
    settings = json.loads(forest.results().to_json())["settings"]
    return {name: settings[name] for name in ("min_leaf", "mtry", "level_penalty")}


def skill(forest: silvics.Forest, new: pd.DataFrame) -> float:
    """The share of the best constant's loss on `new` that the forest removes."""
    if "exposure" in new:
        constant = new["exposure"] * new["y"].sum() / new["exposure"].sum()
        loss = partial(mean_poisson_deviance, new["y"])
        return float(1 - loss(forest.predict(new)) / loss(constant))
    truth = (pd.get_dummies(new["y"]) if forest.classes else new["y"]).to_numpy(float)
    predicted = forest.predict_proba(new) if forest.classes else forest.predict(new)
    return float(1 - np.mean((truth - predicted) ** 2) / truth.var(axis=0).mean())


def against_hindsight(table: pd.DataFrame, new: pd.DataFrame) -> tuple[float, float]:
    """The held-out skill of the default forest, and of the same with the best leaf size."""
    default = fit(table)
    sizes = [size for size in LEAF_SIZES if len(table) / 1000 <= size <= len(table) / 5]
    others = [fit(table, **{**chosen(default), "min_leaf": size}) for size in sizes]
    return skill(default, new), max(skill(forest, new) for forest in [default, *others])


def cost_of_tuning(table: pd.DataFrame) -> float:
    """The time of tuning over that of the fit that follows. Both leave out reading the table."""
    tuned, forest = timed(partial(fit, table, trees=1))
    untuned, _ = timed(partial(fit, table, trees=1, **chosen(forest)))
    whole, _ = timed(partial(fit, table, **chosen(forest)))
    return (tuned - untuned) / (whole - untuned)


def weak_signal(make: Callable[[np.random.Generator, int], pd.DataFrame], rows: int) -> None:
    skills = []
    for random in map(np.random.default_rng, SEEDS):
        table = make(random, rows)
        skills.append(against_hindsight(table, make(random, HELD_OUT_ROWS)))
    default, best = 100 * np.transpose(skills)
    shares = [default.sum() / best.sum(), min(default / best)]
    print_row([make.__name__, f"{rows:,}", default.mean(), *shares, cost_of_tuning(table)])


def main() -> None:
    print_heading(
        "table", "rows", "skill", "share of the best", "in the worst seed", "tuning / fit"
    )
    for make, rows in TABLES:
        weak_signal(make, rows)
    print_heading("table", "rows", "tuning / fit")
    for name, workload in {**CORE, **UNSEEN, **AWKWARD}.items():
        table = workload.load()
        if len(table) >= TIMED_FROM_ROWS:
            print_row([name, f"{len(table):,}", cost_of_tuning(table)])


if __name__ == "__main__":
    main()
