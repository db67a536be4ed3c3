"""Seeds of TIFF and folders of slices."""

import numpy as np
import tifffile
from formats.instruments import (gdal_tags, lsm_info, save_fluoview, save_gel, save_lsm, save_micro_manager,
                                 save_pages, save_scanimage, save_stk)
from PIL import Image

# Indexed [t, c, z, y, x].
VALUES = np.arange(160, dtype="u2").reshape(2, 2, 2, 4, 5)
STACK = VALUES[0, 0]
PAGES = VALUES.reshape(8, 4, 5)


def tiff(folder):
    path = folder / "a.tif"
    grey = dict(photometric="minisblack")
    calibrated = dict(axes="TZCYX", spacing=2, unit="um", Labels=["a"] * 8, Ranges=(0, 9, 1, 8),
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
        for z in [0, 1, 3]:
            Image.fromarray(STACK[0].astype("u1") + z).save(folder / "slices" / f"z{z}.{extension}")
        (folder / "slices/z.log").write_text("Pixel Size (um)=2,5\nSection to Section Step=2\n")
        yield folder / "slices"
    yield from instruments(path)


def instruments(path):
    imagej = "ImageJ=1\ncf=7\nc0=1\nc1=2\nc2=3\nc3=4\nvunit=\\u00B5g\nmin=1\nmax=9\nframes=2\nfinterval=2\n"
    yield save_pages(path, STACK, description=imagej, extratags=[(274, "H", 1, 6)])
    palette = np.arange(768, dtype="u2").reshape(3, 256) * 80
    yield save_pages(path, STACK.astype("u1"), photometric="palette", colormap=palette)
    yield save_pages(path, STACK, planarconfig="separate", extratags=gdal_tags([(2, 1, "m"), (3, 0)], "7"))
    yield save_pages(path, STACK, metadata=dict(axes="XYZ"))
    planes = dict(DeltaT=list(range(8)), PositionZ=list(range(8)))
    yield save_pages(path, VALUES, ome=True, metadata=dict(axes="TZAYX", TimeIncrement=2, Plane=planes))
    yield save_gel(path, STACK[0], 2)
    yield save_lsm(path, VALUES[:, :, None], [("a", (255, 0, 0)), ("b", (0, 9, 0))], [1.0, 2.0])
    Image.fromarray(STACK[0]).save(path, compression="tiff_lzw", tiffinfo={34412: lsm_info((1, 1, 1, 4, 5))})
    yield path
    yield save_stk(path, PAGES[:4], milliseconds=5, wavelengths=[1, 2, 1, 2], shown=(1, 9))
    yield save_fluoview(path, PAGES, [("X", 5, 1, b"um"), ("Y", 4, 1, b"um"), ("Z", 2, 1, b"um"),
                                      ("XY", 2, 1, b""), ("T", 2, 1, b"s")])
    yield save_micro_manager(path, PAGES, [(c, 0, t, p) for c, t, p in np.ndindex(2, 2, 2)],
                             {"PixelSize_um": 1, "ChNames": ["a", "b"], "ChColors": [255, -1]})
    settings = ["hChannels.channelSave = [1;2]", "hChannels.channelName = {'a' 'b'}",
                "hChannels.channelLUT = {[0 9] [1 5]}", "hChannels.channelMergeColor = {'red';'green'}",
                "hStackManager.numSlices = 2", "hStackManager.zs = [0 2]", "hFastZ.enable = true",
                "hFastZ.numDiscardFlybackFrames = 1", "hRoiManager.imagingFovUm = [0 0;1 0;1 1;0 1]"]
    yield save_scanimage(path, PAGES[:6], "".join(f"SI.{line}\n" for line in settings))
