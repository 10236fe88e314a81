"""Stacks of matrices for the tests of linear algebra, and how to measure errors in them."""

import itertools
import os
import unittest

import client
import numpy as np

SEED = int(os.environ.get("KUFUNC_TEST_SEED", "7"))
RANDOM = np.random.default_rng(SEED)
REALS = [np.dtype("f"), np.dtype("d")]
DTYPES = [*REALS, np.dtype("F"), np.dtype("D")]

# Each unrolled size, sub-teams of every size, and scratch beyond level 0. On a device, reals also
# take register tiles, full or partly filled.
SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 24, 33, 64, 101]


def normal(dtype, *shape):
    parts = RANDOM.standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)


def stack(dtype, n, m=None):
    """Enough matrices to fill some teams and leave one part full."""
    return normal(dtype, 3 + 700 // max(n, m or n, 1), n, n if m is None else m)


def wide(array):
    return array.astype(np.promote_types(array.dtype, "d"))


def adjoint(array):
    return wide(array).conj().mT


def hermitian(a):
    """What the lower triangle stands for."""
    lower = np.tril(wide(a), -1)
    return lower + adjoint(lower) + wide(a).real * np.eye(a.shape[-1])


def with_values(dtype, values):
    """A few matrices with these singular values."""
    u, v = np.linalg.qr(wide(normal(dtype, 2, 5, len(values), len(values)))).Q
    return (u * values @ v).astype(dtype)


def size(array):
    """The largest modulus in each matrix."""
    return np.abs(wide(array)).max(axis=(-2, -1), initial=0)


class MatrixTest(unittest.TestCase):
    def cases(self, dtypes=DTYPES, sizes=SIZES):
        for self.space, dtype, n in itertools.product(client.SPACES, dtypes, sizes):
            self.case = f"KUFUNC_TEST_SEED={SEED}, {self.space}, {dtype}, size {n}"
            self.tolerance = 8 * (np.max(n) + 1) * np.finfo(dtype).eps
            yield dtype, n

    def call(self, name, *operands):
        results = client.call(self.space, f"linalg.{name}", *operands)
        return results if len(results) > 1 else results[0]

    def check_small(self, error, scale=1):
        """Each matrix of errors is a few roundings of its scale. NaN is not."""
        worst = np.max(size(error) - self.tolerance * scale, initial=0)
        self.assertTrue(worst <= 0, f"{self.case}: over by {worst}")

    def check_orthonormal(self, q):
        self.check_small(adjoint(q) @ q - np.eye(q.shape[-1]))

    def check_like(self, results, expected):
        self.assertEqual(
            [(result.dtype, result.shape) for result in results],
            [(result.dtype, result.shape) for result in expected],
            self.case,
        )

    def check_spoils_one_slice(self, name, a, spoiled, *more):
        """`spoiled` in the place of matrix 1 gives NaN there, and changes no other result."""
        changed = a.copy()
        changed[1] = spoiled
        before = client.call(self.space, f"linalg.{name}", a, *more)
        after = client.call(self.space, f"linalg.{name}", changed, *more)
        for good, bad in zip(before, after, strict=True):
            self.assertTrue(np.isfinite(good).all() and np.isnan(bad[1]).all(), (name, self.case))
            np.testing.assert_array_equal(np.delete(bad, 1, 0), np.delete(good, 1, 0), self.case)


def with_entry(matrix, value):
    """A copy with that value in the corner of the lower triangle."""
    changed = matrix.copy()
    changed[-1, 0] = value
    return changed
