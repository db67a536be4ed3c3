#!/usr/bin/python3
"""Times how fast voxcast loads a large DICOM series and a large .nii.gz, against pydicom and NiBabel.

Each loader is a process of its own, and reads from a warm page cache. voxcast is timed from start to exit;
the libraries are timed without Python's start or their imports.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import nibabel
import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import uid

ROOT = Path(__file__).resolve().parents[2]
SIDE = 512
SLICE_BYTES = SIDE * SIDE * 2
Voxels = NDArray[np.int16]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Case:
    name: str
    slices: int
    write: Callable[[Path, int], None]
    library: str
    load: Callable[[Path], Voxels]


def phantom(count: int) -> Iterator[Voxels]:
    """Slices like a CT's: padding, air, and a noisy body with a shell of bone."""
    random = np.random.default_rng(0)
    x, y = np.meshgrid(np.linspace(-1, 1, SIDE), np.linspace(-1, 1, SIDE), indexing="ij")
    radius = np.hypot(x, 1.3 * y)
    outside = np.hypot(x, y) > 1
    for z in range(count):
        edge = 0.75 + 0.1 * np.sin(6 * z / count)
        tissue = np.select([radius > edge, radius > edge - 0.05], [-1000, 900], 40)
        noise = 12 * random.standard_normal(tissue.shape, np.float32)
        yield np.where(outside, -2000, tissue + noise).astype(np.int16)


def write_dicom(path: Path, count: int) -> None:
    dataset = pydicom.Dataset()
    attributes = {
        "SOPClassUID": uid.CTImageStorage, "Modality": "CT",
        "StudyInstanceUID": uid.generate_uid(), "SeriesInstanceUID": uid.generate_uid(),
        "ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "PixelSpacing": [1, 1],
        "Rows": SIDE, "Columns": SIDE, "SamplesPerPixel": 1, "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 16, "BitsStored": 16, "HighBit": 15, "PixelRepresentation": 1,
    }
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)
    dataset.is_little_endian, dataset.is_implicit_VR = True, False
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    path.mkdir()
    for z, plane in enumerate(phantom(count)):
        dataset.SOPInstanceUID = uid.generate_uid()
        dataset.ImagePositionPatient = [0, 0, z]
        dataset.PixelData = plane.tobytes(order="F")
        dataset.save_as(path / f"IM{z}", write_like_original=False)


def write_nifti(path: Path, count: int) -> None:
    voxels = np.empty((SIDE, SIDE, count), np.int16, order="F")
    for z, plane in enumerate(phantom(count)):
        voxels[:, :, z] = plane
    nibabel.Nifti1Image(voxels, np.eye(4)).to_filename(path)


def load_dicom(path: Path) -> Voxels:
    datasets = [pydicom.dcmread(file) for file in path.iterdir()]
    datasets.sort(key=lambda dataset: float(dataset.ImagePositionPatient[2]))
    return np.stack([dataset.pixel_array for dataset in datasets])


def load_nifti(path: Path) -> Voxels:
    return np.asanyarray(nibabel.load(path).dataobj)


def time_load(load: Callable[[Path], Voxels], path: Path) -> Cost:
    start = time.perf_counter()
    load(path)
    seconds = time.perf_counter() - start
    status = Path("/proc/self/status").read_text()
    return Cost(seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024)


def in_new_process(work: Callable[..., Result], *arguments: object) -> Result:
    """Keeps this process small: a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def time_program(*command: str | Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        log = process.stderr.read() if process.stderr else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"voxcast {command[1]} failed: {log}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024)


def measure(case: Case, binary: Path, folder: Path, repeats: int) -> None:
    path, view = folder / case.name, folder / "view.json"
    in_new_process(case.write, path, case.slices)
    view.write_text('{"size": [16, 16], "level": 0}')
    loaders: dict[str, Callable[[], Cost]] = {
        case.library: lambda: in_new_process(time_load, case.load, path),
        "voxcast info": lambda: time_program(binary, "info", path),
        "voxcast render": lambda: time_program(binary, "render", path, "--backend=cpu", "--view", view,
                                               "-o", folder / "tiny.png"),
    }
    rounds = [{name: loader() for name, loader in loaders.items()} for _ in range(repeats)]
    best = {name: min(costs[name].seconds for costs in rounds) for name in loaders}
    voxel_bytes = case.slices * SLICE_BYTES
    print(f"\n{case.name}: {SIDE} x {SIDE} x {case.slices} int16, {voxel_bytes / 2**20:.0f} MiB")
    print(f"{'':16}{'seconds':>9}{'speed-up':>10}{'peak MiB':>10}{'peak/voxels':>13}")
    for name, seconds in best.items():
        peak = max(costs[name].peak_bytes for costs in rounds)
        print(f"{name:16}{seconds:9.2f}{best[case.library] / seconds:10.2f}{peak / 2**20:10.0f}"
              f"{peak / voxel_bytes:13.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of slices")
    parser.add_argument("--repeats", type=int, default=3, help="the best time and the worst peak are shown")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/voxcast")
    options = parser.parse_args()
    if options.scale * 2000 < 2 or options.repeats < 1:
        parser.error("--scale must be at least 0.001, and --repeats at least 1")
    for case in [Case("series", round(2000 * options.scale), write_dicom, "pydicom", load_dicom),
                 Case("volume.nii.gz", round(2048 * options.scale), write_nifti, "NiBabel", load_nifti)]:
        with tempfile.TemporaryDirectory() as folder:
            measure(case, options.binary, Path(folder), options.repeats)


if __name__ == "__main__":
    main()
