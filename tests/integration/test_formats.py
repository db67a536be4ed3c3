"""Raw, NRRD, NIfTI and Analyze through `voxcast info`, against NumPy, NiBabel and the public corpus."""

import bz2
import gzip
import json
import os
import struct

import nibabel
import numpy as np
import pytest

# Indexed [x, y, z]. Every value differs, so that any flip or swap of axes shows.
VOXELS = np.arange(60).reshape((5, 4, 3), order="F") * 2 + 1
# Index to LPS: oblique, sheared and left-handed.
OBLIQUE = np.array([[0.5, 2, 0.25, 10], [1, -0.5, 0, -20], [0, 0.25, 3, 30], [0, 0, 0, 1]])
# Index to LPS without shear, as a qform needs.
RIGID = np.array([[0, 1.2, -2.4, 10], [1, 0, 0, -20], [0, 1.6, 1.8, 30], [0, 0, 0, 1]])
FLIP_RAS = np.diag([-1, -1, 1, 1])
TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"]


@pytest.fixture
def info(cli):
    def describe(path, *options, at=()):
        probes = ["--probe=" + ",".join(str(float(value)) for value in point) for point in at]
        result = cli("info", str(path), "--json", *options, *probes)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return describe


@pytest.fixture
def check(info):
    """Asserts that a file holds `values`, indexed [x, y, z, time, channel], at `matrix`."""

    def compare(path, values=VOXELS, matrix=np.eye(4), options=()):
        values = values.reshape(values.shape + (1,) * (5 - values.ndim)).astype(float)
        last = np.array(values.shape[:3]) - 1
        corners = [last * corner for corner in np.ndindex(2, 2, 2)]
        found = info(path, *options, at=[(matrix @ [*corner, 1])[:3] for corner in corners])
        assert [*found["size"], found["timepoints"], found["channels"]] == list(values.shape)
        np.testing.assert_allclose(found["indexToWorld"], matrix, atol=1e-6 * np.abs(matrix[:3]).max())
        finite = values[np.isfinite(values)]
        np.testing.assert_allclose([*found["range"], found["mean"]],
                                   [finite.min(), finite.max(), finite.mean()], rtol=1e-6)
        for corner, probe in zip(corners, found["probes"], strict=True):
            expected = [value if np.isfinite(value) else None for value in values[(*corner, 0)]]
            assert probe["values"] == pytest.approx(expected, rel=1e-6, abs=0)
        return found

    return compare


@pytest.fixture
def refused(cli):
    def expect_failure(path, cause, *options):
        result = cli("info", str(path), "--json", *options)
        assert (result.returncode, result.stdout) == (1, "")
        [line] = result.stderr.splitlines()
        assert path.name in line and cause in line

    return expect_failure


def warns(found, words):
    return any(words in warning for warning in found["warnings"])


def stored(values=VOXELS, dtype="<i2"):
    return values.astype(dtype).tobytes(order="F")


def write(path, content):
    path.write_bytes(content)
    return path


def nrrd_header(**changes):
    """The header of VOXELS. An underscore in a field's name stands for a space, and None removes it."""
    fields = dict(type="short", dimension=3, sizes="5 4 3", endian="little", encoding="raw") | changes
    lines = [f"{name.replace('_', ' ')}: {value}\n" for name, value in fields.items() if value is not None]
    return "NRRD0005\n" + "".join(lines)


def write_nrrd(folder, data=stored(), **changes):
    return write(folder / "volume.nrrd", nrrd_header(**changes).encode() + b"\n" + data)


def nrrd_space(matrix, space="left-posterior-superior"):
    vectors = ["({},{},{})".format(*column) for column in matrix[:3].T]
    return dict(space=space, space_directions=" ".join(vectors[:3]), space_origin=vectors[3])


def write_nifti(path, values=VOXELS.astype("i2"), matrix=OBLIQUE, kind=nibabel.Nifti1Image, order="<"):
    image = kind(values, FLIP_RAS @ matrix, kind.header_class(endianness=order))
    image.set_data_dtype(values.dtype)
    image.to_filename(path)
    return path


