"""The estimator's parameters, in the types that the libraries take. Those check the values."""

import sys
from collections.abc import Callable, Iterable
from functools import cache
from numbers import Integral, Real
from typing import Any

import joblib
import numpy as np
from sklearn.utils import check_random_state

from ._columns import as_text

MOST_THREADS = 1024


def as_list(value: Any) -> list[Any]:
    """None is no values, and a lone value is one."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def of_type(name: str, value: Any, kind: type, in_words: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{name} is {value!r}, but must be {in_words}")
    return value


def word(name: str, value: Any) -> str:
    return of_type(name, value, str, "a string")


def number(name: str, value: Any) -> float:
    return float(of_type(name, value, Real, "a number"))


def count(name: str, value: Any) -> int:
    if not 0 <= of_type(name, value, Integral, "a whole number") < 2**64:
        raise ValueError(f"{name} is {value}, but must be at least 0 and below 2**64")
    return int(value)


def optional(convert: Callable[[str, Any], Any], name: str, given: dict[str, Any]) -> Any:
    return None if given[name] is None else convert(name, given[name])


def reading(given: dict[str, Any]) -> dict[str, Any]:
    return {
        "missing": [as_text(value) for value in as_list(given["missing"])],
        "decimal": optional(word, "decimal", given),
        "date_order": optional(word, "date_order", given),
    }


def training(given: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {"seed": seed(given["random_state"])}
    for name in ("effort", "target_scale", "solver"):
        settings[name] = word(name, given[name])
    for name in ("p", "loss_scale", "ridge", "radius"):
        settings[name] = optional(number, name, given)
    settings["activation"] = optional(word, "activation", given)
    settings["restarts"] = optional(count, "restarts", given)
    settings["valid"] = valid(given["valid"])
    widths = [count("a width in hidden", width) for width in as_list(given["hidden"])]
    settings["hidden"] = None if given["hidden"] is None else widths
    return settings


def valid(values: Any) -> list[float]:
    return [number("a value in valid", value) for value in as_list(values)]


def column_names(name: str, value: Any, names: list[str]) -> list[str]:
    """A parameter's columns, which it gives by name or by position."""
    chosen = []
    for column in as_list(value):
        if isinstance(column, str | tuple):
            chosen.append(str(column))
        elif count(f"a position in {name}", column) < len(names):
            chosen.append(names[column])
        else:
            raise ValueError(f"{name} has the position {column}, but X has {len(names)} columns")
    return chosen


def seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return count("random_state", random_state)
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def threads(n_jobs: Any) -> int:
    """None and -1 are every core, -2 all but one, and so on."""
    wanted = -1 if n_jobs is None else int(of_type("n_jobs", n_jobs, Integral, "a whole number"))
    if wanted == 0 or wanted > MOST_THREADS:
        raise ValueError(f"n_jobs is {wanted}, but must be from 1 to {MOST_THREADS}, or negative")
    return wanted if wanted > 0 else max(1, cores() + 1 + wanted)


@cache
def cores() -> int:
    """Counting them takes longer than predicting a row does."""
    return int(joblib.cpu_count())


def progress(value: Any) -> Callable[[str], object] | None:
    if callable(value):
        return value
    return (lambda stage: print(f"quasinorm: {stage}", file=sys.stderr)) if value else None
