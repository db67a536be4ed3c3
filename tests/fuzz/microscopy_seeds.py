"""Seeds of TIFF and folders of slices."""

import numpy as np
import tifffile
from PIL import Image

# Indexed [t, c, z, y, x].
VALUES = np.arange(160, dtype="u2").reshape(2, 2, 2, 4, 5)
STACK = VALUES[0, 0]


def tiff(folder):
    path = folder / "a.tif"
    grey = dict(photometric="minisblack")
    calibrated = dict(axes="TZCYX", spacing=2, unit="um", Labels=["a"] * 8,
                      LUTs=[np.zeros((3, 256), "u1")] * 2)
    described = dict(axes="TCZYX", PhysicalSizeX=0.5, PhysicalSizeXUnit="nm",
                     Channel=dict(Name=["a", "b"], Color=[65535, -1]), UUID="urn:uuid:a")
    for values, options in [
        (VALUES, dict(imagej=True, resolution=(2, 3), metadata=calibrated)),
        (VALUES[0], dict(imagej=True, truncate=True, byteorder=">")),
        (VALUES, dict(ome=True, metadata=described, **grey)),
        (VALUES[0].astype("f4"), dict(bigtiff=True, **grey)),
        (STACK, dict(tile=(16, 16), compression="zlib", predictor=True, **grey)),
        (STACK > 9, dict(metadata=None, rowsperstrip=3, **grey)),
        (VALUES.astype("u1").reshape(8, 4, 5)[:, :, :3], dict(photometric="rgb")),
    ]:
        tifffile.imwrite(path, values, **options)
        yield path
    for extension in ["png", "tif"]:
        (folder / "slices").mkdir()
        for z in range(3):
            Image.fromarray(STACK[0].astype("u1") + z).save(folder / "slices" / f"z{z}.{extension}")
        yield folder / "slices"
