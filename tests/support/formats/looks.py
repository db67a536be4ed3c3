"""Reads how a file is shown from a picture of it."""

import json

from formats.samples import write
from PIL import Image


def grey_at(cli, path, point, **layer):
    """Gives the red of a slice at a point of the world, in the default look unless `layer` has fields."""
    camera = dict(target=point, position=[*point[:2], point[2] - 20], up=[0, -1, 0], height=0.01)
    view = dict(mode="slice", size=[3, 3], camera=camera) | (dict(layers=[layer]) if layer else {})
    view_file = write(path.parent / "view.json", json.dumps(view).encode())
    result = cli("render", path, "--view", view_file, "-o", path.parent / "slice.png")
    assert result.returncode == 0, result.stderr
    return Image.open(path.parent / "slice.png").convert("RGB").getpixel((1, 1))[0]
