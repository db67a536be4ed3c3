"""MetaImage, against NumPy and ITK's conventions."""

import zlib

import numpy as np
import pytest
from formats.block_writers import interleaved, metaimage_header, metaimage_space, numbers, write_metaimage
from formats.samples import OBLIQUE, VOXELS, stored, warns, write

PACKED = zlib.compress(stored())


class TestMetaImage:
    @pytest.mark.parametrize("name, dtype", [
        ("CHAR", "i1"), ("UCHAR", "u1"), ("SHORT", "i2"), ("USHORT", "u2"), ("INT", "i4"), ("UINT", "u4"),
        ("LONG", "i4"), ("ULONG", "u4"), ("LONG_LONG", "i8"), ("ULONG_LONG", "u8"), ("FLOAT_ARRAY", "f4"),
        ("DOUBLE", "f8")])
    def test_types(self, check, tmp_path, name, dtype):
        values = np.iinfo(dtype).max - VOXELS.astype(dtype) if dtype[0] == "u" else VOXELS - 50
        check(write_metaimage(tmp_path, stored(values, "<" + dtype), ElementType="MET_" + name), values)

    def test_the_matrix_lists_one_axis_after_another(self, check, tmp_path):
        path = write_metaimage(tmp_path, TransformMatrix="0 1 0 0 0 -1 1 0 0", ElementSpacing="2 3 4",
                               ElementSize="9 9 9", Offset="5 6 7", AnatomicalOrientation="ASR",
                               Modality="MET_MOD_CT")
        found = check(path, matrix=np.array([[0, 0, 4, 5], [2, 0, 0, 6], [0, -3, 0, 7], [0, 0, 0, 1]]))
        assert (found["space"], found["unit"], found["modality"], found["warnings"]) == ("LPS", "mm", "CT",
                                                                                         [])

    @pytest.mark.parametrize("names", [("Rotation", "ElementSize", "Origin"),
                                       ("Orientation", "ElementSpacing", "Position")])
    def test_synonyms(self, check, tmp_path, names):
        check(write_metaimage(tmp_path, **metaimage_space(OBLIQUE, names)), matrix=OBLIQUE)

    def test_units_and_scale(self, check, tmp_path):
        path = write_metaimage(tmp_path, DistanceUnits="cm", ElementToIntensityFunctionSlope=0.5,
                               ElementToIntensityFunctionOffset=-3)
        check(path, VOXELS * 0.5 - 3, np.diag([10, 10, 10, 1]))

    def test_two_dimensions(self, check, tmp_path):
        path = write_metaimage(tmp_path, stored(VOXELS[:, :, 0]), NDims=2, DimSize="5 4", Offset="7 8",
                               TransformMatrix="0 1 -1 0", ElementSpacing="2 3")
        check(path, VOXELS[:, :, :1], np.array([[0, -3, 0, 7], [2, 0, 0, 8], [0, 0, 1, 0], [0, 0, 0, 1]]))

    def test_time_and_channels(self, check, tmp_path):
        values = np.arange(360).reshape(5, 4, 3, 2, 3)
        data = b"".join(stored(interleaved(values[:, :, :, time])) for time in range(2))
        with_time = np.insert(np.insert(OBLIQUE, 3, 0, axis=0), 3, [0, 0, 0, 2.5, 0], axis=1)
        check(write_metaimage(tmp_path, data, NDims=4, DimSize="5 4 3 2", ElementNumberOfChannels=3,
                              **metaimage_space(with_time)), values, OBLIQUE)

    @pytest.mark.parametrize("stamps, times", [([100.5, 100.75, 101.5], [0, 0.25, 1]), ([100.5], None)])
    def test_frames_of_the_plus_toolkit_are_time(self, check, tmp_path, stamps, times):
        fields = {f"Seq_Frame{frame:04}_Timestamp": stamp for frame, stamp in enumerate(stamps)}
        found = check(write_metaimage(tmp_path, **fields), VOXELS[:, :, np.newaxis] if times else VOXELS)
        assert found["times"] == times

    @pytest.mark.parametrize("fields, data", [
        (dict(BinaryDataByteOrderMSB=True), stored(dtype=">i2")),
        (dict(BinaryDataByteOrderMSB=None, ElementByteOrderMSB="true"), stored(dtype=">i2")),
        (dict(CompressedData=True, CompressedDataSize=len(PACKED)), PACKED),
        (dict(CompressedData=True, CompressedDataSize=len(PACKED), HeaderSize=-1), b"preamble" + PACKED),
        (dict(BinaryData=False), numbers(VOXELS.T).encode()),
        (dict(HeaderSize=-1), b"preamble" + stored()),
    ], ids=lambda value: "-".join(value) if isinstance(value, dict) else "")
    def test_encodings(self, check, tmp_path, fields, data):
        assert check(write_metaimage(tmp_path, data, **fields))["warnings"] == []

    @pytest.mark.parametrize("files", [
        "my slice %02d.raw 1 3 1", "my slice %02d.raw",
        "LIST\nmy slice 01.raw\nmy slice 02.raw\nmy slice 03.raw",
        "LIST 2D\nmy slice 01.raw\nmy slice 02.raw\nmy slice 03.raw\n", "100% of it.raw"])
    def test_data_files(self, check, tmp_path, files):
        for z in range(3):
            write(tmp_path / f"my slice {z + 1:02}.raw", b"ab" + stored(VOXELS[:, :, z]))
        write(tmp_path / "100% of it.raw", b"ab" + stored())
        header = metaimage_header(HeaderSize=2, ElementDataFile=files)
        assert check(write(tmp_path / "volume.mhd", header.encode()))["warnings"] == []

    def test_fields_after_the_data_file_count(self, check, tmp_path):
        write(tmp_path / "a.raw", stored())
        header = metaimage_header(ElementDataFile="a.raw") + "ElementSpacing = 1 2 3\n"
        check(write(tmp_path / "a.mhd", header.encode()), matrix=np.diag([1, 2, 3, 1]))

    @pytest.mark.parametrize("retype", [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff# Größe\n\n" + text,
        str.upper,
        lambda text: text.replace(" ", " \t ").replace("\n", " \n").replace("\nD", "\n\n  D"),
        lambda text: text.replace(" = ", "=").lower(),
    ], ids=["crlf", "cr", "bom", "upper-case", "spaces", "lower-case"])
    def test_hand_typed_headers(self, check, tmp_path, retype):
        # The first byte is a line feed, and is not the header's.
        values = VOXELS + 9
        local = retype(metaimage_header(**metaimage_space(OBLIQUE))).encode() + stored(values)
        assert check(write(tmp_path / "no extension 頭", local), values, OBLIQUE)["warnings"] == []
        write(tmp_path / "頭-Voxels.raw", stored())
        detached = retype(metaimage_header(ElementDataFile=".\\頭-Voxels.raw"))
        check(write(tmp_path / "HEAD.MHD", detached.encode()))

    @pytest.mark.parametrize("changes, warning", [
        (dict(AnatomicalOrientation="LPI"), "left and right"), (dict(BinaryDataByteOrderMSB=None), "little"),
        (dict(ElementByteOrderMSB=True), "two byte orders"),
        (dict(ElementSpacing="1 0 1"), "spacing along y"),
        (dict(data=stored() * 2), "120 bytes")])
    def test_doubts_are_warnings(self, check, tmp_path, changes, warning):
        assert warns(check(write_metaimage(tmp_path, **changes)), warning)

    @pytest.mark.parametrize("changes, cause", [
        (dict(data=stored()[:-1]), "truncated"),
        (dict(data=PACKED[:-2], CompressedData=True), "truncated"),
        (dict(data=PACKED[:-1] + bytes([PACKED[-1] ^ 1]), CompressedData=True), "checksum"),
        (dict(data=b"", ElementDataFile=None), "ElementDataFile"),
        (dict(CompressedData=True, DimSize="9000 9000 9000"), "cannot hold"),
        (dict(CompressedData="perhaps"), "perhaps"),
        (dict(DimSize="5 4"), "DimSize"),
        (dict(NDims=7), "7 dimensions"),
        (dict(ObjectType="Tube"), "Tube"),
        (dict(ElementType="MET_STRING"), "MET_STRING"),
        (dict(ElementNumberOfChannels=0), "size 0"),
        (dict(ElementSpacing="0,5 1 1"), "0,5"),
        (dict(TransformMatrix="1 0 0 1"), "TransformMatrix"),
        (dict(TransformMatrix="1 0 0 1 0 0 0 0 1"), "parallel"),
        (dict(HeaderSize=5), "HeaderSize"),
        (dict(data=b"", ElementDataFile="absent.raw"), "absent.raw"),
        (dict(data=b"", ElementDataFile="%s%n 1 3 1"), "pattern"),
        (dict(data=b"a.raw\nb.raw\n", ElementDataFile="LIST"), "names 2 data files"),
    ], ids=lambda value: value if isinstance(value, str) else "")
    def test_bad_files(self, refused, tmp_path, changes, cause):
        refused(write_metaimage(tmp_path, **changes), cause)
