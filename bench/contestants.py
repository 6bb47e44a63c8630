"""Each forest on the same numeric table, with the same settings."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import daal4py
import numpy as np
import pandas as pd
import silvics as package
from harness import THREADS, in_r, silvics, timed


def numeric(table: pd.DataFrame) -> pd.DataFrame:
    """Levels as codes and blanks as medians, since oneDAL takes neither. Classes stay text."""
    x = table.drop(columns="y")
    text = x.select_dtypes(exclude="number")
    x = x.assign(**{name: text[name].astype("category").cat.codes for name in text.columns})
    y = table["y"] if pd.api.types.is_numeric_dtype(table["y"]) else "class " + table["y"]
    return x.fillna(x.median()).astype("float32").copy().assign(y=y)


@dataclass
class Problem:
    table: pd.DataFrame
    path: Path
    trees: int

    @cached_property
    def x(self) -> np.ndarray:
        return np.ascontiguousarray(self.table.drop(columns="y"))

    @cached_property
    def classes(self) -> int:
        return 0 if pd.api.types.is_numeric_dtype(self.table["y"]) else self.table["y"].nunique()

    @cached_property
    def y(self) -> np.ndarray:
        y = self.table["y"]
        return np.asarray(y.astype("category").cat.codes if self.classes else y, dtype=float)

    @property
    def mtry(self) -> int:
        return math.isqrt(self.x.shape[1]) if self.classes else max(1, self.x.shape[1] // 3)

    @property
    def leaf(self) -> int:
        return 1 if self.classes else 5

    @property
    def loss(self) -> str:
        return "error" if self.classes else "mse"

    @property
    def arguments(self) -> list[object]:
        sizes = ["--trees", self.trees, "--mtry", self.mtry, "--min-leaf", self.leaf]
        return [self.path, "--target", "y", *sizes]


@dataclass
class Timing:
    """Seconds for the fit with its OOB loss, and for that with permutation importance."""

    fit: float
    permutation: float
    loss: float


def r_packages(problem: Problem) -> tuple[Timing, Timing]:
    """ranger and silvics, in one R process."""
    measured = in_r("time_forests", problem.path, problem.trees, problem.mtry, problem.leaf)
    return Timing(**measured["ranger"]), Timing(**measured["silvics"])


def grow_onedal(problem: Problem, importance: str = "none") -> Any:
    daal4py.daalinit(THREADS)
    settings = {
        "nTrees": problem.trees,
        "featuresPerNode": problem.mtry,
        "minObservationsInLeafNode": problem.leaf,
        "varImportance": importance,
        "resultsToCompute": "computeOutOfBagError",
        "bootstrap": True,
        "method": "hist",
        "minBinSize": 1,
        "fptype": "float",
    }
    if problem.classes:
        trainer = daal4py.decision_forest_classification_training(problem.classes, **settings)
    else:
        trainer = daal4py.decision_forest_regression_training(**settings)
    return trainer.compute(problem.x, problem.y.astype("float32")[:, None])


def onedal(problem: Problem) -> Timing:
    fit, result = timed(lambda: grow_onedal(problem))
    # On wide tables its permutation takes minutes, and ranger is the faster peer.
    is_wide = problem.x.shape[1] >= 1000
    permutation = math.inf if is_wide else timed(lambda: grow_onedal(problem, "MDA_Raw"))[0]
    return Timing(fit, permutation, float(result.outOfBagError[0, 0]))


def command_line(problem: Problem) -> Timing:
    """The whole process, with reading the file."""
    fit, results = timed(lambda: silvics("fit", *problem.arguments))
    permutation, _ = timed(lambda: silvics("importance", *problem.arguments))
    return Timing(fit, permutation, results["performance"][problem.loss]["value"])


def grow_silvics(problem: Problem, threads: int = THREADS) -> package.Forest:
    task = "classification" if problem.classes else "regression"
    sizes = {"trees": problem.trees, "mtry": problem.mtry, "min_leaf": problem.leaf}
    return package.fit(problem.x, problem.y, task=task, threads=threads, **sizes)


def python_package(problem: Problem) -> Timing:
    fit, results = timed(lambda: grow_silvics(problem).results())
    permutation, _ = timed(lambda: grow_silvics(problem).importance())
    return Timing(fit, permutation, results["performance"][problem.loss]["value"])
