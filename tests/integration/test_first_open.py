"""A volume's statistics and its default look come from the pass that loads it."""

import numpy as np
import pytest
from harness import TOKEN, write_nrrd


def check_statistics(description, voxels):
    assert description["range"] == [voxels.min(), voxels.max()]
    assert description["mean"] == pytest.approx(voxels.mean(dtype=float))
    (channel,) = description["channelInfo"]
    assert channel["histogram"] == np.histogram(voxels.astype(float), 256)[0].tolist()


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.float32])
def test_a_first_open_reads_the_file_once(start, tmp_path, kind):
    voxels = np.random.default_rng(3).gamma(2, 20, (64, 256, 256)).clip(0, 251).astype(kind)
    path = write_nrrd(tmp_path / "scan.nrrd", voxels)
    # On a GPU the driver reads its own files at the first frame, so another volume goes first.
    server = start(path, write_nrrd(tmp_path / "small.nrrd", voxels[:4, :4, :4]), "--token", TOKEN)
    server.picture({"size": [16, 16]}, "small.nrrd")
    before = server.bytes_read()
    server.picture({"size": [16, 16]}, "scan.nrrd")
    check_statistics(server.get("api/volume?volume=scan.nrrd").json, voxels)
    assert voxels.nbytes <= server.bytes_read() - before < 1.2 * voxels.nbytes


@pytest.mark.parametrize("draw_first", [False, True])
def test_floats_too_many_to_keep_still_get_an_exact_histogram(start, tmp_path, draw_first):
    voxels = np.random.default_rng(4).standard_normal((72, 512, 512), np.float32)
    server = start(write_nrrd(tmp_path / "field.nrrd", voxels), "--token", TOKEN)
    if draw_first:
        server.picture({"size": [16, 16]}, "field.nrrd")
    check_statistics(server.get("api/volume?volume=field.nrrd").json, voxels)
