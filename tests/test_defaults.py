"""Inputs on which a careless default gives a wrong number, each with its right value."""

import json
import os
import pickle
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import silvics
from sklearn.metrics import d2_tweedie_score

CREDIT = Path(__file__).resolve().parent.parent / "examples/credit.csv"


@pytest.fixture
def random():
    return np.random.default_rng(0)


def normals(random, rows, columns):
    return pd.DataFrame(random.standard_normal((rows, columns))).add_prefix("x")


def figures(results):
    return json.loads(results.to_json())


def diagnosis(table, **options):
    return figures(silvics.diagnose(table, target="y", **options))


def findings(document, kind):
    return [found for found in document["findings"] if found["kind"] == kind]


def test_a_segment_without_claims_is_seen(random):
    table = normals(random, 20_000, 2)
    table["cover"] = random.choice(["glass", "theft"], len(table))
    table["years"] = random.uniform(0.1, 1, len(table))
    table["y"] = random.poisson(table["years"] * 0.2 * (table["cover"] == "glass"))
    forest = silvics.fit(table, target="y", exposure="years", trees=100)
    rates = pd.Series(forest.predict(table, exposure=1)).groupby(table["cover"])
    assert rates.mean()["glass"] == pytest.approx(0.2, rel=0.1)
    assert rates.min()["theft"] > 0
    assert rates.mean()["theft"] < 0.02
    document = figures(forest.diagnose())
    assert findings(document, "no_skill") == []
    for entry in document["importance"]:
        assert entry["values"][2]["rank"] == 1


def portfolio(random, rows):
    """Few claims, a weak signal, and a factor of noise with many levels."""
    table = normals(random, rows, 5).assign(years=random.uniform(0.01, 1, rows))
    table["colour"] = pd.Categorical(random.integers(40, size=rows))
    rate = 0.1 * np.exp(0.35 * table["x0"] + 0.25 * table["x1"])
    return table.assign(y=random.poisson(rate * table["years"]))


def test_claim_frequency_gets_nearly_the_best_leaf_size_and_is_calibrated(random):
    table, new = portfolio(random, 40_000), portfolio(random, 100_000)

    def predict(**options):
        return silvics.fit(table, target="y", exposure="years", trees=100, **options).predict(new)

    def skill(expected):
        rates = [counts / new["years"] for counts in (new["y"], expected)]
        return d2_tweedie_score(*rates, sample_weight=new["years"], power=1)

    default = predict()
    others = [predict(min_leaf=size, level_penalty=True) for size in (50, 200, 500, 2000)]
    assert skill(default) >= 0.9 * max(map(skill, others))
    totals = new.assign(expected=default).groupby(pd.qcut(default / new["years"], 10, labels=False))
    ratios = totals["y"].sum() / totals["expected"].sum()
    assert ratios[[0, 9]].between(0.85, 1.15).all()


def test_a_diagnosis_has_the_settings_of_a_fit_and_does_not_claim_to_have_checked_them(random):
    table = portfolio(random, 8000)
    fitted = figures(silvics.fit(table, target="y", exposure="years").results())["settings"]
    results = silvics.diagnose(table, target="y", exposure="years", trees=20)
    assert figures(results)["settings"] == {**fitted, "trees": 20}
    checked, skipped = " ".join(results.to_text().split()).split("Checked")[1].split("Skipped")
    assert "leaf size" not in checked
    assert "leaf size" in skipped


@pytest.mark.parametrize("min_leaf", [None, 1])
def test_one_claim_at_almost_no_exposure_changes_little(random, min_leaf):
    table = normals(random, 1500, 3).assign(years=random.uniform(0.5, 1, 1500))
    table["y"] = random.poisson(table["years"] * np.exp(0.5 * table["x0"]))
    odd = pd.concat([table.head(1).assign(years=2.2e-16, y=1, x1=0.123), table])
    measures = ["permutation", "drop_column", "permutation_per_tree"]
    measures += ["impurity", "impurity_corrected"]
    without, with_row = (
        figures(
            silvics.fit(rows, target="y", exposure="years", min_leaf=min_leaf).importance(measures)
        )
        for rows in (table, odd)
    )
    for before, after in zip(without["importance"], with_row["importance"], strict=True):
        assert after["values"][0]["value"] == pytest.approx(before["values"][0]["value"], rel=0.2)


