"""Families of matrices that are hard to factor. Each function yields names and stacks.

The matrices of a stack differ only in their random numbers, so a method's worst error on a stack
says what it can do for the family, and not how lucky it was.
"""

import numpy as np
from matrices import RANDOM, adjoint, normal, wide

DRAWS = 3


def noise(dtype, m, n):
    return wide(normal(dtype, DRAWS, m, n))


def near_identity(dtype, m, n):
    """Well conditioned, with a lower triangle that stands for a positive definite matrix."""
    return np.eye(m, n) + noise(dtype, m, n) / (8 * max(m, n) ** 0.5)


def laplacian(dtype, m, n):
    return np.triu(np.tril(noise(dtype, m, n) / 9 - 1, 1), -1) + 4 * np.eye(m, n)


def penalised(dtype, m, n):
    """Huge entries on the diagonal, as boundary conditions put there."""
    k, info = min(m, n), np.finfo(dtype)
    places = {"first": [0], "last": [k - 1], "both ends": [0, k - 1]}
    places["inside"] = RANDOM.integers(k, size=1 + k // 5)
    for base in (near_identity, laplacian):
        for name, place in places.items():
            for penalty in (10 ** RANDOM.uniform(6, 20), info.max ** RANDOM.uniform(0.5, 0.99)):
                a = base(dtype, m, n)
                spread = RANDOM.integers(2)
                a[:, place, place] = penalty * (1 + spread * RANDOM.random((DRAWS, len(place))))
                yield f"{base.__name__}, {penalty:.0e} {name}", a


def graded(dtype, m, n):
    """Rows, columns or both are scaled, over a few decades or over most that there are."""
    orders = {"falling": np.flip, "rising": np.sort, "shuffled": RANDOM.permutation}
    for decades in (RANDOM.uniform(2, 8), np.log10(np.finfo(dtype).max) * RANDOM.uniform(0.1, 0.4)):
        for name, order in orders.items():
            scales = order(np.logspace(-decades, decades, max(m, n)))
            rows, columns = scales[:m, None], scales[:n]
            name = f"{name} over {2 * decades:.0f} decades"
            yield f"rows {name}", rows * near_identity(dtype, m, n)
            yield f"columns {name}", near_identity(dtype, m, n) * columns
            for base in (near_identity, laplacian):
                yield f"{base.__name__} {name}", rows * base(dtype, m, n) * columns


def scaled(dtype, m, n):
    """Entries whose squares or reciprocals do not exist."""
    info = np.finfo(dtype)
    for scale in (info.max / 4, info.max**0.6, info.tiny**0.5, info.tiny, info.tiny / 1000):
        yield f"times {scale:.0e}", near_identity(dtype, m, n) * scale
    a = near_identity(dtype, m, n)
    yield "subnormal entries", np.where(np.eye(m, n) + (a.real > 0), a, a * info.tiny)


def singular(dtype, m, n):
    """Singular to working precision, so that what remains of them shrinks with every step."""
    rank = 1 + min(m, n) // 4
    yield "low rank", noise(dtype, m, rank) @ noise(dtype, rank, n)
    yield "constant", noise(dtype, 1, 1) * np.ones((m, n))
    repeated = np.round(5 * noise(dtype, m, 1)).repeat(n, -1)
    repeated[..., -1] = (-1) ** np.arange(m)
    yield "repeated columns", repeated
    yield "repeated rows", noise(dtype, 2, n)[:, np.arange(m) % 2]
    points = np.sort(RANDOM.random((DRAWS, max(m, n))))
    distances = points[:, :m, None] - points[:, None, :n]
    for width in (3, 0.2, 0.02):
        yield f"Gaussian kernel of width {width}", np.exp(-((distances / width) ** 2))
    yield "Vandermonde", points[:, :m, None] ** np.arange(n)


def erratic(dtype, m, n):
    """Entries of any size in any place, on which an iteration's bulge can underflow."""
    decades = np.log10(np.finfo(dtype).max) - 3
    for span in (decades / 3, decades):
        a = noise(dtype, m, n) * 10 ** RANDOM.uniform(-span, span, (DRAWS, m, n))
        yield f"dense over {2 * span:.0f} decades", a
        yield f"tridiagonal over {2 * span:.0f} decades", np.triu(np.tril(a, 1), -1)
        yield f"bidiagonal over {2 * span:.0f} decades", np.triu(np.tril(a, 1))
        yield f"hollow over {2 * span:.0f} decades", a * np.eye(m, n, -1)


def clustered(dtype, m, n):
    for gap in 10 ** RANDOM.uniform(-17, -6, 2):
        yield f"{gap:.0e} from the identity", np.eye(m, n) + gap * noise(dtype, m, n)
    q = np.linalg.qr(noise(dtype, max(m, n), max(m, n))).Q
    yield "two values", (q * (1 + np.arange(max(m, n)) % 2) @ adjoint(q))[:, :m, :n]


def gather(families, dtype, m, n):
    """The names, and an array with axes for the family, the draw, the row and the column."""
    names, stacks = zip(*(pair for family in families for pair in family(dtype, m, n)), strict=True)
    return np.array(names), np.array(stacks).astype(dtype)
