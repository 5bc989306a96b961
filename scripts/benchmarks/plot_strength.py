"""Draws docs/strength.png from the first table of docs/benchmarks.md."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[2] / "docs"
MINUTES = {"min": 1, "hours": 60, "days": 60 * 24, "years": 60 * 24 * 365}
TICKS = {
    "a minute": 1,
    "an hour": MINUTES["hours"],
    "a day": MINUTES["days"],
    "a month": 30 * MINUTES["days"],
    "a year": MINUTES["years"],
    "30 years": 30 * MINUTES["years"],
    "1,000 years": 1000 * MINUTES["years"],
}
ROW = re.compile(
    r"^\| (?P<name>[^|]+) \| (?P<time>[\d.]+) (?P<unit>\w+) \|[^|]*"
    r"\| (?P<mbb>[\d.]+)(?: \((?P<low>[\d.]+) to (?P<high>[\d.]+)\))?",
    re.MULTILINE,
)


def main() -> None:
    table = (DOCS / "benchmarks.md").read_text("utf-8").split("\n## ")[1]
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for row in ROW.finditer(table):
        is_ours = row["name"].startswith("`")
        colour, marker = ("#1f6fb2", "o") if is_ours else ("#555555", "s")
        minutes, mbb = float(row["time"]) * MINUTES[row["unit"]], float(row["mbb"])
        axes.plot([minutes] * 2, [float(row[end] or mbb) for end in ("low", "high")], color=colour)
        axes.plot(minutes, mbb, marker, color=colour, label="hulhe" if is_ours else "Published")
        name = row["name"].strip("`")
        axes.annotate(name, (minutes, mbb), (6, 4), textcoords="offset points", color=colour)

    axes.set(xscale="log", yscale="log", xlim=(1, 2e4 * MINUTES["years"]), ylim=(0.6, 500))
    axes.set(xlabel="CPU time to make the player", ylabel="Exploitability, mbb/g (lower is better)")
    axes.set_xticks(list(TICKS.values()), list(TICKS))
    axes.set_yticks([1, 3, 10, 30, 100, 300], ["1", "3", "10", "30", "100", "300"])
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    by_label = {
        label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    axes.legend(by_label.values(), by_label, loc="lower left")
    figure.savefig(DOCS / "strength.png", dpi=130)


if __name__ == "__main__":
    main()
