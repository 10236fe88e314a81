"""CuPy, PyTorch and JAX, each imported only when it is wanted."""

import os
from functools import partial

from peer import Algorithms, Call, NumPy
from workloads import Array, Workload


class CuPy(NumPy):
    def __init__(self) -> None:
        import cupy

        self.xp = cupy

    def upload(self, array: Array) -> Array:
        return self.xp.asarray(array)

    def download(self, array: Array) -> Array:
        return array.get()

    def wait(self, result: Array) -> None:
        self.xp.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        self.xp.get_default_memory_pool().free_all_blocks()

    def algorithms(self, size: int) -> Algorithms:
        from cupyx.scipy.special import erf

        return super().algorithms(size) | {"interp": None, "erf": erf}

    def bind(self, workload: Workload, inputs: list[Array], out: Array) -> Call | None:
        if workload.operation == "vecdot":
            return lambda: self.xp.einsum("ij,ij->i", *inputs)
        if workload.operation == "masked_add":
            return lambda: self.xp.add(*inputs[:2], _where=inputs[2], out=out)
        return super().bind(workload, inputs, out)


class PyTorch(NumPy):
    def __init__(self) -> None:
        import torch

        self.xp = torch

    def upload(self, array: Array) -> Array:
        return self.xp.from_numpy(array).cuda()

    def download(self, array: Array) -> Array:
        return array.cpu().numpy()

    def wait(self, result: Array) -> None:
        self.xp.cuda.synchronize()

    def release_memory(self) -> None:
        self.xp.cuda.empty_cache()

    def algorithms(self, size: int) -> Algorithms:
        torch = self.xp
        return super().algorithms(size) | {
            "sort": lambda x: torch.sort(x).values,
            "argsort": lambda x: torch.argsort(x, stable=True),
            "median": None,  # its own takes the lower of the two in the middle
            "interp": None,
            "histogram": lambda x: torch.histc(x, 256, -64, 64).long(),
            "bincount": lambda x, weights: torch.bincount(x, weights.double(), 4096),
            "var": lambda x: torch.var(x, 1, correction=0),
            "uniform": lambda: torch.rand(size, device="cuda"),
            "normal": lambda: torch.randn(size, dtype=torch.float64, device="cuda"),
            "erf": torch.erf,
            "softmax": lambda x: torch.softmax(x, 1),
            "reduceat": None,
            "take": lambda x, indices: torch.index_select(x, 0, indices),
        }

    def bind(self, workload: Workload, inputs: list[Array], out: Array) -> Call | None:
        match workload.operation:
            case "vecdot":
                return partial(self.xp.linalg.vecdot, *inputs, out=out)
            case "add_at":
                return partial(out.index_add_, 0, *inputs)
            case "maximum_at":
                return partial(out.scatter_reduce_, 0, *inputs, "amax")
            case "masked_add":
                return lambda: self.xp.where(inputs[2], inputs[0] + inputs[1], out, out=out)
        return super().bind(workload, inputs, out)


class Jax(NumPy):
    """It has no `out`, and takes each result from its pool."""

    def __init__(self) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # leave the others room
        import jax

        jax.config.update("jax_enable_x64", True)
        self.jax = jax
        self.xp = jax.numpy

    def upload(self, array: Array) -> Array:
        return self.jax.device_put(array)

    def wait(self, result: Array) -> None:
        result.block_until_ready()

    def algorithms(self, size: int) -> Algorithms:
        jax, xp = self.jax, self.xp
        return super().algorithms(size) | {
            "argsort": xp.argsort,
            "compress": None,  # its results need a shape that the data does not decide
            "searchsorted": lambda table, x: xp.searchsorted(table, x).astype("int64"),
            "interp": jax.vmap(xp.interp),
            "histogram": lambda x: xp.histogram(x, 256, (-64, 64))[0].astype("int64"),
            "bincount": lambda x, weights: xp.bincount(x, weights.astype("float64"), length=4096),
            "uniform": lambda key: jax.random.uniform(key, (size,), "float32"),
            "normal": lambda key: jax.random.normal(key, (size,), "float64"),
            "erf": jax.scipy.special.erf,
            "reduceat": None,  # its own loops over the longest segment
        }

    def bind(self, workload: Workload, inputs: list[Array], out: Array) -> Call | None:
        if workload.operation in (algorithms := self.algorithms(workload.cells)):
            algorithm = algorithms[workload.operation]
            arguments = inputs or [self.jax.random.key(1)]
            return None if algorithm is None else partial(self.jax.jit(algorithm), *arguments)

        def compute(target: Array, *arrays: Array) -> Array:
            operands = workload.views(list(arrays))
            match workload.operation:
                case "sum" | "cumsum":
                    return getattr(self.xp, workload.operation)(*operands, workload.axis)
                case "add_at":
                    return target.at[operands[0]].add(operands[1])
                case "maximum_at":
                    return target.at[operands[0]].max(operands[1])
                case "masked_add":
                    return self.xp.where(operands[2], operands[0] + operands[1], target)
                case "solve":
                    return self.xp.linalg.solve(*operands)
            return getattr(self.xp, workload.operation)(*operands)

        return partial(self.jax.jit(compute), out, *inputs)
