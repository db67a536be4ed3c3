"""Folders with a TIFF or PNG file for each slice."""

import numpy as np
import pytest
import tifffile
from formats.microscopy import (HYPERSTACK, STACK, assert_drawn_as, cut, grid, keyed, listed, noise, serve,
                                xyztc)
from formats.samples import warns
from harness import wait_until
from PIL import Image


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data/slices"


def save(folder, pattern, slices=STACK, numbers=None, **options):
    folder.mkdir(parents=True, exist_ok=True)
    for number, values in zip(numbers or range(1, 1000), slices):
        path = folder / pattern.format(number)
        if path.suffix.lower() == ".png":
            Image.fromarray(values).save(path, **options)
        else:
            tifffile.imwrite(path, values, **options)
    return folder


@pytest.mark.parametrize("pattern", ["{}.tif", "Schnitt ü {}.TIFF", "s2_{:03}_8bit.png", "z{0}_at{0}5um.PNG"])
def test_natural_order(check, cli, folder, pattern):
    values = noise((12, 6, 7), "u2") * 600
    assert check(save(folder, pattern, values), xyztc(values))["warnings"] == []
    assert_drawn_as(cli, folder, values)


@pytest.mark.parametrize("samples", [2, 3, 4])
def test_png_with_several_samples(check, folder, samples):
    values = noise((3, 6, 7, samples))
    check(save(folder, "{}.png", values), xyztc(values, "zyxc"))


@pytest.mark.parametrize("grey", [True, False])
def test_png_palettes_are_applied(check, folder, grey):
    folder.mkdir(parents=True)
    indices = noise((3, 6, 7)) % 4
    palettes = noise((3, 4, 1)).repeat(3, axis=2) if grey else noise((3, 4, 3))
    for z in range(3):
        picture = Image.fromarray(indices[z], "P")
        picture.putpalette(palettes[z].tobytes())
        picture.save(folder / f"{z}.png", bits=2)
    values = np.stack([palette[plane] for palette, plane in zip(palettes, indices)])
    check(folder, xyztc(values[..., :1] if grey else values, "zyxc"))


def test_one_bit_png_spans_the_range_of_eight(check, folder):
    mask = noise((3, 6, 11)) > 50
    check(save(folder, "{}.png", mask), xyztc(mask * 255))


def test_named_png_is_one_slice(check, folder):
    check(save(folder, "{}.png", dpi=(96, 96)) / "2.png", xyztc(STACK[1:2]))


@pytest.mark.parametrize("imagej", [True, False])
def test_calibration_comes_from_the_first_slice(check, folder, imagej):
    save(folder, "{}.tif", imagej=imagej, resolution=(2, 2), metadata=dict(unit="nm", spacing=3))
    assert check(folder, xyztc(STACK), grid([0.5, 0.5, 3]))["unit"] == "nm"


@pytest.mark.parametrize("numbers, planes", [
    ([1, 2, 3, 5, 6], [0, 1, 2, 2, 3, 4]),
    ([0, 2, 4, 10, 12], [0, 1, 2, 2, 3, 3, 4]),
    ([0, 2, 5, 7, 9], [0, 0, 1, 1, 2, 2, 2, 3, 3, 4]),
    ([0.5, 1, 1.5, 2.5, 3], [0, 1, 2, 2, 3, 4]),
    ([0.33, 0.67, 1.33, 1.67, 2], [0, 1, 1, 2, 3, 4]),
])
def test_slices_keep_their_places_across_gaps(info, cli, folder, numbers, planes):
    found = info(save(folder, "z{}.tif", numbers=numbers), at=[(0, 0, z) for z in range(len(planes))])
    assert found["size"][2] == len(planes) and warns(found, "stands in")
    assert [probe["values"][0] for probe in found["probes"]] == list(STACK[planes, 0, 0])
    assert found["mean"] == pytest.approx(STACK.mean())
    assert_drawn_as(cli, folder, STACK[planes])


@pytest.mark.parametrize("numbers, warned", [([0, 50, 100, 150, 200], False), ([0, 3, 7, 10, 13], True),
                                             ([1, 2, 3, 500, 501], True),
                                             ([1, 2, 3, 10**17, 10**18 - 1], True)])
def test_constant_steps_and_wide_gaps_add_no_planes(check, folder, numbers, warned):
    assert warns(check(save(folder, "{}.tif", numbers=numbers), xyztc(STACK)), "evenly spaced") == warned


def test_slice_missing_from_one_channel(info, folder):
    save(folder, "ch0_z{}.png")
    save(folder, "ch1_z{}.png", STACK + 1)
    (folder / "ch1_z2.png").unlink()
    found = info(folder, at=[(0, 0, 3)])
    assert found["probes"][0]["values"] == [STACK[3, 0, 0], STACK[3, 0, 0] + 1]
    assert warns(found, "lack slices")
    assert found["mean"] == pytest.approx(np.concatenate([STACK, STACK[[0, 2, 3, 4]] + 1]).mean())