def test_one_huge_target_of_almost_no_weight_changes_little(random):
    table = normals(random, 1000, 2).assign(weight=1.0)
    table["y"] = table["x0"] + random.standard_normal(1000)
    odd = pd.concat([table.head(1).assign(weight=1e-40, y=1e17), table])
    measures = ["permutation", "permutation_per_tree"]
    without, with_row = (
        figures(silvics.fit(rows, target="y", weight="weight", min_leaf=20).importance(measures))
        for rows in (table, odd)
    )
    for before, after in zip(without["importance"], with_row["importance"], strict=True):
        for field in ("value", "se"):
            assert after["values"][0][field] == pytest.approx(before["values"][0][field], rel=0.2)


@pytest.mark.parametrize("classes", [2, 3])
def test_balanced_draws_keep_the_probabilities_calibrated(random, classes, tmp_path):
    def draw(rows):
        table = normals(random, rows, 4)
        utility = np.c_[np.zeros(rows), 1.5 * table[["x0", "x1"]] - 4][:, :classes]
        labels = np.array(list("abc"))[(utility + random.gumbel(size=utility.shape)).argmax(axis=1)]
        return table.assign(y=labels)

    table = draw(4000)
    forest = silvics.fit(table, target="y", balance=True)
    observed = table["y"].value_counts(normalize=True).sort_index().to_numpy()
    assert forest.oob_predictions().mean(axis=0) == pytest.approx(observed, rel=0.005)
    new = draw(40_000)
    assert forest.predict_proba(new).mean(axis=0) == pytest.approx(observed, rel=0.1)

    forest.save(tmp_path / "model")
    restored = pickle.loads(pickle.dumps(forest))
    assert restored.results().to_json() == forest.results().to_json()
    for copy in restored, silvics.load(tmp_path / "model"):
        assert (copy.predict_proba(new) == forest.predict_proba(new)).all()
        assert (copy.predict(new) == forest.predict(new)).all()


def test_balanced_draws_find_more_of_the_rare_class():
    plain, balanced = (
        figures(silvics.fit(pd.read_csv(CREDIT), target="Status", balance=balance).results())[
            "performance"
        ]
        for balance in (False, True)
    )
    assert balanced["sensitivity"]["value"] > plain["sensitivity"]["value"] + 0.2
    assert balanced["balanced_accuracy"]["value"] > plain["balanced_accuracy"]["value"] + 0.04
    assert balanced["brier"]["value"] < 1.03 * plain["brier"]["value"]
    assert balanced["error"]["baseline"] == plain["error"]["baseline"]


def test_the_test_of_skill_has_its_stated_size_and_finds_weak_signals(random):
    def passes(effect):
        table = normals(random, random.integers(50, 150), 3)
        table["y"] = effect * table["x0"] + random.standard_normal(len(table))
        return not findings(diagnosis(table, trees=120), "no_skill")

    assert 12 <= sum(passes(0) for _ in range(400)) <= 28
    assert sum(passes(0.5) for _ in range(40)) >= 28


def clustered(random, clusters, size):
    cluster = np.arange(clusters * size) // size
    table = normals(random, len(cluster), 2).assign(cluster=cluster)
    table["x1"] = random.standard_normal(clusters)[cluster]
    noise = random.standard_normal(clusters)[cluster] + random.standard_normal(len(table))
    return table.assign(y=table["x0"] + noise)


@pytest.mark.parametrize("clusters", [2, 3, 5])
def test_few_clusters_get_no_error_bar(random, clusters):
    results = silvics.diagnose(clustered(random, clusters, 60), target="y", cluster="cluster")
    document = figures(results)
    values = [value for entry in document["importance"] for value in entry["values"]]
    assert all(each["se"] is None for each in [*document["performance"].values(), *values])
    assert all(
        band["observed_se"] is None for band in document["diagnosis"]["calibration"]["bands"]
    )
    assert "+-" not in document["verdict"]
    assert "standard error" not in document["conclusion"]
    assert "too few independent" in " ".join(results.to_text().split())
    assert "<svg" in results.to_html()


def test_the_error_bar_of_ten_clusters_covers_the_loss_on_new_ones(random):
    new = clustered(random, 5000, 1)

    def covers():
        forest = silvics.fit(clustered(random, 10, 30), target="y", cluster="cluster", trees=100)
        mse = figures(forest.results())["performance"]["mse"]
        return (
            abs(mse["value"] - np.mean((forest.predict(new) - new["y"]) ** 2)) <= 1.96 * mse["se"]
        )

    assert sum(covers() for _ in range(200)) >= 180


def test_effects_of_clusters_alone_are_no_skill(random):
    def passes():
        table = clustered(random, 6, 25)
        table["y"] -= table["x0"]
        return not findings(diagnosis(table, cluster="cluster", trees=120), "no_skill")

    assert sum(passes() for _ in range(100)) <= 10


