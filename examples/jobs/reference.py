"""What the NumPy forms of the jobs share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]


def show(name: str, values: ArrayLike) -> None:
    """Prints values as a braced list, for numpy_jobs.cpp."""
    print(name, "{" + ", ".join(f"{x:.12g}" for x in np.ravel(values)) + "}")
