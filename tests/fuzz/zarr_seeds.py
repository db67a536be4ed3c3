"""Seeds of Zarr."""

import numcodecs
import zarr as zarr2
from formats import zarr3
from microscopy_seeds import STACK, VALUES


def multiscales(**version):
    axes = [dict(name="c", type="channel"),
            *(dict(name=name, type="space", unit="micrometer") for name in "zyx")]
    moves = [dict(type="scale", scale=[1, 2, 3, 4]), dict(type="translation", translation=[0, 5, 6, 7])]
    datasets = [dict(path=path, coordinateTransformations=moves) for path in "01"]
    channel = dict(label="a", color="FF8000", active=True, inverted=False, window=dict(start=0, end=9))
    return dict(multiscales=[dict(axes=axes, datasets=datasets, **version)],
                omero=dict(channels=[channel] * 2, rdefs=dict(model="color")))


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
    yield from packed_and_placed(path)


def packed_and_placed(path):
    group = zarr2.open_group(str(path), "w")
    filters = [numcodecs.FixedScaleOffset(1, 2, "<f4", "<i2"), numcodecs.Delta("<i2")]
    group.array("v", STACK.astype("f4"), filters=filters, compressor=None).attrs.update(
        _ARRAY_DIMENSIONS=["time", "y", "x"], scale_factor=2, add_offset=1, missing_value=[3, 4], units="K",
        _FillValue="AAAAAICHw8A=", _Unsigned="true", resolution=[1, 2], offset=[3, 4])
    for name, size, unit in zip(["time", "y", "x"], STACK.shape, ["days since 2000", "km", "m"]):
        group.array(name, list(range(size)), compressor=None).attrs.update(_ARRAY_DIMENSIONS=[name],
                                                                           units=unit)
    yield path

    root = zarr2.open_group(str(path), "w")
    root.create_group("OME").attrs["series"] = ["0"]
    root.create_group("0").attrs["multiscales"] = [dict(datasets=[dict(path="0")])]
    root["0"].array("0", STACK, compressor=None)
    (path / "OME/METADATA.ome.xml").write_text(zarr3.ome_xml([(1, 2, 3)], STACK.shape))
    yield path

    part = dict(transformation=dict(type="scale", scale=[2, 3, 4]), inputAxes=[0, 1, 2], outputAxes=[2, 1, 0])
    steps = [dict(type="mapAxis", mapAxis=[2, 0, 1]), dict(type="byDimension", transformations=[part]),
             dict(type="rotation", rotation=[[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
             dict(type="bijection",
                  forward=dict(type="affine", affine=[[1, 2, 0, 4], [0, 1, 0, 5], [0, 0, 1, 6]]))]
    yield zarr3.save_image_0_6(path, dict(type="sequence", transformations=steps), values=STACK)
