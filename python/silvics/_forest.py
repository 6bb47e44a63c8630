"""A fitted forest, and a model that only predicts."""

import json
import os
import warnings
from typing import Any

import numpy as np

from . import _native
from ._executors import Dispatcher, data_of
from ._frames import (
    Part,
    aligned,
    as_values,
    is_frame,
    is_matrix,
    part_of,
    parts_of,
    snapshot,
    to_json,
)
from ._results import Results


def name_by_position(parts: list[Part], names: list[str]) -> list[Part]:
    """Gives the columns of an array, which have no names of their own, these `names` in order."""
    if len(parts) == 1 and is_matrix(parts[0]):
        return [(names, parts[0][1])]
    return [
        ([name] if is_matrix(part) else name, *part[1:])
        for name, part in zip(names, parts, strict=True)
    ]


class Model:
    """A forest without its training data, as the command line saves and loads it."""

    def __init__(self, saved: _native.Saved, threads: int | None = None) -> None:
        self._saved = saved
        self.threads = threads

    @property
    def classes(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return self._saved.classes()

    def _in_training_precision(self, parts: list[Part]) -> list[Part]:
        return parts

    def _input_parts(self, data: Any, exposure: Any) -> list[Part]:
        """Converts the columns that the model needs. A given `exposure` replaces that column."""
        predictors = self._saved.predictors()
        exposure_name = self._saved.exposure()
        if is_frame(data):
            needs_exposure = [exposure_name] if exposure_name and exposure is None else []
            parts = parts_of(data, {name.casefold() for name in predictors + needs_exposure})
        elif np.ndim(data) == 2 and np.shape(data)[1] != len(predictors):
            raise ValueError(
                f"the array has {np.shape(data)[1]} columns, "
                f"but the forest has {len(predictors)} predictors"
            )
        else:
            parts = name_by_position(parts_of(data), predictors)
        if exposure is None:
            return parts
        if exposure_name is None:
            raise ValueError("the forest was fitted without an exposure")
        rows = len(parts[0][1])
        return [*parts, part_of(exposure_name, np.broadcast_to(np.asarray(exposure, float), rows))]

    def _predict(self, data: Any, exposure: Any = None) -> tuple[np.ndarray, np.ndarray]:
        parts = aligned(self._in_training_precision(self._input_parts(data, exposure)))
        (predictions, probabilities), notes = self._saved.predict(parts, self.threads)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return predictions, probabilities.reshape(len(predictions), len(self.classes))

    def predict(self, data: Any, exposure: Any = None) -> np.ndarray:
        """Predicts each row's number, expected count or label. `exposure=1` gives rates."""
        predictions, _ = self._predict(data, exposure)
        return as_values(self.classes)[predictions.astype(int)] if self.classes else predictions

    def predict_proba(self, data: Any) -> np.ndarray:
        if not self.classes:
            raise ValueError("the forest predicts numbers, not classes")
        return self._predict(data)[1]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file, which holds no row. A failed write leaves an old file whole."""
        self._saved.save(path)


class Forest(Model):
    """A forest with its training data, which the importance measures need.

    A pickle holds that data too; `save` does not.
    """

    # Pickles hold the attributes by name, so none can be renamed. Version 0.1 had no record.
    _record: bytes | None = None
    _test: list[Part] | None = None

    def __init__(
        self,
        parts: list[Part],
        options: dict[str, Any],
        *,
        foreign: Any = None,
        for_diagnosis: bool = False,
    ) -> None:
        executor = options.pop("executor", None)
        threads = options.pop("threads", None)
        test = options.pop("test", None)
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1")
        self._recipe = (snapshot(parts), to_json(options), threads)
        self._dispatch = None if executor is None else Dispatcher(executor, self._recipe)
        self._foreign = foreign

        data = data_of(self._recipe, verbatim=foreign is not None)
        # A diagnosis reports the same things among its findings.
        if not for_diagnosis:
            for note in data.warnings():
                warnings.warn(note, stacklevel=3)
        if foreign is None:
            fitted = data.fit(for_diagnosis, threads, self._dispatch)
        else:
            fitted = data.adopt(foreign, threads)
        self._cached: _native.Fitted | None = fitted
        self._record = fitted.record()
        super().__init__(fitted.model(), threads)
        if test is not None:
            self._test = snapshot(self._test_parts(test))
            # A test table that cannot be used is refused now, and not on first use.
            self._scored()

    @property
    def _fitted(self) -> _native.Fitted:
        """The native forest. After unpickling it is put together from the stored trees and data."""
        if self._cached is None:
            data = data_of(self._recipe, verbatim=self._foreign is not None or self._record is None)
            if self._foreign is None:
                self._cached = data.restore(self._saved, self._record, self.threads)
            else:
                self._cached = data.adopt(self._foreign, self.threads)
        return self._cached

    def _in_training_precision(self, parts: list[Part]) -> list[Part]:
        """scikit-learn's trees compare single-precision values."""
        if self._foreign is None:
            return parts
        return [(names, values.astype(np.float32)) for names, values in parts]

    def _test_parts(self, test: Any) -> list[Part]:
        """Converts a frame that has the target's column, or a pair of predictors and targets."""
        options = json.loads(self._recipe[1])
        x, y = test if isinstance(test, tuple) and len(test) == 2 else (test, None)
        if y is None and not is_frame(x):
            raise ValueError("test must be a frame with the target's column, or a pair (x, y)")
        roles = ["weight", "cluster"] + (["target"] if y is None else [])
        names = {options[role].casefold() for role in roles if options.get(role)}
        parts = self._in_training_precision(self._input_parts(x, None))
        parts += parts_of(x, names) if is_frame(x) else []
        return parts if y is None else [*parts, part_of(options["target"], y)]

    def _scored(self, test: Any = None) -> _native.Fitted:
        """Returns the native forest, to be scored on `test` or else on the test of its fit."""
        parts = self._test if test is None else self._test_parts(test)
        if parts is None:
            return self._fitted
        return self._fitted.with_test(aligned(parts), self.threads)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cached": None, "_dispatch": None}

    def __repr__(self) -> str:
        return repr(self.results())

    def _examine(self, command: str, options: dict[str, Any]) -> Results:
        scored = self._scored(options.pop("test", None))
        return Results(scored.examine(command, to_json(options), self.threads, self._dispatch))

    def results(self, *, test: Any = None) -> Results:
        """Measures the performance: out of bag, unless there is a `test`, `time` or `coords`."""
        return self._examine("fit", {"test": test})

    def importance(self, measure: Any = None, **options: Any) -> Results:
        """Computes one measure or several, by default permutation.

        The `options` are `loss`, `group`, `repeats`, `test` and the like.
        """
        return self._examine("importance", {"measure": measure, **options})

    def diagnose(self, **options: Any) -> Results:
        """Tells whether OOB performance can be trusted, where the measures disagree, and why."""
        return self._examine("diagnose", options)

    def oob_predictions(self) -> np.ndarray:
        """Returns numbers, or probabilities with a column for each class. A row may have NaN.

        That happens if the row was left out of the fit, or if every tree drew it.
        """
        return self._by_row(*self._fitted.oob_predictions())

    def held_out_predictions(self) -> np.ndarray:
        """Returns the predictions that are scored with `test`, `time` or `coords`, likewise."""
        return self._by_row(*self._scored().held_out_predictions(self.threads))

    def _by_row(self, predictions: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        return probabilities.reshape(len(predictions), -1) if self.classes else predictions
