"""Calls the module kufunc on each execution space, with NumPy's arrays in and out."""

from operator import attrgetter

import kufunc
import numpy as np

np.seterr(all="ignore")

DTYPES = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
ERRORS = (TypeError, OverflowError, ValueError, IndexError)
SPACES = list(dict.fromkeys([kufunc.host_space, kufunc.device_space]))


def ufunc(name):
    return attrgetter(name)(kufunc)


def _place(space, operand):
    is_array = isinstance(operand, np.ndarray | np.generic)
    if space == kufunc.host_space or not is_array:
        return operand
    return kufunc.to_device(np.asarray(operand))


def _fetch(results):
    results = results if isinstance(results, tuple) else (results,)
    return tuple(np.from_dlpack(result, device="cpu") for result in results)


def call(space, name, *operands, **options):
    """The results, as a tuple. An option that is None or False is left out."""
    given = {k: v for k, v in options.items() if v is not None and v is not False}
    return _fetch(ufunc(name)(*(_place(space, operand) for operand in operands), **given))


def method(space, name, verb, axis, *operands):
    """The result of a method such as "reduce". The axis is an integer, "all" or "none"."""
    options = {} if axis == "none" else {"axis": None if axis == "all" else axis}
    first, *others = operands
    placed = [_place(space, first.copy() if verb == "at" else first)]
    result = getattr(ufunc(name), verb)(*placed, *(_place(space, x) for x in others), **options)
    return _fetch(placed[0] if verb == "at" else result)[0]


def printed(space, array):
    return str((kufunc.to_host if space == kufunc.host_space else kufunc.to_device)(array))


def resolve(name, *operands):
    """The loop's input and output dtypes."""
    return tuple(map(np.dtype, ufunc(name).resolve(*operands)))


def loops(name):
    return [tuple(map(np.dtype, loop)) for loop in ufunc(name).loops]


def _has_loops(found):
    return isinstance(found, kufunc.Ufunc) and found.loops


PRODUCTS = ["matmul", "matvec", "vecdot", "vecmat"]
NOT_IN_NUMPYS_UFUNCS = ["clip", "copy", "erf", "erfc", "gamma", "isclose", "lgamma", "round"]
NAMES = sorted(
    {found.__name__ for found in vars(kufunc).values() if _has_loops(found)}
    - {*PRODUCTS, *NOT_IN_NUMPYS_UFUNCS}
)
