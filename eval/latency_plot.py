"""Plots what `eval.latency --json` wrote: latency against store size. Needs matplotlib."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

_LINES = {
    "rainman-memory: recall": ("rainman-memory: recall", "#b3532f", "-"),
    "rainman-memory: SessionStart": ("rainman-memory: start-up hook", "#b3532f", "--"),
    "rainman recall": ("Rainman: recall", "#2a62a8", "-"),
    "SessionStart": ("Rainman: start-up hook", "#2a62a8", "--"),
    "UserPromptSubmit, 2,000 characters": ("Rainman: long prompt hook", "#2a62a8", ":"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path("docs/images/latency.png"))
    options = parser.parse_args()
    medians = {
        int(size): cases
        for path in options.runs
        for size, cases in json.loads(path.read_text()).items()
    }
    matplotlib.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for case, (label, colour, style) in _LINES.items():
        sizes = sorted(size for size in medians if case in medians[size])
        floors = [medians[size][case] / medians[size]["floor"] for size in sizes]
        axes.loglog(sizes, floors, label=label, color=colour, linestyle=style, marker="o", ms=4)
    axes.set(xlabel="Memories", ylabel="Whole process, in floors (median)", ylim=(1, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    figure.legend(frameon=False, loc="outside lower center", ncols=3, fontsize=9)
    figure.savefig(options.out, dpi=110)


if __name__ == "__main__":
    main()
