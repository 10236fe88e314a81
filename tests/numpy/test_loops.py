"""The set of ufuncs, their loops, and the loop that each combination of types selects."""

import itertools
import unittest

import client
import numpy as np

NUMPY_UFUNCS = {
    name: ufunc
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and name not in {"isnat", *client.PRODUCTS}
}
ARRAYS = [np.ones(2, dtype) for dtype in client.DTYPES]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, OverflowError, ValueError) as error:
        return next(kind for kind in client.ERRORS if isinstance(error, kind))


def numpy_results(name, *operands):
    if name == "ldexp" and isinstance(operands[0], int) and np.ndim(operands[1]) > 0:
        # NumPy computes ldexp(3, exponents) in float16, against its own rule for weak scalars.
        real = np.promote_types(np.result_type(*operands), np.float16)
        operands = (real.type(operands[0]), operands[1])
    results = getattr(np, name)(*operands)
    return results if isinstance(results, tuple) else (results,)


class Loops(unittest.TestCase):
    def test_every_numpy_name_leads_to_the_same_ufunc(self):
        self.assertEqual(set(client.NAMES), {ufunc.__name__ for ufunc in NUMPY_UFUNCS.values()})
        for name, ufunc in NUMPY_UFUNCS.items():
            self.assertEqual(client.ufunc(name).__name__, ufunc.__name__)

    def test_loops_are_numpys(self):
        for name in client.NAMES:
            codes = [loop.replace("->", "") for loop in getattr(np, name).types]
            wanted = {tuple(map(np.dtype, loop)) for loop in codes if not set(loop) & set("gGOmM")}
            self.assertCountEqual(client.loops(name), wanted, name)

    def test_identities_are_numpys(self):
        for name in client.NAMES:
            self.assertEqual(client.ufunc(name).identity, getattr(np, name).identity, name)

    def test_every_pair_of_dtypes_selects_numpys_loop(self):
        for name in client.NAMES:
            ufunc = getattr(np, name)
            for operands in itertools.product(ARRAYS, repeat=ufunc.nin):
                dtypes = [operand.dtype for operand in operands]
                with self.subTest(name, dtypes=dtypes):
                    wanted = outcome(ufunc.resolve_dtypes, (*dtypes, *[None] * ufunc.nout))
                    self.assertEqual(outcome(client.resolve, name, *operands), wanted)

    def check_like_numpy(self, name, *operands):
        wanted = outcome(numpy_results, name, *operands)
        for space in client.SPACES:
            with self.subTest(name, space=space, operands=operands):
                actual = outcome(client.call, space, name, *operands)
                if isinstance(wanted, type) or isinstance(actual, type):
                    self.assertEqual(actual, wanted)
                    continue
                for ours, theirs in zip(actual, wanted, strict=True):
                    self.assertEqual(ours.dtype, theirs.dtype)
                    if ours.dtype.kind in "fc":
                        rounding = 8 * np.finfo(ours.dtype).eps
                        np.testing.assert_allclose(ours, theirs, rtol=rounding)
                    else:
                        np.testing.assert_array_equal(ours, theirs)

    def test_weak_scalars_give_numpys_types_values_and_errors(self):
        for name in client.NAMES:
            for scalar in (True, 3, -1, 300, 2.5, 2 + 1j):
                if getattr(np, name).nin == 1:
                    self.check_like_numpy(name, scalar)
                    continue
                for array in ARRAYS:
                    self.check_like_numpy(name, array, scalar)
                    self.check_like_numpy(name, scalar, array)

    def test_integers_compare_exactly_with_any_literal(self):
        for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
            for dtype in client.DTYPES[1:9]:
                array = np.array([np.iinfo(dtype).min, 0, np.iinfo(dtype).max], dtype)
                for scalar in (-(2**63), -129, 256, 2**63 - 1, 2**63, 2**64 - 1):
                    self.check_like_numpy(name, array, scalar)
                    self.check_like_numpy(name, scalar, array)


if __name__ == "__main__":
    unittest.main()
