"""`voxcast convert`, read back by the specification and by voxcast itself."""

import json
import signal
import subprocess

import nibabel
import numpy as np
import pytest
import tifffile
import zarr
from formats import zarr3
from formats.microscopy import noise
from formats.samples import OBLIQUE, TYPES, write_nifti
from harness import BINARY, PATIENCE, environment, wait_until, write_nrrd

KEPT = "size channels timepoints times unit space modality valueUnit suvFactor levels labelMap".split()


@pytest.fixture
def convert(cli, tmp_path):
    def run(path, name="out.ome.zarr"):
        result = cli("convert", path, "-o", tmp_path / name)
        assert result.returncode == 0, result.stderr
        assert not list(tmp_path.glob(".voxcast-*"))
        return tmp_path / name

    return run


def assert_same_volume(found, expected):
    assert {name: found[name] for name in KEPT} == {name: expected[name] for name in KEPT}
    assert [{**label, "point": None} for label in found["labels"] or []] == [
        {**label, "point": None} for label in expected["labels"] or []]
    matrix = np.array(expected["indexToWorld"])
    np.testing.assert_allclose(found["indexToWorld"], matrix, atol=1e-12 * np.abs(matrix).max())
    assert [*found["range"], found["mean"]] == pytest.approx([*expected["range"], expected["mean"]], rel=1e-6)
    assert [one["name"] for one in found["channelInfo"]] == [one["name"] for one in expected["channelInfo"]]


@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_comes_back_equal(convert, tmp_path, dtype):
    values = np.frombuffer(np.random.default_rng(1).bytes(3 * 70 * 67 * np.dtype(dtype).itemsize), dtype)
    values = values.reshape(3, 70, 67)
    np.save(tmp_path / "a.npy", values)
    found = zarr3.load_sharded(convert(tmp_path / "a.npy") / "0")
    assert found.dtype == dtype and found.tobytes() == values.tobytes()


