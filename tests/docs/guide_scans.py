"""Writes the folder of scans that the guides name: a torso made from formulas, so that answers are known.

The three volumes differ in format, grid and axis order, and agree only in the world (LPS millimetres).
"""

import nibabel
import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid

CT_SIZE = (80, 60, 41)
CT_SPACING = 4
LIVER_HU = 100
HOT_SPOT = (-60, -10, 0)
HOT_SPOT_VALUE = 9


def grid(size, spacing):
    """The x, y and z of a grid that is centred on the origin, for arrays indexed [x, y, z]."""
    return np.meshgrid(*[(np.arange(n) - (n - 1) / 2) * spacing for n in size], indexing="ij", sparse=True)


def ellipsoid(points, centre, radii):
    """Is 1 inside and 0 outside, with an edge that is a few millimetres wide."""
    radius = np.sqrt(sum(((p - c) / r) ** 2 for p, c, r in zip(points, centre, radii)))
    return np.clip(0.5 + (1 - radius) * min(radii) / 8, 0, 1)


def organs(points):
    return {
        5: ellipsoid(points, (-50, -10, 0), (50, 50, 55)),
        1: ellipsoid(points, (65, 10, 0), (25, 35, 40)),
    }


def hounsfield_units(points):
    x, y, z = points
    body = ellipsoid(points, (0, 0, 0), (145, 105, np.inf))
    spine = ellipsoid(points, (0, 68, 0), (18, 18, np.inf))
    ring = np.hypot(x / 125, y / 85) - 1
    ribs = ellipsoid((ring * 100, (z + y / 8) % 32 - 16), (0, 0), (7, 7))
    soft_tissue = -1000 + 1040 * body + (LIVER_HU - 40) * sum(organs(points).values())
    return soft_tissue + 900 * np.maximum(spine, ribs)


def write_ct(folder):
    folder.mkdir(parents=True)
    x, y, z = points = grid(CT_SIZE, CT_SPACING)
    voxels = hounsfield_units(points).round().astype(np.int16)
    image = Dataset()
    image.file_meta = FileMetaDataset()
    image.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    image.is_little_endian, image.is_implicit_VR = True, False
    image.SOPClassUID, image.Modality = CTImageStorage, "CT"
    image.StudyInstanceUID, image.SeriesInstanceUID = generate_uid(), generate_uid()
    image.Columns, image.Rows = CT_SIZE[:2]
    image.PixelSpacing, image.ImageOrientationPatient = [CT_SPACING] * 2, [1, 0, 0, 0, 1, 0]
    image.SamplesPerPixel, image.PhotometricInterpretation = 1, "MONOCHROME2"
    image.BitsAllocated, image.BitsStored, image.HighBit, image.PixelRepresentation = 16, 16, 15, 1
    for number, height in enumerate(z.flat):
        image.SOPInstanceUID = generate_uid()
        image.ImagePositionPatient = [x.min(), y.min(), height]
        image.PixelData = voxels[:, :, number].T.tobytes()
        image.save_as(folder / f"{number}.dcm", write_like_original=False)


def write_nifti(path, size, spacing, formula):
    """NIfTI is RAS, so its x and y run against those of the world."""
    x, y, z = grid(size, spacing)
    affine = nibabel.affines.from_matvec(np.eye(3) * spacing, [x.min(), y.min(), z.min()])
    nibabel.Nifti1Image(formula((-x, -y, z)), affine).to_filename(path)


def uptake(points):
    body = ellipsoid(points, (0, 0, 0), (145, 105, np.inf))
    return (body + (HOT_SPOT_VALUE - 1) * ellipsoid(points, HOT_SPOT, (18, 18, 18))).astype(np.float32)


def labels(points):
    return sum(label * (inside > 0.5) for label, inside in organs(points).items()).astype(np.uint8)


def write_scans(folder):
    write_ct(folder / "ct")
    write_nifti(folder / "pet.nii.gz", (51, 39, 27), 6, uptake)
    write_nifti(folder / "organs.nii.gz", CT_SIZE, CT_SPACING, labels)
