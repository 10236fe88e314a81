"""solve, inv, det and slogdet."""

import unittest

import numpy as np
from matrices import SIZES, MatrixTest, normal, size, stack, wide, with_entry, with_values


def singular_matrices(dtype, n):
    zero_column, repeated_row = normal(dtype, 2, n, n)
    zero_column[:, n // 2] = 0
    yield zero_column
    yield np.zeros((n, n), dtype)
    if n > 1:
        yield np.ones((n, n), dtype)
        repeated_row[[0, -1]] = 2.0 ** np.arange(6, 6 - n, -1)
        yield repeated_row


def padded(block, dtype, n):
    """The identity, with this block in up to ten places on its diagonal, and those places."""
    places = np.unique(np.linspace(0, n - len(block), 10).round().astype(int))
    matrices = np.tile(np.eye(n, dtype=dtype), (len(places), 1, 1))
    for k, matrix in zip(places, matrices, strict=True):
        matrix[k : k + len(block), k : k + len(block)] = block
    return matrices, places


class Solve(MatrixTest):
    def check_solves(self, a, b, x):
        self.check_small(wide(a) @ x - b, size(a) * size(x))

    def test_matrices_and_vectors(self):
        for dtype, n in self.cases():
            a = stack(dtype, n)
            for sides in (1, 3, 11):
                b = normal(dtype, len(a), n, sides)
                x = self.call("solve", a, b)
                self.check_like([x], [np.linalg.solve(a, b)])
                self.check_solves(a, b, x)
            b = b[..., :1]
            self.check_solves(a, b, self.call("solve1", a, b[..., 0])[..., None])
            self.check_solves(a, b[0], self.call("solve", a, b[0, :, 0])[..., None])

    def test_column_major_and_shared_operands(self):
        for dtype, n in self.cases():
            a = np.asfortranarray(stack(dtype, n))
            b = np.asfortranarray(normal(dtype, len(a), n, 2))
            self.check_solves(a, b, self.call("solve", a, b))
            self.check_solves(a[0], b, self.call("solve", a[0], b))

    def test_inverse_agrees_with_numpy(self):
        for dtype, n in self.cases():
            a = with_values(dtype, np.linspace(1, 2, n))
            inverse, expected = self.call("inv", a), np.linalg.inv(a)
            self.check_like([inverse], [expected])
            self.check_small(inverse - expected)

    def test_zero_leading_pivots(self):
        for dtype, n in self.cases():
            shifts = np.array([np.roll(np.eye(n, dtype=dtype), k, 0) for k in range(n)])
            np.testing.assert_array_equal(self.call("inv", shifts), shifts.mT)
            b = normal(dtype, n, n, 1)
            np.testing.assert_array_equal(self.call("solve", shifts, b), shifts.mT @ b)
            np.testing.assert_array_equal(self.call("det", shifts), np.linalg.det(shifts))

    def test_ill_conditioned_and_badly_scaled(self):
        for dtype, n in self.cases():
            info = np.finfo(dtype)
            for scale in (1, info.max**0.6, info.max**-0.6):
                a = with_values(dtype, np.geomspace(1, 100 * info.eps, n) * scale)
                b = (a @ normal(dtype, n, 2)).astype(dtype)
                self.check_solves(a, b, self.call("solve", a, b))
                self.check_solves(a, np.eye(n), self.call("inv", a))

    def test_subnormal_and_huge_pivots(self):
        for dtype, n in self.cases(sizes=SIZES[1:]):
            info = np.finfo(dtype)
            unit = 1 + 1j if dtype.kind == "c" else 1
            for pivot in (info.smallest_subnormal * 4, info.tiny / 16, 2.0 ** (info.maxexp - 1)):
                a, places = padded([[pivot / 2 * unit, 1], [pivot * unit, 1]], dtype, n)
                x = np.eye(n, dtype=dtype)[places, :, None]
                np.testing.assert_allclose(self.call("solve", a, a @ x), x, 0, self.tolerance)
                expected = -pivot / 2 * unit
                np.testing.assert_allclose(self.call("det", a), expected, self.tolerance)

    def test_single_precision_pivots_that_underflow(self):
        for dtype, n in self.cases([np.dtype("f"), np.dtype("F")], [3, 7, 12, 64]):
            for small in (1e-20, 1e-22, 1e-30):
                a = np.eye(n, dtype=dtype)
                a[:3, :3] = [[1, small, 0], [small, 0, 0], [0, 0, 1e10]]
                b = np.array([2, small, 1e10, *np.ones(n - 3)], dtype)
                expected = [1, 1 / small, *np.ones(n - 2)]
                np.testing.assert_allclose(self.call("solve", a, b), expected, 3e-7)

    def test_singular_and_nan_slices(self):
        for dtype, n in self.cases():
            a = normal(dtype, 4, n, n)
            for spoiled in (*singular_matrices(dtype, n), with_entry(a[1], np.nan)):
                self.check_spoils_one_slice("solve", a, spoiled, normal(dtype, n, 2))
                self.check_spoils_one_slice("inv", a, spoiled)

    def test_empty(self):
        for dtype, _ in self.cases(sizes=[0]):
            for slices, n, sides in ((0, 3, 1), (2, 0, 3), (2, 3, 0)):
                a, b = normal(dtype, slices, n, n), normal(dtype, slices, n, sides)
                self.check_like([self.call("solve", a, b), self.call("inv", a)], [b, a])

    def test_integers_run_in_float64(self):
        for dtype, _ in self.cases([np.dtype("d")], [2]):
            inverse = self.call("inv", np.array([[1, 1], [0, 2]], np.int8))
            expected = np.array([[1, -0.5], [0, 0.5]], dtype)
            np.testing.assert_array_equal(inverse, expected, strict=True)


class Determinants(MatrixTest):
    def test_agree_with_numpy(self):
        for dtype, n in self.cases(sizes=[0, 1, 2, 3, 4, 5, 9, 33, 101]):
            a = with_values(dtype, np.linspace(0.7, 1.4, n))
            results = [self.call("det", a), *self.call("slogdet", a)]
            expected = [np.linalg.det(a), *np.linalg.slogdet(a)]
            self.check_like(results, expected)
            np.testing.assert_allclose(results, expected, self.tolerance, self.tolerance)

    def test_partial_products_do_not_overflow(self):
        for dtype, n in self.cases(sizes=[4, 12]):
            large = 2.0 ** (np.finfo(dtype).maxexp - 8)
            for values in ([large, 1 / large], [1 / large, large]):
                self.assertEqual(
                    self.call("det", np.diag(np.repeat(values, n // 2)).astype(dtype)), 1
                )
            sign, logarithm = self.call("slogdet", np.eye(n, dtype=dtype) * large)
            self.assertEqual(sign, 1)
            np.testing.assert_allclose(logarithm, n * np.log(large), self.tolerance)

    def test_subnormal_pivots(self):
        for dtype, n in self.cases():
            a, _ = padded([[np.finfo(dtype).tiny / 12]], dtype, n)
            np.testing.assert_array_equal(self.call("det", a), a[0, 0, 0], self.case)
        for dtype, n in self.cases(sizes=[40, 64]):
            value = 0.1 + 0.2j if dtype.kind == "c" else 0.1
            self.assertEqual(self.call("det", np.full((n, n), value, dtype)), 0)

    def test_singular_and_nan_slices(self):
        for dtype, n in self.cases():
            singular = np.array(list(singular_matrices(dtype, n)))
            np.testing.assert_array_equal(self.call("det", singular), 0, self.case)
            sign, logarithm = self.call("slogdet", singular)
            np.testing.assert_array_equal(sign, 0)
            np.testing.assert_array_equal(logarithm, -np.inf)
            a = with_values(dtype, np.ones(n))
            for name in ("det", "slogdet"):
                self.check_spoils_one_slice(name, a, with_entry(a[1], np.nan))


if __name__ == "__main__":
    unittest.main()
