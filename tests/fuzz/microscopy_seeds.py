"""Seeds of TIFF, folders of slices and Zarr."""

import numcodecs
import numpy as np
import tifffile
import zarr as zarr2
from formats import zarr3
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


def multiscales(**version):
    axes = [dict(name="c", type="channel"),
            *(dict(name=name, type="space", unit="micrometer") for name in "zyx")]
    moves = [dict(type="scale", scale=[1, 2, 3, 4]), dict(type="translation", translation=[0, 5, 6, 7])]
    datasets = [dict(path=path, coordinateTransformations=moves) for path in "01"]
    return dict(multiscales=[dict(axes=axes, datasets=datasets, **version)],
                omero=dict(channels=[dict(label="a", color="FF8000")] * 2))


def zarr(folder):
    path = folder / "a.zarr"
    for codec in [None, numcodecs.Blosc(), numcodecs.Zlib(), numcodecs.Zstd(), numcodecs.LZ4()]:
        zarr2.save_array(str(path), STACK, chunks=(2, 3, 4), compressor=codec, order="C" if codec else "F")
        yield path
    image = zarr2.open_group(str(path), "w")
    labels = image.create_group("labels")
    labels.attrs["labels"] = ["cells"]
    for group in [image, labels.create_group("cells")]:
        group.attrs.update(multiscales(version="0.4"))
        for level in range(2):
            group.array(str(level), VALUES[0, :, :, ::level + 1], compressor=None, dimension_separator="/")
    group.attrs["image-label"] = dict(colors=[{"label-value": 1, "rgba": [1, 2, 3, 255]}],
                                      properties=[{"label-value": 1, "name": "a"}])
    yield path

    zarr3.describe(path, "group", attributes=dict(ome=multiscales() | dict(version="0.5")))
    for level in range(2):
        zarr3.save(path / str(level), VALUES[0], (1, 2, 4, 5), dimension_names=list("czyx"))
    yield path
    inner = [zarr3.extension("transpose", order=[2, 0, 1]), zarr3.LITTLE, dict(name="gzip")]
    # Without a checksum, a changed index gets as far as being used.
    for location, checks in [("start", []), ("end", [zarr3.CRC32C])]:
        shard = zarr3.extension("sharding_indexed", chunk_shape=[1, 2, 3], codecs=inner,
                                index_location=location,
                                index_codecs=[zarr3.LITTLE, *checks])
        zarr3.save(path, STACK, (2, 4, 6), [shard])
        yield path
