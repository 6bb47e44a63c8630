"""The Python package's functions, against the command line."""

import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import silvics
from distributed import Client, LocalCluster
from planted import CREDIT

FEW = {"trees": 70, "min_leaf": 5}


@pytest.fixture(scope="module")
def credit():
    return pd.read_csv(CREDIT)


def command(*arguments):
    words = [sys.executable, "-m", "silvics", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_every_kind_of_frame_gives_the_command_lines_bytes(credit):
    expected = command(
        "diagnose", CREDIT, "--target", "Status", "--trees", 70, "--min-leaf", 5, "--json", "-"
    )
    categories = credit.astype({"Home": pd.CategoricalDtype(credit.Home.dropna().unique())})
    polars = pl.read_csv(CREDIT, null_values="NA").with_columns(pl.col("Job").cast(pl.Categorical))
    for frame in [credit, categories, credit.convert_dtypes(), credit.astype(object), polars]:
        assert silvics.diagnose(frame, target="Status", **FEW).to_json() == expected
    assert (
        silvics.diagnose(credit.drop(columns="Status"), credit.Status, **FEW).to_json() == expected
    )


def test_dates_booleans_and_roles_match_the_command_line(credit, tmp_path):
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(credit.Price, unit="D")
    table = credit.assign(
        day=day.where(credit.Age > 22), owner=(credit.Assets > 0).astype("boolean")
    )
    table.to_csv(path := tmp_path / "data.csv", index=False)
    job = [
        "--target",
        "Seniority",
        "--exposure",
        "Age",
        "--cluster",
        "Amount",
        "--group",
        "g=Job,day",
    ]
    expected = command("importance", path, *job, "--trees", 70, "--min-leaf", 5, "--json", "-")
    for frame in [table, pl.from_pandas(table), table.assign(day=table.day.dt.tz_localize("UTC"))]:
        forest = silvics.fit(frame, target="Seniority", exposure="Age", cluster="Amount", **FEW)
        assert forest.importance(group={"g": ["Job", "day"]}).to_json() == expected


def test_a_model_saved_by_either_opens_in_the_other(credit, tmp_path):
    forest = silvics.fit(credit, target="Status", **FEW)
    forest.save(tmp_path / "python")
    command(
        "fit",
        CREDIT,
        "--target",
        "Status",
        "--trees",
        70,
        "--min-leaf",
        5,
        "--out",
        tmp_path / "command",
    )
    assert (tmp_path / "python").read_bytes() == (tmp_path / "command").read_bytes()
    printed = [
        line.split(",") for line in command("predict", tmp_path / "python", CREDIT).split()[1:]
    ]
    model, shuffled = silvics.load(tmp_path / "command"), credit[credit.columns[::-1]]
    assert model.predict(shuffled).tolist() == [row[0] for row in printed]
    assert model.predict_proba(shuffled)[:, 0].tolist() == [float(row[1]) for row in printed]


def test_results_are_tables_text_and_html(credit, tmp_path):
    diagnosis = pickle.loads(pickle.dumps(silvics.diagnose(credit, target="Status")))
    assert "USEFUL FOREST" in str(diagnosis)
    assert diagnosis.to_html() == command("diagnose", CREDIT, "--target", "Status", "--html", "-")
    assert "split_bias" in set(diagnosis.findings.kind)
    assert diagnosis.performance.set_index("metric").value["auc"] == pytest.approx(0.84, abs=0.01)
    assert len(diagnosis.importance.query("measure == 'permutation' and rank >= 1")) == 13
    (path := tmp_path / "saved.json").write_text(diagnosis.to_json())
    assert silvics.compare(diagnosis, silvics.load(path)).comparable
    assert len(silvics.sweep(correlations=0.5, rows=50, datasets=2, trees=5).table) == 24


def test_a_forest_keeps_the_data_that_it_was_fitted_to():
    x = np.random.default_rng(1).normal(size=(200, 3))
    forest = silvics.fit(x, x[:, 0].copy(), **FEW)
    expected = forest.importance().to_json()
    x[:] = 0
    assert pickle.loads(pickle.dumps(forest)).importance().to_json() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Staus"}, "Status"),
        ({"target": "Status", "mtry": 99}, "mtry"),
        ({"target": "Status", "trees": -1}, "trees"),
        ({"target": "Status", "ntree": 5}, "ntree"),
        ({"target": "Status", "loss": "gini"}, "brier"),
        ({"target": "Status", "weight": [1, 2]}, "rows"),
        ({}, "target"),
    ],
)
def test_bad_options_are_value_errors(credit, options, message):
    with pytest.raises(ValueError, match=message):
        silvics.diagnose(credit.head(200), **options)


