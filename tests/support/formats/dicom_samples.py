"""Writers of DICOM series, on pydicom. Arrays are indexed [x, y, z], and matrices map indices to LPS."""

import itertools
import zipfile

import numpy as np
from formats.samples import RIGID, VOXELS
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

PATIENT_NAME = "Quixley^Zebedee"
PATIENT_ID = "MRN-90210-77"
SECOND = dict(SeriesInstanceUID="1.2.3.2", SeriesNumber=2, SeriesDescription="Lung")
SHORTS = VOXELS.astype("i2")
# This matrix is oblique and right-handed, so that z runs along the normal of the slices.
UPRIGHT = RIGID @ np.diag([1, 1, -1, 1])


def item(**attributes):
    return edit(Dataset(), **attributes)


def edit(dataset, **attributes):
    """Sets a dataset's attributes. A value of None removes one."""
    for keyword, value in attributes.items():
        if value is None:
            dataset.pop(keyword, None)
        else:
            setattr(dataset, keyword, value)
    return dataset


def decimals(values):
    return [f"{value:.9g}" for value in values]


def position(matrix, z):
    return decimals((matrix @ [0, 0, z, 1])[:3])


def orientation(matrix):
    return decimals(np.concatenate([axis / np.linalg.norm(axis) for axis in matrix[:3, :2].T]))


def pixel_spacing(matrix):
    return decimals(np.linalg.norm(matrix[:3, [1, 0]], axis=0))


def new_uid(numbers=itertools.count()):
    """Makes a UID from a counter, so that the fuzzer's seeds are the same in every run."""
    return uid.generate_uid(entropy_srcs=[str(next(numbers))])


def instance(sop_class=uid.CTImageStorage, **attributes):
    dataset = item(SOPClassUID=sop_class, SOPInstanceUID=new_uid(), PatientName=PATIENT_NAME,
                   PatientID=PATIENT_ID, StudyInstanceUID="1.2.3", SeriesInstanceUID="1.2.3.1",
                   SeriesNumber=1, Modality="CT")
    return edit(dataset, **attributes)


def image(values, sop_class=uid.CTImageStorage, **attributes):
    """Makes a file without a position, with a frame for each z. A fourth axis is red, green and blue."""
    bits, color = values.dtype.itemsize * 8, values.ndim == 4
    dataset = instance(sop_class, Columns=values.shape[0], Rows=values.shape[1], BitsAllocated=bits,
                       NumberOfFrames=values.shape[2] if values.shape[2] > 1 else None,
                       SamplesPerPixel=3 if color else 1, PlanarConfiguration=0 if color else None,
                       PhotometricInterpretation="RGB" if color else "MONOCHROME2")
    pixels = values.swapaxes(0, 2).tobytes()
    if values.dtype.kind == "f":
        setattr(dataset, "FloatPixelData" if bits == 32 else "DoubleFloatPixelData", pixels)
    else:
        edit(dataset, BitsStored=bits, HighBit=bits - 1, PixelRepresentation=int(values.dtype.kind == "i"))
        dataset.add_new("PixelData", "OW" if bits > 8 else "OB", pixels + b"\0" * (len(pixels) % 2))
    return edit(dataset, **attributes)


def slices(values=SHORTS, matrix=UPRIGHT, at=None, **attributes):
    """Makes a file for each z. `at` gives their z indices, where these are not 0, 1, 2 and so on."""
    return [
        edit(image(values[:, :, number : number + 1], InstanceNumber=number + 1,
                   ImagePositionPatient=position(matrix, z), ImageOrientationPatient=orientation(matrix),
                   PixelSpacing=pixel_spacing(matrix)), **attributes)
        for number, z in enumerate(range(values.shape[2]) if at is None else at)
    ]


def enhanced(values=SHORTS, matrix=UPRIGHT, at=None, sop_class=uid.EnhancedMRImageStorage, **attributes):
    """Makes one multi-frame file, whose geometry lies in functional groups."""
    shared = item(PlaneOrientationSequence=[item(ImageOrientationPatient=orientation(matrix))],
                  PixelMeasuresSequence=[item(PixelSpacing=pixel_spacing(matrix))])
    frames = [item(PlanePositionSequence=[item(ImagePositionPatient=position(matrix, z))])
              for z in (range(values.shape[2]) if at is None else at)]
    return image(values, sop_class, SharedFunctionalGroupsSequence=[shared],
                 PerFrameFunctionalGroupsSequence=frames, **attributes)


def save(path, dataset, syntax=uid.ExplicitVRLittleEndian, preamble=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.is_implicit_VR = syntax == uid.ImplicitVRLittleEndian
    dataset.is_little_endian = syntax != uid.ExplicitVRBigEndian
    if preamble:
        dataset.file_meta = edit(FileMetaDataset(), TransferSyntaxUID=syntax)
    dataset.save_as(path, write_like_original=not preamble)
    return path


def save_all(folder, datasets, name="IM{}", **options):
    for number, dataset in enumerate(datasets, 1):
        save(folder / name.format(number), dataset, **options)
    return folder


def write_series(folder, values=SHORTS, matrix=UPRIGHT, **attributes):
    """Writes `values` as one series. Readers order slices along the normal, so with a left-handed `matrix`
    the same object comes back with z reversed."""
    return save_all(folder, slices(values, matrix, **attributes))


def zipped(path, folder, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    return path
