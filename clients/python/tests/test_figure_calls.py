"""Figures from Python are those of the command line."""

import json
import subprocess

import numpy as np
from harness import BINARY


def test_a_figure_has_the_bytes_that_the_command_line_writes(client, data, tmp_path):
    points = np.array([[11.0, 12, 12], [23, 20, 23]])
    overlays = {"annotations": True, "scaleBar": True, "colorBar": np.True_, "orientation": True}
    annotations = [{"points": points, "text": "Größe"}]
    frame = client.render("blobs.nrrd", size=(240, 180), annotations=annotations, overlays=overlays)

    view = {"annotations": annotations, "overlays": overlays}
    (tmp_path / "view.json").write_text(json.dumps(view, default=lambda value: value.tolist()))
    command = [BINARY, "render", data / "blobs.nrrd", "--view=view.json", "--size=240x180", "-o", "still.png"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert frame.data == (tmp_path / "still.png").read_bytes()
    assert frame.data != client.render("blobs.nrrd", size=(240, 180)).data


def test_an_orbit_leaves_room_for_overlays(client):
    solid = {"size": (200, 200), "mode": "mip", "layers": [{"color": [[0, 0, 0, 1]]}]}
    overlays = {"scaleBar": True, "colorBar": True}
    turn = client.orbit("blobs.nrrd", 8, solid, overlays=overlays)
    for frame in client.stream("blobs.nrrd", turn, solid):
        matter = frame.array().any(axis=-1)
        assert matter.mean() > 0.15 and not matter[170:].any()
