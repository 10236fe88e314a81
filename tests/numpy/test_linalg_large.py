"""Matrices that are few and large enough for LAPACK or cuSOLVER follow the same rules."""

import itertools
import os
import unittest

import client
import kufunc
import numpy as np
import scipy.linalg
from families import erratic, gather
from matrices import DTYPES, MatrixTest, adjoint, hermitian, normal, size, wide, with_entry

LIBRARIES = {"KUFUNC_HAS_LAPACK": kufunc.host_space, "KUFUNC_HAS_CUSOLVER": kufunc.device_space}
client.SPACES[:] = [space for library, space in LIBRARIES.items() if library in os.environ]

COUNT = 3
SHAPES = [(260, 190), (190, 260)]


def dominant(dtype, m, n):
    return (normal(dtype, COUNT, m, n) / (2 * max(m, n)) + 2 * np.eye(m, n)).astype(dtype)


def extreme(dtype, m, n):
    """One matrix is ordinary, and the others' entries have no squares."""
    scales = np.array([1, np.finfo(dtype).max / 1e5, np.finfo(dtype).tiny * 1e8])
    return (normal(dtype, COUNT, m, n) * scales[:, None, None]).astype(dtype)


class Eliminations(MatrixTest):
    def squares(self):
        for dtype, n in self.cases(sizes=[320]):
            yield dominant(dtype, n, n), normal(dtype, n, 8)

    def test_lu_and_what_it_solves(self):
        for ordered, b in self.squares():
            a = np.asfortranarray(np.roll(ordered, 7, axis=1))
            expected = np.linalg.solve(wide(a), b)
            lu, pivots = self.call("lu_factor", a)
            np.testing.assert_array_equal(
                pivots, scipy.linalg.lu_factor(a)[1].astype("i"), strict=True
            )
            for x in (self.call("solve", a, b), self.call("lu_solve", lu, pivots, b)):
                self.check_like([x], [np.linalg.solve(a, b)])
                self.check_small(x - expected)
            self.check_small(self.call("solve", a, b[:, 0])[..., None] - expected[..., :1])
            self.check_small(self.call("inv", a) @ wide(a) - np.eye(len(b)))
            for found, wanted in zip(self.call("slogdet", a), np.linalg.slogdet(a), strict=True):
                np.testing.assert_allclose(found, wanted, self.tolerance, strict=True)
            np.testing.assert_allclose(
                self.call("det", a / 2), np.linalg.det(a / 2), self.tolerance
            )

    def test_one_triangle_is_read(self):
        for a, b in self.squares():
            factor = self.call("cholesky", a + np.triu(np.full_like(a, np.nan), 1))
            self.check_small(factor - np.linalg.cholesky(hermitian(a)))
            for upper, own in ((False, np.tril), (True, np.triu)):
                given = np.where(own(np.ones(a.shape)), a, np.nan).astype(a.dtype)
                product = adjoint(own(a)) @ own(a) if upper else own(a) @ adjoint(own(a))
                for name, matrix in (("solve_triangular", own(a)), ("cho_solve", product)):
                    (x,) = client.call(self.space, f"linalg.{name}", given, b, upper=upper)
                    self.check_small(x - np.linalg.solve(wide(matrix), b))

    def test_pivots_without_a_reciprocal(self):
        for dtype, n in self.cases(DTYPES[1::2], [400]):
            for pivot in (np.finfo(dtype).tiny / 16, 2.0**1023):
                a = np.tile(np.eye(n, dtype=dtype), (2, 2, 1, 1))
                a[0, 1, :2, 0] = pivot * (1 + 1j if dtype.kind == "c" else 1)
                x = np.eye(n, 8, dtype=dtype)
                for name in ("solve", "solve_triangular"):
                    self.check_small(self.call(name, a, np.asfortranarray(a @ x)) - x)
                np.testing.assert_allclose(self.call("det", a), a[..., 0, 0], self.tolerance)

    def test_bad_slices_and_columns(self):
        for a, b in self.squares():
            in_order = np.arange(len(b), dtype="i")
            singular = a[1] * (in_order != 100)
            calls = [("inv",), ("cholesky",), ("lu_solve", in_order, b)]
            calls += [(name, b) for name in ("solve", "solve_triangular", "cho_solve")]
            for (name, *more), spoiled in itertools.product(
                calls, (singular, with_entry(a[1], np.nan))
            ):
                self.check_spoils_one_slice(name, a, spoiled, *more)
            self.check_spoils_one_slice("solve", a, np.full_like(a[1], np.inf), b)
            self.check_spoils_one_slice("slogdet", a, with_entry(a[1], np.nan))
            np.testing.assert_array_equal(self.call("slogdet", singular), [0, -np.inf])

            pivots = np.array([in_order, in_order + 1, in_order - 1])
            x = self.call("lu_solve", a, pivots, with_entry(b, np.nan))
            self.assertTrue(np.isnan(x[1:]).all() and np.isnan(x[0, :, 0]).all(), self.case)
            self.assertTrue(np.isfinite(x[0, :, 1:]).all(), self.case)


