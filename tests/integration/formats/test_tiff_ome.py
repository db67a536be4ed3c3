"""OME-TIFF, as tifffile writes it and with documents written here."""

import itertools

import numpy as np
import pytest
import tifffile
from formats.microscopy import (HYPERSTACK, STACK, arranged, cut, grid, keyed, labels_of, listed, noise,
                                serve, xyztc)
from formats.samples import warns


def save(path, values, xml=None, **metadata):
    tifffile.imwrite(path, values, photometric="minisblack", ome=xml is None, description=xml,
                     metadata=None if xml else metadata)
    return path


def document(content, uuid="none", channels=1):
    return (f'<?xml version="1.0"?>\r\n<o:OME xmlns:o="urn:ome" UUID="urn:uuid:{uuid}"><o:Image>'
            f'<o:Pixels DimensionOrder="XYZCT" SizeX="7" SizeY="6" SizeZ="5" SizeC="{channels}" SizeT="1">'
            f"{content}</o:Pixels></o:Image></o:OME>")


def planes_in(name, channel=0):
    return f'<o:TiffData FirstC="{channel}"><o:UUID FileName="{name}">urn:uuid:{name}</o:UUID></o:TiffData>'


SET = "".join(planes_in(f"c{channel}.ome.tif", channel) for channel in range(3))


@pytest.mark.parametrize("axes", ["".join(order) + "YX" for order in itertools.permutations("TCZ")])
def test_dimension_orders(check, tmp_path, axes):
    found = check(save(tmp_path / "a.ome.tif", arranged(axes), axes=axes), xyztc(HYPERSTACK, "tczyx"))
    assert (found["unit"], found["warnings"]) == (None, [])


def test_sizes_names_and_colours(check, tmp_path):
    path = save(tmp_path / "a.ome.tif", HYPERSTACK[0], axes="CZYX", PhysicalSizeX=0.5, PhysicalSizeY=250,
                PhysicalSizeYUnit="nm", PhysicalSizeZ=0.002, PhysicalSizeZUnit="mm",
                Channel=dict(Name=["DAPI", "α-tubulin", "GFP"], Color=[65535, -16776961, 16711935]))
    found = check(path, xyztc(HYPERSTACK[0], "czyx"), grid([0.5, 0.25, 2]))
    assert found["unit"] == "um"
    assert labels_of(found) == [("DAPI", [0, 0, 1]), ("α-tubulin", [1, 0, 0]), ("GFP", [0, 1, 0])]


def test_rgb(check, tmp_path):
    values = noise((5, 6, 7, 3))
    tifffile.imwrite(tmp_path / "a.ome.tif", values, photometric="rgb", metadata=dict(axes="ZYXS"))
    check(tmp_path / "a.ome.tif", xyztc(values, "zyxc"))


def test_planes_in_any_order(check, refused, tmp_path):
    order = [3, 0, 4, 1, 2]
    runs = [f'<o:TiffData IFD="{page}" FirstZ="{z}"/>' for page, z in enumerate(order)]
    path = tmp_path / "a.tif"
    check(save(path, STACK[order], document("".join(runs))), xyztc(STACK))
    refused(save(path, STACK, document("".join(runs[1:]))), "4 of the 5 planes")
    refused(save(path, STACK[:4], document("".join(runs))), "truncated")
    refused(save(path, STACK[:, 1:], document("".join(runs))), "planes of 7x6")
    refused(save(path, STACK, document("<o:TiffData>")), "malformed")


def test_document_cut_off_the_end_of_the_file(refused, tmp_path):
    refused(cut(save(tmp_path / "a.ome.tif", HYPERSTACK, axes="TCZYX"), -50), "truncated")


def test_renamed_file(check, tmp_path):
    path = tmp_path / "new.tif"
    save(path, STACK, document(planes_in("old.tif"), uuid="old.tif"))
    assert check(path, xyztc(STACK))["warnings"] == []
    save(path, STACK, document(planes_in("old.tif")))
    assert warns(check(path, xyztc(STACK)), "taken to be this one")


