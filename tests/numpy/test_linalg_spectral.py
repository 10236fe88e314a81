"""cholesky, eigh, qr and svd, and the functions of vectors."""

import itertools
import unittest

import client
import kufunc
import numpy as np
from matrices import (
    RANDOM,
    REALS,
    SIZES,
    MatrixTest,
    adjoint,
    hermitian,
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

    def test_eigh_of_long_stacks_of_reals(self):
        """A device keeps these in tiles, and takes the larger ones' vectors in strips."""
        for dtype, n in self.cases(REALS, [22, 41, 67, 97, 114, 128]):
            if self.space == kufunc.host_space:
                continue
            few = np.concatenate([normal(dtype, 2, n, n), hard_matrices(dtype, n, n)])
            a = np.tile(few + np.triu(np.full_like(few, np.nan), 1), (25, 1, 1))
            values, vectors = self.call("eigh", a)
            for found in (values, vectors):
                np.testing.assert_array_equal(found[-len(few) :], found[: len(few)], self.case)
            np.testing.assert_array_equal(self.call("eigvalsh", a), values, self.case)
            values, vectors = values[: len(few), None], vectors[: len(few)]
            self.check_small(values - np.linalg.eigvalsh(hermitian(few))[:, None], size(values))
            self.check_small(hermitian(few) @ vectors - wide(vectors) * values, size(values))
            self.check_orthonormal(vectors)

    def test_small_values_beside_a_penalty(self):
        for dtype, _ in self.cases(sizes=[3]):
            penalties = (1e14, 1e17, np.finfo(dtype).max / 2)
            for penalty, shift in itertools.product(penalties, range(3)):
                a = np.roll(np.array([[penalty, 0, 0], [0, 2, 1], [0, 1, 2]], dtype), shift, (0, 1))
                found = [self.call("eigvalsh", a), self.call("eigh", a)[0]]
                found += [self.call("svdvals", a)[::-1], self.call("svd", a)[1][::-1]]
                for values in found:
                    np.testing.assert_allclose(values, [1, 3, penalty], self.tolerance)

    def test_complex_entries_in_the_last_binade(self):
        for dtype, _ in self.cases([np.dtype("F"), np.dtype("D")], [2]):
            part = np.finfo(dtype).max * 0.6
            values = self.call("eigvalsh", np.array([[0, 0], [complex(part, part), 0]], dtype))
            np.testing.assert_allclose(values / part, [-(2**0.5), 2**0.5], self.tolerance)

    def test_eigh_of_empty_and_nan_slices(self):
        for dtype, n in self.cases(sizes=[1, 3, 33]):
            a = normal(dtype, 4, n, n)
            for name in ("eigh", "eigvalsh"):
                for value in (np.nan, np.inf):
                    self.check_spoils_one_slice(name, a, with_entry(a[1], value))
            self.check_like(self.call("eigh", a[:, :0, :0]), np.linalg.eigh(a[:, :0, :0]))


class Orthogonal(MatrixTest):
    def test_qr_has_numpys_signs(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = normal(dtype, 4, m, n) + 20 * np.eye(m, n, dtype=dtype)
            a[1], a[2], a[3] = np.eye(m, n), np.triu(a[2]), -a[3]
            results, expected = self.call("qr", a), np.linalg.qr(a)
            self.check_like(results, expected)
            self.check_small(results[0] - expected.Q)
            self.check_small(results[1] - expected.R, size(a))

    def test_qr_of_hard_matrices(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = np.concatenate([stack(dtype, m, n), hard_matrices(dtype, m, n)])
            q, r = self.call("qr", a)
            self.check_orthonormal(q)
            self.check_small(wide(q) @ r - a, size(a))
            np.testing.assert_array_equal(np.tril(r, -1), 0)

    def test_qr_when_the_remainder_underflows(self):
        for dtype, _ in self.cases(REALS, [16]):
            columns = RANDOM.integers(1, 10, (500, 16, 1))
            columns[0, :, 0] = [1, 7, 6, 3, 6, 8, 8, 2, 1, 8, 5, 3, 5, 8, 5, 8]
            a = columns.repeat(16, -1).astype(dtype)
            a[..., -1] = [1, -1] * 8
            q, r = self.call("qr", a)
            self.check_orthonormal(q)
            self.check_small(wide(q) @ r - a, size(a))

    def test_errors_do_not_grow_with_the_height(self):
        for dtype, _ in self.cases([np.dtype("d")], [4]):
            height = 1 << 18
            a = np.tile(np.array([[0.1, 0.7], [0.1, -0.1]], dtype), (height // 2, 1))
            expected = np.linalg.qr(a[:2]).R * (height / 2) ** 0.5
            self.check_small(abs(self.call("qr", a)[1]) - abs(expected), size(expected))
            values = self.call("svdvals", a)
            np.testing.assert_allclose(values, np.linalg.svdvals(expected), self.tolerance)

    def test_svd(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = np.concatenate([stack(dtype, m, n), hard_matrices(dtype, m, n)])
            u, values, vt = self.call("svd", a)
            self.check_like([u, values, vt], np.linalg.svd(a))
            self.check_orthonormal(u)
            self.check_orthonormal(adjoint(vt))
            k = min(m, n)
            self.check_small(wide(u[..., :k]) * values[:, None] @ vt[:, :k] - a, values[:, 0])
            expected = np.linalg.svdvals(wide(a))
            for found in (values, self.call("svdvals", a)):
                self.check_small((found - expected)[:, None], expected[:, 0])
                self.assertTrue((np.diff(found) <= 0).all() and not np.signbit(found).any())

    def test_nan_slices(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a = normal(dtype, 4, m, n)
            for name in ("qr", "svd", "svdvals"):
                for value in (np.nan, np.inf):
                    self.check_spoils_one_slice(name, a, with_entry(a[1], value))

    def test_empty(self):
        for dtype, shape in self.cases(sizes=[(0, 3, 2), (2, 0, 3), (2, 3, 0)]):
            a = np.zeros(shape, dtype)
            for name in ("qr", "svd"):
                expected = getattr(np.linalg, name)(a)
                for found, wanted in zip(self.call(name, a), expected, strict=True):
                    np.testing.assert_array_equal(found, wanted, strict=True)

    def test_the_other_shapes_extend_or_cut_the_usual_ones(self):
        for dtype, (m, n) in self.cases(sizes=SHAPES):
            a, k = stack(dtype, m, n), min(m, n)
            q, r = self.call("qr_complete", a)
            self.check_like([q, r], np.linalg.qr(a, "complete"))
            self.check_orthonormal(q)
            for found, usual in zip((q[..., :k], r[:, :k]), self.call("qr", a), strict=True):
                np.testing.assert_array_equal(found, usual)
            np.testing.assert_array_equal(r[:, k:], 0)
            u, values, vt = self.call("svd", a)
            cut = u[..., :k], values, vt[:, :k]
            for found, usual in zip(self.call("svd_reduced", a), cut, strict=True):
                np.testing.assert_array_equal(found, usual, strict=True)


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

    def test_norm_of_a_long_vector(self):
        for dtype, n in self.cases([np.dtype("d")], [1 << 20]):
            for value in (0.1, 0.7e-200, 0.3e200):
                found = self.call("norm", np.full(n, value, dtype))
                np.testing.assert_allclose(found, value * n**0.5, 32 * np.finfo(dtype).eps)

    def test_norm_of_special_values(self):
        for dtype, _ in self.cases(sizes=[2]):
            x = np.array([[np.inf, 1], [np.nan, 0], [np.nan, np.inf], [0, 0], [3, -4]], dtype)
            np.testing.assert_array_equal(self.call("norm", x), [np.inf, np.nan, np.nan, 0, 5])
            padded = np.pad(x, [(0, 0), (0, 1000)])
            np.testing.assert_array_equal(self.call("norm", padded), self.call("norm", x))

    def test_cross(self):
        for dtype, _ in self.cases(sizes=[3]):
            a, b = normal(dtype, 50, 1, 3), normal(dtype, 7, 3)
            found, expected = self.call("cross", a, b), np.linalg.cross(a, b)
            self.check_like([found], [expected])
            self.check_small(found - expected, size(a) * size(b))
            np.testing.assert_array_equal(self.call("cross", a, a), 0)

    def test_cross_of_integers_is_exact_and_wraps(self):
        integers = [np.dtype(code) for code in "bBhHiIlL"]
        for self.space, dtypes in itertools.product(
            client.SPACES, itertools.product(integers, repeat=2)
        ):
            a, b = (RANDOM.integers(2**64, size=(9, 3), dtype="L").astype(t) for t in dtypes)
            found = self.call("cross", a, b)
            np.testing.assert_array_equal(found, np.linalg.cross(a, b), strict=True)
        for self.space in client.SPACES:
            a, b = np.array([[2**31 + 1, 2**31, 0], [2**31 + 2, 2**31 + 1, 0]])
            np.testing.assert_array_equal(self.call("cross", a, b), [0, 0, 1], strict=True)
            with self.assertRaises(TypeError):
                self.call("cross", a > 0, b > 0)


if __name__ == "__main__":
    unittest.main()
