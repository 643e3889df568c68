import pandas as pd
import polars as pl
import pytest
import quasinorm

pytestmark = pytest.mark.filterwarnings("ignore::quasinorm.QuasinormWarning")


def test_a_frame_goes_round_the_loop(houses):
    review = quasinorm.review(houses, "price", effort="quick")
    pd.testing.assert_frame_equal(quasinorm.apply(review), houses)

    review.loc[["h7", "h9", "h11", "h12"], "price_decision"] = ["Accept", "real", "wrong", 812.5]
    again = quasinorm.review(review.iloc[::-1], "price", effort="quick")
    assert list(again.columns) == list(review.columns)
    assert set(again.index[again.price_flagged]) == {"h7", "h11", "h12"}

    expected = houses.copy()
    expected.loc[["h7", "h11", "h12"], "price"] = [houses.price["h7"] / 100, float("nan"), 812.5]
    pd.testing.assert_frame_equal(quasinorm.apply(again).iloc[::-1], expected)
    log = quasinorm.changes(review)
    assert log.row.tolist() == [7, 11, 12] and log.old[0] == houses.price["h7"]


def test_polars_takes_every_suggestion(houses):
    table = pl.from_pandas(houses[["area", "garden", "price"]])
    clean = quasinorm.apply(quasinorm.review(table, "price", effort="quick"), accept_all=True)
    assert clean.schema == table.schema
    assert (clean["price"] != table["price"]).arg_true().to_list() == [7]


def test_what_is_no_decision_is_refused(houses):
    review = quasinorm.review(houses, "price", effort="quick")
    review.loc["h4", "price_decision"] = "fine"
    with pytest.raises(ValueError, match="`fine` on row 4"):
        quasinorm.apply(review)