SKYSCAN = ("[Acquisition]\nCamera Pixel Size (um)=9.0\nImage Pixel Size (um)=  3.1\n[Reconstruction]\n"
           "Section to Section Step=2\nResult Image Width (pixels)=7\nPixel Size (um)=6.25\n")


@pytest.mark.parametrize("name, content, spacing, unit", [
    ("bone_rec.log", SKYSCAN.encode(), [6.25, 6.25, 12.5], "um"),
    ("BONE.LOG", SKYSCAN.replace("\n", "\r\n").replace(".", ",").encode("utf-16"), [6.25, 6.25, 12.5], "um"),
    ("bone.log", (SKYSCAN + "Undersampling factor=2\n").encode("utf-8-sig"), [6.25] * 3, "um"),
    ("scan.xtekct", b"[XTekCT]\nVoxelSizeX=0.1\nVoxelSizeY=0.2\nVoxelSizeZ=0.3\n", [0.1, 0.2, 0.6], "mm"),
    ("scan.pcr", b"[VolumeData]\nVoxelSizeRec=0.01\n", [0.01, 0.01, 0.02], "mm"),
    ("metadata.txt", b'{"Summary": {\n "z-step_um": 2,\n "PixelSize_um": 0.5\n}}', [0.5, 0.5, 4], "um"),
    ("copy.log", b"Copied 5 files: done\n", [1, 1, 1], None),
])
def test_spacing_in_a_side_file(check, folder, name, content, spacing, unit):
    save(folder, "bone_rec{:08}.png", numbers=range(10, 20, 2))
    (folder / name).write_bytes(content)
    found = check(folder, xyztc(STACK), grid(spacing))
    assert (found["unit"], found["warnings"]) == (unit, [])


def test_side_files_that_disagree(check, start, folder):
    save(folder, "bone_rec{}.png")
    (folder / "a.log").write_text("Pixel Size (um)=2")
    (folder / "z.log").write_text("Pixel Size (um)=3")
    assert warns(check(folder, xyztc(STACK)), "different voxel sizes")
    (folder / "bone_rec.log").write_text("Pixel Size (um)=4")
    server = serve(start, folder)
    assert server.get("api/volume?volume=slices").json["spacing"] == [4] * 3
    (folder / "bone_rec.log").write_text("Pixel Size (um)=5.0")
    wait_until(lambda: server.get("api/volume?volume=slices").json["spacing"] == [5] * 3)


def test_png_resolution(check, folder):
    assert check(save(folder, "{}.png", dpi=(2540, 1270)), xyztc(STACK), grid([10, 20, 10]))["unit"] == "um"


def test_orientation_of_slices(check, refused, folder):
    save(folder, "{}.tif", extratags=[(274, "H", 1, 4)])
    check(folder, xyztc(STACK), grid([1, -1, 1], [0, 5, 0]))
    refused(save(folder, "4.tif", STACK[:1]), "4.tif: its Orientation differs")


@pytest.mark.parametrize("numbers", [[1, 2, 10, 20, 100], [-2, -1, 0, 1, 2]])
def test_scattered_and_negative_numbers(check, folder, numbers):
    check(save(folder, "z{}.tif", numbers=numbers), xyztc(STACK))


@pytest.mark.parametrize("pattern, numbers", [
    ("z{}.tif", [1, 1.25, 1.5, 1.75, 2]),
    ("z{}.tif", [1.125, 1.25, 1.375, 1.5, 1.625]),
    ("z{:.1f}.tif", [9, 9.5, 10, 10.5, 11]),
    ("{:.2f}mm.png", [n / 3 for n in range(5)]),
    ("z{}.tif", [0.1 * n for n in range(5, 10)]),
    ("z{}.tif", [-0.75, -0.25, 0.25, 0.75, 1.25]),
    ("z{:+}.tif", [-2, -1, 0, 1, 2]),
    ("z{}_8bit.tif", [-3, -1, 1, 3, 5]),
    ("z_{}.tif", [-12, -11, -10, -9, -8]),
    ("{}.tif", [-2.5, -2, -1.5, -1, -0.5]),
    ("slice-{}.tif", [1, 2, 3, 4, 5]),
    ("z-{}.tif", [0, 1, 2, 3, 4]),
    ("scan1.{}.tif", [8, 9, 10, 11, 12]),
    ("v1.2.{}.tif", [8, 9, 10, 11, 12]),
])
def test_signs_and_decimal_points_are_told_from_separators(check, folder, pattern, numbers):
    assert check(save(folder, pattern, numbers=numbers), xyztc(STACK))["warnings"] == []


