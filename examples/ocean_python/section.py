"""Calls the C++ equation of state on NumPy's arrays, and plots density by latitude and depth.

usage: ./dev python examples/ocean_python/section.py [PICTURE]
"""

import sys
from pathlib import Path

import numpy as np
import seawater
from matplotlib.figure import Figure

DATA = Path(__file__).parents[1] / "ocean" / "data"


def main(picture: str = "section.png") -> None:
    salinity, temperature, depth, latitude = (
        np.load(DATA / f"{name}.npy") for name in ("salinity", "temperature", "depth", "latitude")
    )
    density = np.from_dlpack(seawater.density(salinity, temperature, depth[:, None, None]))
    print(f"mean density {np.nanmean(density):.6f} kg/m^3")

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    section = axes.contourf(latitude, depth, np.ma.masked_invalid(density).mean(axis=2), 20)
    axes.set(xlabel="Latitude (degrees north)", ylabel="Depth (m)", ylim=(depth[-1], 0))
    figure.colorbar(section, label="Mean density (kg/m³)")
    figure.savefig(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
