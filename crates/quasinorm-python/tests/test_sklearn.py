import numpy as np
import pytest
from quasinorm import QuasinormClassifier, QuasinormRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")

EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "A weight of 2 is not a repeated row: the rows are shuffled into folds, so repeating "
        "or removing some changes every fold."
    ),
}


@parametrize_with_checks(
    [QuasinormRegressor(effort="quick"), QuasinormClassifier(effort="quick")],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_conventions(estimator, check):
    check(estimator)


def line():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 3))
    return X, X[:, 0] ** 2 + X[:, 1] + rng.normal(0, 0.05, 120)


def test_a_pipeline_is_searched_in_two_processes():
    pipeline = make_pipeline(StandardScaler(), QuasinormRegressor(effort="quick"))
    search = GridSearchCV(pipeline, {"quasinormregressor__hidden": [0, None]}, cv=3, n_jobs=2)
    assert search.fit(*line()).best_params_ == {"quasinormregressor__hidden": None}


def test_groups_reach_the_splitter_and_the_fit():
    groups = np.arange(120) // 4
    model = QuasinormRegressor(effort="quick")
    scores = cross_val_score(
        model, *line(), groups=groups, cv=GroupKFold(3), params={"groups": groups}
    )
    assert scores.min() > 0.8