class Spectra(MatrixTest):
    def test_eigh(self):
        for dtype, n in self.cases(sizes=[120]):
            hard = gather([erratic], dtype, n, n)[1][:, 0]
            a = np.concatenate([extreme(dtype, n, n), hard])
            values, vectors = self.call("eigh", a + np.triu(np.full_like(a, np.nan), 1))
            scale = size(values[:, None])
            self.check_small(hermitian(a) @ vectors - wide(vectors) * values[:, None], scale)
            self.check_orthonormal(vectors)
            self.check_small((self.call("eigvalsh", a) - values)[:, None], scale)
            self.check_spoils_one_slice("eigh", a[:COUNT], with_entry(a[0], np.inf))

    def test_values_that_differ_by_rounding_are_in_order(self):
        for dtype, n in self.cases(DTYPES[1::2], [128]):
            a = np.eye(n) + 1e-15 * normal(dtype, 40, n, n)
            for values in (self.call("eigh", a)[0], self.call("eigvalsh", a)):
                self.assertTrue((np.diff(values) >= 0).all(), self.case)
            self.assertTrue((np.diff(self.call("svdvals", a[0])) <= 0).all(), self.case)

    def test_qr(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = extreme(dtype, m, n)
            for name, mode in (("qr", "reduced"), ("qr_complete", "complete")):
                q, r = self.call(name, a)
                expected = np.linalg.qr(a[:1], mode)
                self.check_like([q[:1], r[:1]], expected)
                self.check_small(r[:1] - expected.R, size(expected.R))
                self.check_orthonormal(q)
                self.check_small(wide(q) @ r - a, size(a))
            self.check_spoils_one_slice("qr", a, with_entry(a[0], np.inf))

    def test_svd(self):
        for dtype, (m, n) in self.cases(DTYPES[1:3], SHAPES):
            a, k = extreme(dtype, m, n), min(m, n)
            for name in ("svd", "svd_reduced"):
                u, values, vt = self.call(name, a)
                self.check_like([u[0], values[0], vt[0]], np.linalg.svd(a[0], name == "svd"))
                self.check_orthonormal(u)
                self.check_orthonormal(adjoint(vt))
                self.check_small(wide(u[..., :k]) * values[:, None] @ vt[:, :k] - a, values[:, 0])
            self.check_small((self.call("svdvals", a) - values)[:, None], values[:, 0])
            self.check_spoils_one_slice("svdvals", a, with_entry(a[0], np.nan))

    def test_equal_entries(self):
        """What is left of such a matrix shrinks at each step, until its squares underflow."""
        for dtype, n in self.cases(DTYPES[1::2], [130]):
            for entry, block in itertools.product(normal(dtype, 4), (np.eye(1), np.diag([1, 3]))):
                a = hermitian(np.kron(np.full((n // len(block),) * 2, entry), block))
                expected = np.linalg.eigvalsh(a)
                scale = abs(expected).max()
                values, vectors = self.call("eigh", a)
                u, singular, vt = self.call("svd", a)
                for q in (vectors, u, vt, self.call("qr", a)[0]):
                    self.check_orthonormal(q)
                for found in (values, self.call("eigvalsh", a)):
                    self.check_small((found - expected)[None], scale)
                for found in (singular, self.call("svdvals", a)):
                    self.check_small((found[::-1] - np.sort(abs(expected)))[None], scale)

    def test_least_squares_of_low_rank(self):
        for dtype, (m, n) in self.cases(DTYPES[1:3], [(420, 384), (384, 420)]):
            a, b = dominant(dtype, m, n)[0] * 2.0**-90, normal(dtype, m, 2)
            a[:, 0], a[0] = 0, 0
            self.check_small(self.call("pinv", a) - np.linalg.pinv(wide(a)), 2.0**90)
            x = self.call("lstsq", a, with_entry(b, np.nan))
            self.assertTrue(np.isnan(x[:, 0]).all(), self.case)
            self.check_small(x[:, 1:] - np.linalg.lstsq(wide(a), b[:, 1:])[0], 2.0**90)


if __name__ == "__main__":
    unittest.main()
