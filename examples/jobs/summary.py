"""The statistics of summary.hpp in NumPy. Running this prints the values that are checked."""

import numpy as np
from reference import Array, show


def summarise(f: Array, area: Array, rings: int) -> tuple[Array, ...]:
    y, x = (np.arange(extent) - extent // 2 for extent in f.shape)
    radius = np.hypot(y[:, None], x)
    known = np.where(np.isnan(f), 0, f)
    return (
        np.histogram(radius, rings, (0, len(f) // 2), weights=known)[0],
        np.nanmean(f),
        np.nanstd(f),
        np.nanquantile(f, [0.25, 0.5, 0.75]),
        np.nanmean(f.reshape(len(f) // 4, 4, -1, 4), axis=(1, 3)),
        np.average(known, weights=area[:, None] * ~np.isnan(f)),
        np.array(np.unravel_index(np.nanargmax(f), f.shape)),
    )


def main() -> None:
    n = np.arange(96).reshape(8, 12)
    f = np.where(n % 7 == 3, np.nan, n * n % 101 / 8)
    names = "rings", "mean", "deviation", "quartiles", "coarse", "by area", "peak"
    for name, values in zip(names, summarise(f, np.arange(1.0, 9), 3), strict=True):
        show(name, values)


if __name__ == "__main__":
    main()
