"""How each peer spells kufunc's linear algebra. It lacks what it cannot do for a whole stack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Array = Any  # of any library
Routines = dict[str, Callable[..., Any]]


@dataclass(frozen=True)
class Peer:
    name: str
    upload: Callable[[Array], Array]
    wait: Callable[[Any], Any]
    routines: Routines


def in_numpys_names(xp: Any) -> Routines:
    names = ("solve", "inv", "det", "cholesky", "eigh", "eigvalsh", "qr", "svd", "pinv")
    return {"matmul": xp.matmul, **{name: getattr(xp.linalg, name) for name in names}}


def in_scipys_names(linalg: Any) -> Routines:
    return {
        "lu_factor": linalg.lu_factor,
        "lu_solve": lambda lu, pivots, b: linalg.lu_solve((lu, pivots), b),
        "cho_solve": lambda factor, b: linalg.cho_solve((factor, True), b),
        "solve_triangular": partial(linalg.solve_triangular, lower=True),
    }


def host_peers() -> list[Peer]:
    import scipy.linalg

    def tridiagonal(lower: Array, diagonal: Array, upper: Array, side: Array) -> Any:
        """The systems stand one after another, as one long one."""
        lower, upper = (np.pad(band, [(0, 0), (0, 1)]).ravel()[:-1] for band in (lower, upper))
        gtsv = scipy.linalg.get_lapack_funcs("gtsv", [side])
        return gtsv(lower, diagonal.ravel(), upper, side.ravel())

    more: Routines = {"lstsq": lambda a, b: np.linalg.pinv(a) @ b, "solve_tridiagonal": tridiagonal}
    routines = {**in_numpys_names(np), **in_scipys_names(scipy.linalg), **more}
    return [Peer("NumPy and SciPy", lambda array: array, lambda _: None, routines)]


def device_peers() -> list[Peer]:
    import cupy
    import jax
    import torch

    jax.config.update("jax_enable_x64", True)

    def jax_tridiagonal(lower: Array, diagonal: Array, upper: Array, side: Array) -> Any:
        lower, upper = (
            jax.numpy.pad(lower, [(0, 0), (1, 0)]),
            jax.numpy.pad(upper, [(0, 0), (0, 1)]),
        )
        return jax.lax.linalg.tridiagonal_solve(lower, diagonal, upper, side[..., None])

    in_jax: Routines = {
        **in_numpys_names(jax.numpy),
        **in_scipys_names(jax.scipy.linalg),
        "solve_tridiagonal": jax_tridiagonal,
    }
    in_torch = {
        **in_numpys_names(torch),
        "lu_factor": torch.linalg.lu_factor,
        "lu_solve": lambda lu, pivots, b: torch.linalg.lu_solve(lu, pivots + 1, b),
        "cho_solve": lambda factor, b: torch.cholesky_solve(b, factor),
        "solve_triangular": partial(torch.linalg.solve_triangular, upper=False),
        "lstsq": torch.linalg.lstsq,
    }
    compiled = {name: jax.jit(function) for name, function in in_jax.items()}
    return [
        Peer(
            "CuPy", cupy.asarray, lambda _: cupy.cuda.Device().synchronize(), in_numpys_names(cupy)
        ),
        Peer(
            "PyTorch",
            lambda x: torch.from_numpy(x).cuda(),
            lambda _: torch.cuda.synchronize(),
            in_torch,
        ),
        Peer("JAX", jax.numpy.asarray, jax.block_until_ready, compiled),
    ]
