"""What the numbers of a TIFF file mean: calibrations, scales and palettes."""

import numpy as np
import pytest
import tifffile
from formats.instruments import gdal_tags, save_gel, save_pages
from formats.microscopy import STACK, assert_drawn_as, labels_of, noise, xyztc
from formats.samples import warns
from harness import decode
from PIL import Image

BYTES = noise(STACK.shape) + 10


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack.tif"


def calibration(function, coefficients=(), more=""):
    lines = "".join(f"c{index}={value}\n" for index, value in enumerate(coefficients))
    return f"ImageJ=1.54f\ncf={function}\n{lines}{more}"


def test_signed_ct_from_imagej(check, cli, path):
    values = STACK.astype(int) - 300
    text = calibration(0, [-32768.0, 1.0], "vunit=Gray Value\n")
    found = check(save_pages(path, (values + 32768).astype("u2"), description=text), xyztc(values))
    assert (found["type"], found["valueUnit"], found["warnings"]) == ("uint16", None, [])
    assert_drawn_as(cli, path, values)
    check(save_pages(path, values.astype("i2"), description=text), xyztc(values))


@pytest.mark.parametrize("function, coefficients, formula", [
    (0, [5, "-2.5E-1"], lambda x: 5 - x / 4),
    (1, [1, 2, 3], lambda x: np.polyval([3, 2, 1], x)),
    (2, [1, 2, 3, 4], lambda x: np.polyval([4, 3, 2, 1], x)),
    (3, [1, 2, 3, 4, 5], lambda x: np.polyval([5, 4, 3, 2, 1], x)),
    (4, [2, 0.01], lambda x: 2 * np.exp(x / 100)),
    (5, [3, 0.5], lambda x: 3 * np.sqrt(x)),
    (6, [2, 3], lambda x: 2 * np.log(3 * x)),
    (7, [1, 2, 50, 9], lambda x: 9 - 8 / (1 + (x / 50) ** 2)),
    (8, [20, 2, 1.5, 30], lambda x: 2 * np.maximum(x - 20, 0) ** 1.5 * np.exp(-(x - 20) / 30)),
    (9, [1, 2, 5], lambda x: 1 + 2 * np.log(x - 5)),
    (10, [20, 2, 3, 200], lambda x: 3 * np.sqrt(np.maximum(x - 20, 0) / (200 - x))),
    (11, [4, 0.02, 1], lambda x: 4 * np.exp(-x / 50) + 1),
    (12, [1, 5, 60, 20], lambda x: 1 + 4 * np.exp(-((x - 60) ** 2) / 800)),
    (13, [4, 0.02, 1], lambda x: 4 * (1 - np.exp(-x / 50)) + 1),
    (21, [], lambda x: np.log10(255 / x)),
])
def test_imagej_functions(check, path, function, coefficients, formula):
    save_pages(path, BYTES, description=calibration(function, coefficients, "vunit=\\u00B5g/mL\n"))
    assert check(path, xyztc(formula(BYTES.astype(float))))["valueUnit"] == "µg/mL"


def test_curve_over_large_pages_and_in_pictures(check, cli, path):
    values = (np.arange(2 * 260 * 270).reshape(2, 260, 270) % 65536).astype("u2")
    save_pages(path, values, description=calibration(5, [3, 0.5], "zeroclip=true\n"))
    check(path, xyztc(3 * np.sqrt(values.astype(float))))
    save_pages(path, STACK, description=calibration(5, [3, 0.5]))
    assert_drawn_as(cli, path, 3 * np.sqrt(STACK.astype(float)))


def test_imagej_clips_inverts_or_does_without(check, path):
    check(save_pages(path, BYTES, description=calibration(0, [-50, 1], "zeroclip=true\n")),
          xyztc(np.maximum(BYTES - 50.0, 0)))
    check(save_pages(path, BYTES, description=calibration(21), photometric="miniswhite"),
          xyztc(np.log10(255 / (255.0 - BYTES))))
    save_pages(path, BYTES.astype("f4"), description=calibration(0, [1, 2], "vunit=K\n"))
    assert check(path, xyztc(BYTES))["valueUnit"] == "K"
    for text in [calibration(22, [], "vunit=K\n"), calibration(2, [1, 2])]:
        found = check(save_pages(path, BYTES, description=text), xyztc(BYTES))
        assert warns(found, "calibration function") and found["valueUnit"] is None


