"""Writers of the TIFF files of microscopes and scanners. The pages are indexed [page, y, x]."""

import json
import struct

import numpy as np
import tifffile


def save_pages(path, pages, **options):
    tifffile.imwrite(path, pages, **{"photometric": "minisblack", "metadata": None} | options)
    return path


def append(path, content):
    """Returns the offset at which the content lies."""
    with path.open("ab") as file:
        offset = file.tell()
        file.write(content)
    return offset


def patch(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def first_tag(path, code):
    with tifffile.TiffFile(path, is_lsm=False) as file:
        return file.pages[0].tags[code]


def placeholder(code):
    """Returns a tag to overwrite with one that tifffile would not write as it is."""
    return (code, "B", 8, bytes(8), True)


def lsm_info(shape, microns=(0.5, 0.25, 2), scan=6, interval=0.0, positions=0, colors=0, stamps=0):
    """Returns Zeiss's private tag for a shape of [t, z, c, y, x]."""
    times, slices, channels, height, width = shape
    info = bytearray(464)
    struct.pack_into("<I6i", info, 0, 0x400494C, len(info), width, height, slices, channels, times)
    struct.pack_into("<3d", info, 40, *(np.array(microns) / 1e6))
    struct.pack_into("<H", info, 88, scan)
    struct.pack_into("<Id", info, 108, colors, interval)
    struct.pack_into("<I", info, 132, stamps)
    struct.pack_into("<i", info, 264, positions)
    return bytes(info)


def save_lsm(path, values, channels=(), stamps=(), **fields):
    """Saves values indexed [position, t, z, c, y, x], with a thumbnail after each page."""
    separate = dict(planarconfig="separate") if values.shape[3] > 1 else {}
    photometric = "rgb" if values.shape[3] > 2 else "minisblack"
    with tifffile.TiffWriter(path) as writer:
        for index, page in enumerate(values.reshape(-1, *values.shape[3:])):
            tags = [] if index else [placeholder(65000)]
            writer.write(page, photometric=photometric, metadata=None, extratags=tags, **separate)
            writer.write(np.zeros((2, 2, 3), "u1"), photometric="rgb", metadata=None, subfiletype=1)
    if channels:
        colors = b"".join(bytes([*color, 0]) for _, color in channels)
        names = b"".join(struct.pack("<I", len(name) + 1) + name.encode() + b"\0" for name, _ in channels)
        count, length = len(channels), 40 + len(colors) + len(names)
        head = struct.pack("<6I16x", length, count, count, 40, 40 + len(colors), 0)
        fields["colors"] = append(path, head + colors + names)
    if stamps:
        count = len(stamps)
        fields["stamps"] = append(path, struct.pack(f"<2i{count}d", 8 + 8 * count, count, *stamps))
    info = lsm_info(values.shape[1:], positions=len(values), **fields)
    patch(path, first_tag(path, 65000).offset, struct.pack("<HHII", 34412, 1, len(info), append(path, info)))
    return path


def save_stk(path, pages, distance=0, milliseconds=0, wavelengths=None, shown=None):
    """Saves pixels of 0.25 by 0.5 microns. The planes start a second before midnight."""
    save_pages(path, pages[0], extratags=[placeholder(65000 + spare) for spare in range(3)])
    append(path, pages[1:].tobytes())
    count = len(pages)
    settings = {3: 1, 4: append(path, struct.pack("<2I", 1, 4)), 5: append(path, struct.pack("<2I", 1, 2)),
                6: append(path, struct.pack("<I", 3) + b"um\0")}
    if shown:
        settings |= {0: 0, 1: shown[0], 2: shown[1]}
    moments = [divmod(86_399_000 + plane * milliseconds, 86_400_000) for plane in range(count)]
    planes = [(int(distance * 100), 100, 2_460_000 + day, time, 2_460_000, 0) for day, time in moments]
    ratios = [(wavelength, 1) for wavelength in wavelengths or [0] * count]
    entries = [first_tag(path, 65000 + spare).offset for spare in range(3)]
    for entry, code, kind, rows in zip(entries, [33628, 33629, 33630], [4, 5, 5],
                                       [list(settings.items()), planes, ratios]):
        offset = append(path, np.array(rows, "<i4").tobytes())
        patch(path, entry, struct.pack("<HHII", code, kind, len(rows), offset))
    return path


def save_fluoview(path, pages, dimensions):
    """Each dimension is a name, a size, a step and a unit."""
    header = bytes(284) + b"".join(struct.pack("<16sidd64s", name.encode(), size, 0, step, unit)
                                   for name, size, step, unit in dimensions)
    header = header.ljust(1454, b"\0")
    return save_pages(path, pages, extratags=[(34361, "B", len(header), header, True),
                                              (34362, "d", 8, [0] * 8, False)])


def save_micro_manager(path, pages, places, summary):
    """Saves a file without OME-XML. Each place is a page's channel, slice, frame and position."""
    text = json.dumps(summary).encode() + b"\0"
    content = bytearray(struct.pack("<2sH9I", b"II", 42, 0, 54773648, 0, 483765892, 0, 99384722, 0, 2355492,
                                    len(text)) + text)
    link, index = 4, []
    for page, place in zip(pages, places):
        notes = json.dumps({"ElapsedTime-ms": 1500 * place[2]}).encode() + b"\0"
        start = len(content)
        content += page.tobytes() + notes
        height, width = page.shape
        tags = [(256, 4, 1, width), (257, 4, 1, height), (258, 3, 1, 8 * page.itemsize), (262, 3, 1, 1),
                (273, 4, 1, start), (279, 4, 1, page.nbytes), (51123, 2, len(notes), start + page.nbytes)]
        struct.pack_into("<I", content, link, len(content))
        index.append(struct.pack("<5I", *place, len(content)))
        content += struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags)
        link = len(content)
        content += bytes(4)
    struct.pack_into("<I", content, 12, len(content))
    path.write_bytes(content + struct.pack("<2I", 3453623, len(index)) + b"".join(index))
    return path


def save_scanimage(path, pages, settings, channels=2, first_frame=1):
    """Version 5.2 and later keep the settings in the Software tag. The frames are 0.1 s apart."""
    with tifffile.TiffWriter(path, bigtiff=True) as writer:
        for index, page in enumerate(pages):
            frame = index // channels
            own = f"frameNumbers = {first_frame + frame}\nframeTimestamps_sec = {frame / 10:.6f}\n"
            new = settings.startswith("SI.")
            writer.write(page, metadata=None, software=settings if new else None,
                         description=own if new else settings)
    return path


def save_gel(path, page, encoding):
    """The scale is 1/50, and the tags are on a second page."""
    save_pages(path, page)
    tags = [(33445, "I", 1, encoding), (33446, "2I", 1, (1, 50)), (33452, "s", 0, "Counts")]
    return save_pages(path, page[:1, :1], append=True, extratags=tags)


def gdal_tags(bands=(), nodata=None):
    """Each band is a scale, an offset and a unit."""
    items = "".join(f'<Item name="{role.upper()}" sample="{sample}" role="{role}">{value}</Item>'
                    for sample, band in enumerate(bands)
                    for role, value in zip(["scale", "offset", "unittype"], band))
    tags = [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>")]
    return tags + ([(42113, "s", 0, nodata)] if nodata else [])
