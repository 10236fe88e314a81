"""Times every routine of kufunc.linalg over sizes, beside the peers, and draws one chart."""

import argparse
import itertools
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import kufunc
import numpy as np
from matplotlib.figure import Figure
from sweep_peers import Array, Peer, device_peers, host_peers

SIZES = "2,3,4,5,6,8,10,12,16,20,24,32,48,64,96,128"
FORMS = "float64:C,float64:F,float32:C,float32:F"
PATIENCE_SECONDS = 0.02  # for each routine, size and library
SLOW_SECONDS = 0.01  # a peer that took longer first gets samples of the next stack
HOPELESS_SECONDS = 1.0  # it counts as this, if the whole would take longer, or lose to another peer
FIRST_SAMPLE = 16  # for fewer matrices, some peers use another method
MAX_MATRICES = 1 << 20  # some peers refuse more, or loop over them


@cache
def matrices_of(n: int, count: int) -> tuple[Array, Array]:
    """Random ones, and positive definite ones."""
    a = np.random.default_rng(n).standard_normal((count, n, n))
    return a, (a + a.mT) / 2 + (n + 8) * np.eye(n)


def laid_out(form: str, *arrays: Array) -> list[Array]:
    dtype, order = form.split(":")
    return [x.astype(dtype if x.dtype.kind == "f" else x.dtype, order) for x in arrays]


@lru_cache(maxsize=len(SIZES.split(",")))
def shared_operands(n: int, count: int, form: str) -> list[Array]:
    """Most routines take these, which are slower to lay out than to time."""
    a, definite = matrices_of(n, count)
    b = np.random.default_rng(n).standard_normal((count, n, 1))
    return laid_out(form, a, definite, np.tril(definite), b)


def operands_of(name: str, n: int, count: int, form: str) -> list[Array]:
    a, definite, triangle, b = shared_operands(n, count, form)
    if name == "solve_tridiagonal":
        bands = np.random.default_rng(n).standard_normal((4, count * n // 4, n))
        lower, diagonal, upper, side = bands
        return laid_out(form, lower[:, 1:], diagonal + 4, upper[:, 1:], side)
    if name == "lu_solve":
        return [definite, *laid_out(form, np.tile(np.arange(n, dtype=np.int32), (count, 1))), b]
    if name in ("solve_triangular", "cho_solve"):
        return [triangle, b]
    if name in ("solve", "lstsq"):
        return [a, b]
    if name == "matmul":
        return [a, definite]
    return [definite if name == "cholesky" else a]


ROUTINES = [
    *("matmul", "solve", "inv", "det", "lu_factor", "lu_solve", "cholesky", "cho_solve"),
    *("solve_triangular", "solve_tridiagonal", "eigh", "eigvalsh", "qr", "svd", "lstsq", "pinv"),
]


def median_seconds(call: Callable[[], Any], wait: Callable[[Any], Any]) -> float:
    seconds: list[float] = []
    while len(seconds) < 2 or (len(seconds) < 12 and sum(seconds) < PATIENCE_SECONDS):
        start = time.perf_counter()
        wait(call())
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def time_peer(peer: Peer, name: str, operands: list[Array]) -> float:
    given = [peer.upload(operand) for operand in operands]
    return median_seconds(partial(peer.routines[name], *given), peer.wait)


def takes_longer(peer: Peer, name: str, operands: list[Array], limit: float) -> bool:
    """Judges by ever larger samples of the stack. Until the time grows nearly as they do, it is
    mostly a fixed cost, and proves nothing."""
    count, sampled, before = len(operands[0]), FIRST_SAMPLE, math.inf
    while 4 * sampled <= count:
        seconds = time_peer(peer, name, [operand[:sampled].copy() for operand in operands])
        if seconds * count / sampled < 1.2 * limit:
            return False
        if seconds > 3 * before:
            return True
        sampled, before = 4 * sampled, seconds
    return False


def time_all(
    name: str, operands: list[Array], peers: list[Peer], before: dict[str, float]
) -> dict[str, float]:
    """Each library has its own arrays. The first peer waits for the whole device. `before` has the
    times at the previous size, whose fastest peer goes first."""
    own = kufunc.matmul if name == "matmul" else getattr(kufunc.linalg, name)
    arrays = [kufunc.to_device(operand) for operand in operands]
    times = {"kufunc": median_seconds(lambda: own(*arrays), peers[0].wait)}
    best = HOPELESS_SECONDS
    for peer in sorted(peers, key=lambda peer: before.get(peer.name, math.inf)):
        if name not in peer.routines:
            continue
        is_slow = before.get(peer.name, math.inf) > SLOW_SECONDS
        try:
            skips = is_slow and takes_longer(peer, name, operands, best)
            times[peer.name] = HOPELESS_SECONDS if skips else time_peer(peer, name, operands)
            best = min(best, times[peer.name])
        except Exception as error:  # each library has its own way to refuse a large stack
            print(f"{peer.name}, {name}: {error!r}", file=sys.stderr)
    return times


def draw(rows: list[dict[str, Any]], picture: Path) -> None:
    figure = Figure(figsize=(11, 8), layout="constrained")
    panels = figure.subplots(4, 4, sharex=True, sharey=True).flat
    for name, axes in zip(ROUTINES, panels, strict=True):
        axes.set(title=name, xscale="log", yscale="log")
        axes.set_xticks([2, 8, 32, 128], ["2", "8", "32", "128"])
        axes.axhline(1, color="grey", linewidth=0.8)
        own = [row for row in rows if row["routine"] == name and len(row["seconds"]) > 1]
        for form, line in itertools.groupby(own, lambda row: f"{row['dtype']}, {row['order']}"):
            axes.plot(*zip(*((row["size"], lead_of(row)) for row in line), strict=True), label=form)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.supxlabel("Size of the matrices")
    figure.supylabel("The fastest peer's time over kufunc's")
    figure.savefig(picture, dpi=80)


def lead_of(row: dict[str, Any]) -> float:
    peers = [seconds for name, seconds in row["seconds"].items() if name != "kufunc"]
    return float(min(peers, default=np.nan) / row["seconds"]["kufunc"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="the times go beside it, as JSON")
    parser.add_argument("--only", default="", help="a pattern for the routines' names")
    parser.add_argument("--sizes", default=SIZES)
    parser.add_argument("--forms", default=FORMS, help="C is row-major, and F column-major")
    parser.add_argument("--elements", type=int, help="in one stack")
    arguments = parser.parse_args()

    on_host = kufunc.device_space == kufunc.host_space
    peers = host_peers() if on_host else device_peers()
    elements = arguments.elements or (1 << 17 if on_host else 1 << 23)
    names = [name for name in ROUTINES if re.search(arguments.only, name)]
    rows: list[dict[str, Any]] = []
    for form, name in itertools.product(arguments.forms.split(","), names):
        dtype, order = form.split(":")
        times: dict[str, float] = {}
        for size in map(int, arguments.sizes.split(",")):
            count = min(max(elements // size**2, 2), MAX_MATRICES)
            operands = operands_of(name, size, count, form)
            row = {"routine": name, "dtype": dtype, "order": order, "size": size}
            times = time_all(name, operands, peers, times)
            rows.append({**row, "seconds": times})
            own = 1e6 * times["kufunc"]
            print(*row.values(), f"{own:.0f} us, lead {lead_of(rows[-1]):.2f}", flush=True)
        arguments.picture.with_suffix(".json").write_text(json.dumps(rows))
    draw(rows, arguments.picture)


if __name__ == "__main__":
    main()
