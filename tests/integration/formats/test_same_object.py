"""One object, stored in several formats, never comes out mirrored."""

import json

import numpy as np
import pytest
from formats.block_writers import metaimage_space, write_metaimage
from formats.dicom_samples import UPRIGHT, write_series
from formats.samples import nrrd_space, stored, write, write_nifti, write_nrrd
from harness import decode, psnr

# Three arms of different lengths, which no turn makes into their mirror image.
ARMS = np.zeros((20, 16, 12), "i2")
ARMS[2:18, 2:6, 2:5] = ARMS[2:6, 2:13, 2:5] = ARMS[2:6, 2:6, 2:10] = 1000


@pytest.fixture
def draw(cli, tmp_path):
    def render(path, **view):
        view_file = write(tmp_path / "view.json", json.dumps(dict(size=[64, 64]) | view).encode())
        result = cli("render", path, "--view", view_file, "-o", tmp_path / "drawn.png")
        assert result.returncode == 0, result.stderr
        return decode((tmp_path / "drawn.png").read_bytes())

    return render


def reversed_along(axis):
    """Gives ARMS in the same place, but stored in the other direction along an axis."""
    flip = np.eye(4)
    flip[axis, axis], flip[axis, 3] = -1, ARMS.shape[axis] - 1
    return np.flip(ARMS, axis), UPRIGHT @ flip


def test_an_asymmetric_object_looks_the_same_in_every_medical_format(draw, tmp_path):
    paths = [write_nifti(tmp_path / "a.nii", *reversed_along(0))]
    values, matrix = reversed_along(1)
    space = nrrd_space(np.diag([-1, -1, 1, 1]) @ matrix, "RAS")
    paths.append(write_nrrd(tmp_path, stored(values), sizes="20 16 12", **space))
    values, matrix = reversed_along(2)
    paths.append(write_metaimage(tmp_path, stored(values), DimSize="20 16 12", **metaimage_space(matrix)))

    view = dict(layers=[dict(window=[0, 1000], opacity=[[0, 0], [1000, 0.5]])])
    expected = draw(write_series(tmp_path / "dicom", ARMS, UPRIGHT), **view)
    for path in paths:
        assert psnr(draw(path, **view), expected) > 40, path.name
    assert psnr(draw(write_nifti(tmp_path / "mirrored.nii", ARMS[::-1], UPRIGHT), **view), expected) < 20
