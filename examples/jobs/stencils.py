"""The two codes of stencils.hpp in NumPy. Running this prints the values that are checked."""

import numpy as np
from reference import Array, show


def step_cavity(u: Array, v: Array, p: Array, dt: float, viscosity: float, sweeps: int) -> None:
    ux, uy = u[1:-1, 2:] - u[1:-1, :-2], u[2:, 1:-1] - u[:-2, 1:-1]
    vx, vy = v[1:-1, 2:] - v[1:-1, :-2], v[2:, 1:-1] - v[:-2, 1:-1]
    source = (ux + vy) * (0.5 / dt) - 0.25 * (ux * ux + 2 * uy * vx + vy * vy)
    for _ in range(sweeps):
        p[1:-1, 1:-1] = 0.25 * (p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1] - source)
        p[:, -1] = p[:, -2]
        p[:, 0] = p[:, 1]
        p[0] = p[1]
    inner_u, inner_v = u[1:-1, 1:-1].copy(), v[1:-1, 1:-1].copy()
    for f, slope in (u, p[1:-1, 2:] - p[1:-1, :-2]), (v, p[2:, 1:-1] - p[:-2, 1:-1]):
        inner = f[1:-1, 1:-1]
        ring = f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]
        carried = (inner - f[1:-1, :-2]) * inner_u + (inner - f[:-2, 1:-1]) * inner_v
        inner += dt * (viscosity * (ring - 4 * inner) - carried - 0.5 * slope)


def diffuse(f: Array, coefficient: Array, result: Array) -> None:
    laplacian = 4 * f[1:-1, 1:-1] - (f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1])
    fluxes = [np.diff(laplacian, axis=i) for i in (0, 1)]
    a, b = (np.where(fluxes[i] * np.diff(f[1:-1, 1:-1], axis=i) > 0, 0, fluxes[i]) for i in (0, 1))
    outflow = np.diff(a, axis=0)[:, 1:-1] + np.diff(b, axis=1)[1:-1]
    result[:] = f[2:-2, 2:-2] - coefficient * outflow


def main() -> None:
    u, v, p = np.zeros((3, 21, 21))
    u[-1] = 1
    for _ in range(100):
        step_cavity(u, v, p, 0.1, 1, 20)
    for name, field in ("u", u), ("v", v), ("p", p):
        show(name, field[4::6, 5])

    f = (np.arange(60.0) ** 2 % 17).reshape(6, 5, 2)
    result = np.empty((2, 1, 2))
    diffuse(f, np.array([0.125, 0.25]), result)
    show("diffused", result)


if __name__ == "__main__":
    main()
