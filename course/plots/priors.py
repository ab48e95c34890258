"""One picture of several data sets: models with no prior, and with a prior that fits."""

import textwrap
from collections.abc import Mapping

from course.plots.figure import BLUE, GREEN, ORANGE, Plot
from course.scoreboard import Comparison
from course.scoreboard.scoring import ACCURACY

BASELINE, NO_PRIOR = "trivial baseline", "general model"
BY_HAND, ARCHITECTURE = "prior built by hand", "prior in the architecture"
ROLE_COLOURS = {BASELINE: "#aaaaaa", NO_PRIOR: ORANGE, BY_HAND: GREEN, ARCHITECTURE: BLUE}


def priors(comparisons: Mapping[str, Comparison]) -> Plot:
    """Draw a panel for each comparison. A row named "role: model" gets its role's colour."""
    description = "; ".join(
        f"{question} {', '.join(f'{name} {result.error(name):.2f}' for name in result.errors)}"
        for question, result in comparisons.items()
    )
    sources = ", ".join(result.heading.split(",")[0] for result in comparisons.values())
    seed_counts = [len(rows) for result in comparisons.values() for rows in result.errors.values()]
    dots_caption = ". Dots: training runs" if max(seed_counts) > 1 else ""
    plot = Plot(
        "A prior that fits the data beats a dense network without one. Shorter is better",
        f"{sources}: validation. Lines: 95% intervals{dots_caption}",
        f"Bars of errors for each data set. {description}.",
        grid=(len(comparisons) // 2, 2),
        height=5.6,
        width=10,
    )
    for ax, (question, result) in zip(plot.axes, comparisons.items(), strict=True):
        assert result.interval
        scale, decimals = (100, 0) if result.metric == ACCURACY else (1, 2)
        for row, (name, errors) in enumerate(result.errors.items()):
            role = name.rpartition(": ")[0]
            interval = result.interval(scale * errors.mean(axis=0))
            error, seed_errors = scale * result.error(name), scale * errors.mean(axis=1)
            ax.barh(row, error, 0.65, color=ROLE_COLOURS.get(role, BLUE), label=role)
            ax.plot([interval.low, interval.high], [row, row], color="black", linewidth=1.2)
            if len(seed_errors) > 1:
                ax.plot(seed_errors, [row] * len(errors), "o", color="white", mec="black", ms=4)
            ax.text(max(interval.high, *seed_errors), row, f"  {error:.{decimals}f}", va="center")
        labels = [name.rpartition(": ")[2] for name in result.errors]
        ax.set_yticks(range(len(labels)), [textwrap.fill(label, 19) for label in labels])
        unit = (
            "error rate (%)"
            if result.metric == ACCURACY
            else f"mean absolute error ({result.unit})"
        )
        ax.set_xlabel(unit)
        ax.set_title(question, fontweight="bold")
        ax.invert_yaxis()
        ax.margins(x=0.2)
        ax.grid(axis="y", visible=False)
    return plot