def test_a_bug_is_a_runtime_error_and_never_a_value_error() -> None:
    with pytest.raises(silvics.InternalError, match="please report") as raised:
        silvics._native.table("{}", "no such part")
    assert isinstance(raised.value, RuntimeError)
    assert not isinstance(raised.value, ValueError)
    # A worker's exception reaches the caller as a pickle.
    assert type(pickle.loads(pickle.dumps(raised.value))) is silvics.InternalError


def test_a_model_that_cannot_be_written_is_an_os_error(tmp_path: Path) -> None:
    forest = silvics.fit({"x": range(20)}, list(range(20)), trees=5)
    with pytest.raises(FileNotFoundError, match="cannot write"):
        forest.save(tmp_path / "no such folder" / "model")


def press_ctrl_c_soon():
    # A job that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()


def test_ctrl_c_stops_work_that_leaves_other_threads_running():
    x = np.random.default_rng(1).normal(size=(20_000, 50))
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        silvics.fit(x, x[:, 0], trees=1_000_000, min_leaf=2000)


def test_ctrl_c_stops_the_wait_for_workers_that_never_answer(credit):
    class Silent:
        def submit(self, *_):
            return Future()

    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c_soon()
        silvics.fit(credit, target="Status", executor=Silent())


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [0.5, 2.0], ["01", "1"], ["a", "b"]])
def test_predicted_labels_equal_the_given_ones(labels):
    x, y = np.arange(60.0)[:, None], np.repeat(labels, 30)
    assert (silvics.fit(x, y, **FEW).predict(x[[0, -1]]) == labels).all()


def test_masked_cells_are_blanks_and_periods_are_dates():
    x = np.arange(60.0)[:, None]
    months = pd.DataFrame({"month": pd.period_range("2020", periods=60, freq="M")})
    masked, periods = (
        silvics.fit(table, x, **FEW).results()["data"]["predictors"][0]
        for table in (np.ma.masked_less(x, 7), months)
    )
    assert (masked["kind"], masked["missing"], periods["kind"]) == ("numeric", 7, "date")


def test_an_unaligned_array_is_read():
    x = np.random.default_rng(1).normal(size=(50, 2))
    unaligned = np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape)
    forest = silvics.fit(x, x[:, 0], **FEW)
    assert (forest.predict(unaligned) == forest.predict(x)).all()


def oob_sum(seed):
    x = np.random.default_rng(seed).normal(size=(300, 3))
    return silvics.fit(x, x[:, 0], **FEW).oob_predictions().sum()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works():
    before = oob_sum(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(oob_sum, [1]).get(120) == before


def measures(credit, **options):
    forest = silvics.fit(credit.head(1500), target="Home", trees=200, **options)
    names = ["impurity", "permutation", "permutation_per_tree", "drop_column"]
    return forest.importance(names, loss=["brier", "specificity"]).to_json()


def test_a_process_pool_gives_the_local_result_and_gets_the_table_seldom(credit):
    tables = []

    class Counting(ProcessPoolExecutor):
        def submit(self, work, *arguments):
            tables.append(arguments[-1] is not None)
            return super().submit(work, *arguments)

    with Counting(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert measures(credit, executor=pool) == measures(credit)
    assert 1 <= sum(tables) <= len(tables) / 4


def test_dask_gives_the_local_result_even_if_a_worker_dies(credit):
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
        ) as cluster,
        Client(cluster) as client,
    ):
        victim, submit, jobs = next(iter(client.run(os.getpid).values())), client.submit, []

        def submit_and_kill(*arguments, **options):
            jobs.append(submit(*arguments, **options))
            if len(jobs) == 25:
                time.sleep(0.05)
                os.kill(victim, signal.SIGKILL)
            return jobs[-1]

        client.submit = submit_and_kill
        assert measures(credit, executor=client) == measures(credit)
        assert len(jobs) > 25


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    manual = (CREDIT.parent.parent / "docs/python.md").read_text()
    (tmp_path / "examples").symlink_to(CREDIT.parent)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert json.loads(names["diagnosis"].to_json())["findings"]


def test_a_column_given_as_values_is_no_predictor():
    table = pd.DataFrame({"x": range(40), "w": [1.0, 2.0] * 20, "y": range(40)})
    by_values = silvics.fit(table, table["y"], weight=table["w"], trees=5)
    by_name = silvics.fit(table, target="y", weight="w", trees=5)
    assert by_values.results().to_json() == by_name.results().to_json()
    numbered = table.set_axis(range(3), axis=1)
    forest = silvics.fit(numbered, numbered[2], trees=5)
    importance = forest.importance("impurity").importance
    assert list(importance.predictor) == ["0", "1"]
    assert importance.se.dtype == float


def test_two_spellings_of_a_level_are_named():
    with pytest.warns(UserWarning, match="Oslo.*oslo"):
        silvics.fit({"town": ["Oslo", "oslo"] * 10}, list(range(20)), trees=5)
