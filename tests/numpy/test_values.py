"""Every loop's values: special-value grids, all 8-bit pairs, all 16-bit inputs, and random ones."""

import csv
import unittest
from pathlib import Path

import accuracy
import client
import kufunc
import numpy as np
import oracle
import samples

RANDOM_COUNT = 20_000


def allowed_ulps(space, name, dtype):
    """The bounds of docs/builtins.md."""
    if dtype.kind == "c":
        return 8
    if dtype == np.float16:
        return 0.51
    if name.startswith("logaddexp"):
        return 4
    return 1.01 if space == client.SPACES[0] and kufunc.has_vector_math else 3


class Values(unittest.TestCase):
    def check(self, good, inputs, actual, wanted):
        lines = [
            f"{[values[i] for values in inputs]} gives {actual[i]!r}, not {wanted[i]!r}"
            for i in np.flatnonzero(~good)[:4]
        ]
        self.assertTrue(good.all(), f"{(~good).sum()} wrong values:\n" + "\n".join(lines))

    def test_exact_loops_give_numpys_bits(self):
        for name in client.NAMES:
            for loop in client.loops(name):
                if oracle.is_inexact(name, loop[0]):
                    continue
                inputs = samples.for_loop(loop[: getattr(np, name).nin], RANDOM_COUNT)
                if name == "power":
                    inputs = [values[inputs[1] >= 0] for values in inputs]
                results = oracle.expected(name, *inputs)
                for space in client.SPACES:
                    with self.subTest(name, space=space, loop=loop):
                        actuals = client.call(space, name, *inputs)
                        for actual, wanted in zip(actuals, results, strict=True):
                            self.assertEqual(actual.dtype, wanted.dtype)
                            self.check(oracle.identical(actual, wanted), inputs, actual, wanted)

    def test_inexact_loops_stay_within_their_bounds(self):
        for name, dtypes in accuracy.inexact_loops():
            for space in client.SPACES:
                with self.subTest(name, space=space, dtype=dtypes[0]):
                    inputs, actual, exact, error = accuracy.errors(
                        space, name, dtypes, RANDOM_COUNT
                    )
                    self.check(error <= allowed_ulps(space, name, dtypes[0]), inputs, actual, exact)

    def test_numpys_own_accuracy_vectors(self):
        files = sorted(Path(np.__file__).parent.glob("_core/tests/data/umath-validation-set-*.csv"))
        self.assertGreaterEqual(len(files), 20)
        for file in files:
            name = file.stem.rpartition("-")[2]
            lines = [line for line in file.read_text().splitlines() if not line.startswith("#")]
            for dtype in map(np.dtype, "fd"):
                rows = [row for row in csv.DictReader(lines) if row["dtype"] == f"np.{dtype}"]
                x, wanted = (
                    np.array([int(row[key], 16) for row in rows], f"u{dtype.itemsize}").view(dtype)
                    for key in ("input", "output")
                )
                tolerance = np.array([int(row["ulperrortol"]) for row in rows])
                for space in client.SPACES:
                    with self.subTest(name, space=space, dtype=dtype):
                        (actual,) = client.call(space, name, x)
                        error = oracle.ulp_error(actual, oracle.widen(wanted))
                        self.check(error <= tolerance, [x], actual, wanted)

    def test_powers_and_roots_that_are_whole_numbers_are_exact(self):
        for dtype in map(np.dtype, "fd"):
            base, exponent = samples.grid(
                np.arange(2, 100, dtype=dtype), np.arange(25, dtype=dtype)
            )
            powers = np.array(
                [int(b) ** int(e) for b, e in zip(base, exponent, strict=True)], object
            )
            fits = powers < 2 ** np.finfo(dtype).nmant
            base, exponent, powers = base[fits], exponent[fits], powers[fits].astype(dtype)
            cases = [
                ("power", [base, exponent], powers),
                ("exp2", [exponent[base == 2]], powers[base == 2]),
                ("log2", [powers[base == 2]], exponent[base == 2]),
                ("log10", [powers[base == 10]], exponent[base == 10]),
                ("cbrt", [powers[exponent == 3]], base[exponent == 3]),
                ("hypot", [3 * base, 4 * base], 5 * base),
            ]
            for name, inputs, wanted in cases:
                for space in client.SPACES:
                    with self.subTest(name, space=space, dtype=dtype):
                        (actual,) = client.call(space, name, *inputs)
                        self.check(actual == wanted, inputs, actual, wanted)


if __name__ == "__main__":
    unittest.main()
