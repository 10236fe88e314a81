"""The atoms of molecules.hpp in NumPy. Running this prints the values that are checked."""

import numpy as np
from reference import Array, show


def apart(x: Array, i: Array, j: Array, box: float) -> Array:
    d = x[i] - x[j]
    return d - box * np.rint(d / box)


def list_pairs(x: Array, v: Array, kind: Array, box: float, reach: float) -> tuple[Array, Array]:
    side = int(box / reach)
    place = side ** np.arange(3)
    order = np.argsort(np.floor(x * (side / box)).astype(int) % side @ place, kind="stable")
    x[:], v[:], kind[:] = x[order], v[order], kind[order]
    corner = np.floor(x * (side / box)).astype(int)
    starts = np.searchsorted(corner % side @ place, np.arange(side**3 + 1))
    shifts = np.arange(27)[:, None] // 3 ** np.arange(3) % 3 - 1
    around = ((corner[:, None] + shifts) % side @ place)[..., None]
    i = np.arange(len(x))[:, None, None]
    j = starts[around] + np.arange(np.diff(starts).max())
    a, b, c = np.nonzero((j > i) & (j < starts[around + 1]))
    other = j[a, b, c]
    is_near = np.square(apart(x, a, other, box)).sum(axis=1) < reach * reach
    return a[is_near], other[is_near]


def interact(
    x: Array, kind: Array, pairs: tuple[Array, Array], depth: Array, box: float, force: Array
) -> tuple[float, float]:
    i, j = pairs
    d = apart(x, i, j, box)
    r2 = np.vecdot(d, d)
    s6 = 1 / (r2 * r2 * r2)
    well = 4 * depth[kind[i], kind[j]] * s6
    virial = well * (12 * s6 - 6)
    push = (virial / r2)[:, None] * d
    force[:] = 0
    np.add.at(force, i, push)
    np.subtract.at(force, j, push)
    return np.sum(well * (s6 - 1)), np.sum(virial)


def main() -> None:
    n = np.arange(512)[:, None]
    x = 1.25 * (n // 8 ** np.arange(3) % 8) + (n * n + 5 * np.arange(3)) % 17 / 64 - 0.125
    v, kind, force = 1.0 * n * [1, 1, 1], n[:, 0] % 3 % 2, np.empty((512, 3))
    pairs = list_pairs(x, v, kind, 10, 2.4)
    totals = interact(x, kind, pairs, np.array([[1, 1.5], [1.5, 0.5]]), 10, force)
    i, j = np.triu_indices(512, 1)
    assert len(pairs[0]) == (np.square(apart(x, i, j, 10)).sum(axis=1) < 2.4**2).sum()
    show("pairs", len(pairs[0]))
    show("first atoms", v[:6, 0])
    show("energy and virial", totals)
    show("force", force[100])


if __name__ == "__main__":
    main()
