"""Estimators that take the place of scikit-learn's random forests."""

import math
import os
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._api import fit
from ._frames import is_frame, label
from ._results import Results
from ._scikit import row_count

# scikit-learn's parameters that silvics does not have, with the values that ask for nothing.
UNSUPPORTED = {
    "min_weight_fraction_leaf": 0.0,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0.0,
    "ccp_alpha": 0.0,
    "monotonic_cst": None,
    "warm_start": False,
    "verbose": 0,
}


class BaseForest(BaseEstimator):  # type: ignore[misc]
    def __init__(self, parameters: dict[str, Any]) -> None:
        for name, value in parameters.items():
            if name not in ("self", "__class__"):
                setattr(self, name, value)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _predictors(self, x: Any, *, reset: bool) -> Any:
        """A frame keeps its kinds of columns, and after fitting its columns go by name."""
        if is_frame(x) and hasattr(x, "columns"):
            named = all(isinstance(name, str) for name in x.columns)
            validate_data(self, x, reset=reset, skip_check_array=True)
            return x if named and hasattr(self, "feature_names_in_") else np.asarray(x)
        x = validate_data(
            self,
            x,
            reset=reset,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )
        return x.toarray() if hasattr(x, "toarray") else x

    def _mtry(self) -> int | None:
        share = self.max_features
        count = self.n_features_in_
        named = {
            "default": None,
            None: count,
            "sqrt": math.isqrt(count),
            "log2": max(1, int(math.log2(count))),
        }
        if isinstance(share, Integral):
            return min(int(share), int(count))
        if isinstance(share, Real) and 0 < float(share) <= 1:
            return max(1, int(float(share) * count))
        if share not in named:
            raise ValueError(f"max_features cannot be {share!r}")
        return named[share]

    def _threads(self) -> int | None:
        """As in joblib, -1 is every core and -2 all but one."""
        jobs: int | None = self.n_jobs
        if jobs is None or jobs >= 0:
            return jobs
        return None if jobs == -1 else max(1, (os.cpu_count() or 1) + 1 + jobs)

    def _refuse_unsupported(self) -> None:
        for name, neutral in UNSUPPORTED.items():
            value = getattr(self, name)
            if (value is not None) if neutral is None else (value != neutral):
                raise ValueError(f"silvics does not support {name}; leave it at {neutral}")
        if not isinstance(self.oob_score, bool | np.bool_):
            raise ValueError("silvics does not support a callable oob_score; see forest_.results()")
        if self.oob_score and not self.bootstrap and self.max_samples is None:
            raise ValueError("oob_score needs bootstrap=True, or max_samples")

    def _sample_fraction(self, rows: int) -> Any:
        if self.max_samples is None:
            return 1.0
        is_count = isinstance(self.max_samples, Integral)
        return int(self.max_samples) / rows if is_count else self.max_samples

    def _forest_options(self, rows: int) -> dict[str, Any]:
        """Translates scikit-learn's parameters for a table of this many `rows`."""
        leaf = self.min_samples_leaf
        split = self.min_samples_split
        seed = self.random_state
        return {
            "trees": self.n_estimators,
            "mtry": self._mtry(),
            "min_leaf": None if leaf is None else min(row_count(leaf, rows), rows),
            "min_split": None if split is None else row_count(split, rows),
            "max_depth": self.max_depth,
            "sample_fraction": self._sample_fraction(rows),
            "no_replace": not self.bootstrap,
            "seed": int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed,
            "threads": self._threads(),
        }

    def _fit(self, x: Any, y: np.ndarray, weight: Any, **options: Any) -> None:
        self._refuse_unsupported()
        check_consistent_length(x, y, weight)
        # An array has no name, so a column that is also the weight stays a predictor.
        weight = None if weight is None else np.asarray(weight)
        self.forest_ = fit(x, y, weight=weight, **self._forest_options(len(y)), **options)

        fitted = self.forest_._fitted
        impurity = np.array(fitted.impurity())
        self.feature_importances_ = impurity / (impurity.sum() or 1)
        score = fitted.oob_score()
        self.oob_score_ = math.nan if score is None else score
        self.min_samples_leaf_ = fitted.min_leaf()
        self.n_outputs_ = 1

    def _target(self, y: Any, **checks: Any) -> np.ndarray:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        column: np.ndarray = column_or_1d(
            check_array(y, ensure_2d=False, input_name="y", **checks), warn=True
        )
        return column

    def _predict(self, x: Any, exposure: Any = None) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        self.forest_.threads = self._threads()
        return self.forest_._predict(self._predictors(x, reset=False), exposure)

    def importance(self, measure: Any = None, **options: Any) -> Any:
        """Returns a table of one measure or several, by default OOB permutation importance."""
        check_is_fitted(self)
        return self.forest_.importance(measure, **options).importance

    def diagnose(self, **options: Any) -> Results:
        check_is_fitted(self)
        return self.forest_.diagnose(**options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a model file that the command line opens too, and that holds no row."""
        check_is_fitted(self)
        self.forest_.save(path)


def weights(given: Any) -> np.ndarray | None:
    if given is None:
        return None
    values: np.ndarray = check_array(
        given, ensure_2d=False, dtype=float, input_name="sample_weight"
    )
    if values.ndim != 1 or not values.any():
        raise ValueError("sample_weight must be one column, in which not all weights are zero")
    return values


class RandomForestClassifier(ClassifierMixin, BaseForest):  # type: ignore[misc]
    """scikit-learn's parameters with silvics' defaults: 500 trees, leaves chosen by OOB loss."""

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "default",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: Any = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
    ) -> None:
        super().__init__(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        cluster: Any = None,
        executor: Any = None,
    ) -> "RandomForestClassifier":
        if self.criterion != "gini" or self.class_weight == "balanced_subsample":
            raise ValueError(
                "silvics supports only criterion='gini', and no class_weight='balanced_subsample'"
            )
        x = self._predictors(X, reset=True)
        y = self._target(y, dtype=None)
        weight = weights(sample_weight)
        check_classification_targets(y)
        if self.class_weight is not None:
            weight = compute_sample_weight(self.class_weight, y) * (1 if weight is None else weight)
        self.classes_ = np.unique(y)
        # In scikit-learn every distinct label is a class, even if two differ only in letter case.
        roles = {"task": "classification", "merge_spellings": False, "cluster": cluster}
        self._fit(x, y, weight, **roles, executor=executor)
        # A class whose rows all have no weight keeps its place here, though not in the forest.
        place_of = {label(value): place for place, value in enumerate(self.classes_)}
        self._places = np.array([place_of[name] for name in self.forest_.classes])
        self.n_classes_ = len(self.classes_)
        self.oob_decision_function_ = self._by_class(self.forest_.oob_predictions())
        return self

    def _by_class(self, probabilities: np.ndarray) -> np.ndarray:
        if len(self._places) == self.n_classes_ and (np.diff(self._places) > 0).all():
            return probabilities
        spread = np.zeros((len(probabilities), self.n_classes_))
        spread[:, self._places] = probabilities
        return spread

    def predict(self, X: Any) -> np.ndarray:
        """Predicts the most probable class. A tie goes to the first, as in scikit-learn."""
        chosen = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[chosen])

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._by_class(self._predict(X)[1])

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.predict_proba(X)))


class RandomForestRegressor(RegressorMixin, BaseForest):  # type: ignore[misc]
    """scikit-learn's parameters with silvics' defaults. `criterion="poisson"` takes an exposure."""

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float | None = None,
        min_samples_leaf: float | None = None,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "default",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
    ) -> None:
        super().__init__(locals())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        exposure: Any = None,
        cluster: Any = None,
        executor: Any = None,
    ) -> "RandomForestRegressor":
        tasks = {"squared_error": "regression", "poisson": "poisson"}
        if self.criterion not in tasks:
            raise ValueError("silvics supports only criterion='squared_error' or 'poisson'")
        x = self._predictors(X, reset=True)
        y = self._target(y, dtype=float)
        self._fit(
            x,
            y,
            weights(sample_weight),
            task=tasks[self.criterion],
            exposure=exposure,
            cluster=cluster,
            executor=executor,
        )
        self._exposed = exposure is not None
        self.oob_prediction_ = self.forest_.oob_predictions()
        return self

    def predict(self, X: Any, exposure: Any = None) -> np.ndarray:
        """After a fit with an exposure, this predicts counts if given one, and otherwise rates."""
        check_is_fitted(self)
        return self._predict(X, 1.0 if exposure is None and self._exposed else exposure)[0]
