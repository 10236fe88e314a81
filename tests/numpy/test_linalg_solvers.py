"""The solvers for factors, triangles, three diagonals and least squares, against SciPy's."""

import itertools
import unittest

import client
import numpy as np
import scipy.linalg
from matrices import (
    RANDOM,
    REALS,
    MatrixTest,
    adjoint,
    normal,
    size,
    stack,
    wide,
    with_entry,
    with_values,
)

SIZES = [1, 2, 3, 5, 8, 13, 16, 32, 33, 70]
SHAPES = [(1, 1), (3, 3), (7, 2), (2, 7), (24, 24), (50, 20), (45, 60)]


def dominant(dtype, n):
    """Whatever is drawn, the diagonal outweighs the rest of its row."""
    a = stack(dtype, n)
    return (a / (n * size(a)[:, None, None]) + 2 * np.eye(n)).astype(dtype)


class Factors(MatrixTest):
    def test_lu_factor_has_scipys_form(self):
        for dtype, n in self.cases(sizes=SIZES):
            a = stack(dtype, n)
            a[0, :, n // 2] = 0  # a singular matrix has factors too
            lu, pivots = self.call("lu_factor", np.asfortranarray(a))
            getrf = scipy.linalg.get_lapack_funcs("getrf", [wide(a)])
            expected, rows, _ = map(np.array, zip(*map(getrf, wide(a)), strict=True))
            np.testing.assert_array_equal(pivots, rows, self.case, strict=True)
            self.assertEqual(lu.dtype, dtype)
            self.check_small(lu - expected, 30 * size(expected))

    def test_lu_solve_takes_those_factors(self):
        for dtype, n in self.cases(sizes=SIZES):
            a = RANDOM.permutation(dominant(dtype, n), axis=1)
            factors = self.call("lu_factor", a)
            for b in (normal(dtype, n), normal(dtype, len(a), n, 3), normal(dtype, n, 300)):
                x = self.call("lu_solve", *factors, b)
                self.check_like([x], [np.linalg.solve(a, b)])
                self.check_small((x - np.linalg.solve(a, b)).reshape(len(a), n, -1), 4)

    def test_a_pivot_that_names_no_row_spoils_its_slice(self):
        for dtype, n in self.cases(sizes=[1, 5, 33]):
            lu, pivots = self.call("lu_factor", dominant(dtype, n)[:4])
            pivots[1, -1], pivots[2, 0] = n, -(2**31)
            x = self.call("lu_solve", lu, pivots, normal(dtype, n))
            self.assertTrue(np.isnan(x[1:3]).all() and np.isfinite(x[[0, 3]]).all())

    def test_reals_of_each_order_and_layout(self):
        """A device chooses its threads and their tiles by both."""
        orders = [*range(5, 26), *range(31, 128, 8), *range(32, 130, 12), 36, 66, 96, 129]
        for dtype, n in self.cases(REALS, orders):
            a = normal(dtype, 19 if n < 48 else 3, n, n)
            # The first pivot is the first of equals, which begin in another row in each matrix.
            starts = RANDOM.integers(n, size=(len(a), 1))
            a[..., 0] = np.where(np.arange(n) >= starts, np.sign(a[..., 0]), 0.5)
            definite = (wide(a) @ a.mT / n + np.eye(n)).astype(dtype)
            expected = [scipy.linalg.lu_factor(matrix) for matrix in wide(a)]
            factors, pivots = map(np.array, zip(*expected, strict=True))
            for laid_out in (np.asarray, np.asfortranarray, lambda x: x.mT.copy().mT):
                lu, found = self.call("lu_factor", laid_out(a))
                np.testing.assert_array_equal(found, pivots, self.case)
                self.check_small(lu - factors, 30 * size(factors))
                inverse = self.call("inv", laid_out(a))
                self.check_small(wide(a) @ inverse - np.eye(n), size(a) * size(inverse))
                lower = self.call("cholesky", laid_out(definite))
                self.check_small(lower - np.linalg.cholesky(wide(definite)))

    def test_a_triangular_solve_uses_one_triangle(self):
        for dtype, n in self.cases(sizes=SIZES):
            b = normal(dtype, n, 2)
            for upper, own in ((False, np.tril), (True, np.triu)):
                a = own(dominant(dtype, n))
                given = np.where(own(np.ones((n, n))), a, np.nan).astype(dtype)
                product = adjoint(a) @ a if upper else a @ adjoint(a)
                for name, matrix in (("solve_triangular", a), ("cho_solve", product)):
                    (x,) = client.call(self.space, f"linalg.{name}", given, b, upper=upper)
                    self.assertEqual(x.dtype, dtype)
                    self.check_small(x - np.linalg.solve(wide(matrix), b), 4)

    def test_bad_slices(self):
        for dtype, n in self.cases(sizes=[1, 3, 33]):
            a, b = dominant(dtype, n)[:4], normal(dtype, n)
            singular = a[1] * (np.arange(n) != n // 2)
            for name in ("solve_triangular", "cho_solve"):
                for spoiled in (with_entry(a[1], np.nan), singular):
                    self.check_spoils_one_slice(name, a, spoiled, b)
            self.check_spoils_one_slice("lu_solve", a, singular, np.arange(n, dtype="i"), b)
            a[1] = with_entry(a[1], np.nan)
            lu = self.call("lu_factor", a)[0]
            self.assertTrue(np.isnan(lu[1]).all() and np.isfinite(np.delete(lu, 1, 0)).all())

    def test_only_the_triangular_solves_take_upper(self):
        with self.assertRaisesRegex(TypeError, "only solve_triangular and cho_solve take"):
            client.call(client.SPACES[0], "linalg.solve", np.eye(2), np.ones(2), upper=True)


class Tridiagonal(MatrixTest):
    def systems(self, dtype, count, n):
        return [normal(dtype, count, n - short) for short in (1, 0, 1, 0)]

    def test_it_pivots_as_gtsv_does(self):
        # These lengths end within, at and beyond a block, and outrun the marks.
        for dtype, n in self.cases(sizes=[2, 3, 7, 8, 9, 72, 256, 257, 600, 20_001]):
            bands = self.systems(dtype, 5, n)
            bands[0][0], bands[1][0, :-1:2], bands[2][0] = 1, 0, 1  # this one has to swap rows
            gtsv = scipy.linalg.get_lapack_funcs("gtsv", [wide(bands[0])])
            expected = np.array(
                [gtsv(*system)[3] for system in zip(*map(wide, bands), strict=True)]
            )
            x = self.call("solve_tridiagonal", *bands)
            self.assertEqual(x.dtype, dtype)
            error = abs(x - expected).max(1) / abs(expected).max(1)
            self.assertLess(error.max(), max(np.finfo(dtype).eps, 1e-9), self.case)

    def test_any_axis_and_broadcast_diagonals(self):
        for dtype, n in self.cases(sizes=[1, 72]):
            lower, diagonal, upper, b = self.systems(dtype, 300, n)
            x = self.call("solve_tridiagonal", lower[0], diagonal, upper[0], b)
            columns = [np.ascontiguousarray(band.T) for band in (lower[0], diagonal, upper[0], b)]
            (along,) = client.call(self.space, "linalg.solve_tridiagonal", *columns, axis=0)
            np.testing.assert_array_equal(along.T, x)
            if n == 1:
                self.check_small(x - wide(b) / diagonal, size(x))

    def test_a_singular_laplacian_is_found_whatever_its_coefficient(self):
        for dtype, n in self.cases(REALS, [2, 20, 300]):
            coefficients = np.arange(1, 200, dtype=dtype)[:, None]
            diagonal = coefficients * np.array([1, *[2] * (n - 2), 1], dtype)
            beside = -coefficients * np.ones(n - 1, dtype)
            x = self.call("solve_tridiagonal", beside, diagonal, beside, normal(dtype, n))
            self.assertTrue(np.isnan(x).all(), self.case)

    def test_a_zero_pivot_or_a_nan_spoils_one_system(self):
        for dtype, n in self.cases(sizes=[2, 20]):
            for row in (0, n - 1):
                lower, diagonal, upper, b = self.systems(dtype, 4, n)
                lower[1], diagonal[1, row], b[2, row] = 0, 0, np.nan
                x = self.call("solve_tridiagonal", lower, diagonal, upper, b)
                self.assertTrue(np.isnan(x[1:3]).all() and np.isfinite(x[[0, 3]]).all(), self.case)


class LeastSquares(MatrixTest):
    def test_they_are_numpys_also_for_low_rank(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = (stack(dtype, m, n)[:6] / 9 + np.eye(m, n) * 3).astype(dtype)
            a[1], a[2, :, -1], a[3, -1] = 0, 0, 0
            inverse = self.call("pinv", a)
            self.check_like([inverse], [np.linalg.pinv(a)])
            self.check_small(inverse - np.linalg.pinv(wide(a)), 4)
            for b in (normal(dtype, m), normal(dtype, m, 3)):
                expected = np.array([np.linalg.lstsq(matrix, b)[0] for matrix in a])
                x = self.call("lstsq", a, b)
                self.check_like([x], [expected])
                self.check_small((x - expected).reshape(len(a), n, -1), 16)

    def test_reals_of_each_shape_and_layout(self):
        """A device's tiles leave matrices of low rank, and extreme ones, to other kernels."""
        shapes = [(n, n) for n in (3, 4, 5, 8, 9, 17, 20, 21, 33, 64, 97, 128)]
        for dtype, (m, n) in self.cases(REALS, [*shapes, (4, 2), (13, 6), (30, 9), (128, 8)]):
            a = (normal(dtype, 19 if m < 48 else 5, m, n) / m**0.5 + 4 * np.eye(m, n)).astype(dtype)
            scales = np.ones((len(a), 1, 1))
            scales[2:4, 0, 0] = np.finfo(dtype).max ** np.array([0.75, -0.75])
            a[1, :, -1] = 0
            a = (a * scales).astype(dtype)
            for laid_out in (np.asarray, np.asfortranarray):
                q, r = self.call("qr", laid_out(a))
                expected = np.linalg.qr(wide(a) / scales)
                self.check_small(q - expected.Q)
                self.check_small(r / scales - expected.R, 4)
                self.check_orthonormal(self.call("qr_complete", laid_out(a))[0])
                for sides in (1, m // 4 + 1, m):
                    b = normal(dtype, m, sides)
                    x = self.call("lstsq", laid_out(a), b) * scales
                    self.check_small(x - np.linalg.pinv(wide(a) / scales) @ b, 4)

    def test_an_extreme_or_bad_side_does_not_harm_the_others(self):
        for dtype, n in self.cases([np.dtype("d")], [4, 12, 40]):
            a, b = dominant(dtype, n)[0] * 2.0**-150, normal(dtype, n, 4)
            for scale in (2.0**-950, 2.0**800, np.nan):
                scales = np.array([1, 1, 1, scale])
                x = self.call("lstsq", a, b * scales)
                self.assertEqual(np.isnan(x).any(0).tolist(), np.isnan(scales).tolist(), self.case)
                errors = x / scales - np.linalg.solve(a, b)
                self.check_small(errors[:, ~np.isnan(scales)], 2.0**150)

    def test_heavy_rows_do_not_swamp_light_ones(self):
        for _, copies in self.cases([np.dtype("d")], [1, 3, 20]):
            for w, laid_out in itertools.product((1e6, 1e12), (np.asarray, np.asfortranarray)):
                a = np.kron(np.eye(copies), [[0, 2, 1], [w, w, 0], [w, 0, w], [0, 1, 1]])
                self.check_small(self.call("lstsq", laid_out(a), a.sum(1, keepdims=True)) - 1)

    def test_the_cut_offs_are_numpys(self):
        for _, n in self.cases([np.dtype("d")], [2, 5, 40]):
            for small in (n * 1.5e-16, n * 3e-16, n * 1e-15, n * 1e-13):
                a, b = np.diag([*[1] * (n - 1), small]), np.ones(n)
                np.testing.assert_allclose(self.call("pinv", a), np.linalg.pinv(a))
                np.testing.assert_allclose(self.call("lstsq", a, b), np.linalg.lstsq(a, b)[0])

    def test_low_rank_is_found_where_no_diagonal_entry_is_small(self):
        for dtype, n in self.cases([np.dtype("d"), np.dtype("D")], [64]):
            a, b = (np.eye(n) + 2 * np.eye(n, k=1)).astype(dtype), normal(dtype, n, 1)
            for matrix in (a, a.T):
                self.check_small(self.call("lstsq", matrix, b) - np.linalg.lstsq(matrix, b)[0], 64)

    def test_an_ill_conditioned_fit_loses_no_more_than_its_condition(self):
        for dtype, n in self.cases([np.dtype("d"), np.dtype("D")], [12]):
            a, x = with_values(dtype, np.geomspace(1, 1e-10, n)), normal(dtype, n, 1)
            self.check_small(self.call("lstsq", a, a @ x) - x, 1e10)

    def test_bad_and_empty_slices(self):
        for dtype, (m, n) in self.cases(sizes=[(3, 2), (20, 33), (12, 9)]):
            a = normal(dtype, 4, m, n)
            for value in (np.nan, np.inf):
                self.check_spoils_one_slice("pinv", a, with_entry(a[1], value))
                self.check_spoils_one_slice("lstsq", a, with_entry(a[1], value), normal(dtype, m))
            x = self.call("lstsq", a[:, :0], np.ones(0, dtype))
            np.testing.assert_array_equal(x, np.zeros((4, n), dtype), strict=True)


if __name__ == "__main__":
    unittest.main()
