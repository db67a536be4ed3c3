"""What the attributes of a Zarr, and the files beside it, say about its values, its place and its look."""

import base64
import struct

import numpy as np
import pytest
import zarr
from formats import zarr3
from formats.looks import grey_at
from formats.microscopy import HYPERSTACK, STACK, grid, keyed, labels_of, xyztc
from formats.samples import warns, write

OWN = grid([1, 2, 4], [30, 20, 10])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.zarr"


def add_array(group, name, values, dimensions, fill=None, **attributes):
    array = group.array(name, np.asarray(values), chunks=2, fill_value=fill)
    array.attrs.update(attributes, _ARRAY_DIMENSIONS=dimensions)


def add_old_image(group, values=HYPERSTACK[:1, :1]):
    group.attrs["multiscales"] = [dict(version="0.2", datasets=[dict(path="0"), dict(path="1")])]
    group.array("0", values)
    group.array("1", values[..., ::2, :])


def test_packed_values(check, path):
    add_array(zarr.open_group(str(path)), "v", STACK, list("zyx"), scale_factor=0.25, add_offset=-9,
              units="K")
    found = check(path, xyztc(STACK * 0.25 - 9))
    assert (found["valueUnit"], found["warnings"]) == ("K", [])


def test_unsigned_values_in_a_signed_type(check, path):
    values = (STACK + 40000).astype("u2")
    add_array(zarr.open_group(str(path)), "v", values.view("i2"), list("zyx"), _Unsigned="true")
    check(path, xyztc(values))


@pytest.mark.parametrize("dtype, marker, where", [
    ("i2", 32767, "fill"), ("u1", 255, "_FillValue"), ("f4", 1e20, "missing_value"),
    ("f8", 9999.0, "version 3")])
def test_missing_values_are_counted_but_not_drawn(check, cli, path, dtype, marker, where):
    values = (STACK % 100).astype(dtype)
    values[0], values[4, 5, 6] = marker, 100
    if where == "version 3":
        zarr3.save(path, values,
                   attributes=dict(_FillValue=base64.b64encode(struct.pack("<d", marker)).decode()))
    else:
        add_array(zarr.open_group(str(path)), "v", values, list("zyx"), **{where: marker})
    check(path, xyztc(values))
    assert grey_at(cli, path, [3, 3, 0], window=[0, 100]) == 0
    assert grey_at(cli, path, [6, 5, 4], window=[0, 100]) == 255
    assert grey_at(cli, path, [6, 5, 4]) > 240


def test_a_fill_value_of_zero_is_data(cli, path):
    add_array(zarr.open_group(str(path)), "v", STACK.astype("i2") - 1, list("zyx"), fill=0)
    assert grey_at(cli, path, [0, 0, 0], window=[-10, 0]) == 255


def test_coordinates_of_xarray(check, path):
    group = zarr.open_group(str(path))
    add_array(group, "v", HYPERSTACK[:, 0], ["valid", "Z", "y", "x"])
    add_array(group, "valid", [1000, 1006], ["valid"], units="hours since 1900-01-01")
    add_array(group, "Z", 0.5 + np.arange(5), ["Z"], units="km")
    add_array(group, "y", 50 - 10 * np.arange(6), ["y"], units="m")
    add_array(group, "x", np.arange(7), ["x"], units="metres", scale_factor=20, add_offset=5)
    group.array("crs", 0).attrs["_ARRAY_DIMENSIONS"] = []
    for volume in [path, keyed(path, "v"), path / "v"]:
        found = check(volume, xyztc(HYPERSTACK[:, 0], "tzyx"), grid([20, -10, 1000], [5, 50, 500]))
        assert (found["unit"], found["times"], found["warnings"]) == ("m", [0, 6 * 3600], [])


@pytest.mark.parametrize("levels, unit, matrix, warning", [
    ([0, 1, 2, 4, 8], "degrees", grid([1, -2, 2], [0, 10, 0]), "uneven"),
    ([1, 2, 3, 4, 5], "hPa", grid([1, -1, 1]), "different kinds")])
def test_coordinates_that_are_no_grid(check, path, levels, unit, matrix, warning):
    group = zarr.open_group(str(path))
    add_array(group, "v", STACK, ["level", "lat", "lon"])
    add_array(group, "level", levels, ["level"], units=unit)
    add_array(group, "lat", 10 - 2 * np.arange(6), ["lat"], units="degrees_north")
    add_array(group, "lon", list("abcdefg"), ["lon"])
    assert warns(check(path, xyztc(STACK), matrix), warning)


@pytest.mark.parametrize("attributes, origin, unit", [
    (dict(element_size_um=[4, 2, 1]), [0, 0, 0], "um"),
    (dict(voxel_size=[4, 2, 1], offset=[10, 20, 30], units=["nm"] * 3), [30, 20, 10], "nm")])
def test_spacing_of_a_plain_array(check, path, attributes, origin, unit):
    zarr.array(HYPERSTACK[0], store=str(path)).attrs.update(attributes)
    assert check(path, xyztc(HYPERSTACK[0], "czyx"), grid([1, 2, 4], origin))["unit"] == unit


