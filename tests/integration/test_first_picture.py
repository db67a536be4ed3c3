"""What `{}` and a newly added layer choose for each kind of data."""

import json

import mrcfile
import nibabel
import numpy as np
import pytest
import tifffile
from formats.dicom_samples import write_series
from harness import TOKEN, Server, decode, psnr, write_nrrd
from scipy import ndimage

SIDE = 40
VIEW = {"size": [64, 64], "samples": 1}
Z, Y, X = np.indices((SIDE,) * 3) / (SIDE - 1) * 2 - 1
RADIUS = np.sqrt(X**2 + Y**2 + Z**2)


def noise(blur, seed=0):
    """Gaussian noise with a deviation of 1, whose features are about `blur` voxels wide."""
    values = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(X.shape), blur, mode="wrap")
    return values / values.std()


def spot(x, width):
    return np.exp(-((X - x) ** 2 + Y**2 + Z**2) / width**2)


BODY = RADIUS < 0.85
CT = np.select([~BODY, RADIUS > 0.75, RADIUS > 0.6], [-1000, 40, 1200], 30).astype("i2")
MR = ((BODY * (600 + 150 * noise(2))).clip(0) + 12 * abs(noise(0, 1))).astype("i2")
UPTAKE = (BODY * (1 + 0.15 * noise(1)) + 14 * spot(0, 0.25)).astype("f4")
Z_MAP = (BODY * (noise(1) + 8 * spot(0.45, 0.25) - 8 * spot(-0.45, 0.25))).astype("f4")
CELLS = (100 + 5 * noise(0) + 900 * ndimage.gaussian_filter((noise(2) > 1.6) * 1.0, 1)).astype("u2")
REGIONS = ndimage.label(noise(2.5) > 1.2)[0]


def nifti(path, values):
    nibabel.save(nibabel.Nifti1Image(values.T, np.eye(4), dtype=values.dtype), path)


def dicom(modality):
    return lambda path, values: write_series(path, values, np.eye(4), Modality=modality)


def tiff(path, values):
    tifffile.imwrite(path, values, photometric="minisblack")


