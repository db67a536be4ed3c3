"""Works out, from the arguments of `upload`, which axis is which and where the voxels lie."""

import warnings
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._documents import Vector, three_numbers
from ._nrrd import Nrrd

Space = Literal["RAS", "LPS", "plain"]

# NIfTI's fourth axis is time, and its fifth holds a vector's components.
_NIBABEL_AXES = "xyztc"
_NRRD_SPACES = {"RAS": "right-anterior-superior", "LPS": "left-posterior-superior", "plain": None}


class Image(Protocol):
    """Any of NiBabel's images."""

    @property
    def dataobj(self) -> Any: ...

    @property
    def affine(self) -> Any: ...

    @property
    def header(self) -> Any: ...


def nrrd_of(
    data: Any,
    spacing: Vector | None,
    origin: Vector | None,
    affine: ArrayLike | None,
    space: Space | None,
    unit: str | None,
    axes: str | None,
) -> Nrrd:
    if space is not None and space not in _NRRD_SPACES:
        raise ValueError(f"space must be 'RAS', 'LPS' or 'plain', not {space!r}")
    if hasattr(data, "dataobj") and hasattr(data, "affine"):
        if any(given is not None for given in (spacing, origin, affine, space)):
            raise ValueError("an image has its own affine, so it takes no spacing, origin, affine or space")
        affine = data.header.get_best_affine() if data.affine is None else data.affine
        data, unit = data.dataobj, unit or _unit_of(data.header)
    array = np.asarray(data)

    if affine is None:
        matrix = _aligned_matrix(spacing, origin)
        if space is None and (axes or "").lower().startswith("xyz") and unit in (None, "mm"):
            _warn_of_nibabels_origin(matrix)
        return Nrrd(array, axes, matrix, _NRRD_SPACES[space or "plain"], unit)
    if spacing is not None or origin is not None:
        raise ValueError("give an affine, or a spacing and an origin, but not both")
    axes = _NIBABEL_AXES[: array.ndim] if axes is None else axes
    return Nrrd(array, axes, _checked_affine(affine), _NRRD_SPACES[space or "RAS"], unit)


def _unit_of(header: Any) -> str | None:
    named = header.get_xyzt_units()[0] if hasattr(header, "get_xyzt_units") else None
    return {"meter": "m", "micron": "um"}.get(named or "")


def _aligned_matrix(spacing: Vector | None, origin: Vector | None) -> NDArray[np.float64]:
    steps = three_numbers("spacing", (1, 1, 1) if spacing is None else spacing)
    if min(steps) <= 0:
        raise ValueError(f"spacing must be positive, not {steps}; to mirror the array, give an affine")
    matrix = np.diag([*steps, 1.0])
    matrix[:3, 3] = three_numbers("origin", (0, 0, 0) if origin is None else origin)
    return matrix


def _warn_of_nibabels_origin(matrix: NDArray[np.float64]) -> None:
    """Nothing in an array says that it came from NiBabel, but one that is indexed [x, y, z] often did."""
    if matrix[:2, 3].any():
        warnings.warn(
            "if this origin is from NiBabel, it is RAS, and beside a patient's scans, which are LPS, left "
            "and right will be swapped; pass affine=image.affine, or else space='RAS', 'LPS' or 'plain'",
            stacklevel=4,
        )


def _checked_affine(affine: ArrayLike) -> NDArray[np.float64]:
    matrix = np.asarray(affine, dtype=float)
    if matrix.shape != (4, 4) or not np.isfinite(matrix).all():
        raise ValueError(f"affine must be a 4x4 matrix of finite numbers, not {affine!r}")
    if not np.allclose(matrix[3], (0, 0, 0, 1)):
        raise ValueError(f"the last row of affine must be 0, 0, 0, 1, not {matrix[3]}; is it transposed?")
    lengths = np.linalg.norm(matrix[:3, :3], axis=0)
    if not lengths.all() or abs(np.linalg.det(matrix[:3, :3] / lengths)) < 1e-6:
        raise ValueError("the first three columns of affine must not be zero or lie in one plane")
    return matrix
