"""From a model file to its estimator."""

from os import PathLike
from pathlib import Path

import numpy as np

from . import _core
from ._classifier import QuasinormClassifier
from ._estimator import Estimator
from ._frames import numbered
from ._regressor import QuasinormRegressor


def load(path: str | PathLike[str]) -> Estimator:
    """Read a model file, from `save` or from the command, as a regressor or a classifier.

    It predicts and reviews. The file has none of what the fit said of its training rows.
    """
    model = _core.Model(Path(path).read_text(encoding="utf-8", errors="replace"))
    names, is_flat = model.inputs, len(model.targets) == 1
    if not any(model.classes):
        estimator: Estimator = QuasinormRegressor()
    elif is_flat:
        estimator = QuasinormClassifier()
        estimator.classes_ = np.array(model.classes[0], object)
    else:
        estimator = Estimator()
    estimator._adopt(model, names, names != numbered("x", len(names)), is_flat)
    return estimator
