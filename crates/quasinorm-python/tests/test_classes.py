import numpy as np
import pandas as pd
import polars as pl
import pytest
import quasinorm
from quasinorm import QuasinormClassifier, QuasinormRegressor

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")
WRONG = list(range(0, 228, 19))


def table(classes):
    true = np.arange(240) % len(classes)
    size = 10 * true + np.arange(240) % 5 / 2
    given = (true + np.isin(np.arange(240), WRONG)) % len(classes)
    return pd.DataFrame({"size": size}), np.array(classes)[given], np.array(classes)[true]


@pytest.mark.parametrize("classes", [["b", "a", "c"], [10, 9, -1], [True, False], [2.0, 1.0]])
def test_classes_come_back_in_their_own_type(classes):
    X, y, true = table(classes)
    model = QuasinormClassifier(effort="quick").fit(X, y)
    assert model.classes_.tolist() == sorted(classes)
    assert model.predict(X).tolist() == model.review_["y_predicted"].tolist() == true.tolist()
    assert np.flatnonzero(model.review_["y_flagged"]).tolist() == WRONG
    assert np.flatnonzero(model.review(X, y)["y_flagged"]).tolist() == WRONG
    assert np.allclose(model.predict_proba(X).sum(axis=1), 1)
    assert model.score(X, y) == 0.95 and model.expected_accuracy_ > 0.99


def test_gaps_polars_and_the_model_file(tmp_path):
    X, y, true = table(["ash", "birch"])
    y = pl.Series("tree", [None, *y[1:].tolist()])
    model = QuasinormClassifier(effort="quick").fit(pl.DataFrame(X.to_dict("list")), y)
    assert model.review_["tree_predicted"][0] == "ash"
    model.save(tmp_path / "model.ron")
    assert quasinorm.load(tmp_path / "model.ron").predict(X).tolist() == true.tolist()


@pytest.mark.parametrize("convert", [str, pd.CategoricalDtype()])
def test_wrong_classes_are_found_and_mended(convert):
    X, y, true = table(["ash", "birch", "cedar"] if convert is str else [1, 2, 3])
    frame = X.assign(tree=pd.Series(y).astype(convert))
    assert sorted(quasinorm.find_label_errors(frame, "tree", effort="quick").index) == WRONG
    clean = quasinorm.apply(quasinorm.review(frame, "tree", effort="quick"), accept_all=True)
    assert clean["tree"].tolist() == true.tolist() and clean["tree"].dtype == frame["tree"].dtype


def test_the_regressor_points_to_the_classifier():
    X, y, _ = table(["ash", "birch"])
    with pytest.raises(ValueError, match="use QuasinormClassifier"):
        QuasinormRegressor().fit(X, y)
