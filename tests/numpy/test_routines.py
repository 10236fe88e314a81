"""Selection, sorting, searching and statistics against NumPy, on seeded random cases."""

import copy
import itertools
import os
import unittest
import warnings

import client
import numpy as np
import samples

SEED = int(os.environ.get("KUFUNC_TEST_SEED", "1"))
CASES = int(os.environ.get("KUFUNC_TEST_CASES", "10"))
REALS = [dtype for dtype in client.DTYPES if dtype.kind != "c"]


def widened(x, least=np.float64):
    """Sums need a long double, since NumPy adds along a slow axis one element at a time."""
    return x.astype(np.result_type(x, least))


def inexact(dtype):
    return dtype if dtype.kind in "fc" else np.dtype(float)


class Case:
    """Random arrays of one dtype, with many ties."""

    def __init__(self, seed, dtype):
        self.random = np.random.default_rng([seed, dtype.num])
        self.dtype = dtype

    def flag(self):
        return bool(self.random.integers(2))

    def shape(self):
        extents = self.random.choice([0, 1, 2, 3, 5, 9], 3, p=[0.05, 0.15, 0.2, 0.2, 0.2, 0.2])
        extents[self.random.integers(3)] *= self.random.choice([1, 1, 15, 300])
        return tuple(int(extent) for extent in extents[: self.random.integers(1, 4)])

    def axis(self, x):
        return int(self.random.integers(-x.ndim, x.ndim))

    def axes(self, x):
        chosen = self.random.permutation(x.ndim)[: self.random.integers(x.ndim + 1)]
        return tuple(chosen.tolist()) or None

    def drawn_from(self, values, shape):
        x = self.random.choice(values, self.shape() if shape is None else shape)
        return np.asfortranarray(x) if self.flag() else x

    def any_values(self, shape=None):
        """They include NaN, both infinities, both zeros and the extremes."""
        others = samples.random(self.dtype, 50, self.random)
        return self.drawn_from(np.concatenate([samples.special(self.dtype), others]), shape)

    def moderate(self, shape=None, has_nan=False):
        values = self.random.uniform(0, 20, 40).round(1) * (1 + 0.5j * (self.dtype.kind == "c"))
        values = (values if self.dtype.kind == "c" else values.real).astype(self.dtype)
        if self.dtype.kind == "b":
            values = self.random.random(40) < 0.5
        if has_nan and self.dtype.kind in "fc":
            values[:8] = np.nan
        return self.drawn_from(values, shape)


