"""Fixtures that show how a DICOM path is divided into volumes, and what is drawn of one."""

import json
import re

import pytest
from harness import decode


@pytest.fixture
def parts(cli):
    """Returns the path of each volume that a folder or file holds, if there are several."""

    def named_in_error(path):
        result = cli("info", path)
        assert result.returncode == 1, result.stdout
        return [path.with_name(f"{path.name}::{key}") for key in re.findall(r"::([\w-]+) for", result.stderr)]

    return named_in_error


@pytest.fixture
def drawn(cli, tmp_path_factory):
    """Returns the greys of a slice through `centre`, with a pixel for each unit of the world, as [x, y].
    Wherever the volume is empty the result is -1."""
    folder = tmp_path_factory.mktemp("drawn")

    def greys(path, centre, size, window=(0, 255), time=0, normal=(0, 0, 1), up=(0, -1, 0)):
        camera = dict(position=[at - 50 * along for at, along in zip(centre, normal)], target=list(centre),
                      up=list(up), height=size[1])
        view = dict(mode="slice", size=list(size), time=time, samples=1, camera=camera, background=[0, 0, 1],
                    layers=[dict(window=list(window), interpolation="nearest")])
        (folder / "view.json").write_text(json.dumps(view))
        result = cli("render", path, "--backend=cpu", "--view", folder / "view.json",
                     "-o", folder / "out.png")
        assert result.returncode == 0, result.stderr
        red, _, blue = decode((folder / "out.png").read_bytes())[..., :3].astype(int).transpose(2, 1, 0)
        return red - (blue - red == 255)

    return greys
