"""The built-ins that are plain functions in NumPy, and those that come from scipy.special."""

import itertools
import math
import unittest

import client
import numpy as np
import oracle
import samples
from scipy import special

COUNT = 20_000
SPECIAL = {"erf": special.erf, "erfc": special.erfc}
SPECIAL |= {"gamma": special.gamma, "lgamma": special.gammaln}
ARRAYS = [np.ones(2, dtype) for dtype in client.DTYPES]


def triples(dtype):
    values = samples.special(dtype)
    random = np.random.default_rng(1)
    few = random.permutation(values)[:50]
    return [
        np.concatenate([axis, samples.random(dtype, COUNT, random)])
        for axis in samples.grid(few, few, few)
    ]


def near_pairs(dtype, rtol, atol):
    """Special and random pairs, and many that differ by about the tolerance."""
    a, b = samples.for_loop([dtype, dtype], COUNT)
    factor = np.random.default_rng(2).choice([-1.01, -1, -0.99, 0.99, 1, 1.01], len(b))
    if dtype.kind == "c":  # a modulus is not correctly rounded, so ties may go either way
        factor = np.where(abs(factor) == 1, 0.5, factor)
    near = (b + factor * (atol + rtol * abs(b))).astype(dtype)
    return np.concatenate([a, near]), np.concatenate([b, b])


