"""NumPy arrays, against NumPy."""

import gzip

import numpy as np
import pytest
from formats.microscopy import HYPERSTACK, assert_drawn_as, noise, serve
from formats.samples import TYPES, VOXELS, warns, write


def save(path, array, version=None):
    with open(path, "wb") as file:
        np.lib.format.write_array(file, array, version)
    return path


class TestNpy:
    @pytest.mark.parametrize("order", "<>")
    @pytest.mark.parametrize("name", [*TYPES, "float16", "bool"])
    def test_types(self, check, tmp_path, name, order):
        dtype = np.dtype(name).newbyteorder(order)
        values = dict(b=VOXELS % 3 == 1, u=VOXELS * 2).get(dtype.kind, VOXELS - 50.25).astype(dtype)
        found = check(save(tmp_path / "a.npy", np.ascontiguousarray(values.T)), values)
        assert (found["space"], found["unit"], found["warnings"]) == (None, None, [])

    def test_extreme_halves(self, check, tmp_path):
        values = np.array([[2**-24, -65504], [np.inf, np.nan]], "f2")
        check(save(tmp_path / "a.npy", values), values.T)

    @pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
    def test_fortran_order_in_each_version(self, check, tmp_path, version):
        check(save(tmp_path / "no-extension", np.asfortranarray(VOXELS.T), version))

    def test_gzipped(self, check, tmp_path):
        check(write(tmp_path / "a.npy.gz", gzip.compress(save(tmp_path / "a.npy", VOXELS.T).read_bytes())))

    @pytest.mark.parametrize("order", "CF")
    @pytest.mark.parametrize("axes, shape", [
        ("yx", (4, 5)), ("zyx", (5, 4, 3)), ("zyxc", (6, 4, 5, 3)), ("czyx", (2, 3, 4, 5)),
        ("tzyx", (6, 3, 4, 5)),
        ("tczyx", (2, 6, 3, 4, 5)), ("tzyxc", (2, 3, 4, 5, 2))])
    def test_axes(self, check, tmp_path, axes, shape, order):
        array = np.arange(np.prod(shape)).reshape(shape).copy(order)
        absent = "".join(axis for axis in "ztc" if axis not in axes)
        values = np.einsum(f"{axes}{absent}->xyztc", array.reshape(shape + (1,) * len(absent)))
        assert warns(check(save(tmp_path / "a.npy", array), values), "guessed") == (len(shape) > 3)

    @pytest.mark.parametrize("dtype, axes, own", [
        ("u1", "zyx", {}), (">f2", "tczyx", dict(time=1, channel=2)), ("i8", "tzyxc", dict(channel=1))])
    def test_fortran_order_is_drawn_as_the_same_array(self, cli, tmp_path, dtype, axes, own):
        values = noise(HYPERSTACK.shape, dtype)
        array = values[0, 0] if axes == "zyx" else values.transpose(["tczyx".index(axis) for axis in axes])
        path = save(tmp_path / "a.npy", np.asfortranarray(array))
        assert_drawn_as(cli, path, values[own.get("time", 0), own.get("channel", 0)], **own)

    def test_fortran_order_that_is_read_in_several_passes(self, start, tmp_path):
        marks = [(0, 10, 2), (20, 500, 30), (599, 1000, 62)]
        for order in "CF":
            array = np.lib.format.open_memmap(tmp_path / f"{order}.npy", "w+", "f8", (64, 1024, 600),
                                              fortran_order=order == "F")
            for x, y, z in marks:
                array[z, y, x] = 1
            array.flush()
        server = serve(start, tmp_path)
        camera = dict(position=[-2000, 512, 32], target=[0, 512, 32], up=[0, 0, 1], height=64)
        view = dict(mode="mip", size=[1024, 64], camera=camera, layers=[dict(window=[0, 0.1])])
        expected = server.picture(view, "C.npy")
        assert expected[:32].any() and expected[32:].any()
        assert np.array_equal(server.picture(view, "F.npy"), expected)

    @pytest.mark.parametrize("array, cause", [
        (VOXELS.astype(object), "objects"), (np.zeros((2, 2), [("shape", "f4"), ("b", "u1")]), "structured"),
        (VOXELS.astype("c8"), "complex"), (VOXELS.astype("U4"), "U4"), (VOXELS.astype("M8[s]"), "M8"),
        (np.zeros(5), "1 dimensions"), (np.zeros((2,) * 6), "6 dimensions"), (np.zeros((2, 0, 2)), "size 0"),
    ], ids=lambda value: value if isinstance(value, str) else "")
    def test_unsupported_arrays(self, refused, tmp_path, array, cause):
        refused(save(tmp_path / "a.npy", array), cause)

    @pytest.mark.parametrize("length", [4, 50, -1])
    def test_truncated(self, refused, tmp_path, length):
        path = save(tmp_path / "a.npy", VOXELS.astype("f2"))
        refused(write(path, path.read_bytes()[:length]), "truncated")