# Each is a file's name, its writer, its values, and the kind that they are.
SAMPLES = [
    ("ct.nii", nifti, CT, "ct"),
    ("mr.nii", nifti, MR, "anatomy"),
    ("mr-floats.nii", nifti, MR.astype("f4"), "anatomy"),
    ("mr-standardised.nii", nifti, ((MR - MR.mean()) / MR.std()).astype("f4"), "anatomy"),
    ("mr-ringing.nii", nifti, ndimage.shift(MR.astype("f4"), 0.5, order=5), "anatomy"),
    ("tissue.nii", nifti, np.where(RADIUS < 0.6, 0.7 + 0.1 * noise(2), 1e-9 * abs(noise(1))), "anatomy"),
    ("pet", dicom("PT"), (UPTAKE * 1000).astype("u2"), "pet"),
    ("pet.nii", nifti, UPTAKE, "pet"),
    ("dose", dicom("RTDOSE"), (6000 * spot(0, 0.4)).astype("u2"), "dose"),
    ("z.nii", nifti, Z_MAP, "signed"),
    ("z-nan.nii", nifti, np.where(BODY, Z_MAP, np.nan).astype("f4"), "signed"),
    ("z-thresholded.nii", nifti, Z_MAP * (abs(Z_MAP) > 3.5), "signed"),
    ("z-integers.nii", nifti, (Z_MAP * 100).astype("i2"), "signed"),
    ("cells.tif", tiff, CELLS, "fluorescence"),
    ("stained.tif", tiff, (200 + 9 * noise(0) - (CELLS - 100.0) / 6).astype("u1"), "micrograph"),
    ("map.mrc", mrcfile.write, (0.05 * spot(0, 0.5) + 0.002 * noise(1)).astype("f4"), "density"),
    ("part.npy", np.save, ((RADIUS < 0.7) + 0.04 * noise(0)).astype("f4"), "industrial"),
    ("pressure.npy", np.save, 101325 + 40 * noise(3), "field"),
    ("decades.npy", np.save, (10 ** (-14 * RADIUS / RADIUS.max())).astype("f4"), "field"),
]
LABELS = {
    "mask": (RADIUS < 0.3).astype("u1"),
    "thin mask": (abs(X + Y + Z) < 0.03).astype("u1"),
    "tissue classes": np.digitize(-RADIUS, [-0.9, -0.7, -0.4]).astype("u1"),
    "instances": REGIONS.astype("u2"),
    "instances in 32 bits": (REGIONS * 1009).astype("i4"),
    "instances as floats": REGIONS.astype("f4"),
}
IMAGES = {
    "a ball of 255": (255 * (RADIUS < 0.5)).astype("u1"),
    "a phantom": np.select([RADIUS < 0.3, RADIUS < 0.6, BODY], [200, 90, 40]).astype("u1"),
    "few grey levels": (12 * (1 - RADIUS).clip(0)).astype("u1"),
    "a ramp along z": (BODY * np.round((Z + 1) * 30)).astype("u1"),
    "a saturated image": (900 * (1 - RADIUS)).clip(0, 255).astype("u1"),
    "a constant": np.ones(X.shape, "u1"),
    "counted photons": np.random.default_rng(0).poisson(2 * BODY).astype("u1"),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for name, write, values, _ in SAMPLES:
        write(folder / name, values)
    for name, values in {**LABELS, **IMAGES}.items():
        nifti(folder / f"{name.replace(' ', '-')}.nii", values)
    nifti(folder / "clusters.nii", Z_MAP * (Z_MAP > 3.1))
    nifti(folder / "empty.nii", np.zeros(X.shape, "u1"))
    nifti(folder / "nodule.nii", np.pad(np.ones((1, 1, 1), "u1"), [(1, 126)] * 3))
    nifti(folder / "mixing.nii", np.stack([X > 0, (X + 1) / 2]).astype("f4"))
    write_nrrd(folder / "lopsided.nrrd", np.linspace(-1, 3, 9, dtype="f4") * np.ones((3, 3, 1), "f4"))
    tifffile.imwrite(folder / "grey.tif", np.stack([CELLS, CELLS[::-1]], 1), imagej=True,
                     metadata={"axes": "ZCYX", "LUTs": [np.tile(np.arange(256, dtype="u1"), (3, 1))] * 2})
    server = Server(tmp_path_factory.mktemp("state"), folder, "--token", TOKEN)
    yield server
    server.stop()


def filled(server, volume, **view):
    socket = server.connect(f"volume={volume}&token={TOKEN}")
    socket.show({**VIEW, **view, "adaptive": False})
    view = socket.get()
    server.drop_sockets()
    return view


def picture(server, volume, /, **view):
    return server.picture({**VIEW, **view}, volume).astype(int)


def shows_a_shape(image):
    """Whether a picture is neither blank, a speck nor a box. A box fills the rectangle around it."""
    lit = image.max(axis=2) > 24
    rows, columns = np.nonzero(lit)
    return lit.mean() > 0.03 and lit.sum() < 0.88 * (np.ptp(rows) + 1) * (np.ptp(columns) + 1)


@pytest.mark.parametrize("name, kind", [(name, kind) for name, _, _, kind in SAMPLES])
def test_each_kind_of_data_is_recognised_and_shows_a_shape(served, name, kind):
    assert filled(served, name)["layers"][0]["kind"] == kind
    assert shows_a_shape(picture(served, name, camera={"fit": "content"}))


@pytest.mark.parametrize("mode", ["composite", "isosurface", "slice", "mip"])
@pytest.mark.parametrize("name", ["pet.nii", "z.nii", "decades.npy", "stained.tif", "instances.nii"])
def test_the_filled_view_gives_the_same_picture(served, name, mode):
    view = {"mode": mode, "camera": {"fit": "content"}}
    assert (picture(served, name, **filled(served, name, **view)) == picture(served, name, **view)).all()


@pytest.mark.parametrize("mode", ["composite", "slice"])
@pytest.mark.parametrize("name", ["z.nii", "z-nan.nii", "z-thresholded.nii", "z-integers.nii"])
def test_a_signed_map_is_warm_above_zero_and_cool_below(served, name, mode):
    camera = {"position": [-19.5, -19.5, -200], "up": [0, 1, 0], "height": SIDE}
    image = picture(served, name, mode=mode, camera=camera)
    # NIfTI's x runs against the world's, and so to the right of this camera.
    (warm_red, _, warm_blue), (cool_red, _, cool_blue) = image[32, 46], image[32, 17]
    assert warm_red > warm_blue + 40 and cool_blue > cool_red + 40
    assert not image[0].any()


def test_a_signed_map_is_thresholded_alike_on_both_sides_unless_the_view_says_otherwise(served):
    (layer,) = filled(served, "z.nii")["layers"]
    assert layer["threshold"] == pytest.approx(np.quantile(abs(Z_MAP[BODY]), 0.9), rel=0.01)
    assert layer["window"] == pytest.approx([-abs(Z_MAP).max(), abs(Z_MAP).max()])
    (layer,) = filled(served, "z.nii", layers=[{"threshold": 1}])["layers"]
    assert layer["threshold"] == 1 and np.interp([-1.5, 1.5], *np.transpose(layer["opacity"])).min() > 0.1
    assert filled(served, "z.nii", layers=[{"opacity": [[0, 0.1]]}])["layers"][0]["threshold"] == 0


def test_many_decades_open_on_the_log_scale_unless_the_view_has_curves_of_its_own(served):
    (layer,) = filled(served, "decades.npy")["layers"]
    assert layer["scale"] == "log"
    assert np.log10(layer["window"]) == pytest.approx([-14, -14 * RADIUS.min() / RADIUS.max()])
    assert filled(served, "decades.npy", layers=[{"color": "hot"}])["layers"][0]["scale"] == "linear"


def test_a_log_window_must_be_positive(served):
    _, code, message = served.render({"layers": [{"scale": "log", "window": [0, 5]}]}, "pet.nii").error
    assert (code, message) == ("bad_view", "layers[0].window: must be positive where the scale is log")


def test_a_diverging_colour_map_has_zero_at_its_middle(served):
    view = {"mode": "slice", "size": [9, 3], "layers": [{"color": "blue-red"}]}
    row = picture(served, "lopsided.nrrd", **view)[1]
    assert row[2].tolist() == [242] * 3 and row[8].tolist() == [168, 20, 33]


@pytest.mark.parametrize("name", LABELS)
def test_plain_labels_open_as_labels_unless_the_view_speaks_of_values(served, name):
    name = f"{name.replace(' ', '-')}.nii"
    assert (picture(served, name) == picture(served, name, layers=[{"labels": {}}])).all()
    assert "labels" in filled(served, name)["layers"][0]
    assert "labels" not in filled(served, name, layers=[{"window": [0, 1]}])["layers"][0]


@pytest.mark.parametrize("name", IMAGES)
def test_images_with_even_regions_stay_images(served, name):
    assert "labels" not in filled(served, f"{name.replace(' ', '-')}.nii")["layers"][0]


@pytest.mark.parametrize("mode", ["composite", "isosurface", "slice"])
def test_a_threshold_hides_the_labels_below_it(served, mode):
    whole, hidden, thresholded = (
        picture(served, "tissue-classes.nii", mode=mode, layers=[layer])
        for layer in [{"labels": {}}, {"labels": {"1": {"opacity": 0}}}, {"labels": {}, "threshold": 2}])
    assert (thresholded == hidden).all() and (thresholded != whole).any()


@pytest.mark.parametrize("mode", ["composite", "slice", "mip"])
@pytest.mark.parametrize("scan", ["ct.nii", "mr.nii"])
def test_a_lesion_glows_inside_the_scan_that_it_lies_over(served, scan, mode):
    image = picture(served, scan, mode=mode, layers=[{}, {"volume": "pet.nii"}])
    red, _, blue = image[32, 32]
    assert red > 140 and red > blue + 30
    # Away from the lesion, the scan shows and is nearly grey.
    beside = image[32, 12:20]
    assert beside.max() > 20 and np.ptp(beside, axis=1).max() < 40


def test_labels_show_inside_the_scan_that_they_lie_over(served):
    alone = picture(served, "mask.nii")[32, 32]
    inside = picture(served, "mr.nii", layers=[{}, {"volume": "mask.nii"}])[32, 32]
    assert np.ptp(inside) > np.ptp(alone) / 2 and inside.argmax() == alone.argmax()


def test_a_scan_with_an_opacity_of_its_own_stays_solid_under_an_overlay(served):
    bone = {"preset": "ct-bone"}
    assert psnr(picture(served, "ct.nii", layers=[bone, {"volume": "mask.nii"}]),
                picture(served, "ct.nii", layers=[bone])) > 45


@pytest.mark.parametrize("mode", ["composite", "isosurface", "slice", "mip"])
def test_channels_that_a_file_saves_all_in_grey_get_their_own_colours(served, mode):
    colours = [layer["color"][-1][1:] for layer in filled(served, "grey.tif", mode=mode)["layers"]]
    assert colours == [[0, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize("mode", ["slice", "mip", "minip", "average"])
def test_a_preset_for_3d_leaves_an_image_grey_but_the_views_own_colour_applies(served, mode):
    plain = picture(served, "ct.nii", mode=mode, layers=[{"window": [-200, 1400]}])
    assert (picture(served, "ct.nii", mode=mode, preset="ct-bone") == plain).all()
    assert (picture(served, "ct.nii", mode=mode, layers=[{"preset": "ct-bone"}]) == plain).all()
    green = picture(served, "ct.nii", mode=mode, preset="ct-bone", layers=[{"color": "green"}])
    assert (green == plain * [0, 1, 0]).all()
    brightened = picture(served, "mr.nii", mode=mode, preset="mr-translucent")
    assert (brightened == picture(served, "mr.nii", mode=mode)).all()


def test_a_mip_leaves_out_a_presets_window_that_would_turn_it_white(served):
    plain = picture(served, "ct.nii", mode="mip")
    assert (picture(served, "ct.nii", mode="mip", preset="ct-lung") == plain).all()


@pytest.mark.parametrize(
    "preset, kind", [("pet", "pet"), ("statistics", "signed"), ("density-map", "density")])
def test_a_preset_overrides_the_guess(served, preset, kind):
    assert filled(served, "mr-standardised.nii", preset=preset)["layers"][0]["kind"] == kind


def test_real_maps_masks_and_fields_show_a_shape(cli, corpus, tmp_path):
    (tmp_path / "view.json").write_text(json.dumps({**VIEW, "camera": {"fit": "content"}}))
    studies = corpus.parent / "studies"
    paths = [*studies.glob("fmri/*"), studies / "chest/heart.nii.gz", corpus / "nifti/big.nii.gz",
             *corpus.glob("mrc/*.map"), *corpus.glob("vtk/*"), corpus / "tiff/img3d.tif"]
    assert len(paths) == 10
    for path in paths:
        result = cli("render", path, "--view", tmp_path / "view.json", "-o", tmp_path / "out.png",
                     "--backend", "cpu")
        assert result.returncode == 0, result.stderr
        assert shows_a_shape(decode((tmp_path / "out.png").read_bytes())), path


def test_an_orbit_turns_about_the_content_and_keeps_it_in_the_picture(cli, tmp_path):
    nifti(tmp_path / "spot.nii", (200 * spot(0.55, 0.25)).astype("u1"))
    (tmp_path / "view.json").write_text(json.dumps({**VIEW, "camera": {"fit": "content"}}))
    result = cli("render", tmp_path / "spot.nii", "--view", tmp_path / "view.json", "--orbit", 4, "-o",
                 tmp_path / "turn.png", "--backend", "cpu")
    assert result.returncode == 0, result.stderr
    for frame in range(4):
        lit = decode((tmp_path / f"turn-00{frame}.png").read_bytes()).max(axis=2) > 24
        assert ndimage.center_of_mass(lit) == pytest.approx((31.5, 31.5), abs=2) and 0.3 < lit.mean() < 0.8


def test_a_colour_bar_changes_no_look(served):
    scan = {"volume": "ct.nii", "window": [0, 1], "opacity": [[100, 0], [900, 0.1]], "color": "red"}
    view = {"layers": [{}, scan]}
    figure = filled(served, "mr.nii", overlays={"colorBar": True}, **view)
    assert figure["layers"] == filled(served, "mr.nii", **view)["layers"]


@pytest.mark.parametrize("name", ["decades.npy", "z.nii", "ct.nii", "a-constant.nii"])
def test_extreme_scales_give_a_picture_and_a_view_that_is_valid(served, name):
    for layer in [{"window": [5e-324, 1e60]}, {"window": [1, 1 + 3e-16]}, {"gamma": 0.01}, {"gamma": 100},
                  {"threshold": 1e60}, {"threshold": 1e-300}]:
        for mode in ["composite", "isosurface", "mip"]:
            view = {"size": [8, 8], "mode": mode, "transferScale": -1000, "camera": {"fit": "content"},
                    "overlays": {"colorBar": True}, "layers": [{"scale": "log", **layer}]}
            again = picture(served, name, **filled(served, name, **view))
            assert (again == picture(served, name, **view)).all(), view


def test_a_field_of_many_decades_has_a_histogram_of_its_logarithms(served):
    values = next(values for name, _, values, _ in SAMPLES if name == "decades.npy").astype(float)
    described = served.get("api/volume?volume=decades.npy").json["channelInfo"][0]["logHistogram"]
    assert described["range"] == [values.min(), values.max()]
    assert described["histogram"] == np.histogram(np.log(values), 256)[0].tolist()
    assert served.get("api/volume?volume=ct.nii").json["channelInfo"][0]["logHistogram"] is None


def test_a_micrograph_shows_its_dark_features_within_a_window_too(served):
    (layer,) = filled(served, "stained.tif", layers=[{"kind": "micrograph", "window": [50, 150]}])["layers"]
    assert layer["opacity"][0] == [50, 0.95] and layer["opacity"][-1] == [150, 0]


def test_a_lens_gets_enough_rays_by_default(served):
    view = {"size": [4, 4], "samples": None, "camera": {"aperture": 2}}
    assert filled(served, "ct.nii", **view)["samples"] == 64
    assert filled(served, "ct.nii", **view, mode="mip")["samples"] == 1


def test_all_of_a_map_that_was_thresholded_shows_over_a_scan(served):
    layer = filled(served, "mr.nii", mode="slice", layers=[{}, {"volume": "clusters.nii"}])["layers"][1]
    at_zero, at_least = np.interp([0, 3.1], *np.transpose(layer["opacity"]))
    assert at_zero == 0 and at_least > 0.4


@pytest.mark.parametrize("mode", ["slice", "mip"])
def test_an_empty_overlay_is_clear(served, mode):
    over = picture(served, "ct.nii", mode=mode, layers=[{}, {"volume": "empty.nii"}])
    assert (over == picture(served, "ct.nii", mode=mode)).all()


def test_the_first_layer_is_the_scan_whichever_volume_the_view_names(served):
    named_scan = picture(served, "ct.nii", layers=[{}, {"volume": "pet.nii"}])
    assert (picture(served, "pet.nii", layers=[{"volume": "ct.nii"}, {}]) == named_scan).all()


def test_a_mask_of_one_voxel_is_labels_and_a_series_that_starts_from_a_step_is_not(served):
    assert "labels" in filled(served, "nodule.nii")["layers"][0]
    assert "labels" not in filled(served, "mixing.nii", time=1)["layers"][0]


def test_a_threshold_keeps_the_side_of_a_surface_and_the_direction_of_a_ramp(served):
    (layer,) = filled(served, "z.nii", mode="isosurface", layers=[{"isovalue": -2, "threshold": 3}])["layers"]
    assert layer["isovalue"] == -3
    (layer,) = filled(served, "stained.tif", layers=[{"threshold": 1}])["layers"]
    assert layer["opacity"] == filled(served, "stained.tif")["layers"][0]["opacity"]


def test_a_curve_from_zero_leaves_every_decade_its_own_colour(served):
    layer = {"scale": "log", "color": "gray", "blend": "over"}
    view = {"mode": "slice", "layers": [{**layer, "opacity": [[0, 1]]}]}
    from_zero = {"mode": "slice", "layers": [{**layer, "opacity": [[0, 0], [1e-20, 1]]}]}
    expected = picture(served, "decades.npy", **view)
    assert abs(picture(served, "decades.npy", **from_zero) - expected).max() <= 1
