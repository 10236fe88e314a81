"""Turns what measure.py wrote into a table in docs/performance.md, and a chart beside it."""

import argparse
import json
import statistics
from pathlib import Path

import matplotlib.pyplot as plt

Times = dict[str, float | str]  # by library; a word where there is no time

DOCS = Path(__file__).resolve().parents[2] / "docs"


def lead(times: Times) -> float:
    """How many times as fast as its fastest peer kufunc is."""
    peers = [t for name, t in times.items() if name != "kufunc" and not isinstance(t, str)]
    return min(peers) / float(times["kufunc"])


def cell(time: float | str) -> str:
    return time if isinstance(time, str) else f"{time:.{2 if time < 100 else 0}f}"


def table(rows: dict[str, Times]) -> str:
    libraries = list(next(iter(rows.values())))
    lines = [["Workload", *libraries, "Lead"]]
    lines += [[name, *map(cell, t.values()), f"{lead(t):.2f}"] for name, t in rows.items()]
    header, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    mean = statistics.geometric_mean(map(lead, rows.values()))
    rule = "|---" + "|--:" * (len(libraries) + 1) + "|\n"
    return f"{header}{rule}{''.join(body)}\nThe geometric mean of the lead is {mean:.2f}.\n"


def read_table(text: str) -> dict[str, Times]:
    lines = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("| ")]
    cells = [[entry.strip() for entry in line[:-1]] for line in lines]
    return {
        name: {
            library: float(time) if time[:1].isdigit() else time
            for library, time in zip(cells[0][1:], times, strict=True)
        }
        for name, *times in cells[1:]
    }


def draw(rows: dict[str, Times], machine: str, picture: Path) -> None:
    leads = [lead(times) for times in rows.values()]
    peers = ", ".join(list(next(iter(rows.values())))[1:])
    figure, axes = plt.subplots(figsize=(8, 1 + len(rows) / 5), layout="constrained")
    bars = axes.barh(list(rows), [value - 1 for value in leads], left=1)
    axes.bar_label(bars, [f"{value:.2f}" for value in leads], padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlim(min(*leads, 1) / 1.5, max(leads) * 1.5)
    axes.set_ylim(len(leads) - 0.3, -0.7)
    place = "a GPU" if machine == "gpu" else "the host"
    axes.set_xlabel(f"Times as fast as the fastest of {peers}, on {place}")
    figure.savefig(picture, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measured", type=Path)
    measured = json.loads(parser.parse_args().measured.read_text())
    machine, rows = measured["machine"], measured["rows"]

    page = DOCS / "performance.md"
    opening, closing = f"<!-- peers: {machine} -->\n", "<!-- end of peers -->"
    before, found, rest = page.read_text().partition(opening)
    if not found or closing not in rest:
        raise SystemExit(f"{page} needs the lines {opening.strip()} and {closing}")
    rows = read_table(rest[: rest.index(closing)]) | rows  # those that were not measured stay
    text = f"{before}{opening}\n{table(rows)}\n{rest[rest.index(closing) :]}"
    draw(rows, machine, DOCS / f"peers-{machine}.png")
    page.write_text(text)


if __name__ == "__main__":
    main()
