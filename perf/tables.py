"""Writes one machine's results from kufunc_bench into the tables of docs/performance.md.

A table stands between the lines `<!-- rows: PATTERN -->` and `<!-- end of rows -->`, and lists the
workloads whose names match. With `sweeps` for the pattern, it sums up each kind of sweep instead.
The README repeats a few of the efficiencies.
"""

import argparse
import json
import re
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
README = PAGE.parents[1] / "README.md"
HEADLINES = {
    "`a + b`": "add float32",
    "matrix + row": "matrix + row",
    "`a` + transposed `b`": "a + transposed b",
    "`sin`": "sin float32",
    "sum of a whole matrix": "sum, all",
    "the median of 200 random calls": "call",
}
MACHINES = {"gpu": "H100", "host": "Host"}
# Random addresses bound these kinds of call, so a copy is no fair yardstick for them.
INDEXED = {"add.at", "maximum.at", "user's at", "take"}
TABLE = re.compile(r"(<!-- rows: (.*?) -->\n)(.*?)(<!-- end of rows -->)", re.DOTALL)
HEADLINE_TABLE = re.compile(r"(?<=<!-- headlines -->\n).*?(?=<!-- end of headlines -->)", re.DOTALL)

Run = dict[str, Any]
Rows = dict[str, list[str]]


def name_of(run: Run) -> str:
    return str(run["name"]).split("/")[0]


def workload_cells(runs: list[Run], pattern: str) -> Rows:
    return {
        name_of(run): [
            f"{run['kufunc']:.{2 if run['kufunc'] < 100 else 0}f}",
            f"{run['copy'] / run['kufunc']:.2f}",
            f"{run['plain'] / run['kufunc']:.2f}" if "plain" in run else "",
        ]
        for run in runs
        if re.match(pattern, name_of(run))
    }


def sweep_cells(runs: list[Run]) -> Rows:
    kinds: dict[str, list[float]] = defaultdict(list)
    for run in runs:
        if found := re.match(r"sweep: (\w+)", name_of(run)):
            efficiency = run["copy"] / run["kufunc"]
            kinds[found[1]].append(efficiency)
            if found[1] == "call" and run["label"] not in INDEXED:
                kinds["call, not indexed"].append(efficiency)
            if run.get("label"):
                kinds[f"{found[1]}: {run['label']}"].append(efficiency)
    return {
        kind: [str(len(values)), f"{statistics.median(values):.2f}", f"{min(values):.2f}"]
        for kind, values in sorted(kinds.items())
    }


def rows_of(table: str) -> Rows:
    lines = [line.split("|")[1:-1] for line in table.splitlines() if line.startswith("| ")]
    return {name.strip(): [cell.strip() for cell in cells] for name, *cells in lines[1:]}


def headlines(page: str) -> str:
    """The efficiency is the middle one of a machine's three cells."""
    rows = {name: row for table in TABLE.finditer(page) for name, row in rows_of(table[3]).items()}
    body = "".join(
        f"| {title} | {' | '.join(rows[name][1::3])} |\n" for title, name in HEADLINES.items()
    )
    return f"\n| float32 | Efficiency, H100 | Efficiency, two CPU cores |\n|---|--:|--:|\n{body}\n"


def rewritten(old: str, pattern: str, machine: str, runs: list[Run]) -> str:
    """What was not measured stays, as do the other machine's columns."""
    is_sweep = pattern == "sweeps"
    titles = ["cases", "Median", "Lowest"] if is_sweep else ["µs", "Efficiency", "Speed-up"]
    rows = rows_of(old)
    first = list(MACHINES).index(machine) * len(titles)
    for name, cells in (sweep_cells(runs) if is_sweep else workload_cells(runs, pattern)).items():
        row = rows.setdefault(name, [""] * len(titles) * len(MACHINES))
        row[first : first + len(titles)] = cells
    header = [cell for name in MACHINES.values() for cell in (f"{name}, {titles[0]}", *titles[1:])]
    body = "".join(f"| {name} | {' | '.join(cells)} |\n" for name, cells in rows.items())
    title = "Sweep" if is_sweep else "Workload"
    return f"\n| {title} | {' | '.join(header)} |\n|---{'|--:' * len(header)}|\n{body}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=MACHINES)
    parser.add_argument("measured", type=Path, nargs="+", help="from --benchmark_out")
    arguments = parser.parse_args()
    runs = [
        run for file in arguments.measured for run in json.loads(file.read_text())["benchmarks"]
    ]
    if wrong := [name_of(run) for run in runs if "kufunc" not in run]:
        raise SystemExit(f"these gave a wrong result: {', '.join(wrong)}")

    def replace(table: re.Match[str]) -> str:
        return table[1] + rewritten(table[3], table[2], arguments.machine, runs) + table[4]

    page = TABLE.sub(replace, PAGE.read_text())
    PAGE.write_text(page)
    README.write_text(HEADLINE_TABLE.sub(headlines(page), README.read_text()))


if __name__ == "__main__":
    main()
