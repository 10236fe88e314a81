"""The physics of columns.hpp in NumPy. Running this prints the values that are checked."""

import numpy as np
from reference import Array, show

TOP = 100


def relative_humidity(p: Array, t: Array, q: Array) -> Array:
    celsius = t - 273.15
    return q * p / (380.2 * np.exp(17.67 * celsius / (celsius + 243.5)))


def depth(dp: Array, p: Array, t: Array, q: Array) -> Array:
    return 29.27 * t * (1 + 0.61 * q) * dp / p


def diagnose(air: tuple[Array, ...]) -> None:
    dp, t, q, targets, p, humidity, height, aloft, coldest = air
    p[:] = np.cumsum(dp, axis=1) - dp / 2 + TOP
    humidity[:] = relative_humidity(p, t, q)
    np.cumsum(np.flip(depth(dp, p, t, q), 1), axis=1, out=np.flip(height, 1))
    aloft[:] = [np.interp(targets, *column) for column in zip(p, t, strict=True)]
    coldest[:] = np.take_along_axis(p, t.argmin(axis=1, keepdims=True), 1)


def main() -> None:
    column, level = np.indices((3, 70))
    dp = 700.0 + 20 * level + 10 * column
    t = 210 + 1.25 * abs(level - 12 - 3 * column)
    q = 1e-6 * level * level
    p, humidity, height, aloft, coldest = (np.empty((3, levels)) for levels in (70, 70, 70, 3, 1))
    diagnose((dp, t, q, np.array([50, 25025, 50000]), p, humidity, height, aloft, coldest))
    for name, field in ("p", p), ("humidity", humidity), ("height", height):
        show(name, field.sum(axis=1))
    show("aloft", aloft)
    show("coldest", coldest)


if __name__ == "__main__":
    main()