def test_each_slice_of_a_folder_has_its_own_calibration(check, tmp_path):
    for z, plane in enumerate(STACK):
        save_pages(tmp_path / f"{z}.tif", plane, description=calibration(0, [-z, z + 1]))
    z = np.arange(5)[:, None, None]
    check(tmp_path, xyztc(STACK * (z + 1) - z))


@pytest.mark.parametrize("encoding, power", [(2, 2), (128, 1)])
def test_gel(check, path, encoding, power):
    values = STACK[0].astype(float) ** power / 50
    with tifffile.TiffFile(save_gel(path, STACK[0], encoding)) as file:
        np.testing.assert_allclose(file.series[0].asarray(), values, rtol=1e-6)
    found = check(path, xyztc(values, "yx"))
    assert (found["valueUnit"], found["warnings"]) == ("Counts", [])


def test_gdal_scales(check, path):
    save_pages(path, STACK, extratags=gdal_tags([(0.5, -3, "m")]))
    assert check(path, xyztc(STACK / 2 - 3))["valueUnit"] == "m"
    save_pages(path, STACK[:2], planarconfig="separate", extratags=gdal_tags([(2, 0, "m"), (1, 7, "K")]))
    assert check(path, xyztc(np.stack([STACK[0] * 2, STACK[1] + 7]), "cyx"))["valueUnit"] is None


@pytest.mark.parametrize("dtype, text", [("i2", "9999"), ("f4", "9999.0001")])
def test_gdal_nodata_is_drawn_as_empty(check, cli, path, dtype, text):
    values = np.full((8, 8, 8), 9999, dtype)
    values[0, 0, 0] = 1
    (path.parent / "view.json").write_text(
        '{"size": [16, 16], "mode": "mip", "background": [0, 0, 0], "layers": [{"window": [0, 9999]}]}')
    brightest = []
    for nodata in [None, text]:
        check(save_pages(path, values, extratags=gdal_tags(nodata=nodata)), xyztc(values))
        result = cli("render", path, "--view", path.parent / "view.json", "-o", path.parent / "drawn.png")
        assert result.returncode == 0, result.stderr
        brightest.append(np.asarray(decode((path.parent / "drawn.png").read_bytes()))[8, 8, :3].max())
    assert brightest[0] > 200 and brightest[1] < 5


def palette_pages(grey):
    pages = [Image.fromarray(plane, "P") for plane in noise((3, 6, 7)) % 4]
    for page, colors in zip(pages, noise((3, 4, 3)) * 2):
        page.putpalette((colors[:, [0, 0, 0]] if grey else colors).tobytes())
    return pages


@pytest.mark.parametrize("grey", [True, False])
def test_each_page_is_read_through_its_palette(check, path, grey):
    pages = palette_pages(grey)
    values = xyztc(np.stack([page.convert("RGB") for page in pages])[..., : 1 if grey else 3], "zyxc")
    pages[0].save(path, save_all=True, append_images=pages[1:])
    assert check(path, values)["warnings"] == []
    (path.parent / "slices").mkdir()
    for z, page in enumerate(pages):
        page.save(path.parent / f"slices/{z}.tif")
    check(path.parent / "slices", values)


def test_palette_with_a_shape(check, cli, path):
    colors = np.random.default_rng(1).integers(0, 256, (3, 256))
    tifffile.imwrite(path, BYTES, photometric="palette", colormap=(colors * 257).astype("u2"))
    assert labels_of(check(path, xyztc(colors[:, BYTES], "czyx")))[2] == ("blue", [0, 0, 1])
    assert_drawn_as(cli, path, colors[1, BYTES], channel=1)


def test_ramps_and_imagej_tables_keep_the_stored_values(check, path):
    ramp = np.outer([0, 257, 0], np.arange(256)).astype("u2")
    save_pages(path, BYTES, photometric="palette", colormap=ramp)
    assert labels_of(check(path, xyztc(BYTES)))[0][1] == [0, 1, 0]
    save_pages(path, BYTES, photometric="palette", colormap=ramp[:, ::-1], description="ImageJ=1.54f\n")
    found = check(path, xyztc(BYTES))
    assert (found["inverted"], labels_of(found)[0][1], found["warnings"]) == (True, [0, 1, 0], [])
    assert check(save_pages(path, BYTES, photometric="miniswhite"), xyztc(BYTES))["inverted"]