def edit_nifti(path, **fields):
    """Sets header fields without NiBabel's checks."""
    content = path.read_bytes()
    header = nibabel.Nifti1Header(content[:348], check=False)
    for name, value in fields.items():
        header[name] = value
    return write(path, header.binaryblock + content[348:])


@pytest.mark.parametrize("folder", ["analyze", "nifti", "nrrd", "showcase", "volume-render"])
def test_corpus_matches_independent_readers(info, corpus, folder):
    entries = json.loads((corpus / "expected.json").read_text())
    entries = [entry for entry in entries if entry["path"].startswith(folder + "/")]
    assert entries
    for entry in entries:
        path, probes = entry["path"], entry.get("probes", [])
        found = info(corpus / path, at=[probe["world"] for probe in probes])
        for field in ["size", "channels", "timepoints", "unit"]:
            assert found[field] == entry[field], (path, field)
        for spacing, expected in zip(found["spacing"], entry["spacing"], strict=True):
            assert expected is None or spacing == pytest.approx(expected, rel=1e-5), path
        assert found["range"] == pytest.approx(entry["range"], rel=1e-6), path
        assert found["mean"] == pytest.approx(entry["mean"], rel=1e-6), path
        values = [probe["values"][0] for probe in found.get("probes", [])]
        assert values == pytest.approx([probe["value"] for probe in probes], rel=1e-6), path


class TestRaw:
    @pytest.mark.parametrize("dtype", TYPES)
    def test_layout_from_options(self, check, tmp_path, dtype):
        path = write(tmp_path / "scan", stored(dtype=dtype))
        found = check(path, options=["--raw-size=5x4x3", f"--raw-type={dtype}"])
        assert (found["unit"], found["space"], found["warnings"]) == (None, None, [])

    @pytest.mark.parametrize("name", ["foot_5x4x3_uint16.raw", "FUß-UINT16-5X4X3.RAW", "a5x4x3.uint16.dat"])
    def test_layout_from_name(self, check, tmp_path, name):
        assert check(write(tmp_path / name, stored()))["warnings"] == []

    def test_gzipped(self, check, tmp_path):
        check(write(tmp_path / "foot_5x4x3_uint16.raw.gz", gzip.compress(stored())))

    def test_voxels_that_begin_like_gzip(self, check, tmp_path):
        values = np.array([0x1F, 0x8B, 8, 0]).reshape(4, 1, 1)
        check(write(tmp_path / "a_4x1x1_uint8.raw", stored(values, "u1")), values)

    def test_guesses_warn(self, check, tmp_path):
        cube = VOXELS[:3, :3, :3]
        assert warns(check(write(tmp_path / "cube.raw", stored(cube, "u1")), cube), "guessed 3x3x3")
        assert warns(check(write(tmp_path / "foot_5x4x3.raw", stored())), "uint16")

    @pytest.mark.parametrize("name, length", [
        ("scan.raw", 60), ("empty.raw", 0), ("notes.txt", 27), ("short_5x4x3_uint8.raw", 59),
        ("long_5x4x3_uint8.raw", 120), ("wraps_4294967296x4294967296x1_uint8.raw", 0)])
    def test_unknown_or_wrong_layout(self, refused, tmp_path, name, length):
        refused(write(tmp_path / name, bytes(length)), "--raw-size")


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
        lambda text: "\ufeff" + text,
        str.upper,
        lambda text: text.replace(" ", " \t ").replace(":", " :").replace(",", " , ").replace("\n", " \n"),
        lambda text: text.replace(": ", ":").replace("\ns", "\n# Größe: 5\nkey: a:=b\n  s"),
    ], ids=["crlf", "bom", "upper-case", "spaces", "comments"])
    def test_hand_typed_headers(self, check, tmp_path, retype):
        header = nrrd_header(**nrrd_space(OBLIQUE))
        attached = write(tmp_path / "Schädel 頭.NRRD", retype(header + "\n").encode() + stored())
        assert check(attached, matrix=OBLIQUE)["warnings"] == []
        write(tmp_path / "頭-voxels.raw", stored())
        detached = retype(header + "\ndata file: .\\頭-voxels.raw")
        check(write(tmp_path / "HEAD.NHDR", detached.encode()), matrix=OBLIQUE)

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


