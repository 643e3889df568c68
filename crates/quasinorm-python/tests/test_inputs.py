"""Ordinary inputs that are easy to misread."""

import datetime as dt
from decimal import Decimal
from importlib.metadata import files

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import quasinorm
from quasinorm import QuasinormRegressor
from sklearn.model_selection import GridSearchCV
from test_frames import command

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")


def line(rows=80, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(0, 10, (rows, 2)).round(1), columns=["a", "b"])
    return X, (20 + 3 * X.a - X.b + rng.normal(0, 0.1, rows)).rename("y")


def fit(X, y, **parameters):
    return QuasinormRegressor(hidden=0, **parameters).fit(X, y)


def test_one_index_in_two_orders_is_refused():
    X, y = line()
    model, shuffled = fit(X, y), y.sample(frac=1, random_state=0)
    calls = [fit, model.review, model.score, lambda X, w: model.fit(X, y, w)]
    for call in [*calls, lambda X, other: quasinorm.review_predictions(y, other)]:
        with pytest.raises(ValueError, match=r"different orders.*\.loc\["):
            call(X, shuffled)
    assert fit(X, y.set_axis(y.index + 1)).expected_error_ < 0.1


def test_masked_cells_are_gaps():
    X, y = (values.to_numpy().copy() for values in line())
    X[:9, 0], y[-5:] = 1e6, 1e6
    masked = fit(np.ma.masked_equal(X, 1e6), np.ma.masked_equal(y, 1e6))
    gaps = fit(np.where(X == 1e6, np.nan, X), np.where(y == 1e6, np.nan, y))
    assert masked.review_.equals(gaps.review_)


@pytest.mark.parametrize(
    "named",
    [
        pa.Table.from_pandas,
        lambda X: X.rename(columns={"a": 0, "b": 1}),
        lambda X: X.rename(columns={"a": 2020, "b": 7}),
        lambda X: X.rename(columns={"a": ("p", "a"), "b": ("p", "b")}),
        lambda X: X.rename(columns={"a": "two\nlines", "b": " b"}),
    ],
)
def test_columns_are_found_by_any_kind_of_name(named):
    X, y = line()
    model = fit(named(X), y.rename("the\nlabel"))
    assert np.array_equal(model.predict(named(X[["b", "a"]])), fit(X, y).predict(X))
    assert model.feature_importances_[0] > 0.6 and "the\nlabel_flagged" in model.review_


def test_a_number_is_never_read_as_text():
    X, y = line()
    exact = X.a.map(lambda value: Decimal(f"{value:.3f}"))
    commas = X.b.map(lambda value: str(value).replace(".", ","))
    expected = fit(X, y).predict(X)
    assert np.array_equal(fit(X.assign(a=exact, b=commas), y).predict(X), expected)

    mixed = X.assign(a=["ask", *exact[1:]], b=commas)
    review = fit(mixed, y).review_
    assert review.y_cause[0] == "unreadable" and review.y_flagged.sum() == 1


def test_a_narrow_float_matches_its_marker():
    X, y = line()
    X.loc[:2, "a"] = -99.9
    narrow, wide = (fit(X.astype(kind), y, missing=[-99.9]) for kind in ("float32", "float64"))
    assert narrow.review_.equals(wide.review_) and "3 missing" in narrow.summary_


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_do_not_sway_a_search(seed):
    X, y = line(120, seed)
    y = y.where(np.arange(120) % 7 > 0, 100 * y).where(np.arange(120) != 5)
    search = GridSearchCV(QuasinormRegressor(hidden=0), {"p": [2, None]}, cv=3).fit(X, y)
    assert search.best_params_ == {"p": None} and search.best_score_ > 0.99


def test_wide_and_odd_types_work():
    X, y = line()
    keys = [bytes([255, row]) for row in range(80)]
    until = [dt.datetime.max, dt.datetime.min] * 40
    wide = pl.Series([2**100 + row % 2 for row in range(80)], dtype=pl.Int128)
    frames = [
        X.assign(key=keys, until=pd.Series(until, dtype=object), band=pd.cut(X.a, 3)),
        pl.from_pandas(X).with_columns(key=pl.Series(keys), until=pl.Series(until), wide=wide),
    ]
    for frame in frames:
        model = fit(frame, y.where(y.index != 3, 999))
        assert np.median(abs(model.predict(frame) - y)) < 0.2 and "999" in model.report().html


def test_one_table_gives_the_same_predictions_in_every_form(tmp_path):
    rng = np.random.default_rng(1)
    seconds, minutes, cents = (rng.integers(1, most, 120) for most in (300_000, 1440, 9999))
    frame = pd.DataFrame(
        {
            "wait": pd.to_timedelta(seconds, "s"),
            "start": [dt.time(*divmod(own, 60)) for own in minutes],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 999, 120), "h"),
            "cost": [Decimal(int(own)) / 100 for own in cents],
            "size": rng.normal(size=120).astype("float32"),
            "y": (seconds / 1e4 + minutes / 100 + cents / 1e3 + rng.normal(size=120)).round(2),
        }
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    model = QuasinormRegressor(effort="quick").fit(frame.drop(columns="y"), frame.y)
    expected = model.predict(frame)
    assert (model.feature_importances_[[0, 1, 3]] > 0.05).all()

    table = pa.Table.from_pandas(frame)
    for X in (table.drop_columns("y"), pl.from_arrow(table).drop("y")):
        assert np.array_equal(
            QuasinormRegressor(effort="quick").fit(X, table["y"]).predict(X), expected
        )
    model.save(tmp_path / "m.ron")
    command("score", tmp_path / "m.ron", tmp_path / "t.parquet", "--review", tmp_path / "t.xlsx")
    for name in ("t.csv", "t.parquet", "t.xlsx"):
        flags = ["--effort", "quick", "--review", tmp_path / "r.parquet"]
        command("fit", tmp_path / name, "-o", tmp_path / "m.ron", *flags)
        assert np.array_equal(quasinorm.load(tmp_path / "m.ron").predict(frame), expected), name
        held_out = pd.read_parquet(tmp_path / "r.parquet").y_predicted
        assert np.array_equal(held_out, model.review_.y_predicted), name


def test_pandas_reads_its_own_table_back_from_a_review(tmp_path):
    X, y = line()
    frame = X.assign(
        month=pd.period_range("2020-01", periods=80, freq="M"),
        grade=pd.Categorical(["low", "high"] * 40, ["high", "none", "low"], ordered=True),
        when=pd.date_range("2024-03-01", periods=80, tz="Europe/Paris"),
        y=y,
    ).set_axis(pd.RangeIndex(100, 260, 2, name="row"))
    table, review = tmp_path / "t.parquet", tmp_path / "r.parquet"
    frame.to_parquet(table)
    command("fit", table, "--hidden", 0, "-o", tmp_path / "m.ron", "--review", review)
    pd.testing.assert_frame_equal(pd.read_parquet(review)[frame.columns], pd.read_parquet(table))


def test_the_package_has_its_licences():
    assert {"LICENSE-APACHE", "LICENSE-MIT"} <= {path.name for path in files("quasinorm")}
