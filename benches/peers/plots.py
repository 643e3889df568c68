"""The one kind of plot that the comparisons draw."""

from itertools import cycle
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter


def error_against_time(path: Path, title: str, error: str, scale: str, points: dict[str, tuple[float, float]]) -> None:
    """Each method's CPU seconds and error, with the error on a "log" or a "linear" scale."""
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for (name, point), marker in zip(points.items(), cycle("v^<>sDo*")):
        colour = "#d55e00" if name.startswith("quasinorm") else "#0072b2"
        axes.plot(*point, marker, color=colour, markersize=9, label=name)
    axes.set(xlabel="CPU seconds a fit", ylabel=error, title=title, xscale="log", yscale=scale)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set(major_formatter=FormatStrFormatter("%g"), minor_formatter=NullFormatter())
    figure.legend(loc="outside right center", frameon=False)
    with plt.rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
