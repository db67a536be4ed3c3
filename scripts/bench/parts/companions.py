"""Makes the volumes that the everyday views show with a CT, or in its place."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from .programs import Failure
from .scan import AIR, BONE, Bytes, Floats, Scan

# The bone is divided into this many parts along x, y and z.
PARTS = (2, 2, 6)
# A voxel of the PET spans this many of the CT's along each axis.
PET_COARSENESS = 4
CHANNELS = 4
WIDEST_STACK = 512
# This is the standard deviation of a channel's values, before the negative ones become 0.
CHANNEL_SPREAD = 9000


@dataclass(frozen=True)
class Volume:
    # The voxels are indexed [z, y, x], or [channel, z, y, x].
    voxels: NDArray[Any]
    to_world: Floats

    def write_nrrd(self, path: Path) -> None:
        """Names no unit, so that the server takes the coordinates to be in the CT's own."""
        *axes, origin = (f"({','.join(map(repr, column))})" for column in self.to_world[:3].T.tolist())
        channel_axes = self.voxels.ndim - 3
        fields = {
            "type": self.voxels.dtype.name, "dimension": self.voxels.ndim,
            "sizes": " ".join(map(str, reversed(self.voxels.shape))),
            "kinds": "domain domain domain" + " list" * channel_axes, "space dimension": 3,
            "space directions": " ".join(axes) + " none" * channel_axes, "space origin": origin,
            "endian": "little", "encoding": "raw"}
        header = "".join(f"{name}: {value}\n" for name, value in fields.items())
        with path.open("wb") as file:
            file.write(f"NRRD0004\n{header}\n".encode())
            self.voxels.astype(self.voxels.dtype.newbyteorder("<"), copy=False).tofile(file)


def bone_labels(scan: Scan) -> Volume:
    """Gives the bone one label in each block of the CT's grid."""
    bone = scan.matter == BONE
    if not bone.any():
        raise Failure(f"{scan.id} has no bone to label")
    x, y, z = ((np.arange(side) * parts // side).astype(np.uint8) for side, parts in zip(scan.size, PARTS))
    labels = 1 + x + PARTS[0] * (y[:, None] + PARTS[1] * z[:, None, None])
    labels *= bone
    return Volume(labels, scan.to_world)


def body_mask(scan: Scan) -> Volume:
    """Marks the largest connected piece of matter, and the air that it encloses in each plane."""
    pieces, count = ndimage.label(scan.matter != AIR)
    if count == 0:
        raise Failure(f"{scan.id} holds only air")
    sizes = np.sum([np.bincount(plane.ravel(), minlength=count + 1) for plane in pieces], axis=0)
    body = 1 + np.argmax(sizes[1:])

    def filled(plane: NDArray[np.int32]) -> Bytes:
        # The added border joins all the air outside into one piece, which starts at the corner.
        gaps, _ = ndimage.label(np.pad(plane != body, 1, constant_values=True))
        return np.array(gaps[1:-1, 1:-1] != gaps[0, 0], np.uint8)

    with ThreadPoolExecutor() as pool:
        return Volume(np.stack(list(pool.map(filled, pieces))), scan.to_world)


def pet(scan: Scan) -> Volume:
    """Makes one round hot spot a little off the CT's middle, on a coarser grid."""
    to_world = scan.to_world * [*[PET_COARSENESS] * 3, 1]
    counts = np.ceil(scan.size / PET_COARSENESS).astype(int)
    spot = scan.at_height(scan.size * [0.55, 0.47, 0.5], 0.6) / PET_COARSENESS
    offsets = (np.indices(counts[::-1])[::-1].T - spot) @ to_world[:3, :3].T
    radii = np.linalg.norm(offsets, axis=-1).T / (scan.diagonal / 16)
    return Volume((255 * np.exp(-radii**2 / 2)).astype(np.uint8), to_world)


def stack_size(scan: Scan) -> tuple[int, int, int]:
    """A small CT gets a small stack, and every clinical one the same."""
    side = int(np.clip(scan.size.max(), 16, WIDEST_STACK))
    return side, side, side * 3 // 8


def stack(scan: Scan) -> Volume:
    """Imitates a microscope's channels with smooth noise, whose blobs grow from each channel to the next."""
    width, height, depth = stack_size(scan)
    voxels = np.empty((CHANNELS, depth, height, width), np.uint16)

    def fill(channel: int) -> None:
        # Blurring is slow, so it is done on planes of a quarter of the width, which are then enlarged.
        blur = max(1.0, (6 + 2 * channel) * width / WIDEST_STACK)
        noise = np.random.default_rng(channel).standard_normal((depth, height // 4, width // 4), np.float32)
        noise = ndimage.gaussian_filter(noise, (blur, blur / 4, blur / 4))
        noise = (noise - noise.mean()) * (CHANNEL_SPREAD / noise.std())
        for z, plane in enumerate(noise):
            enlarged = Image.fromarray(plane).resize((width, height), Image.Resampling.BICUBIC)
            voxels[channel, z] = np.clip(np.asarray(enlarged), 0, 65535)

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(CHANNELS)))
    return Volume(voxels, np.eye(4))
