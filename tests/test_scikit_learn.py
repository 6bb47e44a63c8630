"""The estimators, and the diagnosis of a forest that scikit-learn grew."""

import pickle

import numpy as np
import pandas as pd
import pytest
import silvics
from planted import CREDIT
from silvics._scikit import adopt
from sklearn import ensemble
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

REPEATS = "a weight is not a repeated row once rows are drawn; scikit-learn's forests fail this too"
EXPECTED_FAILURES = {
    "check_class_weight_classifiers": "it sets min_weight_fraction_leaf, which is refused",
    "check_sample_weight_equivalence_on_dense_data": REPEATS,
    "check_sample_weight_equivalence_on_sparse_data": REPEATS,
}


@parametrize_with_checks(
    [silvics.RandomForestClassifier(30), silvics.RandomForestRegressor(30)],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_heavy_class_weight_wins_the_predictions():
    x = np.random.default_rng(1).normal(size=(300, 2))
    y = np.arange(300) % 2
    forest = silvics.RandomForestClassifier(30, min_samples_leaf=10, class_weight={0: 1000, 1: 1})
    assert (forest.fit(x, y).predict(x) == 0).mean() > 0.87


def test_a_frame_with_levels_goes_through_a_search_and_a_pickle():
    x = pd.read_csv(CREDIT).head(800)
    y = x.pop("Status")
    pipeline = make_pipeline(silvics.RandomForestClassifier(40))
    search = GridSearchCV(pipeline, {"randomforestclassifier__max_depth": [1, None]}, cv=2).fit(
        x, y
    )
    forest = pickle.loads(pickle.dumps(search.best_estimator_[0]))
    assert forest.oob_score_ == pytest.approx(
        np.mean(forest.classes_[forest.oob_decision_function_.argmax(axis=1)] == y)
    )
    assert forest.importance("permutation").equals(
        search.best_estimator_[0].importance("permutation")
    )
    assert forest.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize("name", ["ccp_alpha", "max_leaf_nodes", "warm_start", "criterion"])
def test_a_parameter_that_is_not_honoured_is_refused(name):
    with pytest.raises(ValueError, match=name):
        silvics.RandomForestRegressor(**{name: 5}).fit(np.eye(4), range(4))


def example(classes):
    random = np.random.default_rng(classes)
    x = random.normal(size=(300, 4)) * [1, 1e-3, 1e5, 1]
    y = np.exp(x[:, 0] + random.normal(size=300))
    x[random.random(x.shape) < [0.1, 0, 0, 0.3]] = np.nan
    return x, np.array([10, -2, 7])[np.digitize(y, [1, 3][: classes - 1])] if classes else y


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("setting", ["plain", "weights", "max_samples", "reweighted"])
def test_an_adopted_forest_predicts_as_scikit_learn_does(classes, setting):
    x, y = example(classes)
    reweighted = (
        {"class_weight": "balanced_subsample"} if classes else {"criterion": "absolute_error"}
    )
    options = {"max_samples": {"max_samples": 0.4}, "reweighted": reweighted}.get(setting, {})
    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    model = kind(50, min_samples_leaf=2, oob_score=True, random_state=0, **options)
    model.fit(x, y, sample_weight=np.linspace(0.5, 2, 300) if setting == "weights" else None)

    forest, new = adopt(model, (x, y), {}), x[::-1] * 1.01
    new[::7, 1] = np.nan
    ours, theirs = (
        (forest.predict_proba, model.predict_proba) if classes else (forest.predict, model.predict)
    )
    np.testing.assert_allclose(ours(new), theirs(new), atol=1e-9, rtol=0)
    oob = model.oob_decision_function_ if classes else model.oob_prediction_
    np.testing.assert_allclose(forest.oob_predictions(), oob, atol=1e-9, rtol=0)
    assert "your scikit-learn forest" in str(silvics.diagnose(model, x, y))


def test_data_that_is_not_the_training_data_is_refused():
    x, y = example(0)
    model = ensemble.RandomForestRegressor(20, random_state=0).fit(x, y)
    one_changed = np.where(np.arange(300) == 5, y + 1, y)
    for other in [(x[::-1], y[::-1]), (x[:200], y[:200]), (x, one_changed), (x[:, ::-1], y)]:
        with pytest.raises(ValueError, match="not the data"):
            silvics.diagnose(model, *other)
