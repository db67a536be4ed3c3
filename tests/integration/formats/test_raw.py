"""Files without a header, and what is no volume at all."""

import gzip
import os

import numpy as np
import pytest
from formats.block_writers import metaimage_header
from formats.samples import TYPES, VOXELS, nrrd_header, stored, warns, write


class TestRaw:
    @pytest.mark.parametrize("dtype", TYPES)
    def test_layout_from_options(self, check, tmp_path, dtype):
        path = write(tmp_path / "scan", stored(dtype=dtype))
        found = check(path, options=["--raw-size=5x4x3", f"--raw-type={dtype}"])
        assert (found["unit"], found["space"], found["warnings"]) == (None, None, [])

    @pytest.mark.parametrize("name", ["foot_5x4x3_uint16.raw", "FUß-UINT16-5X4X3.RAW", "a5x4x3.uint16.dat"])
    def test_layout_from_name(self, check, tmp_path, name):
        assert check(write(tmp_path / name, stored()))["warnings"] == []

    @pytest.mark.parametrize("spacing", ["0.5,2,3", " .5, +2 ,3e0", "0.5X2x3"])
    def test_spacing(self, check, tmp_path, spacing):
        path = write(tmp_path / "a_5x4x3_int16.raw", stored())
        check(path, matrix=np.diag([0.5, 2, 3, 1]), options=["--raw-spacing", spacing])

    @pytest.mark.parametrize("spacing", ["1,2", "0,5,0,5,1", "1,0,1", "1,-1,1", "1,nan,1", "1,1,1mm", ""])
    def test_bad_spacing(self, cli, tmp_path, spacing):
        result = cli("info", write(tmp_path / "a_5x4x3_int16.raw", stored()), "--raw-spacing", spacing)
        assert result.returncode != 0 and "--raw-spacing" in result.stderr

    @pytest.mark.parametrize("name, header", [
        ("a.nhdr", nrrd_header(spacings="2 3 4", data_file="a.raw")),
        ("a.mhd", metaimage_header(ElementSpacing="2 3 4", ElementDataFile="a.raw"))], ids=["nrrd", "mhd"])
    def test_a_header_beside_it_counts_unless_options_are_given(self, check, tmp_path, name, header):
        path = write(tmp_path / "a.raw", stored())
        write(tmp_path / name, header.encode())
        check(path, matrix=np.diag([2, 3, 4, 1]))
        check(path, options=["--raw-size=5x4x3", "--raw-type=int16"])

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


def test_what_is_not_a_volume(refused, tmp_path):
    os.mkfifo(tmp_path / "pipe.nii")
    refused(tmp_path / "pipe.nii", "not a regular file")
    refused(tmp_path / "absent.nii", "No such file")
    refused(tmp_path, "folder")
    refused(write(tmp_path / "empty.nrrd", b""), "not a NRRD file")
    refused(write(tmp_path / "wide.nhdr", nrrd_header().encode("utf-16")), "UTF-16")
    refused(write(tmp_path / "page.nii.gz", b"<html>404</html>"), "NIfTI header")