def test_chunks_lie_in_order_so_that_the_same_voxels_give_the_same_files(convert, tmp_path):
    # Chunks of noise take longer to compress than those that follow them.
    values = np.where(np.arange(256) // 64 % 2, 7, noise((128, 256, 256), "u2")).astype("u2")
    source = write_nrrd(tmp_path / "a.nrrd", values)
    shard, again = ((convert(source, name) / "0/c/0/0/0").read_bytes() for name in ("a.zarr", "b.zarr"))
    offsets, lengths = np.frombuffer(shard[-32 * 16 - 4 : -4], "<u8").reshape(32, 2).T
    assert list(offsets) == [0, *np.cumsum(lengths)[:-1]] and shard == again


def test_each_level_is_the_mean_of_the_one_before_and_lies_over_it(convert, tmp_path):
    values = noise((72, 136, 200), "u2").astype("f4")
    placed = "space: LPS\nspace directions: (2,0,0) (0,2,0) (0,0,2)\nspace origin: (1,2,3)\n"
    out = convert(write_nrrd(tmp_path / "a.nrrd", values, placed + 'space units: "mm" "mm" "mm"\n'))
    ome = json.loads((out / "zarr.json").read_text())["attributes"]["ome"]
    [image] = ome["multiscales"]
    assert ome["version"] == "0.5" and len(image["datasets"]) == 4
    assert image["axes"] == [dict(name=name, type="space", unit="millimeter") for name in "zyx"]
    for level, dataset in enumerate(image["datasets"]):
        if level > 0:
            values = values.reshape(len(values) // 2, 2, -1, 2, values.shape[2] // 2, 2).mean((1, 3, 5))
        np.testing.assert_allclose(zarr3.load_sharded(out / dataset["path"]), values, rtol=1e-6)
        assert dataset["coordinateTransformations"] == [
            dict(type="scale", scale=[2 << level] * 3),
            dict(type="translation", translation=[start + 2**level - 1 for start in (3, 2, 1)])]


def test_an_oblique_series_keeps_its_place_and_times(convert, info, tmp_path):
    values = noise((40, 9, 8, 3), "u2")
    image = nibabel.Nifti1Image(values, OBLIQUE)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = 2.5
    nibabel.save(image, tmp_path / "a.nii.gz")
    out = convert(tmp_path / "a.nii.gz")
    assert np.array_equal(zarr3.load_sharded(out / "0"), values.T)
    assert info(out)["times"] == [0, 2.5, 5]
    assert_same_volume(info(out), info(tmp_path / "a.nii.gz"))


def test_channels_keep_their_names(convert, info, tmp_path):
    values = noise((2, 3, 4, 20, 30), "u2")
    metadata = dict(axes="TCZYX", PhysicalSizeX=0.25, Channel=dict(Name=["DAPI", "GFP", "é"]))
    tifffile.imwrite(tmp_path / "a.ome.tif", values, metadata=metadata, photometric="minisblack")
    out = convert(tmp_path / "a.ome.tif")
    assert np.array_equal(zarr3.load_sharded(out / "0"), values)
    assert_same_volume(info(out), info(tmp_path / "a.ome.tif"))


@pytest.mark.parametrize("slope, intercept, dtype", [(1, -1024, "i2"), (300, 0, "i4"), (0.25, 3, "f4")])
def test_scaled_values_are_written_as_they_are_meant(convert, tmp_path, slope, intercept, dtype):
    stored = np.arange(4096, dtype="u2").reshape(16, 16, 16)
    image = nibabel.Nifti1Image(stored, np.eye(4))
    image.header.set_slope_inter(slope, intercept)
    nibabel.save(image, tmp_path / "a.nii")
    found = zarr3.load_sharded(convert(tmp_path / "a.nii") / "0")
    assert found.dtype == dtype and np.array_equal(found, stored.T * float(slope) + intercept)


def test_labels_keep_their_names_and_never_blend(convert, info, tmp_path):
    ids = np.random.default_rng(2).choice(np.array([0, 10, 200], "u1"), (70, 40, 40))
    path = write_nifti(tmp_path / "a_dseg.nii", ids, np.eye(4))
    (tmp_path / "a_dseg.tsv").write_text("index\tname\tcolor\n10\tLiver\t#ff0000\n200\tSpleen\t#0000ff\n")
    out = convert(path)
    assert_same_volume(info(out), info(path))
    labels = json.loads((out / "zarr.json").read_text())["attributes"]["ome"]["image-label"]
    assert labels["properties"] == [{"label-value": 10, "name": "Liver"},
                                    {"label-value": 200, "name": "Spleen"}]
    blocks = ids.T.reshape(20, 2, 20, 2, 35, 2).transpose(0, 2, 4, 1, 3, 5).reshape(20, 20, 35, 8)
    votes = (blocks == zarr3.load_sharded(out / "1")[..., None]).sum(-1)
    assert np.array_equal(votes, np.max([(blocks == id).sum(-1) for id in (0, 10, 200)], axis=0))


def test_a_sparse_zarr_costs_what_it_stores(convert, info, tmp_path):
    array = zarr.open_array(str(tmp_path / "a.zarr"), "w", shape=(131072,) * 3, chunks=64, dtype="u2",
                            fill_value=5)
    array[70000:70010, 100:110, 131060:131070] = 9
    out = convert(tmp_path / "a.zarr")
    assert sum(file.stat().st_size for file in out.rglob("*") if file.is_file()) < 200_000
    assert info(out, at=[(131060, 100, 70000)])["probes"][0]["values"] == [9]
    assert info(out)["range"] == [5, 9]


def test_an_existing_output_is_never_touched(cli, data, tmp_path):
    (tmp_path / "a.zarr").mkdir()
    (tmp_path / "a.zarr/notes").write_text("mine")
    result = cli("convert", data / "blobs.nrrd", "-o", f"{tmp_path}/a.zarr/")
    assert result.returncode == 1 and "exists already" in result.stderr
    assert [file.name for file in tmp_path.rglob("*")] == ["a.zarr", "notes"]


@pytest.mark.parametrize("source, output, status, cause", [
    ("cut.nrrd", "a.zarr", 1, "cut.nrrd: "),
    ("blobs.nrrd", "missing/a.zarr", 1, "No such file"),
    ("blobs.nrrd", "a.nrrd", 2, ".ome.zarr"),
])
def test_a_failure_leaves_nothing(cli, data, tmp_path, source, output, status, cause):
    result = cli("convert", data / source, "-o", tmp_path / output)
    assert result.returncode == status and cause in result.stderr and not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_nothing_that_looks_whole(tmp_path, ending):
    with open(tmp_path / "a_4096x4096x4096_uint8.raw", "wb") as file:
        file.truncate(4096**3)
    with subprocess.Popen([BINARY, "convert", file.name, "-o", tmp_path / "a.zarr"], env=environment(),
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until(lambda: list(tmp_path.glob(".voxcast-*/*/0/c/0")))
        process.send_signal(ending)
        assert process.wait(PATIENCE) == -ending
    assert not (tmp_path / "a.zarr").exists() and not list(tmp_path.rglob("zarr.json"))
    assert ending == signal.SIGKILL or len(list(tmp_path.iterdir())) == 1
