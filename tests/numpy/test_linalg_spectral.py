"""cholesky, eigh, qr and svd, and the functions of vectors."""

import unittest

import numpy as np
from matrices import (
    REALS,
    SIZES,
    MatrixTest,
    adjoint,
    normal,
    size,
    stack,
    wide,
    with_entry,
    with_values,
)

SHAPES = [(1, 1), (2, 2), (3, 3), (5, 2), (2, 5), (1, 7), (7, 1), (12, 12), (40, 40), (70, 33)]


def hard_matrices(dtype, m, n):
    """Repeated, clustered and graded values, low rank, and sizes whose squares do not exist."""
    info = np.finfo(dtype)
    noise = wide(normal(dtype, m, n))
    eye = np.eye(m, n)
    grades = np.geomspace(1, float(info.tiny) ** 0.9, m)[:, None]
    matrices = [
        *(eye + scale * noise for scale in (0, 1e-4, 1e-9, 1e-12, 1e-15)),
        *(noise * scale for scale in (0, info.max / 1000, info.tiny * 1e8, grades, grades[::-1])),
        np.full((m, n), 0.3),
        np.outer(noise[:, 0], noise[0]),
        np.eye(m, n, -1),
        noise.real > 0.8,
    ]
    return np.array(matrices).astype(dtype)


def hermitian(a):
    """What the lower triangle stands for."""
    lower = np.tril(wide(a), -1)
    return lower + adjoint(lower) + wide(a).real * np.eye(a.shape[-1])


def definite(dtype, n):
    root = with_values(dtype, np.geomspace(1, 0.03, n))
    return (root @ adjoint(root)).astype(dtype)


class Hermitian(MatrixTest):
    def test_cholesky_reads_only_the_lower_triangle(self):
        for dtype, n in self.cases(sizes=[0, *SIZES]):
            a = definite(dtype, n)
            factor = self.call("cholesky", a + np.triu(np.full_like(a, np.nan), 1))
            expected = np.linalg.cholesky(a)
            self.check_like([factor], [expected])
            self.check_small(factor @ adjoint(factor) - a)
            self.check_small(factor - expected, 100)
            np.testing.assert_array_equal(np.triu(factor, 1), 0)

    def test_cholesky_of_a_slice_that_is_not_definite(self):
        for dtype, n in self.cases():
            a = definite(dtype, n)
            last_is = [np.diag([*np.ones(n - 1), value]) for value in (0, -1)]
            for spoiled in (*last_is, with_entry(a[1], np.nan)):
                self.check_spoils_one_slice("cholesky", a, spoiled)

    def test_eigh(self):
        for dtype, n in self.cases():
            a = np.concatenate([stack(dtype, n), hard_matrices(dtype, n, n)])
            values, vectors = self.call("eigh", np.asfortranarray(a))
            self.check_like([values, vectors], np.linalg.eigh(a))
            scale = size(values[:, None])
            self.check_small(hermitian(a) @ vectors - wide(vectors) * values[:, None], scale)
            self.check_orthonormal(vectors)
            expected = np.linalg.eigvalsh(hermitian(a))
            for found in (values, self.call("eigvalsh", a)):
                self.check_small((found - expected)[:, None], scale)
                self.assertTrue((np.diff(found) >= 0).all())

    def test_eigh_of_empty_and_nan_slices(self):
        for dtype, n in self.cases(sizes=[1, 3, 33]):
            a = normal(dtype, 4, n, n)
            for name in ("eigh", "eigvalsh"):
                for value in (np.nan, np.inf):
                    self.check_spoils_one_slice(name, a, with_entry(a[1], value))
            self.check_like(self.call("eigh", a[:, :0, :0]), np.linalg.eigh(a[:, :0, :0]))