@pytest.mark.parametrize("home", [None, "set.companion.ome"])
def test_set_of_files_is_one_volume(check, refused, start, tmp_path, home):
    folder = tmp_path / "data"
    folder.mkdir()
    for channel, values in enumerate(HYPERSTACK[0]):
        name = f"c{channel}.ome.tif"
        pointer = f'<OME><BinaryOnly MetadataFile="{home}"/></OME>'
        save(folder / name, values, pointer if home else document(SET, name, channels=3))
    if home:
        (folder / home).write_text(document(SET, channels=3), encoding="utf-8-sig")
    for name in ["c1.ome.tif", home or "c0.ome.tif"]:
        check(folder / name, xyztc(HYPERSTACK[0], "czyx"))
    assert listed(serve(start, folder)) == [home or "c0.ome.tif"]
    (folder / "c2.ome.tif").unlink()
    refused(folder / (home or "c0.ome.tif"), "c2.ome.tif")


def test_set_cannot_leave_the_served_folder(start, tmp_path):
    (tmp_path / "data").mkdir()
    save(tmp_path / "private.tif", STACK, "plain")
    save(tmp_path / "data/a.tif", STACK, document(planes_in("../private.tif")))
    reply = serve(start, tmp_path / "data").get("api/volume?volume=a.tif")
    assert reply.status // 100 == 4 and b"outside the served paths" in reply.body


def test_several_images(check, cli, start, tmp_path):
    path = tmp_path / "two.ome.tif"
    other = np.flip(STACK[:, 1:])
    with tifffile.TiffWriter(path) as writer:
        writer.write(STACK, metadata=dict(axes="ZYX"))
        writer.write(other, metadata=dict(axes="ZYX"))
    assert warns(check(path, xyztc(STACK)), "first of 2 images")
    check(keyed(path, 1), xyztc(other))
    assert listed(serve(start, path)) == ["two.ome.tif::0", "two.ome.tif::1"]
    assert "its keys are ::0, ::1" in cli("info", keyed(path, 2)).stderr


def test_times(info, tmp_path):
    path = save(tmp_path / "a.ome.tif", HYPERSTACK, axes="TCZYX", TimeIncrement=40, TimeIncrementUnit="ms")
    assert info(path)["times"] == [0, 0.04]
    planes = dict(DeltaT=[1 + plane / 4 for plane in range(30)], DeltaTUnit=["min"] * 30)
    assert info(save(path, HYPERSTACK, axes="TCZYX", TimeIncrement=9, Plane=planes))["times"] == [60, 285]


def test_slices_are_as_far_apart_as_their_positions(check, tmp_path):
    planes = dict(PositionZ=[900 - 300 * z for z in range(5)], PositionZUnit=["nm"] * 5)
    path = save(tmp_path / "a.ome.tif", STACK, axes="ZYX", PhysicalSizeX=2, PhysicalSizeY=2, Plane=planes)
    assert check(path, xyztc(STACK), grid([2, 2, 0.3]))["warnings"] == []


@pytest.mark.parametrize("axes, values, meant", [
    ("TZAYX", arranged("tzcyx"), "tzcyx"), ("TPZYX", HYPERSTACK, "tczyx"), ("HYX", STACK, "tyx"),
    ("ZHYX", HYPERSTACK[0], "ztyx"),
])
def test_modulo_axes_are_not_woven_in(check, tmp_path, axes, values, meant):
    check(save(tmp_path / "a.ome.tif", values, axes=axes), xyztc(values, meant))


def test_modulo_beside_channels(check, tmp_path):
    values = HYPERSTACK.transpose(1, 2, 0, 3, 4)
    path = save(tmp_path / "a.ome.tif", values, axes="CZAYX", Channel=dict(Name=["a", "b", "c"]))
    found = check(path, xyztc(HYPERSTACK.swapaxes(0, 1).reshape(6, 5, 6, 7), "czyx"))
    assert [name for name, _ in labels_of(found)][:3] == ["a angle 1", "a angle 2", "b angle 1"]
