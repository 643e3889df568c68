import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import quasinorm
from quasinorm import QuasinormRegressor, QuasinormWarning

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")
ROOT = Path(__file__).parents[3]


def fit(frame, *arguments, **parameters):
    model = QuasinormRegressor(effort="quick", **parameters)
    return model.fit(frame.drop(columns="price"), frame["price"], *arguments)


def to_polars(frame):
    return pl.from_pandas(frame.assign(zone=frame.zone.astype(str).astype("category")))


def command(*arguments):
    binary = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/quasinorm"
    subprocess.run([binary, *map(str, arguments)], check=True)


def test_the_review_is_on_the_callers_index(houses):
    houses.loc["h20", "price"] = np.nan
    model = fit(houses)
    review = model.review_
    assert review.index.equals(houses.index)
    assert list(review.index[review.price_flagged]) == ["h7", "h9"]
    assert review.price_cause["h7"] == "power of ten: 100 times too large"
    assert review.price_suggested["h7"] == pytest.approx(houses.price["h7"] / 100)
    assert np.isnan(review.price_score["h20"]) and review.price_predicted["h20"] > 500
    assert 1 < model.expected_error_ < 3 < model.all_rows_error_
    assert model.feature_importances_.argmax() == 1 and model.feature_importances_[0] == 0
    assert model.feature_importances_.sum() == pytest.approx(1)

    new = model.review(houses[::-1].iloc[:, ::-1], houses.price[::-1])
    assert list(new.index[new.price_flagged]) == ["h9", "h7"]
    lower, upper = model.predict_interval(houses, 0.8)
    assert 0.7 < ((lower <= houses.price) & (houses.price <= upper)).mean() < 0.95


def test_pandas_polars_and_the_command_agree(houses, tmp_path):
    model = fit(houses)
    expected = model.predict(houses)
    frame = to_polars(houses)
    other = QuasinormRegressor(effort="quick", n_jobs=1).fit(frame.drop("price"), frame["price"])
    assert np.array_equal(other.predict(frame), expected)
    assert other.review_["price_flagged"].arg_true().to_list() == [7, 9]

    table, theirs, ours, output = (tmp_path / name for name in ("t.csv", "a.ron", "b.ron", "o.csv"))
    houses.to_csv(table, index=False)
    command("fit", table, "--effort", "quick", "--categorical", "zone", "-o", theirs)
    assert np.array_equal(quasinorm.load(theirs).predict(houses), expected)
    model.save(ours)
    command("predict", ours, table, "-o", output)
    assert np.array_equal(pd.read_csv(output).price_predicted, expected)


@pytest.mark.parametrize("kind", [lambda frame: frame, to_polars])
def test_one_call_gives_the_suspects_worst_first(houses, kind):
    errors = quasinorm.find_label_errors(kind(houses), "price", effort="quick")
    assert list(errors["id"]) == [7, 9]


def test_several_targets(houses):
    labels = pd.DataFrame({"price": houses.price, "tax": houses.area / 10})
    model = QuasinormRegressor(hidden=0).fit(houses.drop(columns="price"), labels)
    lower, upper = model.predict_interval(houses)
    assert model.predict(houses)[:, 1] == pytest.approx(labels.tax, abs=1e-3)
    assert lower.shape == (200, 2) and (lower <= upper).all() and len(model.expected_error_) == 2
    assert model.review(houses, labels[["tax", "price"]]).tax_flagged.sum() == 0


def test_each_target_uses_all_its_own_labels(houses):
    labels = pd.DataFrame({"p": houses.price, "q": houses.area * 2})
    labels.iloc[100:, 0] = labels.iloc[:90, 1] = np.nan
    review = QuasinormRegressor(hidden=0).fit(houses.drop(columns="price"), labels).review_
    assert {"h7", "h9"} <= set(review.index[review.p_flagged])
    assert (review.p_score.count(), review.q_score.count()) == (100, 110)