@pytest.mark.parametrize("paths, series, spacings", [
    (["0", "1"], None, [(0.5, 0.25, 2), (1, 2, 3)]),
    (["B/2/0", "A/1/0"], ["B/2/0", "A/1/0"], [(0.5, 0.25, 2), (1, 2, 3)]),
    (["A/1/0", "A/1/1"], None, [(1, 2, 3)] * 2)], ids=["series", "plate", "old-plate"])
def test_spacing_in_the_ome_xml_of_bioformats2raw(check, path, paths, series, spacings):
    root = zarr.open_group(str(path))
    root.create_group("OME").attrs["series"] = series
    write(path / "OME/METADATA.ome.xml", zarr3.ome_xml(spacings, STACK.shape).encode())
    for image in paths:
        add_old_image(root.create_group(image))
    add_old_image(root.create_group(paths[1] + "/labels/cells"))
    for image, spacing in zip(paths, spacings):
        for volume in [f"{path}::{image}", path / image]:
            found = check(volume, xyztc(STACK), grid(spacing))
            assert (found["unit"], labels_of(found)[0][0], found["warnings"]) == ("um", "DAPI", [])
    check(path / paths[1] / "labels/cells", xyztc(STACK), grid(spacings[1]))


def test_ome_xml_that_does_not_apply(check, path):
    root = zarr.open_group(str(path))
    root.create_group("OME")
    add_old_image(root.create_group("0"))
    xml = write(path / "OME/METADATA.ome.xml", zarr3.ome_xml([(2, 2, 2)], (5, 60, 70)).encode())
    check(path, xyztc(STACK))
    write(xml, b"<OME><Image>")
    assert warns(check(path, xyztc(STACK)), "malformed")


@pytest.mark.parametrize("onward, world, matrix", [
    (None, "zyx", np.eye(4)),
    (dict(type="scale", scale=[2, 3, 4]), "zyx", grid([4, 3, 2])),
    (dict(type="mapAxis", mapAxis=[2, 0, 1]), "xzy", np.eye(4)),
    (dict(type="affine", affine=[[1, 0, 0, 7], [0, 1, 0, 0], [0.5, 0, 1, 9]]), "zyx",
     [[1, 0, 0.5, 9], [0, 1, 0, 0], [0, 0, 1, 7], [0, 0, 0, 1]]),
    (dict(type="bijection", forward=dict(type="rotation", rotation=[[1, 0, 0], [0, 0, -1], [0, 1, 0]])),
     "zyx",
     [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
    (dict(type="byDimension", transformations=[
        dict(transformation=dict(type="scale", scale=[2, 3]), inputAxes=[1, 2], outputAxes=[1, 2]),
        dict(transformation=dict(type="translation", translation=[5]), input_axes=[0], output_axes=[0])]),
     "zyx", grid([3, 2, 1], [0, 0, 5])),
], ids=lambda value: value["type"] if isinstance(value, dict) else "")
def test_version_0_6(check, path, onward, world, matrix):
    found = check(zarr3.save_image_0_6(path, onward, world), xyztc(STACK), matrix @ OWN)
    assert (found["unit"], found["warnings"]) == ("nm", [])


def test_version_0_6_with_a_warp_or_a_bad_transformation(check, refused, path):
    zarr3.save_image_0_6(path, dict(type="displacements", path="field"))
    assert warns(check(path, xyztc(STACK), OWN), "displacements")
    refused(zarr3.save_image_0_6(path, dict(type="mapAxis", mapAxis=[0, 1, 3])), "no axis 3")
    refused(zarr3.save_image_0_6(path, dict(type="scale", scale=[1, 2])), "2 numbers for 3 axes")


def save_with_omero(path, channels, model="color"):
    """Writes channels that are 500 in the middle and range from 0 to 4000."""
    values = np.full((1, len(channels), 5, 6, 7), 500, "u2")
    values[:, :, 0], values[:, :, 4] = 0, 4000
    group = zarr.open_group(str(path))
    add_old_image(group, values)
    group.attrs["omero"] = dict(channels=channels, rdefs=dict(model=model))
    return path


def channel(start, end, color="FFFFFF", **fields):
    return dict(color=color, window=dict(min=0, max=65535, start=start, end=end), **fields)


@pytest.mark.parametrize("channels, model, grey", [
    ([channel(0, 1500)], "color", 85),
    ([channel(0, 1500, inverted=True)], "color", 170),
    ([channel(1500, 0)], "color", 170),
    ([channel(0, 500, active=False), channel(0, 1500, active=True)], "color", 85),
    ([channel(0, 1500, active=False)], "color", 85),
    ([channel(0, 1500, "0000FF"), channel(0, 500, "FF0000")], "greyscale", 85),
], ids=["window", "inverted", "reversed", "inactive", "none-active", "greyscale"])
def test_omero_sets_the_default_look(cli, path, channels, model, grey):
    assert grey_at(cli, save_with_omero(path, channels, model), [3, 3, 2]) == pytest.approx(grey, abs=1)
