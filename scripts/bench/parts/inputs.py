"""Writes the files that disturb other viewers: a large mesh, and volumes that are not loaded yet."""

from __future__ import annotations

from pathlib import Path

import numpy as np

# The prefix tells these files from the measured volume in the server's listing.
PREFIX = "voxcast-bench-"


def write_sphere(folder: Path, triangles: int) -> int:
    """Writes a unit sphere about the origin as a binary PLY, and returns how many triangles it has."""
    rings = max(2, round((triangles / 4) ** 0.5))
    around = 2 * rings
    polar, azimuth = np.meshgrid(np.linspace(0, np.pi, rings + 1),
                                 np.linspace(0, 2 * np.pi, around, endpoint=False), indexing="ij")
    points = np.stack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], -1)
    here = np.arange(rings * around).reshape(rings, around)
    beside = np.roll(here, -1, axis=1)
    corners = np.stack([here, here + around, beside, beside, here + around, beside + around], -1)
    faces = np.zeros(2 * here.size, [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"] = 3
    faces["corners"] = corners.reshape(-1, 3)
    header = (f"ply\nformat binary_little_endian 1.0\nelement vertex {polar.size}\n"
              "property float x\nproperty float y\nproperty float z\n"
              f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
    (folder / f"{PREFIX}sphere.ply").write_bytes(
        header.encode() + points.astype("<f4").tobytes() + faces.tobytes())
    return len(faces)


def write_volumes(folder: Path, side: int, count: int) -> None:
    """Writes many headers for one file of 16-bit noise. The server takes each for a new volume."""
    voxels = np.random.default_rng(0).integers(0, 4096, side**3, np.uint16)
    voxels.astype("<u2").tofile(folder / f"{PREFIX}voxels")
    for number in range(count):
        (folder / f"{PREFIX}{number}.nhdr").write_text(
            f"NRRD0004\ntype: uint16\ndimension: 3\nsizes: {side} {side} {side}\nendian: little\n"
            f"encoding: raw\ndata file: {PREFIX}voxels\n")