@pytest.mark.parametrize("pattern, numbers, warning", [
    ("z-{}.tif", [1, 2, 3, 4, 5], "if it is a minus sign"),
    ("z{}.tif", [1.125, 1.25, 1.5, 1.75, 1.8], "taken for decimals"),
])
def test_doubtful_numbering_is_warned_of(check, folder, pattern, numbers, warning):
    assert warns(check(save(folder, pattern, numbers=numbers), xyztc(STACK)), warning)


def test_doubtful_counter_after_a_dot(info, folder):
    found = info(save(folder, "scan1.{}.tif", numbers=[7, 8, 9, 11, 12]), at=[(0, 0, 5)])
    assert warns(found, "taken for whole slice numbers") and found["probes"][0]["values"] == [STACK[4, 0, 0]]


@pytest.mark.parametrize("first, second", [("1.{}.tif", "2.{}.tif"), ("{}.488.tif", "{}.561.tif"),
                                           ("a{}.tif", "a-{}.tif")])
def test_dots_and_dashes_may_tell_sequences_apart(check, folder, first, second):
    save(save(folder, first), second, STACK + 1)
    check(keyed(folder, first.format("N")), xyztc(STACK))
    check(keyed(folder, second.format("N")), xyztc(STACK + 1))


def test_file_numbered_far_from_the_slices_is_left_out(check, start, folder):
    save(save(folder, "{}.tif"), "2024.tif", [STACK[0, 1:]])
    assert warns(check(folder, xyztc(STACK)), "2024.tif")
    assert listed(serve(start, folder.parent)) == ["slices", "slices/2024.tif"]


def test_numbered_channels_and_times(check, folder):
    for time, channel in np.ndindex(2, 3):
        save(folder, f"cell_z{{:03}}_ch{channel}_t{time}.tif", HYPERSTACK[time, channel])
    check(folder, xyztc(HYPERSTACK, "tczyx"))


@pytest.mark.parametrize("first, second, more", [("img_", "mask_", 0), ("s1_", "s2_", 0), ("s1_", "s2_", 5),
                                                 ("ch0_z", "ch1_z", 1)])
def test_sequences_are_never_interleaved(check, refused, start, folder, first, second, more):
    save(folder, first + "{}.tif")
    save(folder, second + "{}.tif", STACK + 1, range(1 + more, 6 + more))
    check(keyed(folder, first + "N.tif"), xyztc(STACK))
    check(keyed(folder, second + "N.tif"), xyztc(STACK + 1))
    refused(folder, f"::{second}N.tif")
    assert listed(serve(start, folder.parent)) == [f"slices::{first}N.tif", f"slices::{second}N.tif"]


def test_what_is_listed(start, folder):
    data = folder.parent
    save(folder, "z{}.tif")
    save(folder, "preview.png", STACK[:1])
    save(folder, "projection.tif", STACK[:1])
    (folder / "notes.txt").write_text("stray")
    (folder / "._z1.tif").write_text("macOS")
    save(data / "stacks", "t{}.tif", HYPERSTACK[:, 0])
    save(data / "figures", "Figure {}.png")
    save(data / "photos", "IMG_{}.png", [STACK[0, :side] for side in (2, 3, 4)])
    save(data / "shots", "Screenshot 2024-03-01 at 10.22.{}.png")
    save(data / "dated", "{}.png", STACK[:3], [20230105, 20230911, 20240302])
    assert listed(serve(start, data)) == ["slices", "slices/projection.tif", "stacks/t1.tif", "stacks/t2.tif"]


@pytest.mark.parametrize("extension", ["tif", "png"])
@pytest.mark.parametrize("number", [1, 2, 5])
def test_bad_slice_is_named(refused, folder, extension, number):
    values, name = noise((5, 30, 30)), f"z{number}.{extension}"
    save(folder, "z{}." + extension, values)
    cut(folder / name, 0.7)
    refused(folder, f"{name}: is truncated")
    refused(save(folder, name, values[:1, 1:]), f"{name}: its size or type differs")


def test_two_slices_that_differ(refused, folder):
    refused(save(folder, "{}.png", [STACK[0], STACK[1, 1:]]), "2.png: its size or type differs")


def test_slice_number_before_that_of_a_channel(check, folder):
    for channel in range(2):
        save(folder, f"a_{{}}_{channel}.tif", HYPERSTACK[0, channel])
    check(keyed(folder, "a_N_1.tif"), xyztc(HYPERSTACK[0, 1]))


def test_stack_among_slices(refused, folder):
    refused(save(save(folder, "{}.tif"), "2.tif", [STACK]), "2.tif: is a stack")
