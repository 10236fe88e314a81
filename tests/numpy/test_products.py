"""matmul, matvec, vecmat and vecdot against NumPy, for every loop."""

import itertools
import unittest

import client
import numpy as np

RANDOM = np.random.default_rng(4)

# Rows, depth and columns that reach every kernel.
SIZES = [(2, 2, 2), (3, 3, 3), (4, 4, 4), (2, 3, 4), (8, 8, 8), (1, 40, 9), (67, 90, 70), (2, 0, 3)]


def sample(dtype, *shape):
    """Small whole numbers, whose sums are exact in any order; any value if they may wrap."""
    if dtype.kind == "b":
        return RANDOM.random(shape) < 0.2
    if dtype.kind in "iu":
        return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    parts = RANDOM.integers(-9, 10, (2, *shape))
    return (parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)


def cores(name, n, k, m):
    return {
        "matmul": ((n, k), (k, m)),
        "matvec": ((n, k), (k,)),
        "vecmat": ((k,), (k, m)),
        "vecdot": ((k,), (k,)),
    }[name]


class Products(unittest.TestCase):
    def check(self, name, a, b):
        for space in client.SPACES:
            np.testing.assert_array_equal(
                client.call(space, name, a, b)[0],
                getattr(np, name)(a, b),
                f"{name} of {a.dtype} {a.shape} and {b.dtype} {b.shape} on {space}",
                strict=True,
            )

    def test_loops_are_numpys(self):
        for name in client.PRODUCTS:
            self.assertEqual(client.loops(name), [(dtype,) * 3 for dtype in client.DTYPES])

    def test_every_loop_at_every_size(self):
        for name, dtype, size in itertools.product(client.PRODUCTS, client.DTYPES, SIZES):
            left, right = cores(name, *size)
            self.check(name, sample(dtype, 5, 1, *left), sample(dtype, 3, *right))

    def test_column_major_operands(self):
        for name, size in itertools.product(client.PRODUCTS, SIZES):
            a, b = (sample(np.dtype("D"), 37, *core) for core in cores(name, *size))
            self.check(name, np.asfortranarray(a), np.asfortranarray(b))

    def test_every_way_that_a_blas_takes_or_refuses_a_matrix(self):
        forms = [
            lambda x: x,
            lambda x: np.ascontiguousarray(x.mT).mT,
            lambda x: np.pad(x, [(0, 0), (0, 1), (0, 3)])[::-1, :-1, :-3],
            lambda x: x.repeat(2, -1)[..., ::2],
            lambda x: np.broadcast_to(x[0, 0], x.shape),
        ]
        for dtype, count in itertools.product(map(np.dtype, "fD"), (1, 5)):
            a, b = sample(dtype, count, 33, 40), sample(dtype, count, 40, 35)
            for left, right, result in itertools.product(forms, forms, forms[:4]):
                out = result(np.zeros((count, 33, 35), dtype))
                client.ufunc("matmul")(left(a), right(b), out=out)
                np.testing.assert_array_equal(out, left(a) @ right(b))

    def test_mixed_types_promote(self):
        for first, second in itertools.product(client.DTYPES, repeat=2):
            self.check("matmul", np.arange(6).reshape(2, 3).astype(first), np.ones((3, 2), second))

    def test_matmul_takes_vectors_and_conjugates_nothing(self):
        for left, right in [((5,), (5,)), ((5,), (4, 5, 2)), ((4, 2, 5), (5,)), ((0, 2, 5), (5,))]:
            self.check("matmul", sample(np.dtype("F"), *left), sample(np.dtype("F"), *right))

    def test_a_few_long_sums(self):
        for dtype in client.DTYPES:
            a, b = sample(dtype, 3, 50_001), sample(dtype, 50_001, 2)
            self.check("matmul", a, b)
            self.check("vecdot", a, a[0])

    def test_nan_and_infinity_stay_in_their_rows_and_columns(self):
        for n in (3, 7, 70):
            a, b = sample(np.dtype("d"), 2, n, n), sample(np.dtype("d"), 2, n, n)
            a[0, -1, 0], b[1, 0, -1] = np.nan, np.inf
            self.check("matmul", a, b)

    def test_a_scalar_is_refused(self):
        with self.assertRaisesRegex(ValueError, r"argument 1 has shape \(\).*at least 1 axis"):
            client.call(client.SPACES[0], "matmul", np.ones((2, 2)), 2.0)


if __name__ == "__main__":
    unittest.main()