def test_one_outcome_for_each_of_unequal_clusters_is_no_skill(random):
    def passes():
        patient = np.repeat(range(12), random.integers(2, 12, 12))
        table = normals(random, len(patient), 1).assign(patient=patient)
        table["age"] = random.standard_normal(12)[patient]
        table["y"] = random.permutation(12)[patient] % 2
        return not findings(diagnosis(table, cluster="patient", trees=120), "no_skill")

    assert sum(passes() for _ in range(200)) <= 14


def test_few_clusters_hide_no_finding(random):
    table = normals(random, 600, 2).assign(site=np.arange(600) % 5)
    table["y"] = table["x0"] + 0.5 * table["x1"] + random.standard_normal(600)
    table["copy"] = table["x0"] + 0.1 * random.standard_normal(600)
    [found] = findings(diagnosis(table, cluster="site"), "redundant_group")
    assert "+-" not in found["message"]


@pytest.mark.parametrize("extremes", [[300, 90, 27, 9], [999] * 15])
def test_several_extreme_targets_are_named(random, extremes):
    table = normals(random, 600, 2)
    table["y"] = table["x0"] + random.standard_normal(600)
    table.loc[: len(extremes) - 1, "y"] = extremes
    [found] = findings(diagnosis(table), "extreme_rows")
    assert (found["severity"], found["rows"][:2]) == ("invalid", [1, 2])


def test_one_huge_claim_is_named(random):
    table = portfolio(random, 8000)
    table["y"] *= random.lognormal(7, 1.2, 8000)
    table.loc[0, "y"] = 1e6
    [found] = findings(diagnosis(table, exposure="years"), "extreme_rows")
    assert found["rows"] == [1]


def test_four_rows_show_no_skill():
    assert findings(diagnosis(pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 2, 3, 4.5]})), "no_skill")


def test_null_predictors_pass_no_error_bar_too_often(random):
    passed = []
    for _ in range(40):
        table = normals(random, 500, 12)
        table["x1"] = 0.9 * table["x0"] + np.sqrt(0.19) * table["x1"]
        table["y"] = table["x0"] + random.standard_normal(500)
        forest = silvics.fit(table, target="y", trees=100)
        conditional, dropped = figures(forest.importance(["conditional", "drop_column"]))[
            "importance"
        ]
        assert all(
            value["se"] is None and "rank_range" not in value for value in conditional["values"]
        )
        passed += [value["value"] > 1.96 * value["se"] for value in dropped["values"][2:]]
    assert np.mean(passed) <= 0.025


@pytest.mark.parametrize("labels", [np.repeat([1, 0], 100), np.tile([1, 0, 0, 0], 50)])
def test_tables_that_share_only_their_design_are_not_compared(random, labels):
    def draw():
        return normals(random, 200, 2).assign(
            y=labels, serial=range(200), visit=[1, 2] * 100, arm=[1, 1, 2, 2] * 50
        )

    def rows_differ(a, b):
        comparison = silvics.compare(
            *(silvics.fit(t, target="y", trees=20).results() for t in (a, b))
        )
        document = figures(comparison)
        differ = any(difference["what"] == "rows" for difference in document["differences"])
        assert differ == (document["performance"] == [])
        return differ

    first, second = draw(), draw()
    assert rows_differ(first, second)
    assert rows_differ(first[["x0", "y"]], second[["x1", "y"]])
    assert not rows_differ(first, first.drop(columns="x1"))
    assert not rows_differ(first, first.sample(frac=1, random_state=1))
    shuffled = first.sample(frac=1, random_state=1)
    assert not rows_differ(shuffled[["x0", "y"]], shuffled[["x1", "y"]])


@pytest.mark.parametrize(
    ("rarer", "commoner", "event"),
    [
        (0, 1, "1"),
        (False, True, "TRUE"),
        ("no", "yes", "yes"),
        ("ctl", "case", "case"),
        ("bad", "good", "bad"),
    ],
)
def test_the_event_is_the_class_whose_label_says_so(random, rarer, commoner, event):
    table = normals(random, 30, 1).assign(y=[rarer, commoner, commoner] * 10)
    assert figures(silvics.fit(table, target="y", trees=5).results())["data"]["positive"] == event


