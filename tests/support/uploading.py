"""What the tests of uploads share: small files, the two requests, and ways to see what is stored."""

import io
from urllib.parse import quote

import numpy as np
from PIL import Image

HEADER = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: {0} {0} {0}\nencoding: raw\n"


def nrrd(side=4, value=7):
    return f"{HEADER.format(side)}\n".encode() + bytes([value]) * side**3


def png(value=1):
    file = io.BytesIO()
    Image.fromarray(np.full((4, 4), value, np.uint8)).save(file, "png")
    return file.getvalue()


def put(server, id, body=nrrd(), **options):
    return server.request("PUT", f"api/volume?volume={quote(id)}", body, **options)


def overwrite(server, id, body, **options):
    return server.request("PUT", f"api/volume?volume={quote(id)}&overwrite=1", body, **options)


def delete(server, id, **options):
    return server.request("DELETE", f"api/volume?volume={quote(id)}", **options)


def uploaded(server):
    volumes = server.get("api/volumes").json["volumes"]
    return {volume["id"]: volume.get("uploaded", False) for volume in volumes}


def tree(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def announce(server, id, length):
    """Sends only the headers of an upload, and asks whether to go on."""
    return server.begin("PUT", f"api/volume?volume={id}", length, Expect="100-continue")


def begin(server, id, length):
    connection = announce(server, id, length)
    assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    return connection


def record_of(path):
    """The name of a file's record, as docs/protocol.md defines it."""
    digest = 0xCBF29CE484222325
    for byte in path.name.encode():
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    status = path.stat()
    name = f"v1-{digest:016x}-{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"
    return path.parent / ".voxcast-uploads" / name


def plant(path, content):
    """Writes a file and its record, as an earlier server would have."""
    record = path.parent / ".voxcast-uploads"
    record.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    record_of(path).touch()
