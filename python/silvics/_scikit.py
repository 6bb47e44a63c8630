"""Taking over the trees and bags of a fitted scikit-learn forest."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ._api import assemble
from ._forest import Forest
from ._frames import is_frame, label, names_of

# The options that leave the trees and bags as they are.
OPEN_OPTIONS = {"threads", "seed", "positive", "weight", "executor"}


def row_count(size: float, total: int) -> int:
    """scikit-learn takes a whole number as a count of rows, and a fraction as a share of them."""
    return int(size) if isinstance(size, Integral) else math.ceil(size * total)


def adopt(model: Any, xy: Sequence[Any], options: dict[str, Any]) -> Forest:
    """Returns a silvics forest with the trees and bags of `model`, whose training data is `xy`.

    `model` may also be a silvics forest or estimator, which already holds its data.
    """
    forest = getattr(model, "forest_", model)
    if isinstance(forest, Forest):
        if options:
            raise ValueError(f"{next(iter(options))} cannot be changed once the forest is fitted")
        return forest
    refuse_unsupported(model)
    x, y = training_data(xy, options)
    if fixed := set(options) - OPEN_OPTIONS:
        raise ValueError(f"{fixed.pop()} cannot be changed once the forest is fitted")

    columns = predictor_columns(model, x)
    bags = model.estimators_samples_
    # Data with too few rows must get as far as the check that says so.
    rows = max(len(next(iter(columns.values()))), *(int(bag.max()) + 1 for bag in bags))
    trees = [
        tree_arrays(tree.tree_, np.bincount(bag, minlength=rows))
        for tree, bag in zip(model.estimators_, bags, strict=True)
    ]
    classes = [label(value) for value in getattr(model, "classes_", [])]
    leaves = "means" if "weight" not in options and leaves_are_means(model, bags) else "other"
    settings = {**forest_options(model, rows, draws=len(bags[0])), **options}
    parts = assemble(columns, y, settings)
    return Forest(parts, settings, foreign=(classes, len(columns), leaves, trees))


def refuse_unsupported(model: Any) -> None:
    if not all(hasattr(model, name) for name in ("estimators_", "bootstrap", "max_depth")):
        raise ValueError(
            "give a fitted RandomForest or ExtraTrees model itself, not a pipeline or search"
        )
    if not model.bootstrap or model.n_outputs_ != 1:
        raise ValueError(
            "only a forest with bootstrap=True and one target has OOB rows to diagnose"
        )


def training_data(xy: Sequence[Any], options: dict[str, Any]) -> tuple[Any, Any]:
    """Returns x and y. They may come as one frame, whose `target` is then taken from `options`."""
    if len(xy) == 1 and is_frame(xy[0]) and isinstance(options.get("target"), str):
        frame = xy[0]
        target = options.pop("target")
        return frame[[name for name in frame.columns if name != target]], frame[target]
    if len(xy) != 2:
        raise ValueError("give the forest's training data too: diagnose(forest, x, y)")
    return xy[0], xy[1]


def predictor_columns(model: Any, x: Any) -> dict[str, np.ndarray]:
    """Returns the predictors in the forest's order, and in the single precision of its trees."""
    names = list(getattr(model, "feature_names_in_", []))
    if names and is_frame(x):
        if missing := set(names) - set(names_of(x)):
            raise ValueError(f"the data lacks the forest's predictor {missing.pop()!r}")
        x = x[names]
    matrix = np.asarray(x.toarray() if hasattr(x, "toarray") else x, dtype=np.float32)
    if matrix.ndim != 2 or matrix.shape[1] != model.n_features_in_:
        raise ValueError(f"this is not the training data, which has {model.n_features_in_} columns")
    return dict(zip(names or names_of(x if is_frame(x) else matrix), matrix.T, strict=True))


def forest_options(model: Any, rows: int, draws: int) -> dict[str, Any]:
    """Returns the options of a silvics forest like `model`, for the experiments that refit."""
    if hasattr(model, "classes_"):
        task = "classification"
    else:
        task = "poisson" if model.criterion == "poisson" else "regression"
    return {
        "task": task,
        "mtry": model.estimators_[0].max_features_,
        "min_leaf": row_count(model.min_samples_leaf, rows),
        "min_split": max(2, row_count(model.min_samples_split, rows)),
        "max_depth": model.max_depth,
        "sample_fraction": min(1.0, draws / rows),
    }


def leaves_are_means(model: Any, bags: Sequence[np.ndarray]) -> bool:
    """Tells whether each leaf holds the plain mean of its rows, which lets silvics check the data.

    It does not if the leaves hold medians or clipped values, or if rows have weights within a tree.
    """
    return (
        model.criterion != "absolute_error"
        and getattr(model, "monotonic_cst", None) is None
        and getattr(model, "class_weight", None) != "balanced_subsample"
        and all(
            tree.tree_.weighted_n_node_samples[0] == len(bag)
            for tree, bag in zip(model.estimators_, bags, strict=True)
        )
    )


def tree_arrays(tree: Any, counts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns a tree and its bag in the order of `TreeArrays` in the native module."""
    indices = (tree.children_left, tree.children_right, tree.feature)
    return (
        *(array.astype(np.int32) for array in indices),
        np.ascontiguousarray(tree.threshold),
        tree.missing_go_to_left.astype(bool),
        tree.value.reshape(-1),
        counts.astype(np.int32),
    )
