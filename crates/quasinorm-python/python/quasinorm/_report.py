"""The page about a fit or an audit."""

import html
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from . import _core
from ._columns import as_text
from ._frames import Table, free_name


class Report:
    """A self-contained page about a fit or an audit. A notebook shows it, and `save` writes it."""

    def __init__(self, text: str) -> None:
        """Use the `report` of an estimator, or of an audit."""
        self._text = text
        self._undrawn: tuple[Any, ...] | None = None

    @classmethod
    def of_fit(cls, fit: _core.Fit, inputs: Table, recipe: str, threads: int) -> "Report":
        shown = {
            inputs.names[position]: inputs.texts(position, fit.suspects)
            for position in fit.id_columns
            if position < len(inputs.names)
        }
        index = inputs.index
        if index is not None and not index.equals(pd.RangeIndex(inputs.rows)):
            name = free_name(str(index.name or "index"), shown)
            shown = {name: [as_text(label) for label in index[fit.suspects]]} | shown
        names, ids = list(shown), [list(row) for row in zip(*shown.values(), strict=True)]
        report = cls("")
        # Drawing takes a good part of a quick fit's time, so it waits until it is needed.
        report._undrawn = (fit, recipe, names, ids, threads)
        return report

    @property
    def html(self) -> str:
        """The whole page."""
        if self._undrawn:
            fit, *arguments = self._undrawn
            self._text, self._undrawn = fit.html(*arguments), None
        return self._text

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'

    def __getstate__(self) -> dict[str, Any]:
        return {"_text": self.html, "_undrawn": None}
