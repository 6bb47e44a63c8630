"""A fitted forest, and a model that only predicts."""

import os
import warnings
from typing import Any

import numpy as np

from . import _native
from ._executors import Dispatcher, data_of
from ._frames import Part, aligned, as_values, is_frame, part_of, parts_of, snapshot, to_json
from ._results import Results


class Model:
    """A forest without its training data, as the command line saves and loads it."""

    def __init__(self, saved: _native.Saved, threads: int | None = None) -> None:
        self._saved, self.threads = saved, threads

    @property
    def classes(self) -> list[str]:
        """The labels, in the order of `predict_proba`'s columns."""
        return self._saved.classes()

    def _as_grown_on(self, parts: list[Part]) -> list[Part]:
        return parts

    def _predict(self, data: Any, exposure: Any = None) -> tuple[np.ndarray, np.ndarray]:
        inputs, exposure_name = self._saved.inputs(), self._saved.exposure()
        wanted = [*inputs, exposure_name] if exposure_name and exposure is None else inputs
        if not is_frame(data) and np.ndim(data) == 2 and np.shape(data)[1] != len(inputs):
            raise ValueError(
                f"the array has {np.shape(data)[1]} columns, "
                f"but the forest has {len(inputs)} predictors"
            )
        parts = parts_of(data, {name.casefold() for name in wanted})
        if not is_frame(data):
            # An array has no names, so its columns go by position.
            parts = (
                [(inputs, parts[0][1])]
                if len(parts) == 1 and isinstance(parts[0][0], list)
                else [
                    ([name] if isinstance(part[0], list) else name, *part[1:])
                    for name, part in zip(inputs, parts, strict=True)
                ]
            )
        if exposure is not None:
            if exposure_name is None:
                raise ValueError("the forest was fitted without an exposure")
            parts.append(
                part_of(
                    exposure_name, np.broadcast_to(np.asarray(exposure, float), len(parts[0][1]))
                )
            )
        parts = aligned(self._as_grown_on(parts))
        (predictions, probabilities), notes = self._saved.predict(parts, self.threads)
        for note in notes:
            warnings.warn(note, stacklevel=3)
        return predictions, probabilities.reshape(len(predictions), len(self.classes))

    def predict(self, data: Any, exposure: Any = None) -> np.ndarray:
        """A number, an expected count or a label for each row. `exposure=1` gives rates."""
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

    def __init__(
        self,
        parts: list[Part],
        options: dict[str, Any],
        *,
        foreign: Any = None,
        for_diagnosis: bool = False,
    ) -> None:
        executor, threads = options.pop("executor", None), options.pop("threads", None)
        if threads is not None and threads < 1:
            raise ValueError("threads must be at least 1")
        self._recipe = (snapshot(parts), to_json(options), threads)
        self._dispatch = None if executor is None else Dispatcher(executor, self._recipe)
        self._foreign, self._for_diagnosis, self.threads = foreign, for_diagnosis, threads
        self._cached: _native.Fitted | None = None
        super().__init__(self._fitted.saved(), threads)

    @property
    def _fitted(self) -> _native.Fitted:
        """After unpickling it is grown again, from the same data and seed."""
        if self._cached is None:
            data = data_of(self._recipe)
            for note in [] if self._for_diagnosis else data.warnings():
                warnings.warn(note, stacklevel=4)
            fitted = data.fit(self._foreign, self._for_diagnosis, self.threads, self._dispatch)
            if hasattr(self, "_saved") and fitted.saved().to_bytes() != self._saved.to_bytes():
                raise ValueError(
                    "this version of silvics grows another forest from the data; "
                    "it still predicts, but fit it anew"
                )
            self._cached = fitted
        return self._cached

    def _as_grown_on(self, parts: list[Part]) -> list[Part]:
        """scikit-learn's trees compare single-precision values."""
        if self._foreign is None:
            return parts
        return [(names, values.astype(np.float32)) for names, values in parts]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cached": None, "_dispatch": None}

    def __repr__(self) -> str:
        return repr(self.results())

    def _examine(self, command: str, options: dict[str, Any]) -> Results:
        return Results(
            self._fitted.examine(command, to_json(options), self.threads, self._dispatch)
        )

    def results(self) -> Results:
        """OOB performance."""
        return self._examine("fit", {})

    def importance(self, measure: Any = None, **options: Any) -> Results:
        """One measure or several, by default permutation. `options` are `loss` and the like."""
        return self._examine("importance", {"measure": measure, **options})

    def diagnose(self, **options: Any) -> Results:
        return self._examine("diagnose", options)

    def oob_predictions(self) -> np.ndarray:
        """Numbers, or a column of probabilities for each class. NaN where a row has none."""
        predictions, probabilities = self._fitted.oob()
        return probabilities.reshape(len(predictions), -1) if self.classes else predictions
