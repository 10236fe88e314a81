"""The workloads of kufunc_bench that peers also have, under the same names and sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from parts import map_parts

Array = Any  # of any library
View = Callable[[Array], Array]


def whole(array: Array) -> Array:
    return array


def transposed(array: Array) -> Array:
    return array.T


def interior(array: Array) -> Array:
    return array[2:-2, 2:-2, 2:-2]


@dataclass(frozen=True)
class Operand:
    shape: tuple[int, ...]
    dtype: str = "float32"
    view: View = whole
    low: float = -50
    high: float = 50
    diagonal: float = 0  # added to each matrix, to keep it far from singular
    is_sorted: bool = False  # along the last axis
    nan_above: float | None = None
    step: int = 0  # if it is not 0, the elements count from 0 in such steps

    def generate(self, seed: int) -> Array:
        if self.step:
            return self.step * np.arange(self.shape[0], dtype=self.dtype)
        array = np.empty(self.shape, self.dtype)
        flat = array.reshape(-1)

        def fill(part: slice) -> None:
            random = np.random.default_rng([seed, part.start])
            values = random.uniform(self.low, self.high, flat[part].size)
            flat[part] = values > 0 if self.dtype == "bool" else values

        map_parts(fill, flat.size)
        if self.diagonal:
            array += self.diagonal * np.eye(self.shape[-1])
        if self.is_sorted:
            array.sort()
        if self.nan_above is not None:
            array[array > self.nan_above] = np.nan
        return array


@dataclass(frozen=True)
class Workload:
    name: str
    operation: str
    inputs: tuple[Operand, ...]
    axis: int | None = None
    cells: int = 0  # of the target of add_at, or bins, or random numbers
    out_view: View = whole
    calls: int = 1  # per timing, for calls too short to time alone

    def views(self, arrays: list[Array]) -> list[Array]:
        return [operand.view(array) for operand, array in zip(self.inputs, arrays, strict=True)]


def elementwise(side: int, cube_side: int) -> list[Workload]:
    def add(name: str, a: Operand, b: Operand, **more: Any) -> Workload:
        return Workload(name, "add", (a, b), **more)

    def vector(dtype: str) -> Operand:
        return Operand((side * side,), dtype)

    matrix, row, column = Operand((side, side)), Operand((side,)), Operand((side, 1))
    field = Operand((cube_side + 4,) * 3, "float64", interior)
    return [
        *(add(f"add {t}", vector(t), vector(t)) for t in ("float32", "float64", "int8")),
        add("add int32 + float64", vector("int32"), vector("float64")),
        *(Workload(f"sin {t}", "sin", (vector(t),)) for t in ("float32", "float64")),
        add("matrix + row", matrix, row),
        add("matrix + column", matrix, column),
        add("column + row", column, row),
        add("a + transposed b", matrix, Operand((side, side), view=transposed)),
        add("float64 interior, 2 ghost cells", field, field, out_view=interior),
        add("add, 1024 elements", Operand((1024,)), Operand((1024,)), calls=2000),
    ]


def methods(side: int) -> list[Workload]:
    matrix, tall = (Operand((side, side)),), (Operand((side * side // 4, 4)),)
    updates = (side * side // 4,)
    return [
        Workload("sum, all", "sum", matrix),
        *(Workload(f"sum, axis {axis}", "sum", matrix, axis) for axis in (0, 1)),
        *(Workload(f"sum (n, 4), axis {axis}", "sum", tall, axis) for axis in (0, 1)),
        *(Workload(f"cumsum, axis {axis}", "cumsum", matrix, axis) for axis in (0, 1)),
        *(
            Workload(
                f"add.at, 2^{bits} cells",
                "add_at",
                (Operand(updates, "int64", low=0, high=1 << bits), Operand(updates)),
                cells=1 << bits,
            )
            for bits in (4, 12, 24)
        ),
    ]


def gufuncs(side: int) -> list[Workload]:
    many = side * side // 16
    matrices = Operand((many // 4, 5, 5), "float64", diagonal=500)
    return [
        Workload("vecdot float32, n = 1024", "vecdot", (Operand((many // 64, 1024)),) * 2),
        Workload("matmul 3x3", "matmul", (Operand((many, 3, 3), "float64"),) * 2),
        Workload("matmul 8x8", "matmul", (Operand((many // 8, 8, 8), "float64"),) * 2),
        Workload("solve 5x5", "solve", (matrices, Operand((many // 4, 5, 1), "float64"))),
    ]


def algorithms(side: int, cube_side: int) -> list[Workload]:
    size = side * side // 4
    vector, square = (Operand((size,)),), (side, side)
    levels = Operand((size // 128, 72), "float64", is_sorted=True)
    wanted = Operand((size // 128, 32), "float64", is_sorted=True)
    cells = Operand((size,), "int64", low=0, high=4096)
    return [
        *(Workload(f"sort {t}", "sort", (Operand((size,), t),)) for t in ("float32", "float64")),
        Workload("argsort float32", "argsort", vector),
        *(Workload(f"sort rows of {n}", "sort", (Operand((size // n, n)),)) for n in (64, 1024)),
        Workload("median of 64, axis 0", "median", (Operand((64, size // 64)),)),
        Workload("compress, half kept", "compress", vector),
        Workload(
            "searchsorted in 4096", "searchsorted", (Operand((4096,), is_sorted=True), *vector)
        ),
        Workload(
            "interp, 72 levels to 32", "interp", (wanted, levels, Operand(levels.shape, "float64"))
        ),
        Workload("histogram, 256 bins", "histogram", vector),
        Workload("bincount, weighted, 4096 bins", "bincount", (cells, *vector)),
        Workload("var, axis 1", "var", (Operand(square),)),
        Workload("mean, skip_nan, axis 0", "nanmean", (Operand(square, nan_above=40),)),
        Workload("random uniform float32", "uniform", (), cells=side * side),
        Workload("random normal float64", "normal", (), cells=side * side),
        Workload("erf float64", "erf", (Operand((side * side,), "float64", low=-3.1, high=3.1),)),
        Workload("rearrange: roll by 1, axis 2", "roll", (Operand((cube_side,) * 3),)),
    ]


def everyday(side: int) -> list[Workload]:
    size = side * side // 4
    vector, matrix = Operand((size,)), Operand((size // 1024, 1024))
    rows = Operand((size // 16, 16))
    row_indices = Operand((size // 16,), "int64", low=0, high=size // 16)
    cells = Operand((size,), "int64", low=0, high=1 << 16)

    def near_one(count: int, dtype: str) -> tuple[Operand]:
        return (Operand((count,), dtype, low=0.5, high=1.5),)

    def segments(name: str, step: int) -> Workload:
        starts = Operand((size // 64,), "int64", step=step)
        return Workload(f"reduceat, {name}", "reduceat", (vector, starts))

    return [
        Workload("masked add", "masked_add", (vector, vector, Operand((size,), "bool"))),
        *(Workload(f"power {t}", "power", near_one(size, t)) for t in ("float32", "float64")),
        Workload("tanh float16", "tanh", near_one(2 * size, "float16")),
        Workload("softmax of rows", "softmax", (matrix,)),
        Workload("masked sum, axis 0", "masked_sum", (matrix, Operand(matrix.shape, "bool"))),
        *(Workload(f"argmax, axis {axis}", f"argmax_{axis}", (matrix,)) for axis in (0, 1)),
        Workload("mean, axes 0 and 2", "mean", (Operand((size >> 15, 72, 361), "float64"),)),
        Workload("cumsum, one long row", "cumsum", (Operand((side * side,)),), axis=0),
        segments("segments of 64", 64),
        segments("one has half", 32),
        Workload("take, rows of 16", "take", (rows, row_indices)),
        Workload("add.at, rows of 16", "add_at", (row_indices, rows), cells=size // 16),
        Workload("maximum.at, 2^16 cells", "maximum_at", (cells, vector), cells=1 << 16),
    ]


def all_workloads(on_gpu: bool) -> list[Workload]:
    side, cube_side = (16384, 512) if on_gpu else (4096, 256)
    ufuncs = elementwise(side, cube_side) + methods(side) + gufuncs(side)
    return ufuncs + everyday(side) + algorithms(side, cube_side)
