"""Seeds of the formats that are a header and a block of numbers."""

import bz2
import gzip
import zlib

import nibabel
import numpy as np
from formats import block_writers as writers
from formats.samples import OBLIQUE, VOXELS, nrrd_header, nrrd_space, stored, write, write_nifti, write_nrrd

COLORS = np.arange(180, dtype="u1").reshape(5, 4, 3, 3)
TEXT = writers.numbers(VOXELS.T).encode()


def write_slices(folder):
    for z in range(3):
        write(folder / f"z{z}.raw", b"ab" + stored(VOXELS[:, :, z]))


def nrrd(folder):
    yield write_nrrd(folder, **nrrd_space(OBLIQUE, "RAS"), space_units='"cm" "mm" "um"')
    yield write_nrrd(folder, spacings="1 nan 3", axis_mins="0 1 2", axis_maxs="4 5 6",
                     centers="cell node cell")
    yield write_nrrd(folder, dimension=5, sizes="3 5 2 1 2", kinds="RGB-color domain domain domain time")
    for encoding, data in dict(gzip=gzip.compress(stored(), mtime=0), bzip2=bz2.compress(stored())).items():
        yield write_nrrd(folder, data, encoding=encoding, byte_skip=-1, endian="big")
    yield write_nrrd(folder, b"skipped\n" + TEXT, encoding="ascii", line_skip=1)
    yield write_nrrd(folder, stored().hex().encode(), encoding="hex")
    segments = "Segment0_Name:=a\nSegment0_Color:=1 0 0\n"
    segments += "Segment0_Layer:=0\nSegment0_LabelValue:=3\nmodality:=CT\n\n"
    yield write(folder / "a.seg.nrrd", (nrrd_header() + segments).encode() + stored())
    for files in ["z%d.raw 0 2 1", "LIST\nz0.raw\nz1.raw\nz2.raw"]:
        write_slices(folder)
        yield write(folder / "a.nhdr", nrrd_header(byte_skip=2, data_file=files).encode())


def nifti(folder):
    for name in ["a.nii", "a.nii.gz"]:
        yield write_nifti(folder / name, np.arange(120, dtype="f4").reshape(5, 3, 2, 2, 2))
    yield write_nifti(folder / "a.nii", kind=nibabel.Nifti2Image, order=">")
    for kind in [nibabel.Nifti1Pair, nibabel.Nifti2Pair, nibabel.AnalyzeImage]:
        yield write_nifti(folder / "a.hdr", kind=kind)


def raw(folder):
    yield write(folder / "a_5x4x3_int16.raw", stored())
    yield write(folder / "a_5x4x3_int16.raw.gz", gzip.compress(stored(), mtime=0))
    yield write(folder / "a5x4x3.dat", stored())
    yield write(folder / "cube.raw", bytes(27))


def metaimage(folder):
    yield writers.write_metaimage(folder, **writers.metaimage_space(OBLIQUE), DistanceUnits="cm",
                                  HeaderSize=-1)
    yield writers.write_metaimage(folder, zlib.compress(stored()), CompressedData=True, CompressedDataSize=9)
    yield writers.write_metaimage(folder, TEXT, BinaryData=False, ElementToIntensityFunctionSlope=2)
    yield writers.write_metaimage(folder, NDims=4, DimSize="5 2 1 2", ElementNumberOfChannels=3)
    for files in ["z%d.raw 0 2 1", "LIST 2D\nz0.raw\nz1.raw\nz2.raw"]:
        write_slices(folder)
        yield write(folder / "a.mhd", writers.metaimage_header(HeaderSize=2, ElementDataFile=files).encode())


def mrc(folder):
    # The default label holds the time of day, which would make the seeds differ between runs.
    plain = dict(label=b"")
    for dtype in ["i1", ">i2", "u2", "f2", ">f2", "f4"]:
        yield writers.write_mrc(folder / "a.mrc", VOXELS.astype(dtype), origin=(1, 2, 3), **plain)
    for mode in [16, 101]:
        yield writers.write_mrc(folder / "a.rec", mode=mode, nx=3, **writers.imod_flags(1), **plain)
    yield writers.write_mrc(folder / "a.map", extended=80, cellb=(70, 100, 120), mapc=2, mapr=1, nxstart=3,
                            **plain)
    yield writers.write_mrc(folder / "a.mrcs", COLORS.astype("i2"), **plain)


def npy(folder):
    for array in [VOXELS.astype(">i2"), VOXELS.T.astype("f2"), VOXELS[0] > 9, COLORS,
                  COLORS.reshape(2, 3, 1, 5, 6)]:
        np.save(folder / "a.npy", array)
        yield folder / "a.npy"


def vtk(folder):
    for encoding in ["ASCII", "BINARY"]:
        yield write(folder / "a.vtk", writers.legacy_vtk(encoding, grid="EXTENT 1 5 0 3 0 2\nSPACING 1 2 3"))
        body = b"FIELD f 1\nnotes 1 1 string\n\xc2ab\n" + b"METADATA\nCOMPONENT_NAMES\na%20b\n\n".join([
            writers.legacy_array("COLOR_SCALARS a 3", COLORS % 2, encoding, "u1"),
            writers.legacy_array("FIELD f 1\nb 1 60 short", VOXELS, encoding),
            writers.legacy_array("VECTORS c char", COLORS, encoding, "i1")])
        yield write(folder / "a.vtk", writers.legacy_vtk(encoding, body, "DIMENSIONS 6 5 4", "CELL_DATA 60"))


def vti(folder):
    grid = 'Origin="5 6 7" Spacing="2 3 4" Direction="0 0 1 1 0 0 0 -1 0"'
    for mode in ["ascii", "binary", "raw", "base64"]:
        yield write(folder / "a.vti",
                    writers.vti(dict(a=COLORS), dict(b=COLORS[1:, 1:, 1:, 0]), mode, grid=grid))
        yield write(folder / "a.vti",
                    writers.vti(mode=mode, compressor="ZLib", order=">", bits=64, active="density"))
    for compressor in writers.COMPRESSORS:
        yield write(folder / "a.vti", writers.vti(compressor=compressor))
