"""NRRD, against NumPy."""

import bz2
import gzip

import numpy as np
import pytest
from formats.samples import OBLIQUE, VOXELS, nrrd_header, nrrd_space, stored, warns, write, write_nrrd


class TestNrrd:
    @pytest.mark.parametrize("order", ["little", "big"])
    @pytest.mark.parametrize("name, dtype", [
        ("signed char", "i1"), ("uchar", "u1"), ("signed short int", "i2"), ("unsigned short", "u2"),
        ("int", "i4"), ("uint32_t", "u4"), ("long long", "i8"), ("ulonglong", "u8"), ("float", "f4"),
        ("double", "f8")])
    def test_types(self, check, tmp_path, name, dtype, order):
        dtype = np.dtype(dtype).newbyteorder(order)
        values = np.iinfo(dtype).max - VOXELS.astype(dtype) if dtype.kind == "u" else VOXELS - 50
        check(write_nrrd(tmp_path, stored(values, dtype), type=name, endian=order), values)

    @pytest.mark.parametrize("fields, data", [
        (dict(encoding="gz"), gzip.compress(stored()) + bytes(9)),
        (dict(encoding="bzip2"), bz2.compress(stored()[:33]) + bz2.compress(stored()[33:])),
        (dict(encoding="hex"), stored().hex("\n", 7).encode()),
        (dict(encoding="text", endian=None), ", ".join(f"{v:+.2e}" for v in VOXELS.ravel("F")).encode()),
        (dict(line_skip=2, byte_skip=3), b"one\n\nabc" + stored()),
        (dict(byte_skip=-1), b"preamble" + stored()),
        (dict(encoding="gzip", line_skip=1, byte_skip=3), b"one\n" + gzip.compress(b"abc" + stored())),
        (dict(encoding="gzip", byte_skip=-1), gzip.compress(b"preamble" + stored())),
    ], ids=lambda value: "-".join(map(str, value.values())) if isinstance(value, dict) else "")
    def test_encodings_and_skips(self, check, tmp_path, fields, data):
        assert check(write_nrrd(tmp_path, data, **fields))["warnings"] == []

    @pytest.mark.parametrize("files", ["z%03d.raw 12 8 -2", "LIST 2\nz012.raw\nz010.raw\nz008.raw"])
    def test_a_file_for_each_slice(self, check, tmp_path, files):
        for z in range(3):
            write(tmp_path / f"z{12 - 2 * z:03}.raw", b"ab" + stored(VOXELS[:, :, z]))
        check(write(tmp_path / "volume.nhdr", nrrd_header(byte_skip=2, data_file=files).encode()))

    @pytest.mark.parametrize("space, signs", [
        ("left-posterior-superior", [1, 1]), ("RAS", [-1, -1]), ("left-anterior-superior", [1, -1])])
    def test_patient_spaces_become_lps(self, check, tmp_path, space, signs):
        path = write_nrrd(tmp_path, **nrrd_space(np.diag([*signs, 1, 1]) @ OBLIQUE, space))
        found = check(path, matrix=OBLIQUE)
        assert (found["space"], found["unit"], found["warnings"]) == ("LPS", "mm", [])

    def test_patient_space_becomes_millimetres(self, check, tmp_path):
        path = write_nrrd(tmp_path, **nrrd_space(OBLIQUE), space_units='"cm" "cm" "cm"')
        assert check(path, matrix=np.diag([10, 10, 10, 1]) @ OBLIQUE)["unit"] == "mm"

    def test_spacings_keep_their_unit(self, check, tmp_path):
        path = write_nrrd(tmp_path, spacings="0.5 -2 300", units='"microns" "µm" "nm"',
                          axis_mins="1 nan nan", centers="cell cell cell")
        matrix = np.diag([0.5, -2, 0.3, 1])
        matrix[0, 3] = 1.25
        found = check(path, matrix=matrix)
        assert (found["space"], found["unit"]) == (None, "um")

    def test_one_slice_in_space(self, check, tmp_path):
        path = write_nrrd(tmp_path, stored(VOXELS[:, :, 0]), dimension=2, sizes="5 4", space="LPS",
                          space_directions="(0,2,0) (0,0,3)")
        check(path, VOXELS[:, :, :1], np.array([[0, 0, 1, 0], [2, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 1]]))

    @pytest.mark.parametrize("order, fields", [
        ("cxyz", dict(kinds="RGB-color domain domain domain")),
        ("cxyz", dict()),
        ("xyzc", dict(space="LPS", space_directions="(1,0,0) (0,1,0) (0,0,1) none")),
        ("xyzt", dict()),
        ("txyz", dict(kinds="time space space space")),
        ("xyzt", dict(space_dimension=4, space_directions="(1,0,0,0) (0,1,0,0) (0,0,1,0) (0,0,0,2)")),
        ("xcytz", dict(kinds="domain vector domain time domain"))])
    def test_channel_and_time_axes(self, check, tmp_path, order, fields):
        sizes = [dict(x=5, y=4, z=3, t=2, c=3)[axis] for axis in order]
        values = np.arange(np.prod(sizes)).reshape(sizes)
        path = write_nrrd(tmp_path, stored(values), dimension=len(order), sizes=" ".join(map(str, sizes)),
                          **fields)
        absent = [axis for axis in "tc" if axis not in order]
        check(path, np.einsum(f"{order}{''.join(absent)}->xyztc", values.reshape(sizes + [1] * len(absent))))

    @pytest.mark.parametrize("retype", [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        str.upper,
        lambda text: text.replace(" ", " \t ").replace(":", " :").replace(",", " , ").replace("\n", " \n"),
        lambda text: text.replace(": ", ":").replace("\ns", "\n# Größe: 5\nkey: a:=b\n  s"),
    ], ids=["crlf", "cr", "bom", "upper-case", "spaces", "comments"])
    def test_hand_typed_headers(self, check, tmp_path, retype):
        header = nrrd_header(**nrrd_space(OBLIQUE))
        attached = write(tmp_path / "Schädel 頭.NRRD", retype(header + "\n").encode() + stored())
        assert check(attached, matrix=OBLIQUE)["warnings"] == []
        write(tmp_path / "頭-voxels.raw", stored())
        detached = retype(header + "\ndata file: .\\頭-voxels.raw")
        check(write(tmp_path / "HEAD.NHDR", detached.encode()), matrix=OBLIQUE)

    def test_gzip_headers_at_every_place_in_a_read(self, check, tmp_path):
        # These gzip members have an extra field, as bgzip's do. One lies across the end of each read.
        values = np.arange(20000).reshape((50, 40, 10), order="F") % 251
        members = [gzip.compress(bytes([value])) for value in values.ravel("F")]
        data = b"".join(b"\x1f\x8b\x08\x1c" + member[4:10] + b"\6\0BC\2\0\0\0name\0notes\0" + member[10:]
                        for member in members)
        check(write_nrrd(tmp_path, data, type="uchar", sizes="50 40 10", encoding="gzip"), values)

    @pytest.mark.parametrize("line, modality", [
        ("modality:=DWMRI", "MR"), ("Modality:=PET", "PT"), ("0008|0060:=CT", "CT"), ("modality:=", None)])
    def test_modality(self, info, tmp_path, line, modality):
        path = write(tmp_path / "a.nrrd", f"{nrrd_header()}{line}\n\n".encode() + stored())
        assert info(path)["modality"] == modality

    @pytest.mark.parametrize("places, expected", [
        ("Segment0_Layer:=1\nSegment0_LabelValue:=3\nSegment1_Layer:=0\nSegment1_LabelValue:=7\n",
         [(1, 3), (0, 7)]),
        ("", [(0, 1), (1, 1)])], ids=["shared-layers", "a-layer-each"])
    def test_slicer_segmentation(self, check, tmp_path, places, expected):
        layers = np.stack([VOXELS % 8, VOXELS % 4])
        space = nrrd_space(OBLIQUE)
        space["space_directions"] = "none " + space["space_directions"]
        header = nrrd_header(dimension=4, sizes="2 5 4 3", kinds="list domain domain domain", **space)
        header += "Segment0_Name:=Größe: left\nSegment0_Color:=1 0.5 0\nSegment1_ID:=Segment_2\n" + places
        path = write(tmp_path / "a.seg.nrrd", f"{header}\n".encode() + stored(layers))
        labels = check(path, np.moveaxis(layers, 0, -1)[:, :, :, np.newaxis], OBLIQUE)["labels"]
        assert [(label["channel"], label["label"]) for label in labels] == expected
        assert [(label["name"], label["color"]) for label in labels] == [
            ("Größe: left", [1, 0.5, 0]), ("Segment_2", None)]

    def test_segmentation_without_its_layer(self, info, tmp_path):
        header = nrrd_header() + "Segment0_Name:=a\nSegment0_Layer:=1\n\n"
        found = info(write(tmp_path / "a.nrrd", header.encode() + stored()))
        assert found["labels"] == [] and warns(found, "layers that it lacks")
        assert info(write_nrrd(tmp_path))["labels"] is None

    @pytest.mark.parametrize("changes, warning", [
        (dict(spacing="1 2 3"), '"spacing"'), (dict(endian=None), "little"),
        (dict(spacings="1 0 1"), "spacing along y"), (dict(data=stored() * 2), "120 bytes")])
    def test_doubts_are_warnings(self, check, tmp_path, changes, warning):
        assert warns(check(write_nrrd(tmp_path, **changes)), warning)

    @pytest.mark.parametrize("changes, cause", [
        (dict(data=stored()[:-1]), "truncated"),
        (dict(data=bz2.compress(stored())[:-5], encoding="bzip2"), "truncated"),
        (dict(data=b"11 " * 59, encoding="ascii"), "truncated"),
        (dict(data=b"1,5 " * 60, encoding="ascii"), "more numbers"),
        (dict(data=b"70000 " * 60, encoding="ascii"), "70000"),
        (dict(data=b"0g" * 120, encoding="hex"), "hexadecimal"),
        (dict(encoding="gzip"), "corrupt"),
        (dict(encoding="bzip2"), "corrupt"),
        (dict(encoding="gzip", sizes="9000 9000 9000"), "cannot hold"),
        (dict(encoding="bzip2", sizes="9000 9000 9000"), "cannot hold"),
        (dict(sizes="1073741824 1073741824 16"), "more data than any file"),
        (dict(sizes="5 0 3"), "size 0"),
        (dict(sizes="5 4"), "sizes"),
        (dict(sizes=None), "sizes"),
        (dict(dimension=99), "dimension"),
        (dict(type="block"), "block"),
        (dict(encoding="zrl"), "zrl"),
        (dict(spacings="0,5 1 1"), "0,5"),
        (dict(space="upside-down"), "upside-down"),
        (dict(space="LPS", space_directions="(1,0,0) (2,0,0) (0,0,1)"), "parallel"),
        (dict(space="LPS", space_directions="(0,5,0,0) (0,1,0) (0,0,1)"), "space directions"),
        (dict(line_skip=2**62), "truncated"),
        (dict(byte_skip=2**63 - 1), "cannot start"),
        (dict(data_file="absent.raw"), "absent.raw"),
        (dict(data_file="%s%n 1 3 1"), "pattern"),
        (dict(data_file="%d 1 2000000000 1"), "must number"),
        (dict(data_file="%d 1 7 1"), "evenly"),
    ], ids=lambda value: value if isinstance(value, str) else "")
    def test_bad_files(self, refused, tmp_path, changes, cause):
        refused(write_nrrd(tmp_path, **changes), cause)
