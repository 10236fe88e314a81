"""Inputs: special values, and random ones of every magnitude."""

import numpy as np


def special(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        near = [0, 1, 2, 3, 5, 7, 8, 12, info.bits - 1, info.bits, 100, info.max // 2, info.max - 1]
        values = {*near, *(-value for value in near), info.min, info.min + 1, info.max}
        return np.array(sorted(v for v in values if info.min <= v <= info.max), dtype)
    if dtype.kind == "c":
        parts = special(np.finfo(dtype).dtype)
        return complex_from(*grid(parts, parts))
    info = np.finfo(dtype)
    top = np.log(info.max)
    sizes = [0, info.smallest_subnormal, info.tiny, 1e-20, info.eps, 0.1, 0.5, 1 - info.epsneg, 1]
    sizes += [1 + info.eps, 1.5, 2, 2.5, 3, np.pi, 30, top - 1, top + 0.5, 1000, 1e9]
    sizes += [np.sqrt(info.max) * 2, info.max / 2, info.max, np.inf]
    sizes = np.unique(np.array(sizes).astype(dtype))
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def random(dtype, count, rng):
    """A third each from all bit patterns, moderate magnitudes, and the interval around 0 and 1."""
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    if dtype.kind == "c":
        part = np.finfo(dtype).dtype
        return complex_from(random(part, count, rng), random(part, count, rng))
    patterns = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype)
    moderate = (rng.choice([-1, 1], count) * np.exp(rng.uniform(-7, 7, count))).astype(dtype)
    small = rng.uniform(-2, 2, count).astype(dtype)
    values = np.choose(rng.integers(3, size=count), [patterns, moderate, small])
    return quiet(values)


def every_value(dtype):
    patterns = np.arange(2 ** (8 * dtype.itemsize), dtype=f"u{dtype.itemsize}")
    return special(dtype) if dtype.kind == "b" else quiet(patterns.view(dtype))


def quiet(values):
    """C libraries disagree on signalling NaNs, and on the sign of any NaN."""
    if values.dtype.kind != "f":
        return values
    return np.where(np.isnan(values), values.dtype.type(np.nan), values)


def grid(*axes):
    return [axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")]


def complex_from(real, imag):
    values = np.empty(real.shape, np.result_type(real, np.complex64))
    values.real, values.imag = real, imag
    return values


def for_loop(dtypes, count, seed=0):
    """Every input if there are at most 2^16; otherwise a grid and random values."""
    if sum(dtype.itemsize for dtype in dtypes) <= 2:
        return grid(*map(every_value, dtypes))
    axes = [special(dtype) for dtype in dtypes]
    if len(dtypes) == 2 and dtypes[0].kind == "c":
        part = np.finfo(dtypes[0])
        sizes = np.array([0, part.tiny, 0.5, 1, 2, 3, part.max, np.inf], part.dtype)
        parts = np.concatenate([sizes, -sizes, np.array([np.nan], part.dtype)])
        axes = [complex_from(*grid(parts, parts))] * 2
    rng = np.random.default_rng(seed)
    return [np.concatenate([values, random(values.dtype, count, rng)]) for values in grid(*axes)]
