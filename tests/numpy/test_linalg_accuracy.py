"""On families of hard matrices, every routine is about as accurate as NumPy's LAPACK.

Orthogonal factors and their residuals are held to a few roundings outright. LAPACK does no better,
and its `heevd` corrupts the heap on some of the erratic matrices.
"""

import itertools
import unittest

import client
import long_double
import numpy as np
from families import clustered, erratic, gather, graded, penalised, scaled, singular
from matrices import DTYPES, REALS, SEED, hermitian, normal
from oracle import widen

INVERTIBLE = [penalised, graded, scaled]
ALL = [*INVERTIBLE, singular, erratic, clustered]

# Two sound methods can differ by this factor, since they round differently.
LUCK = 100


def squares(*sizes):
    return [(n, n) for n in sizes]


def largest(array):
    return abs(array).max(axis=(-2, -1))


def relative(error, scale, dtype):
    """Below the normal numbers, a rounding error no longer shrinks with the number."""
    return abs(error) / (abs(scale) + np.finfo(dtype).tiny)


def finite(matrices):
    """In long double, which is very slow on NaN and infinities. A matrix with any becomes zero,
    which is just as wrong."""
    return widen(np.where(np.isfinite(matrices).all((-2, -1), keepdims=True), matrices, 0))


def orthogonality(q):
    return largest(widen(q).conj().mT @ q - np.eye(q.shape[-1]))


def decomposition_error(a, u, values, vh):
    """The worse of the residual, relative to the norm, and the factors' loss of orthogonality."""
    k = values.shape[-1]
    product = widen(u[..., :k]) * values[..., None, :] @ vh[..., :k, :]
    residual = relative(largest(product - a), abs(values).max(-1), values.dtype)
    return np.max([residual, orthogonality(u), orthogonality(vh)], axis=0)


def backward_error(a, x, sides):
    x = finite(x)
    scale = largest(widen(a)) * (largest(x) + np.finfo(a.dtype).tiny)
    return relative(largest(widen(a) @ x - sides), scale, a.dtype)


def lapack(name, *operands):
    """NumPy's results, as a tuple, with NaN for each matrix that it refuses."""
    function = getattr(np.linalg, name)
    try:
        results = function(*operands)
    except np.linalg.LinAlgError:
        a = operands[0]
        if a.ndim > 2:
            parts = (lapack(name, *each) for each in zip(*operands, strict=True))
            return tuple(np.array(part) for part in zip(*parts, strict=True))
        harmless = lapack(name, np.eye(*a.shape, dtype=a.dtype), *operands[1:])
        return tuple(result * np.nan for result in harmless)
    return results if isinstance(results, tuple) else (results,)


