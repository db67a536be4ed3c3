"""Meshes that their headers rule out are refused without being read."""

import struct

import pytest
from formats.microscopy import serve
from formats.samples import write, write_nrrd


def ply_header(vertices, faces):
    return (f"ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\n"
            "property float x\nproperty float y\nproperty float z\n"
            f"element face {faces}\nproperty list uchar int vertex_indices\nend_header\n").encode()


@pytest.mark.parametrize("name, header, cause", [
    ("a.stl", struct.pack("<80xI", 20_000_001), "20000001 triangles"),
    ("a.stl", struct.pack("<80xI", 30_000_000), "truncated"),
    ("a.ply", ply_header(3, 20_000_001), "20000001 triangles"),
    ("a.ply", ply_header(80_000_000, 0), "point cloud"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refused_from_the_header(start, tmp_path, name, header, cause):
    write_nrrd(tmp_path)
    with open(write(tmp_path / name, header), "ab") as file:
        file.truncate(1_020_000_000)
    server = serve(start, tmp_path)
    reply = server.render(dict(size=[8, 8], meshes=[dict(mesh=name)]), "volume.nrrd")
    assert reply.status // 100 == 4 and cause.encode() in reply.body
    assert server.bytes_read() < 100_000_000