class Functions(unittest.TestCase):
    def check(self, actual, wanted, *inputs, good=None):
        self.assertEqual((actual.dtype, actual.shape), (wanted.dtype, wanted.shape))
        good = oracle.identical(actual, wanted) if good is None else good
        lines = [
            f"{[values[i] for values in inputs]} gives {actual[i]!r}, not {wanted[i]!r}"
            for i in np.flatnonzero(~good)[:4]
        ]
        self.assertTrue(good.all(), f"{(~good).sum()} wrong values:\n" + "\n".join(lines))

    def cases(self):
        return itertools.product(client.SPACES, client.DTYPES)

    def test_subnormal_quotients_round_once(self):
        """Small whole divisors make ties, which a product with a reciprocal would break."""
        random = np.random.default_rng(3)
        a = random.integers(-99, 100, COUNT) * 2.0 ** random.integers(-149, -110, COUNT)
        b = np.where(
            random.random(COUNT) < 0.5, random.integers(1, 99, COUNT), 99 * random.random(COUNT)
        )
        a, b = (x.astype("f") * random.choice(np.float32([-1, 1]), COUNT) for x in (a, b))
        for space in client.SPACES:
            self.check(client.call(space, "divide", a, b)[0], a / b, a, b)

    def test_clip_values(self):
        for space, dtype in self.cases():
            x, low, high = triples(dtype)
            (actual,) = client.call(space, "clip", x, low, high)
            with self.subTest(space=space, dtype=dtype):
                (raised,) = oracle.expected("maximum", x, low)
                self.check(actual, oracle.expected("minimum", raised, high)[0], x, low, high)
                if dtype.kind != "c":
                    np.testing.assert_array_equal(actual, np.clip(x, low, high), strict=True)

    def test_clip_types(self):
        for x, low, high in itertools.product(ARRAYS, [*ARRAYS, 1, 0.5], [ARRAYS[1], 2, 2.5]):
            wanted = np.clip(x, low, high).dtype
            self.assertEqual(client.resolve("clip", x, low, high)[-1], wanted, (x, low, high))

    def test_clip_with_integer_bounds_of_any_size(self):
        bounds = (-(2**63), -129, -1, 100, 256, 2**63, 2**64 - 1)
        for space, dtype in itertools.product(client.SPACES, client.DTYPES[1:9]):
            x = samples.special(dtype)
            for low, high in itertools.product(bounds, repeat=2):
                with self.subTest(space=space, dtype=dtype, low=low, high=high):
                    if low > np.iinfo(dtype).max or high < np.iinfo(dtype).min:
                        self.assertRaises(OverflowError, np.clip, x, low, high)
                        self.assertRaises(OverflowError, client.call, space, "clip", x, low, high)
                    else:
                        (actual,) = client.call(space, "clip", x, low, high)
                        self.check(actual, np.clip(x, low, high), x)

    def test_round(self):
        for space, dtype in self.cases():
            (x,) = samples.for_loop([dtype], COUNT)
            with self.subTest(space=space, dtype=dtype):
                self.check(client.call(space, "round", x)[0], np.round(x), x)

    def test_round_to_decimals(self):
        for (space, dtype), decimals in itertools.product(self.cases(), (-9, -2, -1, 0, 1, 3, 25)):
            if dtype.kind == "b":
                continue
            (x,) = samples.for_loop([dtype], 2000)
            with self.subTest(space=space, dtype=dtype, decimals=decimals):
                (actual,) = client.call(space, "round", x, decimals=decimals)
                if dtype.kind in "iu":
                    exact = [round(int(value), decimals) % 2**64 for value in x]
                    self.check(actual, np.array(exact, np.uint64).astype(dtype), x)
                    continue
                for part in (np.real, np.imag) if dtype.kind == "c" else (np.real,):
                    given = part(x)
                    wanted = np.round(given.astype(np.promote_types(given.dtype, "f")), decimals)
                    if decimals > 0:  # NumPy overflows on the way
                        wanted = np.where(np.isinf(wanted), given, wanted)
                    self.check(part(actual), wanted.astype(given.dtype), given)

    def test_isclose_values(self):
        for space, dtype in self.cases():
            with self.subTest(space=space, dtype=dtype):
                a, b = near_pairs(dtype, 1e-5, 1e-8)
                self.check(client.call(space, "isclose", a, b)[0], np.isclose(a, b), a, b)
                for rtol, atol in (0.01, 0), (0, 3), (0, 0):
                    a, b = near_pairs(dtype, rtol, atol)
                    (actual,) = client.call(
                        space, "isclose", a, b, rtol=rtol, atol=atol, equal_nan=True
                    )
                    self.check(actual, np.isclose(a, b, rtol, atol, equal_nan=True), a, b)

    def test_isclose_of_unlike_types(self):
        for space, first in self.cases():
            a = np.array([0, 1, 1, 100]).astype(first)
            others = [np.array([0, 1, 0, 101]).astype(dtype) for dtype in client.DTYPES]
            for b in (*others, True, 100, 1000, 1 + 1e-7, 1 + 0j):
                for pair in (a, b), (b, a):
                    self.check(client.call(space, "isclose", *pair)[0], np.isclose(*pair), a)

    def test_special_functions_choose_scipys_loops(self):
        for (name, function), x in itertools.product(SPECIAL.items(), [*ARRAYS, 3, 0.5]):
            if np.iscomplexobj(x):
                self.assertRaises(TypeError, client.resolve, name, x)
            else:
                # SciPy's releases differ for types narrower than float32; 1.17 gives float64.
                is_narrow = np.asarray(x).dtype.itemsize < 4
                wanted = np.dtype("d") if is_narrow else function(x).dtype
                self.assertEqual(client.resolve(name, x)[-1], wanted, (name, x))

    def test_special_functions_give_scipys_values(self):
        edges = [*range(-200, 201), *np.arange(-200.5, 200), 35.04, 35.05, 171.62, 171.63]
        edges += [4e36, 4.1e36, 2.5e305, 2.6e305]
        for space, name, dtype in itertools.product(client.SPACES, SPECIAL, map(np.dtype, "fd")):
            x = np.concatenate([*samples.for_loop([dtype], COUNT), np.array(edges).astype(dtype)])
            info = np.finfo(dtype)
            wanted = SPECIAL[name](x)
            if name == "lgamma":  # SciPy overflows on the way
                wanted = np.where(abs(x) < np.finfo("d").tiny, -np.log(abs(x)), wanted)
            if name == "gamma":  # SciPy takes the sign of a zero from a 32-bit integer
                zeros = np.where(np.floor(x) % 2 == 0, 0.0, -0.0).astype(dtype)
                wanted = np.where((x < -(2**31)) & (wanted == 0), zeros, wanted)
            # SciPy's float64 errs by up to 1e-13, flushes some subnormal results, and has only an
            # absolute bound where lgamma crosses zero.
            scale = np.maximum(abs(wanted), 1 if name == "lgamma" else 0)
            allowed = max(12 * info.eps, 2e-13) * scale + info.tiny
            with self.subTest(name, space=space, dtype=dtype):
                (actual,) = client.call(space, name, x)
                near = np.isfinite(wanted) & (abs(actual - wanted) <= allowed)
                near &= np.signbit(actual) == np.signbit(wanted)
                self.check(actual, wanted, x, good=near | oracle.identical(actual, wanted))

    def test_gamma_of_whole_numbers_is_exact_on_a_host(self):
        wanted = np.array([math.factorial(n) for n in range(19)], "d")
        self.check(client.call(client.SPACES[0], "gamma", np.arange(1, 20))[0], wanted)


if __name__ == "__main__":
    unittest.main()
