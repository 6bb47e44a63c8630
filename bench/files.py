"""Reading a CSV file, handing over a data frame, predicting, and the size of a saved model."""

import subprocess
from functools import partial
from pathlib import Path

import daal4py
import pandas as pd
import silvics
from contestants import Problem, grow_onedal, grow_silvics, numeric
from harness import BINARY, THREADS, in_r, print_heading, print_row, run, saved, timed
from silvics import _frames, _native
from sklearn import ensemble
from tables import CORE, correlated


def read_only(path: Path) -> None:
    """The command finds that it lacks the target once it has read and typed every column."""
    done = subprocess.run([BINARY, "fit", path, "--target", "none"], capture_output=True)
    assert b"no column is named" in done.stderr


def reading() -> None:
    print_heading("file", "MB", "reading, against pandas", "inspect, which also ranks")
    flights = CORE["flights"].load()
    tables = {
        "decimals": correlated(120_000, 50, classes=True),
        "flights, three times": pd.concat([flights] * 3),
    }
    for name, table in tables.items():
        with saved(table) as path:
            theirs, _ = timed(partial(pd.read_csv, path))
            read, _ = timed(partial(read_only, path))
            inspected, _ = timed(partial(run, BINARY, "inspect", path))
            print_row([name, path.stat().st_size / 1e6, theirs / read, theirs / inspected])


def hand_over(table: pd.DataFrame) -> None:
    """Everything before the engine has the columns. With no target, it refuses to go on."""
    try:
        _native.Data(
            _frames.snapshot(_frames.parts_of(table)), '{"target": "none"}', THREADS, verbatim=False
        )
    except ValueError:
        return


def handing_over() -> None:
    print_heading("rows of 20 numbers and a text", "share of a 100-tree fit, %")
    for rows in 1000, 10_000, 100_000, 1_000_000:
        table = correlated(rows, 20, classes=True)
        fit, _ = timed(partial(silvics.fit, table, target="y", trees=100, threads=THREADS))
        print_row([rows, 100 * timed(partial(hand_over, table))[0] / fit])


def fastest_prediction(problem: Problem) -> float:
    """Of scikit-learn and oneDAL."""
    kind = ensemble.RandomForestClassifier if problem.classes else ensemble.RandomForestRegressor
    forest = kind(problem.trees, max_features=problem.mtry, min_samples_leaf=problem.leaf)
    forest.set_params(n_jobs=THREADS).fit(problem.x, problem.y)
    model = grow_onedal(problem).model
    if problem.classes:
        predictor = daal4py.decision_forest_classification_prediction(problem.classes, "float")
    else:
        predictor = daal4py.decision_forest_regression_prediction("float")
    jobs = [lambda: forest.predict(problem.x), lambda: predictor.compute(problem.x, model)]
    return min(timed(job)[0] for job in jobs)


def predicting() -> None:
    print_heading("table", "against ranger", "against the fastest peer", "file / ranger's forest")
    for name in ["credit", "ames", "classes_26", "diamonds"]:
        table = numeric(CORE[name].load())
        with saved(table) as path:
            problem = Problem(table, path, 100)
            ranger = in_r("time_prediction", path, problem.trees, problem.mtry, problem.leaf)
            forest = grow_silvics(problem)
            forest.save(path)
            size = path.stat().st_size / ranger["bytes"]
        peer = min(ranger["seconds"], fastest_prediction(problem))
        ours, _ = timed(partial(forest.predict, problem.x))
        print_row([name, ranger["seconds"] / ours, peer / ours, size])


if __name__ == "__main__":
    reading()
    predicting()
    handing_over()