class TestNifti:
    @pytest.mark.parametrize("order", "<>")
    @pytest.mark.parametrize("kind, name", [
        (nibabel.Nifti1Image, "a.nii"), (nibabel.Nifti1Image, "a.nii.gz"), (nibabel.Nifti2Image, "a.nii"),
        (nibabel.Nifti1Pair, "a.hdr"), (nibabel.Nifti1Pair, "a.img"), (nibabel.Nifti1Pair, "a.hdr.gz"),
        (nibabel.Nifti2Pair, "a.img.gz"), (nibabel.Nifti1Pair, "KÖPFE.HDR")])
    def test_containers(self, check, tmp_path, kind, name, order):
        found = check(write_nifti(tmp_path / name, kind=kind, order=order), matrix=OBLIQUE)
        assert (found["space"], found["unit"], found["warnings"]) == ("LPS", None, [])

    @pytest.mark.parametrize("dtype", TYPES)
    def test_types(self, check, tmp_path, dtype):
        values = VOXELS.astype(dtype)
        values = np.iinfo(dtype).max - values if dtype.startswith("u") else -values
        check(write_nifti(tmp_path / "a.nii", values, order=">"), values, OBLIQUE)

    @pytest.mark.parametrize("name", ["no-extension", "misnamed.nrrd", "misnamed.raw", "not-gzipped.nii.gz"])
    def test_recognised_by_content(self, check, tmp_path, name):
        check(write_nifti(tmp_path / "a.nii").rename(tmp_path / name), matrix=OBLIQUE)

    def test_extensions_are_passed_over(self, check, tmp_path):
        image = nibabel.Nifti1Image(VOXELS.astype("i2"), FLIP_RAS @ OBLIQUE)
        image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"x" * 5000))
        image.to_filename(tmp_path / "a.nii.gz")
        check(tmp_path / "a.nii.gz", matrix=OBLIQUE)

    def test_time_and_channels(self, check, tmp_path):
        values = np.arange(360, dtype="f4").reshape(5, 4, 3, 2, 3)
        check(write_nifti(tmp_path / "a.nii.gz", values), values, OBLIQUE)

    @pytest.mark.parametrize("components", ["RGB", "RGBA"])
    def test_colour_is_channels_and_is_not_scaled(self, check, tmp_path, components):
        values = np.arange(60 * len(components), dtype="u1").reshape(5, 4, 3, 1, -1)
        packed = values.view([(name, "u1") for name in components]).reshape(5, 4, 3)
        check(edit_nifti(write_nifti(tmp_path / "a.nii", packed), scl_slope=2), values, OBLIQUE)

    @pytest.mark.parametrize("slope, intercept, expected", [
        (0, 5, VOXELS), (np.nan, np.nan, VOXELS), (2, np.nan, VOXELS * 2), (-0.01, 3, 3 - VOXELS * 0.01)])
    def test_scaling(self, check, tmp_path, slope, intercept, expected):
        path = edit_nifti(write_nifti(tmp_path / "a.nii"), scl_slope=slope, scl_inter=intercept)
        check(path, expected, OBLIQUE)

    @pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
    def test_values_that_are_not_finite_are_left_out(self, check, tmp_path, scale):
        values = (VOXELS * scale).astype("f4")
        values[0, 0, 0], values[4, 0, 0], values[4, 3, 2] = np.nan, np.inf, -np.inf
        check(write_nifti(tmp_path / "a.nii", values), values, OBLIQUE)

    @pytest.mark.parametrize("code, millimetres", [(1, 1000), (2 | 8, 1), (3, 0.001)])
    def test_units_become_millimetres(self, check, tmp_path, code, millimetres):
        path = edit_nifti(write_nifti(tmp_path / "a.nii"), xyzt_units=code)
        assert check(path, matrix=np.diag([millimetres] * 3 + [1]) @ OBLIQUE)["unit"] == "mm"

    @pytest.mark.parametrize("qform", [RIGID, RIGID @ np.diag([1, 1, -1, 1])])
    def test_sform_then_qform_then_pixdim(self, check, tmp_path, qform):
        image = nibabel.Nifti1Image(VOXELS.astype("i2"), None)
        image.header.set_sform(FLIP_RAS @ OBLIQUE, code=2)
        image.header.set_qform(FLIP_RAS @ qform, code=1)
        path = tmp_path / "a.nii"
        image.to_filename(path)
        assert warns(check(path, matrix=OBLIQUE), "qform disagree")
        assert warns(check(edit_nifti(path, qform_code=0), matrix=OBLIQUE), "pixdim disagree")
        assert warns(check(edit_nifti(path, qform_code=1, srow_x=0), matrix=qform), "singular")
        assert check(edit_nifti(path, sform_code=0), matrix=qform)["warnings"] == []
        assert warns(check(edit_nifti(path, qform_code=0), matrix=np.diag([-1, -2, 3, 1])), "pixdim")

    @pytest.mark.parametrize("order", "<>")
    @pytest.mark.parametrize("origin", [(0, 0, 0), (2, 3, 1)])
    def test_analyze_reads_as_nibabel_reads_it(self, check, tmp_path, order, origin):
        header = nibabel.Spm2AnalyzeHeader(endianness=order)
        header.set_data_shape(VOXELS.shape)
        header.set_data_dtype("i2")
        header.set_zooms((1, 2, 3))
        header["scl_slope"], header["origin"][:3] = 0.5, origin
        write(tmp_path / "a.img", stored(dtype=order + "i2"))
        path = write(tmp_path / "a.hdr", header.binaryblock)
        image = nibabel.load(path)
        assert warns(check(path, image.get_fdata(), FLIP_RAS @ image.affine), "left and right")

    @pytest.mark.parametrize("fields, cause", [
        (dict(dim=[3, 30000, 30000, 30000, 1, 1, 1, 1]), "truncated"),
        (dict(dim=[7] + [32767] * 7), "more data than any file"),
        (dict(dim=[3, 5, -4, 3, 1, 1, 1, 1]), "size -4"),
        (dict(dim=[9] * 8), "9 dimensions"),
        (dict(datatype=32), "COMPLEX64"),
        (dict(datatype=99), "data type"),
        (dict(vox_offset=np.nan), "cannot start"),
        (dict(vox_offset=100), "within the header"),
        (dict(intent_code=3002), "CIFTI"),
        (dict(magic=b"abc"), "magic")])
    def test_bad_headers(self, refused, tmp_path, fields, cause):
        refused(edit_nifti(write_nifti(tmp_path / "a.nii"), **fields), cause)

    def test_sizes_whose_product_wraps(self, refused, tmp_path):
        content = bytearray(write_nifti(tmp_path / "a.nii", kind=nibabel.Nifti2Image).read_bytes())
        struct.pack_into("<4q", content, 16, 3, 2**22, 2**21, 2**21)
        refused(write(tmp_path / "a.nii.gz", gzip.compress(content)), "more data than any file")

    @pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
    @pytest.mark.parametrize("length", [20, 150, -9, -1])
    def test_truncated(self, refused, tmp_path, name, length):
        path = write_nifti(tmp_path / name)
        refused(write(path, path.read_bytes()[:length]), "truncated")

    def test_pair_without_its_image(self, refused, tmp_path):
        path = write_nifti(tmp_path / "a.hdr", kind=nibabel.Nifti1Pair)
        (tmp_path / "a.img").unlink()
        refused(path, "a.img")


def test_what_is_not_a_volume(refused, tmp_path):
    os.mkfifo(tmp_path / "pipe.nii")
    refused(tmp_path / "pipe.nii", "not a regular file")
    refused(tmp_path / "absent.nii", "No such file")
    refused(tmp_path, "folder")
    refused(write(tmp_path / "empty.nrrd", b""), "not a NRRD file")
    refused(write(tmp_path / "wide.nhdr", nrrd_header().encode("utf-16")), "UTF-16")
    refused(write(tmp_path / "page.nii.gz", b"<html>404</html>"), "NIfTI header")
