"""An array as a NRRD file, made a piece at a time."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The file's axes, from the slowest to the fastest.
_AXES = "tczyx"
_PIECE_BYTES = 1 << 20


class Nrrd:
    """`matrix` leads from an index (x, y, z) to a position in `space`, which is NRRD's name for it."""

    def __init__(
        self, given: NDArray[Any], axes: str | None, matrix: NDArray[Any], space: str | None, unit: str | None
    ) -> None:
        self._stored = _stored_type(given.dtype)
        axes = _checked_axes(axes, given.shape)
        absent = "".join(axis for axis in _AXES if axis not in axes)
        padded = given[(..., *[np.newaxis] * len(absent))]
        self._voxels = padded.transpose([(axes + absent).index(axis) for axis in _AXES])
        self._header = self._describe(matrix, space, unit)
        self.length = len(self._header) + given.size * self._stored.itemsize

    def __iter__(self) -> Iterator[bytes]:
        yield self._header
        # nditer converts and reorders within one small buffer, whatever the array's strides.
        pieces: Any = np.nditer(
            self._voxels,
            flags=["external_loop", "buffered"],
            op_dtypes=[self._stored],
            order="C",
            casting="same_kind",
            buffersize=_PIECE_BYTES // self._stored.itemsize,
        )
        for piece in pieces:
            yield piece.tobytes()

    def _describe(self, matrix: NDArray[Any], space: str | None, unit: str | None) -> bytes:
        *directions, origin = ("({},{},{})".format(*column) for column in matrix[:3].T.tolist())
        if unit is not None and not re.fullmatch(r"\w+", unit):
            raise ValueError(f"unit must be one word, such as 'mm' or 'um', not {unit!r}")
        kind = {"float32": "float", "float64": "double"}.get(self._stored.name, self._stored.name)
        lines = [
            "NRRD0004",
            f"type: {kind}",
            "dimension: 5",
            "sizes: {} {} {} {} {}".format(*self._voxels.shape[::-1]),
            "kinds: domain domain domain list time",
            f"space: {space}" if space else "space dimension: 3",
            f"space directions: {' '.join(directions)} none none",
            f"space origin: {origin}",
            *([f'space units: "{unit}" "{unit}" "{unit}"'] if unit else []),
            "endian: little",
            "encoding: raw",
        ]
        return "\n".join([*lines, "", ""]).encode()


def _stored_type(given: np.dtype[Any]) -> np.dtype[Any]:
    if given.kind == "b":
        return np.dtype(np.uint8)
    if given.kind in "iu":
        return np.dtype(f"<{given.kind}{given.itemsize}")
    if given.kind == "f":
        return np.dtype("<f4" if given.itemsize <= 4 else "<f8")
    raise TypeError(f"the array must hold integers, floats or booleans, not {given}")


def _checked_axes(axes: str | None, shape: tuple[int, ...]) -> str:
    if not 2 <= len(shape) <= len(_AXES) or 0 in shape:
        raise ValueError(f"the array must have 2 to 5 axes and not be empty, but its shape is {shape}")
    if axes is None and len(shape) > 3:
        raise ValueError(f"an array of shape {shape} needs axes, such as 'czyx', 'zyxc', 'tzyx' or 'tczyx'")
    axes = _AXES[-len(shape) :] if axes is None else axes.lower()
    if not len(axes) == len(set(axes)) == len(shape) or not set("xy") <= set(axes) <= set(_AXES):
        raise ValueError(
            f"axes must name each of the array's {len(shape)} axes once, with x, y and any of z, "
            f"c (channel) and t (time), not {axes!r}"
        )
    return axes
