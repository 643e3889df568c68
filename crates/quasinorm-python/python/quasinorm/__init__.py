"""Regression and classification on tables in which many labels are wrong, with the bad rows named."""

from importlib.metadata import version

from ._apply import apply, changes
from ._audit import Audit, audit
from ._classifier import QuasinormClassifier
from ._errors import find_label_errors, review
from ._estimator import QuasinormWarning
from ._load import load
from ._outside import review_predictions
from ._regressor import QuasinormRegressor
from ._report import Report

__all__ = [
    "Audit",
    "QuasinormClassifier",
    "QuasinormRegressor",
    "QuasinormWarning",
    "Report",
    "apply",
    "audit",
    "changes",
    "find_label_errors",
    "load",
    "review",
    "review_predictions",
]
__version__: str = version("quasinorm")