class Routines(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore", RuntimeWarning)

    def cases(self, dtypes=REALS):
        for seed, dtype in itertools.product(range(SEED, SEED + CASES), dtypes):
            self.case = f"seed {seed}, {dtype}"
            yield Case(seed, dtype)

    def check(self, expected, name, *operands, ulps=0, **options):
        expected = expected if isinstance(expected, tuple) else (expected,)
        for space in client.SPACES:
            # `permute` and `put` write to a host's operands themselves.
            given = [copy.copy(x) for x in operands] if name in ("permute", "put") else operands
            found = client.call(space, name, *given, **options)
            case = f"{name} on {space}, {self.case}, {np.shape(operands[0])}, {options}"
            for actual, wanted in zip(found, map(np.asarray, expected), strict=True):
                if ulps and wanted.dtype.kind in "fc":
                    error = ulps * np.finfo(wanted.dtype).eps
                    np.testing.assert_allclose(
                        actual, wanted, error, error, err_msg=case, strict=True
                    )
                else:
                    np.testing.assert_array_equal(actual, wanted, case, strict=True)
        return found[0]

    def test_sort_and_argsort(self):
        for case in self.cases():
            x = case.any_values()
            axis = case.axis(x)
            rising = np.argsort(x, axis, stable=True)
            falling = np.argsort(-x if x.dtype.kind == "f" else ~x, axis, stable=True)
            for order, descending in (rising, False), (falling, True):
                self.check(order, "argsort", x, axis=axis, descending=descending)
                expected = np.take_along_axis(x, order, axis)
                found = self.check(expected, "sort", x, axis=axis, descending=descending)
                zeros = expected == 0
                np.testing.assert_array_equal(np.signbit(found[zeros]), np.signbit(expected[zeros]))

    def test_unique(self):
        for case in self.cases():
            x = case.any_values()
            # With AVX-512, NumPy leaves some long float16 arrays out of order.
            values, counts = np.unique_counts(widened(x) if x.dtype.kind == "f" else x)
            self.check((values.astype(x.dtype), counts), "unique", x)

    def test_nonzero_and_its_family(self):
        for case in self.cases(client.DTYPES):
            x = case.any_values()
            x[case.random.random(x.shape) < 0.5] = 0
            flat = self.check(np.flatnonzero(x), "flatnonzero", x)
            self.check(np.nonzero(x), "nonzero", x)
            self.check(np.nonzero(x), "unravel_index", flat, *x.shape)
            options = {"axis": case.axes(x), "keepdims": case.flag()}
            self.check(np.count_nonzero(x, **options), "count_nonzero", x, **options)

    def test_compress_permute_and_put(self):
        for case in self.cases(client.DTYPES):
            x = case.any_values()
            numbers = np.arange(x.size, dtype=np.int16).reshape(x.shape)
            axis = case.axis(x)
            keep = case.random.random(x.shape[axis]) < case.random.choice([0, 0.1, 0.5, 1])
            kept = np.compress(keep, x, axis), np.compress(keep, numbers, axis)
            self.check(kept, "compress", keep, x, numbers, axis=axis)
            order = case.random.permutation(len(x))
            self.check((x[order], numbers[order]), "permute", order, x, numbers)
            if x.size > 0:
                indices = [case.random.integers(-extent, extent, 100) for extent in x.shape]
                values, expected = case.any_values(100), x.copy()
                expected[*indices] = values
                self.check(expected, "put", x, *indices, values)

    def test_searchsorted(self):
        for case in self.cases():
            side = "right" if case.flag() else "left"
            table, x = np.sort(case.any_values(case.shape()[0])), case.any_values()
            self.check(np.searchsorted(table, x, side), "searchsorted", table, x, side=side)
            tables, x = np.sort(case.any_values((9, 4)), axis=0), case.any_values((4, 6))
            rows = np.array([np.searchsorted(*row, side) for row in zip(tables.T, x, strict=True)])
            self.check(rows, "searchsorted", tables.T, x, side=side)
            self.check(rows.T, "searchsorted", tables, x, side=side, axes=(0, 1, 0))

    def test_interp(self):
        for case in self.cases(client.DTYPES):
            reals = Case(case.random.integers(1000), np.dtype(float))
            xp = np.sort(reals.moderate((3, 1 + case.shape()[0])))
            fp = case.moderate(xp.shape, has_nan=case.flag())
            x = np.concatenate([xp[0], reals.moderate(20), [np.nan, np.inf, -np.inf, -0.0]])
            rows = np.array([np.interp(x, *table) for table in zip(xp, fp, strict=True)])
            self.check(rows[0], "interp", x, xp[0], fp[0], ulps=64)
            self.check(rows, "interp", x, xp, fp, ulps=64)

    def test_mean_var_and_stddev(self):
        functions = {"mean": "mean", "var": "var", "stddev": "std"}
        for case, name in (
            (case, name) for case in self.cases(client.DTYPES) for name in functions
        ):
            skips = case.flag()
            x = case.moderate(has_nan=skips or case.flag())
            options = {"axis": case.axes(x), "keepdims": case.flag()}
            if case.flag():
                options["where"] = case.random.random(x.shape[-1]) < 0.7
            if name != "mean":
                options["ddof"] = int(case.random.integers(3))
            wide = getattr(np, "nan" * skips + functions[name])(
                widened(x, np.longdouble), **options
            )
            dtype = inexact(x.dtype) if name == "mean" else np.finfo(inexact(x.dtype)).dtype
            options |= {"skip_nan": skips, "reproducible": case.flag()}
            self.check(np.asarray(wide, dtype), name, x, ulps=64, **options)

    def test_weights(self):
        for case in self.cases(client.DTYPES):
            x = case.moderate(tuple(extent + 1 for extent in case.shape()))
            weights, axis = case.random.uniform(0.5, 2, x.shape[-1]), case.axes(x)
            each = widened(np.broadcast_to(weights, x.shape), np.longdouble)
            total = np.sum(each, axis, keepdims=True)
            mean = np.sum(x * each, axis, keepdims=True) / total
            variance = np.sum(abs(x - mean) ** 2 * each, axis, keepdims=True) / total
            options = {"axis": axis, "weights": weights, "keepdims": True}
            self.check(mean.astype(np.result_type(x, weights)), "mean", x, ulps=16, **options)
            self.check(variance.astype(float), "var", x, ulps=64, **options)

    def test_argmin_and_argmax(self):
        for case in self.cases(client.DTYPES):
            name = "argmin" if case.flag() else "argmax"
            x = case.any_values(tuple(extent + 1 for extent in case.shape()))
            options = {"axis": case.axis(x) if case.flag() else None, "keepdims": case.flag()}
            self.check(getattr(np, name)(x, **options), name, x, **options)
            x = case.moderate(x.shape, has_nan=True)
            is_void = np.isnan(x).all(**options)
            filled = np.where(np.isnan(x).all(options["axis"], keepdims=True), 0, x)
            found = np.where(is_void, -(2**63), getattr(np, "nan" + name)(filled, **options))
            self.check(found, name, x, skip_nan=True, **options)

    def test_median_and_quantile(self):
        for case in self.cases():
            skips = case.flag()
            x = case.moderate(tuple(extent + 1 for extent in case.shape()), skips or case.flag())
            if x.dtype.kind == "f" and case.flag():
                x[case.random.random(x.shape) < 0.1] = np.inf
            options = {"axis": case.axes(x), "keepdims": case.flag()}
            median, quantile = (np.nanmedian, np.nanquantile) if skips else (np.median, np.quantile)
            expected = np.asarray(median(widened(x), **options), inexact(x.dtype))
            self.check(expected, "median", x, skip_nan=skips, **options)
            q = np.array([0, 1, 0.5, case.random.random()])
            self.check(
                quantile(widened(x), q, **options), "quantile", x, q, skip_nan=skips, **options
            )

    def test_histogram_and_bincount(self):
        for case in self.cases([dtype for dtype in REALS if dtype.kind != "b"]):
            x = case.moderate(has_nan=True)
            weights = case.random.choice([-2, 0, 1, 5], x.shape) * (0.25 if case.flag() else 1)
            options = {"weights": weights if case.flag() else None}
            bins = int(case.random.choice([1, 7, 30, 150]))
            expected = np.histogram(x, bins, (2, 17), **options)[0]
            self.check(expected, "histogram", x, bins, 2, 17, reproducible=case.flag(), **options)
            edges = np.sort(case.moderate(9))
            self.check(np.histogram(x, edges, **options)[0], "histogram", x, edges, **options)
            if x.dtype.kind in "iu" and x.size > 0:
                flat = None if options["weights"] is None else weights.ravel()
                self.check(
                    np.bincount(x.astype(int).ravel(), flat, 25), "bincount", x, 25, **options
                )


if __name__ == "__main__":
    unittest.main()