class Accuracy(unittest.TestCase):
    def matrices(self, families, dtypes, shapes):
        for dtype, shape in itertools.product(dtypes, shapes):
            self.names, a = gather(families, dtype, *shape)
            self.tolerance = 8 * (max(shape) + 1) * np.finfo(dtype).eps
            self.case = f"KUFUNC_TEST_SEED={SEED}, {dtype}, {shape}"
            yield a

    def worst(self, errors):
        """For each family, which is the first axis."""
        return errors.reshape(len(self.names), -1).max(axis=1).astype(float)

    def check(self, name, operands, measure, allowance=0):
        """`measure(*results)` gives relative errors. Each family's are a few roundings, and its
        allowance."""
        for space in client.SPACES:
            errors = self.worst(measure(*client.call(space, f"linalg.{name}", *operands)))
            limits = np.broadcast_to(self.tolerance + allowance, errors.shape)
            failures = [
                f"{self.names[k]}: {errors[k]:.1e} > {limits[k]:.1e}"
                for k in np.flatnonzero(~(errors <= limits) & np.isfinite(limits))
            ]
            with self.subTest(f"{self.case}, {name}, {space}"):
                self.assertFalse(failures)

    def compare(self, name, operands, measure, lapacks=None):
        """Allows what LAPACK needs. A family counts if LAPACK gets six digits right, as it must
        for a good part of them."""
        theirs = self.worst(measure(*(lapacks or lapack(name, *operands))))
        counts = theirs < 1e-6
        self.assertGreater(counts.mean(), 0.2, self.case)
        self.check(name, operands, measure, np.where(counts, LUCK * theirs, np.inf))

    def test_solve_and_inv(self):
        for a in self.matrices(INVERTIBLE, DTYPES, squares(1, 2, 3, 4, 5, 8, 10, 11, 20)):
            self.check_solves(a, (a @ normal(a.dtype, a.shape[-1], 2) / 16).astype(a.dtype))
        for a in self.matrices([scaled], DTYPES, squares(64)):
            self.check_solves(a, a[..., :2])

    def check_solves(self, a, b):
        self.compare("solve", [a, b], lambda x: backward_error(a, x, b))
        self.compare("inv", [a], lambda x: backward_error(a, x, np.eye(a.shape[-1])))

    def test_solves_from_factors(self):
        for a in self.matrices(INVERTIBLE, DTYPES, squares(1, 2, 5, 12, 20)):
            self.check_factored_solves(
                a, (a @ normal(a.dtype, a.shape[-1], 2) / 16).astype(a.dtype)
            )

    def check_factored_solves(self, a, b):
        """Each routine is held to what LAPACK's general solve achieves on the same system."""
        space = client.SPACES[-1]
        (factor,) = client.call(space, "linalg.cholesky", a)
        band = np.triu(np.tril(a, 1), -1)
        diagonals = [a.diagonal(k, -2, -1) for k in (-1, 0, 1)]
        definite = np.where(np.isnan(factor), np.nan, hermitian(a)).astype(a.dtype)
        systems = [
            ("lu_solve", a, [*client.call(space, "linalg.lu_factor", a), b], b),
            ("cho_solve", definite, [factor, b], b),
            ("solve_triangular", np.tril(a), [a, b], b),
            ("solve_tridiagonal", band, [*diagonals, b[..., 0]], b[..., :1]),
        ]
        for name, matrix, operands, sides in systems:

            def error(x, matrix=matrix, sides=sides):
                return backward_error(matrix, x.reshape(sides.shape), sides)

            self.compare(name, operands, error, lapack("solve", matrix, sides))

    def test_least_squares(self):
        for a in self.matrices([scaled, clustered], DTYPES, [(3, 3), (12, 4), (5, 7)]):
            self.check_least_squares(a, (a @ normal(a.dtype, a.shape[-1], 2) / 16).astype(a.dtype))

    def check_least_squares(self, a, b):
        theirs = np.vectorize(lambda *ab: np.linalg.lstsq(*ab)[0], signature="(m,n),(m,k)->(n,k)")
        self.compare("lstsq", [a, b], lambda x: backward_error(a, x, b), [theirs(a, b)])
        self.compare("pinv", [a], lambda x: backward_error(a, finite(x) @ a, a))

    def test_determinants(self):
        for a in self.matrices(INVERTIBLE, DTYPES, squares(1, 2, 3, 4, 5, 12, 28)):
            self.check_determinants(a)

    def check_determinants(self, a):
        sign, logarithm = long_double.slogdet(a)
        exact = sign * np.exp(logarithm)
        self.compare("det", [a], lambda det: relative(det - exact, exact, a.dtype))
        self.compare(
            "slogdet",
            [a],
            lambda s, log: abs(s - sign) + abs(log - logarithm) / (1 + abs(logarithm)),
        )

    def test_determinants_of_singular_matrices(self):
        # Whether a pivot is exactly zero is luck, so only Hadamard's bound can be asked for.
        for a in self.matrices([singular], DTYPES, squares(4, 16, 40, 64)):
            bound = np.linalg.norm(widen(a), axis=-1).prod(-1)
            expected = np.linalg.det(a)
            self.check("det", [a], lambda det, b=bound, e=expected: relative(det - e, b, e.dtype))

    def test_cholesky(self):
        for a in self.matrices([*INVERTIBLE, clustered], DTYPES, squares(1, 2, 5, 12, 28)):
            self.check_cholesky(a)

    def check_cholesky(self, a):
        roots = np.sqrt(abs(widen(a).diagonal(0, -2, -1).real))
        scale = roots[..., None] * roots[..., None, :]

        def error(factor):
            factor = finite(factor)
            return relative(factor @ factor.conj().mT - hermitian(a), scale, a.dtype)

        self.compare("cholesky", [a], error)

    def test_eigh(self):
        for a in self.matrices(ALL, DTYPES, squares(2, 3, 6, 13, 30)):
            self.check(
                "eigh", [a], lambda w, v, a=a: decomposition_error(hermitian(a), v, w, v.conj().mT)
            )

    def test_small_eigenvalues(self):
        for a in self.matrices(INVERTIBLE, DTYPES, squares(2, 3, 6, 13, 22)):
            self.check_values(a, long_double.eigvalsh(hermitian(a)), {"eigvalsh": 0, "eigh": 0})

    def test_small_singular_values(self):
        for a in self.matrices(INVERTIBLE, REALS, [*squares(2, 3, 6, 13), (12, 4), (5, 7)]):
            self.check_values(a, long_double.svdvals(a), {"svdvals": 0, "svd": 1})

    def check_values(self, a, exact, places):
        """`places` says which result of each routine holds the values."""
        for name, k in places.items():
            self.compare(name, [a], lambda *found, k=k: relative(found[k] - exact, exact, a.dtype))

    def test_qr_and_svd(self):
        for a in self.matrices(ALL, DTYPES, [*squares(2, 3, 6, 16, 30), (70, 5), (4, 9)]):
            self.check_qr_and_svd(a)

    def check_qr_and_svd(self, a):
        def qr_error(q, r):
            # Each column is held to its own size.
            errors = relative(widen(q) @ r - a, abs(a).max(-2, keepdims=True), a.dtype)
            return np.maximum(largest(errors), orthogonality(q))

        self.check("qr", [a], qr_error)
        self.check("svd", [a], lambda u, s, vt: decomposition_error(a, u, s, vt))


if __name__ == "__main__":
    unittest.main()
