"""The module's calls take NumPy's arguments, and raise Python's errors."""

import re
import sys
import unittest
from pathlib import Path

import kufunc
import numpy as np
from numpy.testing import assert_array_equal

A = np.arange(6.0).reshape(2, 3)


def same(found, wanted):
    assert_array_equal(np.from_dlpack(found), wanted, strict=True)


class Calls(unittest.TestCase):
    def test_out_is_written_and_returned(self):
        for options, more in (({"out": np.zeros((2, 3))}, ()), ({}, (np.zeros((2, 3)),))):
            out = (*options.values(), *more)[0]
            self.assertIs(kufunc.hypot(A, 2, *more, **options), out)
            np.testing.assert_allclose(out, np.hypot(A, 2), 1e-15)
        outs = np.zeros((2, 3)), np.zeros((2, 3))
        self.assertIs(kufunc.divmod(A, 4, out=outs)[1], outs[1])
        assert_array_equal(outs, np.divmod(A, 4))

    def test_keywords_mean_what_they_do_in_numpy(self):
        calls = [
            lambda m: m.add(A, 1, where=A > 2, out=np.full((2, 3), 9.0)),
            lambda m: m.add(A, 1, dtype=np.float32),
            lambda m: m.add(A, 1, dtype=int, casting="unsafe"),
            lambda m: m.add.reduce(A),
            lambda m: m.add.reduce(A, 1, np.dtype("f"), None, True),
            lambda m: m.add.reduce(A, axis=(0, 1), initial=5, where=A > 1, keepdims=True),
            lambda m: m.maximum.reduce(A, axis=None),
            lambda m: m.add.accumulate(A, axis=-1),
            lambda m: m.add.reduceat(A, np.array([0, 2]), 1),
            lambda m: m.subtract.outer(A, A[0]),
            lambda m: m.matmul(A, A, axes=[(0, 1), (1, 0), (0, 1)]),
            lambda m: m.var(A, axis=1, ddof=1),
            lambda m: m.searchsorted(A[0], A[0], side="right"),
            lambda m: m.round(A / 7, decimals=2),
            lambda m: m.abs(-A),
        ]
        for number, call in enumerate(calls):
            with self.subTest(number):
                same(call(kufunc), np.asarray(call(np)))

    def test_the_manuals_example_runs(self):
        page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
        (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        exec(example, {})

    def test_at_takes_a_tuple_of_indices(self):
        target = np.zeros((2, 3))
        self.assertIsNone(kufunc.add.at(target, (np.array([0, 0, 1]), np.array([2, 2, 0])), 1))
        assert_array_equal(target, [[0, 0, 2], [1, 0, 0]])

    def test_numpys_scalars_are_strong_and_pythons_weak(self):
        x = np.ones(2, "f")
        for scalar in (2, 2.5, 1j, True, np.float64(2), np.int8(2), np.complex128(1j), np.True_):
            same(kufunc.add(x, scalar), x + scalar)

    def test_a_result_converts_and_prints(self):
        total = kufunc.add.reduce(A, axis=None)
        self.assertEqual((total.shape, total.ndim, total.dtype), ((), 0, "float64"))
        self.assertEqual((float(total), int(total), total.item(), bool(total)), (15, 15, 15, True))
        self.assertEqual(str(kufunc.negative(A)), str(-A))
        assert_array_equal(np.asarray(kufunc.negative(A), "f"), -A.astype("f"), strict=True)
        self.assertRaises(ValueError, bool, kufunc.negative(A))

    def test_errors_have_pythons_classes_and_write_nothing(self):
        out = np.zeros(3)
        frozen = np.zeros(3)
        frozen.flags.writeable = False
        failures = [
            (ValueError, "broadcast", lambda: kufunc.add(np.ones(2), np.ones(3), out=out)),
            (TypeError, "no loop", lambda: kufunc.bitwise_and(out, out, out=out)),
            (IndexError, "out of bounds", lambda: kufunc.add.at(out, np.array([0, 3]), 1)),
            (OverflowError, "300", lambda: kufunc.add(np.ones(3, "b"), 300, out=out)),
            (OverflowError, "64 bits", lambda: kufunc.add(out, 2**64, out=out)),
            (ValueError, "read-only", lambda: kufunc.add(out, 1, out=frozen)),
            (TypeError, "not a list", lambda: kufunc.add([1], 1, out=out)),
            (TypeError, 'no keyword "outt"', lambda: kufunc.add(out, 1, outt=out)),
            (TypeError, "takes 2 inputs", lambda: kufunc.add(out)),
            (TypeError, "axis takes integers", lambda: kufunc.add.reduce(A, axis=0.5, out=out)),
            (TypeError, "given twice", lambda: kufunc.add.reduce(A, 0, axis=0, out=out)),
            (TypeError, "only the options", lambda: kufunc.sort(A, axis=None)),
            (ValueError, "0 to 8 axes", lambda: kufunc.add(np.ones((1,) * 9), 1)),
        ]
        references = sys.getrefcount(out)
        for error, message, call in failures:
            self.assertRaisesRegex(error, message, call)
        self.assertEqual(sys.getrefcount(out), references)
        assert_array_equal(out, 0)

    def test_a_complex_array_may_be_aligned_only_to_its_parts(self):
        for real, dtype in ("fF", "dD"):
            parts = np.arange(16, dtype=real)
            first = 1 if parts.ctypes.data % (2 * parts.itemsize) == 0 else 0
            z = parts[first : first + 12].view(dtype).reshape(2, 3)[:, ::-1]
            self.assertTrue(z.flags.aligned and z.ctypes.data % z.itemsize)
            before = z.copy()
            same(kufunc.conjugate(z), before.conj())
            kufunc.add(z, 1j, out=z, where=A > 1)
            kufunc.add.at(z, (np.array([0]), np.array([0])), 2)
            assert_array_equal(z, before + np.where(A > 1, 1j, 0) + 2 * (A == 0))


if __name__ == "__main__":
    unittest.main()
