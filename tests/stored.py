"""The forests that are kept as pickles in fixtures/, and the figures that each must keep.

The fixtures of a version are written once, by running this file with that version installed:

    python tests/stored.py v1
"""

import json
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import silvics

FIXTURES = Path(__file__).parent / "fixtures"
CREDIT = pd.read_csv(FIXTURES.parent.parent / "examples/credit.csv")
TRAINING, NEW = CREDIT[:300], CREDIT[300:340]


def fit_estimator(estimator: Any, target: str) -> Any:
    return estimator.fit(TRAINING.drop(columns=target), TRAINING[target])


# Every forest is tuned by default, and has factors and blanks among its predictors.
FITS: dict[str, Callable[[], Any]] = {
    "forest-classes": lambda: silvics.fit(TRAINING, target="Job", trees=20, balance=True),
    "forest-rate": lambda: silvics.fit(
        TRAINING, target="Seniority", exposure="Age", cluster="Amount", trees=40, seed=7
    ),
    "estimator-classes": lambda: fit_estimator(silvics.RandomForestClassifier(30), "Status"),
    "estimator-numbers": lambda: fit_estimator(silvics.RandomForestRegressor(20), "Price"),
}


def figures(fitted: Any) -> dict[str, dict[str, float] | list[float]]:
    """The predictions for new rows, the OOB losses and the permutation importances."""
    forest = getattr(fitted, "forest_", fitted)
    rows = NEW[list(getattr(fitted, "feature_names_in_", NEW.columns))]
    predictions = fitted.predict_proba(rows) if forest.classes else fitted.predict(rows)
    results = forest.importance("permutation")
    importances = results["importance"][0]["values"]
    return {
        "predictions": predictions.ravel().tolist(),
        "oob": {loss: metric["value"] for loss, metric in results["performance"].items()},
        "permutation": {entry["predictors"][0]: entry["value"] for entry in importances},
    }


def write_fixtures(version: str) -> None:
    for name, fit in FITS.items():
        fitted = fit()
        (FIXTURES / f"{version}-{name}.pickle").write_bytes(pickle.dumps(fitted, protocol=4))
        (FIXTURES / f"{version}-{name}.json").write_text(json.dumps(figures(fitted)) + "\n")


if __name__ == "__main__":
    write_fixtures(sys.argv[1])