class Orthogonal(MatrixTest):
    def test_qr_has_numpys_signs(self):
        for dtype, (m, n) in self.cases(REALS, SHAPES):
            a = normal(dtype, 4, m, n) + 20 * np.eye(m, n, dtype=dtype)
            a[1], a[2], a[3] = np.eye(m, n), np.triu(a[2]), -a[3]
            results, expected = self.call("qr", a), np.linalg.qr(a)
            self.check_like(results, expected)
            self.check_small(results[0] - expected.Q)
            self.check_small(results[1] - expected.R, size(a))

    def test_qr_of_hard_matrices(self):
        for dtype, (m, n) in self.cases(REALS, SHAPES):
            a = np.concatenate([stack(dtype, m, n), hard_matrices(dtype, m, n)])
            q, r = self.call("qr", a)
            self.check_orthonormal(q)
            self.check_small(wide(q) @ r - a, size(a))
            np.testing.assert_array_equal(np.tril(r, -1), 0)

    def test_svd(self):
        for dtype, (m, n) in self.cases(REALS, SHAPES):
            a = np.concatenate([stack(dtype, m, n), hard_matrices(dtype, m, n)])
            u, values, vt = self.call("svd", a)
            self.check_like([u, values, vt], np.linalg.svd(a))
            self.check_orthonormal(u)
            self.check_orthonormal(vt)
            k = min(m, n)
            self.check_small(wide(u[..., :k]) * values[:, None] @ vt[:, :k] - a, values[:, 0])
            expected = np.linalg.svdvals(wide(a))
            for found in (values, self.call("svdvals", a)):
                self.check_small((found - expected)[:, None], expected[:, 0])
                self.assertTrue((np.diff(found) <= 0).all() and not np.signbit(found).any())

    def test_nan_slices(self):
        for dtype, (m, n) in self.cases(REALS, SHAPES):
            a = normal(dtype, 4, m, n)
            for name in ("qr", "svd", "svdvals"):
                for value in (np.nan, np.inf):
                    self.check_spoils_one_slice(name, a, with_entry(a[1], value))

    def test_empty(self):
        for dtype, shape in self.cases(REALS, [(0, 3, 2), (2, 0, 3), (2, 3, 0)]):
            a = np.zeros(shape, dtype)
            for name in ("qr", "svd"):
                expected = getattr(np.linalg, name)(a)
                for found, wanted in zip(self.call(name, a), expected, strict=True):
                    np.testing.assert_array_equal(found, wanted, strict=True)

    def test_complex_is_refused(self):
        for dtype, _ in self.cases([np.dtype("D")], [2]):
            with self.assertRaisesRegex(TypeError, r"linalg.svd: no loop takes \(complex128\)"):
                self.call("svd", normal(dtype, 2, 2))


class Vectors(MatrixTest):
    def test_norm_neither_overflows_nor_underflows(self):
        for dtype, n in self.cases(sizes=[0, 1, 3, 100, 129, 5000]):
            info = np.finfo(dtype)
            x = normal(dtype, 40, n)
            for exponent in (0, info.maxexp - 10, info.minexp + 40, 486 % info.maxexp):
                found = self.call("norm", x * 2.0**exponent)
                self.assertEqual(found.dtype, info.dtype)
                expected = np.linalg.norm(wide(x), axis=-1) * 2.0**exponent
                np.testing.assert_allclose(found, expected, 16 * info.eps, err_msg=self.case)

    def test_norm_of_special_values(self):
        for dtype, _ in self.cases(sizes=[2]):
            x = np.array([[np.inf, 1], [np.nan, 0], [np.nan, np.inf], [0, 0], [3, -4]], dtype)
            np.testing.assert_array_equal(self.call("norm", x), [np.inf, np.nan, np.nan, 0, 5])

    def test_cross(self):
        for dtype, _ in self.cases(sizes=[3]):
            a, b = normal(dtype, 50, 1, 3), normal(dtype, 7, 3)
            found, expected = self.call("cross", a, b), np.linalg.cross(a, b)
            self.check_like([found], [expected])
            self.check_small(found - expected, size(a) * size(b))
            np.testing.assert_array_equal(self.call("cross", a, a), 0)


if __name__ == "__main__":
    unittest.main()
