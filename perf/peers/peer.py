"""What a library provides in order to be timed, and NumPy, whose answers the others must give."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
import scipy.special
from workloads import Array, Workload

Call = Callable[[], Array]
Algorithms = dict[str, Callable[..., Array] | None]  # None where a library has no such function


class NumPy:
    """The other peers override what they spell differently."""

    xp: Any = np

    def upload(self, array: Array) -> Array:
        return array

    def download(self, array: Array) -> Array:
        return np.asarray(array)

    def wait(self, result: Array) -> None:
        pass

    def release_memory(self) -> None:
        """Empties the library's pool, so that the next peer finds room."""

    def algorithms(self, size: int) -> Algorithms:
        """The calls that are no ufuncs. Those that draw random numbers give `size` of them."""
        xp = self.xp
        return {
            "sort": xp.sort,
            "argsort": lambda x: xp.argsort(x, kind="stable"),
            "median": lambda x: xp.median(x, axis=0),
            "compress": lambda x: x[x > 0],
            "searchsorted": xp.searchsorted,
            "interp": lambda *stacks: np.array(list(map(np.interp, *stacks))),
            "histogram": lambda x: xp.histogram(x, 256, (-64, 64))[0],
            "bincount": lambda x, weights: xp.bincount(x, weights, minlength=4096),
            "var": lambda x: xp.var(x, axis=1),
            "nanmean": lambda x: xp.nanmean(x, axis=0),
            "uniform": lambda: self.generator.random(size, dtype=np.float32),
            "normal": lambda: self.generator.standard_normal(size),
            "erf": scipy.special.erf,
            "roll": lambda x: xp.roll(x, 1, 2),
            "power": lambda x: x**1.4,
            "softmax": lambda x: (e := xp.exp(x)) / e.sum(1)[:, None],
            "masked_sum": lambda x, mask: xp.where(mask, x, 0).sum(0),
            "argmax_0": lambda x: x.argmax(0),
            "argmax_1": lambda x: x.argmax(1),
            "mean": lambda x: x.mean((0, 2)),
            "reduceat": lambda x, starts: xp.add.reduceat(x, starts),
            "take": lambda x, indices: xp.take(x, indices, axis=0),
        }

    @cached_property
    def generator(self) -> Any:
        return self.xp.random.default_rng(1)

    def bind(self, workload: Workload, inputs: list[Array], out: Array) -> Call | None:
        """A call that returns the result, in `out` where it can; None if the library has none."""
        xp, axis, operands = self.xp, workload.axis, workload.views(inputs)
        if workload.operation in (algorithms := self.algorithms(workload.cells)):
            algorithm = algorithms[workload.operation]
            return None if algorithm is None else partial(algorithm, *operands)
        match workload.operation:
            case "sum" | "cumsum":
                along = getattr(xp, workload.operation)
                return lambda: along(*operands, axis, out=out)
            case "add_at":
                return lambda: (xp.add.at(out, *operands), out)[1]
            case "maximum_at":
                return lambda: (xp.maximum.at(out, *operands), out)[1]
            case "masked_add":
                return lambda: xp.add(*operands[:2], where=operands[2], out=out)
            case "solve":
                return lambda: xp.linalg.solve(*operands)
        function = getattr(xp, workload.operation)
        return lambda: function(*operands, out=out)
