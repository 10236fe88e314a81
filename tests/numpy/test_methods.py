"""reduce, accumulate, reduceat, outer and at of every binary built-in, against NumPy."""

import itertools
import unittest

import client
import numpy as np

RANDOM = np.random.default_rng(5)
BINARY = [
    name for name in client.NAMES if getattr(np, name).nargs == 3 == getattr(np, name).nin + 1
]


def sample(dtype, *shape):
    """Ones and twos, with which no function leaves its domain or, in a few steps, its range."""
    if dtype.kind == "b":
        return RANDOM.random(shape) < 0.6
    return RANDOM.integers(1, 3, shape).astype(dtype)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, IndexError) as error:
        return next(kind for kind in client.ERRORS if isinstance(error, kind))


def closed_loop(name, dtype):
    """Whether NumPy's loop for two such inputs takes and gives one type."""
    loop = outcome(getattr(np, name).resolve_dtypes, (dtype, dtype, None))
    return loop is not TypeError and len(set(loop)) == 1


class Methods(unittest.TestCase):
    def check(self, expected, name, verb, axis, *operands):
        for space in client.SPACES:
            case = f"{name}.{verb} of {operands[0].dtype} {operands[0].shape}, axis {axis}, {space}"
            found = outcome(client.method, space, name, verb, axis, *operands)
            if isinstance(expected, type) or isinstance(found, type):
                self.assertIs(found, expected, case)
            elif expected.dtype.kind in "fc":
                rtol = 16 * np.finfo(expected.dtype).eps
                np.testing.assert_allclose(found, expected, rtol, err_msg=case, strict=True)
            else:
                np.testing.assert_array_equal(found, expected, case, strict=True)

    def cases(self):
        for name, dtype in itertools.product(BINARY, client.DTYPES):
            if closed_loop(name, dtype) or name.startswith("logical"):
                yield name, getattr(np, name), dtype

    def test_reduce(self):
        for name, ufunc, dtype in self.cases():
            x = sample(dtype, 3, 2)
            self.check(np.asarray(ufunc.reduce(x)), name, "reduce", "none", x)
            self.check(np.asarray(ufunc.reduce(x)), name, "reduce", -1, x.T.copy())
            self.check(outcome(ufunc.reduce, x, None), name, "reduce", "all", x)
            self.check(outcome(ufunc.reduce, x[:0]), name, "reduce", 0, x[:0])

    def test_accumulate_and_reduceat(self):
        starts = np.array([0, 3, 2, 2, 4], np.uint8)
        for name, ufunc, dtype in self.cases():
            x = sample(dtype, 5, 2)
            self.check(ufunc.accumulate(x[:3]), name, "accumulate", 0, x[:3])
            # With AVX-512, NumPy's own reduceat of arctan2 is not a left fold.
            segments = [x[:3], x[3:4], x[2:3], x[2:4], x[4:]]
            expected = np.array([ufunc.accumulate(segment)[-1] for segment in segments])
            self.check(expected, name, "reduceat", 0, x, starts)

    def test_outer(self):
        for name, ufunc, dtype in self.cases():
            a, b = sample(dtype, 2, 3), sample(dtype, 4)
            self.check(ufunc.outer(a, b), name, "outer", "none", a, b)

    def test_at(self):
        rows, columns = np.array([[0], [-1], [0]], np.int8), np.array([1, 2])
        for name, ufunc, dtype in self.cases():
            if outcome(ufunc.resolve_dtypes, (dtype, dtype, dtype)) is TypeError:
                continue
            # One value for a column, so that the order of the updates does not matter.
            target, values = sample(dtype, 2, 3), sample(dtype, 2)
            expected = target.copy()
            ufunc.at(expected, (rows, columns), values)
            self.check(expected, name, "at", "none", target, rows, columns, values)

    def test_long_lines_of_every_type(self):
        for name, dtype in itertools.product(["add", "maximum", "logical_xor"], client.DTYPES):
            ufunc = getattr(np, name)
            x = (sample(dtype, 70_001, 3) * (RANDOM.random((70_001, 3)) < 0.01)).astype(dtype)
            for axis in (0, 1):
                self.check(ufunc.reduce(x, axis), name, "reduce", axis, x)
                self.check(ufunc.accumulate(x, axis), name, "accumulate", axis, x)
            indices = RANDOM.integers(-5, 5, len(x))
            expected = np.zeros((5, 3), dtype)
            ufunc.at(expected, indices, x)
            self.check(expected, name, "at", "none", np.zeros_like(expected), indices, x)

    def test_sums_of_extreme_narrow_integers(self):
        shapes = [(140_001, 1), (40_003, 3), (3000, 2), (3000, 4), (131, 2100)]
        for dtype, shape in itertools.product(map(np.dtype, "?bBhHiI"), shapes):
            ends = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            for often in 0.01, 0.99:
                x = np.where(RANDOM.random(shape) < often, *ends).astype(dtype)
                self.check(np.asarray(x.sum()), "add", "reduce", "all", x)
                for axis in 0, 1:
                    self.check(x.sum(axis), "add", "reduce", axis, x)
                starts = np.array([0, 5, len(x) - 2])
                self.check(np.add.reduceat(x, starts), "add", "reduceat", 0, x, starts)

    def test_a_loop_must_give_the_type_that_it_takes(self):
        self.check(TypeError, "less", "reduce", 0, np.arange(3))
        self.check(TypeError, "subtract", "accumulate", 0, np.ones(3, bool))

    def test_bad_indices(self):
        x = np.arange(3.0)
        for index in (np.array([3]), np.array([-4]), np.array([2**64 - 1], np.uint64)):
            self.check(IndexError, "add", "at", "none", x, index, 1)
            self.check(IndexError, "add", "reduceat", 0, x, index)
        self.check(TypeError, "add", "at", "none", x, x, 1)


if __name__ == "__main__":
    unittest.main()
