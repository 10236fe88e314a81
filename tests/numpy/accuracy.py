"""Measures the worst error of each inexact function. Run it to print the manual's table."""

import client
import numpy as np
import oracle
import samples


def error_scale(name, inputs, exact):
    """Where terms can cancel, an error counts against the larger of them and the result."""
    if name.startswith("logaddexp"):
        larger = np.maximum(*inputs)
        return np.where((larger < 0) & np.isfinite(larger), np.fmax(-larger, exact - larger), 0)
    if inputs[0].dtype.kind == "c" and name in ("expm1", "log1p", "exp2", "power", "float_power"):
        return np.where(np.isfinite(abs(exact)), abs(exact), 0)
    return 0


def power_error(name, inputs, actual, error):
    """A complex power is exp(w), which magnifies the rounding of w by |w|."""
    exponent = np.nan_to_num(oracle.widen(inputs[-1]), posinf=0, neginf=0)
    logarithm = (
        1 if name == "exp2" else np.nan_to_num(np.log(oracle.widen(inputs[0])), posinf=0, neginf=0)
    )
    growth = np.fmax(abs(exponent) * np.fmax(abs(logarithm), 1), 1)
    error = error / growth
    error[growth * np.finfo(actual.dtype).eps > 1e-3] = 0  # no digit of the angle is known
    # Special values and overflow in between have no one right answer, so NumPy's will do.
    numpys = oracle.widen(getattr(np, name)(*inputs))
    like_numpy = oracle.ulp_error(actual, numpys, error_scale(name, inputs, numpys)) / growth
    return np.where(error > 1e3, like_numpy, error)


def errors(space, name, dtypes, count):
    """The inputs of one loop, both results, and the error at each."""
    inputs = samples.for_loop(dtypes, count)
    (actual,) = client.call(space, name, *inputs)
    (exact,) = oracle.expected(name, *inputs)
    error = oracle.ulp_error(actual, exact, error_scale(name, inputs, exact))
    if dtypes[0].kind == "c" and name in ("exp2", "power", "float_power"):
        error = power_error(name, inputs, actual, error)
    return inputs, actual, exact, error


def inexact_loops():
    for name in client.NAMES:
        for loop in client.loops(name):
            if oracle.is_inexact(name, loop[0]):
                yield name, loop[: getattr(np, name).nin]


if __name__ == "__main__":
    for space in reversed(client.SPACES):
        rows = {}
        for name, dtypes in inexact_loops():
            worst = errors(space, name, dtypes, 300_000)[-1].max()
            rows.setdefault(name, {})[dtypes[0].char] = f"{worst:.1f}"
        print(f"\n| {space} | float16 | float32 | float64 | complex64 | complex128 |")
        for name, row in rows.items():
            print(f"| `{name}` |", " | ".join(row.get(code, "") for code in "efdFD"), "|")
