"""Measures the pixels of the annotations and overlays that the server draws."""

import json

import numpy as np
import pytest
from harness import TOKEN, Server, decode, write_nrrd
from PIL import Image, ImageDraw, ImageFont, features
from scipy import ndimage

EVERYTHING = dict.fromkeys(["annotations", "scaleBar", "colorBar", "orientation", "time"], True)
CENTRE = [499.5, 0.5, 0.5]
RED = [1, 0, 0]
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A voxel of ramp.nrrd has its own x as its value, and one of series.nrrd its time point."""
    folder = tmp_path_factory.mktemp("figures")
    write_nrrd(folder / "ramp.nrrd", np.tile(np.arange(1000, dtype=np.float32), (2, 2, 1)))
    series = np.repeat(np.arange(3, dtype=np.uint8), 8).reshape(3, 2, 2, 2)
    write_nrrd(folder / "series.nrrd", series, "kinds: domain domain domain time\n")
    return folder


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("state"), folder, "--token", TOKEN)
    yield running
    running.stop()


def empty_view(size=(640, 480), **camera):
    """Shows no matter. The camera looks along y, with x to the right and z up."""
    camera = {"position": [0, -100, 0], "target": [0, 0, 0], "up": [0, 0, 1], **camera}
    return {"size": size, "camera": camera, "layers": [{"opacity": [[0, 0]]}], "samples": 1}


def draw(server, view, **fields):
    return server.picture({**view, **fields}, "ramp.nrrd")


def annotated(server, view, *annotations):
    return draw(server, view, annotations=annotations, overlays={"annotations": True})


def scale_bar_length(picture):
    """The bar is the lowest thing in the picture. Its ends may cover parts of pixels."""
    return picture[np.nonzero(picture.any(axis=(1, 2)))[0][-1], :, 0].sum() / 255


@pytest.mark.parametrize(
    "size, camera, pixels",
    [
        ((640, 480), {"height": 100}, 20 * 4.8),
        ((1920, 1440), {"height": 100}, 20 * 14.4),
        ((640, 480), {"height": 0.07}, 0.01 * 480 / 0.07),
        ((640, 480), {"fov": 40}, 10 * 480 / (200 * np.tan(np.radians(20)))),
    ],
)
def test_a_scale_bar_is_as_long_as_its_round_length(server, size, camera, pixels):
    picture = draw(server, empty_view(size, **camera), overlays={"scaleBar": True})
    assert scale_bar_length(picture) == pytest.approx(pixels, abs=0.02)


def colour_bar(server, view):
    """The colours inside the bar's frame, and the places of its ticks as fractions of its length."""
    # This camera sees none of the volume.
    camera = {"position": [0, 900, -50], "target": [0, 900, 0], "up": [0, -1, 0], "height": 9}
    picture = draw(server, view, size=[900, 900], camera=camera, overlays={"colorBar": True})[..., :3]
    drawn = (picture != picture[0, 0]).any(axis=-1)
    top, *_, bottom = np.nonzero(drawn.sum(axis=1) > 240)[0]
    left, *_, right = np.nonzero(drawn[top])[0]
    ticks = (np.nonzero(drawn[bottom + 2])[0] - left) / (right - left)
    return picture[(top + bottom) // 2, left + 1 : right].astype(int), ticks


def slice_of_ramp(server, view, values):
    """Draws a slice whose pixels' centres have the given values, which are evenly spaced."""
    x, height = np.mean(values), values[1] - values[0]
    camera = {"position": [x, 0.5, -50], "target": [x, 0.5, 0.5], "up": [0, -1, 0], "height": height}
    return draw(server, view, size=[len(values), 1], camera=camera)[0]


CURVES = {
    "color": [[100, 1, 0, 0], [500, 0, 1, 0.5], [900, 1, 1, 1]],
    "opacity": [[300, 0], [400, 0.5], [900, 0.1]],
}


@pytest.mark.parametrize(
    "layer, fields",
    [
        ({}, {}),
        ({"color": "viridis"}, {"brightness": 1.5}),
        ({"color": "magma"}, {"transferOffset": 0.2, "transferScale": 1.5}),
        ({"color": "viridis", "gamma": 2, "threshold": 300}, {"background": [0, 0, 0.3]}),
        ({**CURVES, "blend": "over"}, {"density": 1.5, "background": [1, 1, 1]}),
    ],
)
def test_a_colour_bar_has_the_pixels_of_a_slice_of_a_ramp(server, layer, fields):
    view = {"mode": "slice", "layers": [{"window": [100, 900], **layer}], **fields}
    bar, ticks = colour_bar(server, view)
    ramp = slice_of_ramp(server, view, 100 + 800 * (np.arange(len(bar)) + 0.5) / len(bar))
    assert np.ptp(bar, axis=0).max() > 100
    assert np.abs(bar - ramp).max() <= 1
    values = [100, 300, 900] if "threshold" in layer else [200, 400, 600, 800]
    assert 100 + 800 * ticks == pytest.approx(values, abs=4)


def test_a_logarithmic_bar_has_a_tick_at_each_decade(server):
    view = {"mode": "slice", "layers": [{"window": [0.5, 900], "scale": "log", "color": "viridis"}]}
    bar, ticks = colour_bar(server, view)
    assert 0.5 * 1800**ticks == pytest.approx([1, 10, 100], rel=0.04)
    for column in 40, 120, 200:
        value = 0.5 * 1800 ** ((column + 0.5) / len(bar))
        assert np.abs(bar[column] - slice_of_ramp(server, view, [value, value + 1])[0]).max() <= 2


def test_a_bar_in_3d_shows_matter_a_quarter_as_thick_as_the_scene(server):
    layer = {"window": [0, 1000], "color": [[0, 1, 0.5, 0]], "opacity": [[500, 0], [1000, 0.2]]}
    bar, _ = colour_bar(server, {"layers": [layer], "opacityDistance": 50, "density": 2})
    opacity = 2 * np.interp((np.arange(len(bar)) + 0.5) / len(bar), [0.5, 1], [0, 0.2])
    assert np.abs(bar - np.outer(1 - (1 - opacity) ** 5, [255, 127.5, 0])).max() <= 1


def is_red(picture):
    return (picture[..., 0] > 127) & (picture[..., 1] < 64)


def pixel_of(point, camera):
    x, y, z = point
    scale = 480 / camera["height"] if "height" in camera else 240 / np.tan(np.radians(20)) / (100 + y)
    return np.array([320 + x * scale, 240 - z * scale])


@pytest.mark.parametrize("camera", [{"height": 80}, {"fov": 40}])
@pytest.mark.parametrize("point", [[10, 30, 5], [-20, -25, -12], [0, 0, 0]])
def test_an_arrow_ends_at_its_point(server, camera, point):
    picture = annotated(server, empty_view(**camera), {"points": [point], "color": RED})
    red = np.argwhere(is_red(picture))[:, ::-1] + 0.5
    # The head makes that end of the arrow the heavier one.
    middle = (red.min(axis=0) + red.max(axis=0)) / 2
    along = (red - middle) @ (red.mean(axis=0) - middle)
    assert np.linalg.norm(red[along.argmax()] - pixel_of(point, camera)) < 1.6


@pytest.mark.parametrize("camera", [{"height": 80}, {"fov": 40}])
def test_measurements_join_their_points(server, camera):
    lines = [[[-25, 10, 20], [20, -10, 14]], [[-30, 0, -20], [0, 20, -5], [25, 0, -22]]]
    picture = annotated(server, empty_view(**camera), *({"points": line, "color": RED} for line in lines))
    for line in lines:
        for start, end in zip(line, line[1:]):
            x, y = np.linspace(pixel_of(start, camera), pixel_of(end, camera), 50).astype(int).T
            assert is_red(picture)[y, x].all()


def test_what_is_behind_the_camera_is_left_out_and_a_line_is_cut_at_the_edge(server):
    view = empty_view(fov=40)
    behind, far_off = [5, -150, 5], [1e60, 0, 0]
    hidden = [[behind], [far_off], [behind, [9, -200, 0]], [far_off, [1e60, 1e60, 1e60], behind]]
    assert not annotated(server, view, *({"points": points, "text": "no"} for points in hidden)).any()
    for end in far_off, [5, -150, 0]:
        red = is_red(annotated(server, view, {"points": [[0, 0, 0], end], "color": RED}))
        assert red[240, 320:].all() and not red[:, :318].any()


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow cannot shape text")
@pytest.mark.parametrize("text", ["<b>Ångström</b> &lt; {0}", "Δβ ≈ 5 µm²", "כבד (12) CT", "الكبد كبير"])
def test_text_is_as_pillow_sets_it(server, text):
    view = empty_view((1600, 1600), height=80)
    label = {"points": [[0, 0, 0]], "color": [1, 1, 1]}
    # A text's label lies beyond the arrow's tail, which is at the same place without it.
    ink = annotated(server, view, {**label, "text": text})[..., 0] > 127
    ink &= ~ndimage.binary_dilation(annotated(server, view, label).any(axis=-1), iterations=2)
    # Pillow fits glyphs to pixels, which matters less at eight times the size.
    large = Image.new("L", (6400, 640))
    ImageDraw.Draw(large).text((100, 100), text, 255, ImageFont.truetype(FONT, 8 * 36))
    drawn = Image.fromarray(ink.astype(np.uint8) * 255)
    drawn, large = drawn.crop(drawn.getbbox()), large.crop(large.getbbox())
    assert drawn.size == pytest.approx(np.divide(large.size, 8), abs=2.5)
    expected = large.resize(drawn.size, Image.Resampling.BOX)
    blurred = [ndimage.gaussian_filter(np.array(image, float), 1).ravel() for image in (drawn, expected)]
    assert np.corrcoef(blurred)[0, 1] > 0.9


def luminance(colour):
    return (np.asarray(colour, float)[..., :3] / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("background", [[0, 0, 0], [1, 1, 1], [0.5, 0.5, 0.5], [1, 1, 1, 0], [0, 0, 0, 0]])
@pytest.mark.parametrize("behind", [0, 1])
def test_overlays_stand_out_from_any_matter_and_any_page(server, background, behind):
    view = {**empty_view(height=1, target=CENTRE, position=[499.5, -9, 0.5]), "background": background}
    if len(background) == 3:
        view.update(mode="slice", layers=[{"color": [[0, behind, behind, behind]]}])
    page = Image.new("RGBA", (640, 480), (255 * behind,) * 3 + (255,))
    page.alpha_composite(Image.fromarray(draw(server, view, overlays={"scaleBar": True})).convert("RGBA"))
    bar, beside = luminance([page.getpixel((50, 464)), page.getpixel((50, 469))]) + 0.05
    assert max(bar / beside, beside / bar) > 3


def test_the_ink_follows_a_gradient_behind_it(server):
    view = {**empty_view(height=80), "backgroundTop": [1, 1, 1], "overlays": EVERYTHING}
    picture = server.picture(view, "series.nrrd")
    time, scale_bar = picture[10:28, 10:48], picture[440:470, 10:140]
    assert time.min() < 40 and np.median(time) > 170
    assert scale_bar.max() == 255 and np.median(scale_bar) < 40


def test_a_transparent_picture_stays_so_around_its_overlays(server):
    picture = draw(server, empty_view(height=100), background=[1, 1, 1, 0], overlays={"scaleBar": True})
    assert list(picture[464, 50]) == [0, 0, 0, 255]
    assert not picture[:430, :, 3].any() and not picture[:, 130:, 3].any()


def test_annotations_show_only_where_overlays_ask_for_them(server):
    view = {**empty_view(height=80), "annotations": [{"points": [[0, 0, 0]], "text": "here"}]}
    assert not draw(server, view).any() and draw(server, view, overlays={"annotations": True}).any()


@pytest.mark.parametrize("size", [[1, 1], [16384, 1], [1, 16384], [7, 40], [300, 200]])
def test_the_most_annotations_fit_any_picture(server, size):
    random = np.random.default_rng(3)
    texts = ["W" * 1024, "\n" * 1024, "a" + "\u0301" * 511, "aא" * 341, "\u202e\0 x" * 100]
    points = random.normal(size=(256, 3, 3)) * 10.0 ** random.choice([1, 1, 1, 9, 59], (256, 3, 1))
    annotations = [{"points": p[: 1 + i % 3].tolist(), "text": texts[i % 5]} for i, p in enumerate(points)]
    view = {**empty_view(size, fov=40), "annotations": annotations, "overlays": EVERYTHING, "format": "png"}
    picture = decode(server.render(view, "ramp.nrrd").body)
    assert picture.shape == (size[1], size[0], 3) and (picture.any() or min(size) == 1)


def test_the_command_line_a_request_and_a_socket_give_one_figure(server, folder, cli, tmp_path):
    annotations = [{"points": [[0, 0, 0], [1, 1, 1]], "text": "Diagonal"}]
    view = {"time": 1, "annotations": annotations, "overlays": EVERYTHING, "format": "png"}
    (tmp_path / "view.json").write_text(json.dumps({**view, "size": [9, 9]}))
    command = ["render", folder / "series.nrrd", "--view", tmp_path / "view.json", "--size=320x200"]
    assert cli(*command, "-o", tmp_path / "still.png").returncode == 0
    view["size"] = [320, 200]
    still = server.render(view, "series.nrrd").body
    assert (tmp_path / "still.png").read_bytes() == still
    frame = server.connect(f"volume=series.nrrd&token={TOKEN}").show(view)
    assert np.array_equal(decode(frame["image"]), decode(still))

    # In a film the overlays stand still, but for the axes, and the time is that of each picture.
    assert cli(*command, "--orbit=3", "-o", tmp_path / "film.png").returncode == 0
    first, second = (decode((tmp_path / f"film-00{number}.png").read_bytes()) for number in (0, 1))
    assert first[180:].any() and np.array_equal(first[180:, :100], second[180:, :100])
    assert not np.array_equal(first[:50, 270:], second[:50, 270:])
    later = server.picture({**view, "time": 2}, "series.nrrd")
    assert not np.array_equal(later[:20, :50], decode(still)[:20, :50])


@pytest.mark.parametrize("size", ["800", "0x600", "800x16385", "800x600x3", "8.5x6", "-8x6", "x"])
def test_a_wrong_size_is_refused(cli, folder, tmp_path, size):
    result = cli("render", folder / "ramp.nrrd", f"--size={size}", "-o", tmp_path / "never.png")
    assert result.returncode == 2 and "--size: expected WxH" in result.stderr
