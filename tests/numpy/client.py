"""Calls kufunc's built-ins through server.cpp."""

import atexit
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

np.seterr(all="ignore")

DTYPES = [np.dtype(code) for code in "?bBhHiIlLefdFD"]
ERRORS = {error.__name__: error for error in (TypeError, OverflowError, ValueError, IndexError)}

_folder = tempfile.TemporaryDirectory()
_server = subprocess.Popen(
    [Path(os.environ["KUFUNC_SERVER"]).resolve()],
    cwd=_folder.name,
    stdin=subprocess.PIPE,
    stdout=subprocess.PIPE,
    text=True,
)


@atexit.register
def _stop():
    _server.communicate()
    _folder.cleanup()
    if _server.returncode != 0:
        os._exit(1)


def ask(*words):
    print(*words, file=_server.stdin, flush=True)
    status, _, text = _server.stdout.readline().rstrip("\n").partition(" ")
    if status != "ok":
        raise ERRORS.get(status, RuntimeError)(text or "the server stopped")
    return text


def _send(operands, first=0):
    for i, operand in enumerate(operands, first):
        np.save(Path(_folder.name, f"in{i}.npy"), operand)
        yield f"in{i}.npy" if isinstance(operand, np.ndarray | np.generic) else f"weak:in{i}.npy"


def _dtypes_in(text):
    return tuple(np.dtype(name) for name in re.findall(r"\w+", text))


def call(space, name, *operands):
    """The results, as a tuple."""
    count = int(ask("call", space, name, *_send(operands)))
    return tuple(np.load(Path(_folder.name, f"{i}.npy")) for i in range(count))


def routine(space, name, *operands, **options):
    """The results, as a tuple. An option that is None or False is left out."""
    words = []
    for i, (option, value) in enumerate(options.items(), len(operands)):
        if value is True:
            words.append(option)
        elif value is not None and value is not False:
            listed = np.array(value, np.int64, ndmin=1) if option in ("axis", "axes") else value
            words += [option, *_send([listed], i)]
    count = int(ask("routine", space, name, *words, "inputs", *_send(operands)))
    return tuple(np.load(Path(_folder.name, f"{i}.npy")) for i in range(count))


def method(space, name, verb, axis, *operands):
    """The result of a method such as "reduce". The axis is an integer, "all" or "none"."""
    ask(verb, space, axis, name, *_send(operands))
    return np.load(Path(_folder.name, "0.npy"))


def call_with(space, name, parameters, *operands):
    """The result of round with its decimals, or of isclose with rtol, atol and equal_nan."""
    ask(name, space, *parameters, *_send(operands))
    return np.load(Path(_folder.name, "0.npy"))


def printed(space, array):
    return ask("print", space, *_send([array])).replace("|", "\n")


def resolve(name, *operands):
    """The loop's input and output dtypes."""
    return _dtypes_in(ask("resolve", name, *_send(operands)))


def loops(name):
    dtypes = _dtypes_in(ask("loops", name).partition(" ")[2])
    width = getattr(np, name).nargs
    return [dtypes[i : i + width] for i in range(0, len(dtypes), width)]


SPACES = ask("spaces").split(", ")
PRODUCTS = ["matmul", "matvec", "vecdot", "vecmat"]
NOT_IN_NUMPYS_UFUNCS = ["clip", "copy", "erf", "erfc", "gamma", "isclose", "lgamma", "round"]
NAMES = [
    name
    for name in ask("names").split(", ")
    if name not in PRODUCTS + NOT_IN_NUMPYS_UFUNCS and "." not in name
]
