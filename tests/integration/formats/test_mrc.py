"""MRC and CCP4 maps, against mrcfile."""

import numpy as np
import pytest
from formats.block_writers import imod_flags, interleaved, write_mrc
from formats.samples import VOXELS, warns, write


def placed(origin, spacing=(1, 1, 1)):
    matrix = np.diag([*spacing, 1.0])
    matrix[:3, 3] = origin
    return matrix


class TestMrc:
    @pytest.mark.parametrize("dtype", ["i1", "<i2", ">i2", "<u2", ">u2", "<f2", ">f2", "<f4", ">f4"])
    def test_modes(self, check, tmp_path, dtype):
        values = (VOXELS * 500 if "u" in dtype else VOXELS - 50.25).astype(dtype)
        found = check(write_mrc(tmp_path / "a.mrc", values), values)
        assert (found["space"], found["unit"], found["warnings"]) == (None, "angstrom", [])

    @pytest.mark.parametrize("name", ["a.MAP", "a.map.gz", "no-extension"])
    def test_extended_header(self, check, tmp_path, name):
        values = VOXELS.astype("f2")
        assert check(write_mrc(tmp_path / name, values, extended=333), values)["warnings"] == []

    @pytest.mark.parametrize("fields, dtype, guessed", [
        (imod_flags(0), "u1", False), (imod_flags(1) | dict(dmin=2, dmax=238), "i1", False),
        (dict(dmin=2, dmax=238), "u1", True)])
    def test_sign_of_bytes(self, check, tmp_path, fields, dtype, guessed):
        values = (VOXELS * 2).astype(dtype)
        assert warns(check(write_mrc(tmp_path / "a.rec", values.view("i1"), **fields), values),
                     "unsigned") == guessed

    def test_colour(self, check, tmp_path):
        values = np.arange(180).reshape(5, 4, 3, 3)
        rows = interleaved(values).astype("i1").reshape((15, 4, 3), order="F")
        check(write_mrc(tmp_path / "a.mrc", rows, mode=16, nx=5), values[:, :, :, np.newaxis])

    def test_four_bits_with_rows_of_odd_length(self, check, tmp_path):
        values = VOXELS % 13
        padded = np.pad(values, [(0, 1), (0, 0), (0, 0)], constant_values=15)
        check(write_mrc(tmp_path / "a.mrc", (padded[::2] + 16 * padded[1::2]).astype("i1"), mode=101, nx=5),
              values)

    def test_four_bits_in_an_image_half_as_wide(self, check, tmp_path):
        values = VOXELS[:4] % 13
        packed = (values[::2] + 16 * values[1::2]).astype("i1")
        path = write_mrc(tmp_path / "a.mrc", packed, cella=(6, 12, 9), **imod_flags(16))
        assert check(path, values, placed([0, 0, 0], [3, 3, 3]))["warnings"] == []

    @pytest.mark.parametrize("name, fields, stack", [
        ("a.mrc", dict(mz=1, cella=(5, 4, 1)), True), ("a.mrcs", {}, True), ("a.rec", {}, False)])
    def test_stack_of_images_is_time(self, check, tmp_path, name, fields, stack):
        check(write_mrc(tmp_path / name, ispg=0, **fields), VOXELS[:, :, np.newaxis] if stack else VOXELS)

    @pytest.mark.parametrize("cell, spacing", [((0, 0, 0), 2.5), ((5, 4, 3), 2.5), ((20, 16, 12), 4)])
    @pytest.mark.parametrize("text",
                             ["PixelSpacing = 2.5\n", "\ufeffVoltage = 300\r\n pixelspacing=2.5 \r\n"])
    def test_serialem_spacing_where_the_header_has_none(self, check, tmp_path, cell, spacing, text):
        write(tmp_path / "a.mrc.mdoc", (text + "[ZValue = 0]\nPixelSpacing = 9\n").encode())
        found = check(write_mrc(tmp_path / "a.mrc", cella=cell), matrix=placed([0, 0, 0], [spacing] * 3))
        assert (found["unit"], found["warnings"]) == ("angstrom", [])

    def test_damaged_mdoc(self, check, tmp_path):
        write(tmp_path / "a.mrc.mdoc", b"PixelSpacing = 2,5\n")
        assert warns(check(write_mrc(tmp_path / "a.mrc")), "2,5")

    def test_stack_of_volumes_is_time(self, check, tmp_path):
        values = np.arange(120, dtype="f4").reshape(5, 4, 3, 2)
        check(write_mrc(tmp_path / "a.mrcs", values), values)

    @pytest.mark.parametrize("fields, matrix, warning", [
        (dict(cella=(10, 12, 12), nxstart=-2, nystart=1), placed([-4, 3, 0], [2, 3, 4]), None),
        (dict(origin=(7, 8, 9)), placed([7, 8, 9]), None),
        (dict(origin=(7, 8, 9), nxstart=3), placed([7, 8, 9]), "disagree"),
        (dict(origin=(7, 8, 9)) | imod_flags(0), placed([-7, -8, -9]), None),
        (dict(origin=(7, 8, 9)) | imod_flags(4), placed([7, 8, 9]), None),
        (dict(mapr=-2), placed([0, 3, 0], [1, -1, 1]), None),
        (dict(cella=(10, 8, 0)), placed([0, 0, 0], [2, 2, 2]), "spacing along z"),
        (dict(cella=(0, 0, 0), cellb=(0, 0, 0)), np.eye(4), "no cell size"),
        (dict(cellb=(10, 10, 170)), np.eye(4), "angles"),
        (dict(mapc=0, mapr=0, maps=0), np.eye(4), "MAPC"),
        (dict(mapc=3, mapr=1, maps=2, mx=10, my=10, mz=10, cella=(20, 30, 40), nxstart=1, nystart=2,
              nzstart=3),
         np.array([[0, 2, 0, 4], [0, 0, 3, 9], [4, 0, 0, 4], [0, 0, 0, 1]]), None)])
    def test_position(self, check, tmp_path, fields, matrix, warning):
        found = check(write_mrc(tmp_path / "a.mrc", **fields), matrix=matrix)
        assert warns(found, warning) if warning else found["warnings"] == []

    def test_cell_angles_are_shear(self, info, tmp_path):
        steps = np.array(info(write_mrc(tmp_path / "a.ccp4", cellb=(70, 100, 120)))["indexToWorld"])[:3, :3]
        alpha, beta, gamma = np.cos(np.radians([70, 100, 120]))
        np.testing.assert_allclose(steps.T @ steps, [[1, gamma, beta], [gamma, 1, alpha], [beta, alpha, 1]])
        assert (np.tril(steps, -1) == 0).all() and (np.diag(steps) > 0).all()

    @pytest.mark.parametrize("dtype", ["<f4", ">f4"])
    def test_old_header(self, check, tmp_path, dtype):
        path = write_mrc(tmp_path / "a.st", VOXELS.astype(dtype), map=b"", machst=0, origin=(7, 8, 9))
        assert warns(check(path), "old")

    @pytest.mark.parametrize("fields, cause", [
        (dict(mode=4), "complex"), (dict(mode=77), "77"), (dict(ny=-4), "size -4"),
        (dict(nsymbt=-1), "extended"),
        (dict(nsymbt=2**31 - 1), "truncated"),
        (dict(nx=2**30, ny=2**30, nz=2**30), "more data than any file"),
        (dict(mode=77, map=b""), "MRC header")])
    def test_bad_headers(self, refused, tmp_path, fields, cause):
        refused(write_mrc(tmp_path / "a.map", **fields), cause)

    @pytest.mark.parametrize("name, length", [("a.map", 100), ("a.mrc", -1), ("a.mrc.gz", -12)])
    def test_truncated(self, refused, tmp_path, name, length):
        path = write_mrc(tmp_path / name, VOXELS.astype("f2"))
        refused(write(path, path.read_bytes()[:length]), "truncated")