def test_a_review_is_no_input_and_a_new_one_replaces_it(houses):
    first = fit(houses, hidden=0)
    reviewed = houses.join(first.review_)
    again = fit(reviewed, hidden=0)
    assert again.expected_error_ == first.expected_error_
    inputs, labels = reviewed.drop(columns="price"), houses.price.to_numpy()
    unnamed = QuasinormRegressor(effort="quick", hidden=0).fit(inputs, labels)
    assert unnamed.expected_error_ == first.expected_error_
    assert list(quasinorm.find_label_errors(reviewed, "price", hidden=0)) == list(reviewed)


def test_the_pickle_of_version_0_1_opens_whole():
    """The sample is never edited. It holds an estimator, some rows, and its results on them."""
    sample = Path(__file__).parent / "samples" / "estimator-0.1.pickle"
    model, rows, predictions, bounds = pickle.loads(sample.read_bytes())
    np.testing.assert_array_equal(model.predict(rows), predictions)
    np.testing.assert_array_equal(model.predict_interval(rows), bounds)
    assert list(model.review_.index[model.review_.rent_flagged]) == [7]
    assert "100 times too large" in model.report().html and "rent" in model.summary_


def test_groups_and_times_are_arrays_or_names(houses):
    by_group = fit(houses, None, houses.id // 5, hidden=0)
    assert "with a new `group`" in by_group.summary_
    by_time = fit(houses, np.ones(200), None, np.arange(200), hidden=0)
    by_name = fit(houses, None, None, "sold", hidden=0)
    assert "a later `time`" in by_time.summary_ and "a later `sold`" in by_name.summary_
    for model in (by_group, by_time, by_name):
        assert np.median(abs(model.predict(houses) - houses.price)) < 3


def test_an_instant_is_the_same_in_any_zone():
    times = pd.Series(pd.date_range("2024-01-01", periods=50, freq="h"))
    model = QuasinormRegressor(hidden=0).fit(times.to_frame("t"), np.arange(50))
    tokyo = times.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").to_frame("t")
    for frame in (tokyo, pl.from_pandas(tokyo), tokyo.astype(str)):
        assert model.predict(frame) == pytest.approx(np.arange(50), abs=1e-3)


def test_a_pickle_keeps_everything_and_the_report_keeps_text_as_text(houses, tmp_path):
    model = fit(houses.rename(index={"h7": "<b>"}))
    again = pickle.loads(pickle.dumps(model))
    assert np.array_equal(again.predict(houses), model.predict(houses))
    assert again.review_.equals(model.review_)
    report = again.report(tmp_path / "fit.html")
    assert (tmp_path / "fit.html").read_text(encoding="utf-8") == report.html
    assert ">h9<" in report.html and "<b>" not in report.html and "--review" not in report.html
    assert report._repr_html_().count("<") == 2


def test_notes_are_warnings_in_pythons_words(houses):
    with pytest.warns(QuasinormWarning, match="`id` is left out.*keep=") as caught:
        model = fit(houses, hidden=0)
    assert caught[0].filename == __file__
    with pytest.warns(QuasinormWarning, match=r"outside the training data.*row 0"):
        model.predict(houses.assign(area=1e6))
    with pytest.warns(QuasinormWarning, match="does not fit this batch"):
        model.review(houses, houses.price * 3)


@pytest.mark.parametrize(
    ("parameters", "change", "error", "words"),
    [
        ({"solver": "best"}, {}, ValueError, "solver.*trees"),
        ({"p": "small"}, {}, TypeError, "p is 'small'"),
        ({"hidden": [-1]}, {}, ValueError, "hidden"),
        ({"drop": ["aera"]}, {}, ValueError, "nearest names are `area`"),
        (
            {},
            {"area": [np.inf] * 50 + [*range(150)]},
            ValueError,
            "row 0, column `area`: `inf` is not a number",
        ),
        ({}, {"area": [*range(150), *["big"] * 50]}, ValueError, "row 150.*missing="),
        ({}, {"town": [[1]] * 200}, TypeError, "`town` holds a list"),
        ({}, {"price": "dear"}, ValueError, "classes, and not numbers"),
    ],
)
def test_bad_input_is_named(houses, parameters, change, error, words):
    with pytest.raises(error, match=words):
        fit(houses.assign(**change), **parameters)


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "a.ron").write_bytes(b"\xff\x00")
    with pytest.raises(ValueError, match="not a quasinorm model"):
        quasinorm.load(tmp_path / "a.ron")
