"""Taking over the trees and bags of a fitted scikit-learn forest."""

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ._api import assemble
from ._forest import Forest
from ._frames import is_frame, label, names_of


def rows(size: float, total: int) -> int:
    """scikit-learn takes a whole number as a count, and a fraction as a share."""
    return int(size) if isinstance(size, Integral) else math.ceil(size * total)


def adopt(model: Any, xy: Sequence[Any], options: dict[str, Any]) -> Forest:
    """`model` may also be a silvics forest or estimator, which already holds its data."""
    own = getattr(model, "forest_", model)
    if isinstance(own, Forest):
        if options:
            raise ValueError(f"{next(iter(options))} cannot be changed once the forest is fitted")
        return own
    if not all(hasattr(model, name) for name in ("estimators_", "bootstrap", "max_depth")):
        raise ValueError(
            "give a fitted RandomForest or ExtraTrees model itself, not a pipeline or search"
        )
    if not model.bootstrap or model.n_outputs_ != 1:
        raise ValueError(
            "only a forest with bootstrap=True and one target has OOB rows to diagnose"
        )
    if len(xy) == 1 and is_frame(xy[0]) and isinstance(options.get("target"), str):
        target = options.pop("target")
        xy = (xy[0][[name for name in xy[0].columns if name != target]], xy[0][target])
    if len(xy) != 2:
        raise ValueError("give the forest's training data too: diagnose(forest, x, y)")
    if fixed := set(options) - {"threads", "seed", "positive", "weight", "executor"}:
        raise ValueError(f"{fixed.pop()} cannot be changed once the forest is fitted")

    x, y = xy
    names = list(getattr(model, "feature_names_in_", []))
    if names and is_frame(x):
        if missing := set(names) - set(names_of(x)):
            raise ValueError(f"the data lacks the forest's predictor {missing.pop()!r}")
        x = x[names]
    # scikit-learn compares single-precision values.
    matrix = np.asarray(x.toarray() if hasattr(x, "toarray") else x, dtype=np.float32)
    if matrix.ndim != 2 or matrix.shape[1] != model.n_features_in_:
        raise ValueError(f"this is not the training data, which has {model.n_features_in_} columns")

    classes = [label(value) for value in getattr(model, "classes_", [])]
    bags = model.estimators_samples_
    size = max(len(matrix), *(int(bag.max()) + 1 for bag in bags))
    trees = [
        arrays(tree.tree_, np.bincount(bag, minlength=size))
        for tree, bag in zip(model.estimators_, bags, strict=True)
    ]
    task = (
        "classification" if classes else "poisson" if model.criterion == "poisson" else "regression"
    )
    settings = {
        "task": task,
        "mtry": model.estimators_[0].max_features_,
        "min_leaf": rows(model.min_samples_leaf, size),
        "min_split": max(2, rows(model.min_samples_split, size)),
        "max_depth": model.max_depth,
        "sample_fraction": min(1.0, len(bags[0]) / size),
        **options,
    }
    parts = assemble(
        dict(zip(names or names_of(x if is_frame(x) else matrix), matrix.T, strict=True)),
        y,
        settings,
    )
    # Medians, clipped values and weights within a tree make leaves that the rows alone do not fix.
    plain = model.criterion != "absolute_error" and getattr(model, "monotonic_cst", None) is None
    counted = all(
        tree.tree_.weighted_n_node_samples[0] == len(bag)
        for tree, bag in zip(model.estimators_, bags, strict=True)
    )
    leaves = (
        "means"
        if plain
        and counted
        and "weight" not in options
        and getattr(model, "class_weight", None) != "balanced_subsample"
        else "other"
    )
    return Forest(parts, settings, foreign=(classes, matrix.shape[1], leaves, trees))


def arrays(tree: Any, counts: np.ndarray) -> tuple[np.ndarray, ...]:
    children = (tree.children_left, tree.children_right, tree.feature)
    return (
        *(own.astype(np.int32) for own in children),
        np.ascontiguousarray(tree.threshold),
        tree.missing_go_to_left.astype(bool),
        tree.value.reshape(-1),
        counts.astype(np.int32),
    )