def test_two_spellings_of_a_class_are_refused_until_the_user_decides(binary, tmp_path):
    clean = pd.read_csv(CREDIT).head(300)
    slipped = clean.copy()
    slipped.loc[0, ["Status", "Home"]] = clean.loc[0, ["Status", "Home"]].str.upper()
    slipped.to_csv(tmp_path / "data.csv", index=False)
    command = [binary, "fit", tmp_path / "data.csv", "--target", "Status"]
    refusal = subprocess.run(command, capture_output=True, text=True, check=False)
    assert refusal.returncode == 2
    assert all(word in refusal.stderr for word in ('"good"', '"GOOD"', "--merge-spellings"))

    subprocess.run([*command, "--merge-spellings", "--out", tmp_path / "model"], check=True)
    expected = silvics.fit(clean, target="Status").predict_proba(clean)
    assert (silvics.load(tmp_path / "model").predict_proba(slipped) == expected).all()
    with pytest.warns(UserWarning, match="kept apart"):
        assert len(silvics.fit(slipped, target="Status", merge_spellings=False).classes) == 3


def test_texts_that_look_alike_are_one_level(random):
    def disguised(texts):
        other = texts.map(lambda text: unicodedata.normalize("NFD", text).replace(" ", "\xa0"))
        return other.where(random.random(len(texts)) < 0.3, texts)

    clean = pd.DataFrame({"town": random.choice(["Évry", "Le Mans", "Ewell", "Le-Puy"], 200)})
    clean["y"] = np.where(
        (clean["town"] == "Évry") ^ (random.random(200) < 0.2), "très bien", "mal"
    )
    clean["site"] = [f"Café {row % 20}" for row in range(200)]
    mixed = clean.apply(disguised)
    options = {"target": "y", "cluster": "site", "trees": 20, "positive": "tre\u0300s\xa0bien"}
    ours, expected = (silvics.fit(table, **options) for table in (mixed, clean))
    assert ours.results().to_json() == expected.results().to_json()
    assert (expected.predict_proba(mixed) == expected.predict_proba(clean)).all()


def test_the_order_of_the_columns_changes_no_tuned_setting_or_value():
    table = pd.read_csv(CREDIT).head(500)
    first, second = (
        figures(silvics.fit(columns, target="Status", trees=30).importance())
        for columns in (table, table.iloc[:, ::-1])
    )
    assert first["settings"] == second["settings"]
    assert first["importance"][0]["values"] == second["importance"][0]["values"][::-1]


def test_one_huge_target_is_named_and_following_the_advice_gives_the_promised_skill(random):
    table = normals(random, 600, 3)
    table["y"] = table["x0"] + 0.5 * random.standard_normal(600)
    table.loc[3, "y"] = np.nan
    table.loc[41, "y"] = 1e9
    document = diagnosis(table)
    first = document["findings"][0]
    assert (first["kind"], first["severity"], first["rows"]) == ("extreme_rows", "invalid", [42])
    assert "Data row 42 " in first["message"]
    assert findings(document, "no_skill") == []
    mended = diagnosis(table.drop(index=41))["performance"]["mse"]["skill"]
    assert first["skill_without"]["value"] == pytest.approx(100 * mended, abs=1.5)


@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize("levels", [2, 4, 40, 200])
@pytest.mark.parametrize("sampling", [{}, {"no_replace": True, "sample_fraction": 1.0}])
def test_no_prediction_depends_on_the_names_of_the_levels(random, levels, sampling):
    level = np.arange(400) % levels
    table = normals(random, 400, 1).assign(y=level % 2 * 4 + random.standard_normal(400))

    def predictions(names):
        named = table.assign(group=[f"g{name}" for name in names[level]])
        forest = silvics.fit(named, target="y", trees=50, min_leaf=1, **sampling)
        return forest.predict(pd.concat([named, named.assign(group="new")]))

    assert (predictions(np.arange(levels)) == predictions(np.arange(levels)[::-1])).all()


def test_a_column_of_unique_names_does_not_crowd_out_the_signal(random):
    table = normals(random, 1500, 5)
    table["y"] = 2 * table["x0"] * table["x1"] + random.logistic(size=1500) > 0
    plain, named = (
        figures(silvics.fit(rows, target="y").results())["performance"]["brier"]["skill"]
        for rows in (table, table.assign(name=[f"n{row}" for row in range(1500)]))
    )
    assert named > 0.9 * plain


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc can be told to hide instructions")
@pytest.mark.parametrize(
    "job",
    [
        "importance credit.csv --target Status --trees 30 --json -"
        " --measure permutation,linear_aic --loss log_loss",
        "diagnose credit.csv --target Seniority --task poisson --trees 30 --json -",
        "sweep --rows 200 --datasets 2 --trees 20 --csv -",
    ],
    ids=["classes", "counts", "sweep"],
)
def test_a_maths_library_without_fused_instructions_changes_no_byte(binary, job):
    hidden = {**os.environ, "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2"}
    command = [binary, *job.split()]
    usual, plain = (
        subprocess.check_output(command, cwd=CREDIT.parent, env=env) for env in (None, hidden)
    )
    assert usual == plain
