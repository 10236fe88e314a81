"""What each ufunc should give, from NumPy, and how far a result is from that.

Inexact functions are taken from NumPy's long double loops. Each departure from NumPy here is one
that docs/builtins.md lists.
"""

import numpy as np
from samples import complex_from

ELEMENTARY = [
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2"),
    *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "logaddexp", "logaddexp2"),
    *("power", "float_power", "cbrt", "hypot"),
]
ROUNDED_IF_COMPLEX = [*ELEMENTARY, "sqrt", "absolute", "sign"]


def is_inexact(name, dtype):
    return name in {"f": ELEMENTARY, "c": ROUNDED_IF_COMPLEX}.get(dtype.kind, [])


def widen(values):
    return values.astype(np.clongdouble if values.dtype.kind == "c" else np.longdouble)


def schoolbook(a, b):
    """NumPy's own product is fused on some processors."""
    return complex_from(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def complex_log1p(z):
    x, y = z.real, z.imag
    result = np.log1p(z)
    # The product of two doubles is exact in two long doubles; this keeps all but the last bits.
    near = abs(abs(1 + z) - 1) < 0.25
    result.real[near] = (np.log1p(x * (2 + x) + y * y) / 2)[near]
    return result


def complex_expm1(z):
    w = np.exp(z)
    return complex_from(np.where(abs(z.real) < 1, np.expm1(z).real, w.real - 1), w.imag)


def extremum(name, a, b):
    result = getattr(np, name)(a, b)
    zeros = (a == 0) & (b == 0)
    pick = np.logical_and if "max" in name else np.logical_or
    return np.where(zeros, np.where(pick(np.signbit(a), np.signbit(b)), -abs(a), abs(a)), result)


def expected(name, *inputs):
    """The results as a tuple, in long double if they are inexact."""
    first = inputs[0]
    kind = first.dtype.kind
    if kind == "c" and name in ("multiply", "square"):
        return (schoolbook(first, inputs[-1]),)
    if kind == "f" and name in ("maximum", "minimum", "fmax", "fmin"):
        return (extremum(name, *inputs),)
    if name == "nextafter":  # as in C, and in NumPy's float16 loop from 2.5 on
        return (np.where(first == inputs[1], inputs[1], np.nextafter(*inputs)),)
    if kind in "iu" and name == "reciprocal":
        return (np.where(first == 0, first, np.reciprocal(first)),)
    function = getattr(np, name)
    if kind == "c":
        function = {"log1p": complex_log1p, "expm1": complex_expm1}.get(name, function)
    results = function(*(map(widen, inputs) if is_inexact(name, first.dtype) else inputs))
    return results if isinstance(results, tuple) else (results,)


def identical(actual, wanted):
    """Equal with the same sign, or both NaN."""
    if actual.dtype.kind == "c":
        return identical(actual.real, wanted.real) & identical(actual.imag, wanted.imag)
    if actual.dtype.kind != "f":
        return actual == wanted
    same = (actual == wanted) & (np.signbit(actual) == np.signbit(wanted))
    return same | (np.isnan(actual) & np.isnan(wanted))


def ulp_error(actual, exact, scale=0):
    """In units in the last place of the exact value, or of `scale` if that is larger.

    It is infinite for a wrong NaN, infinity, or sign of zero.
    """
    if actual.dtype.kind == "c":
        # Beside a NaN, Annex G leaves the sign of the other part open.
        open_sign = np.isnan(exact.real) | np.isnan(exact.imag)
        parts = [(actual.real, exact.real), (actual.imag, exact.imag)]
        errors = [
            ulp_error(np.where(open_sign, abs(a), a), np.where(open_sign, abs(e), e), scale)
            for a, e in parts
        ]
        return np.maximum(*errors)

    info = np.finfo(actual.dtype)
    beyond = np.ldexp(np.longdouble(1), info.maxexp)
    size = np.fmax(np.clip(abs(exact), info.tiny, info.max), scale)
    unit = np.ldexp(np.longdouble(1), np.frexp(size)[1] - 1 - info.nmant)
    error = abs(np.clip(widen(actual), -beyond, beyond) - np.clip(exact, -beyond, beyond)) / unit
    wrong_zero = (actual == 0) & (exact == 0) & (scale == 0)
    wrong = np.isnan(error) | wrong_zero | (np.isinf(exact) & np.isfinite(actual))
    error = np.where(wrong, np.inf, error)
    return np.where(identical(actual, exact.astype(actual.dtype)) & ~(error < 1), 0, error)
