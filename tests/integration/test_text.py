"""Text as Windows saves it, and text that is encoded: base64 data and the names in DICOM files."""

import base64
import json
import re

import numpy as np
import pytest
from formats.block_writers import legacy_vtk, vti
from formats.dicom_samples import write_series
from formats.samples import VOXELS, nrrd_header, stored, write
from harness import TOKEN, decode

NUMBERS = "\n".join(map(str, VOXELS.flatten(order="F"))) + "\n"
METAIMAGE = "NDims = 3\nDimSize = 5 4 3\nElementType = MET_SHORT\nBinaryData = False\nElementDataFile = "
ZARRAY = dict(zarr_format=2, shape=[3, 4, 5], chunks=[3, 4, 5], dtype="<i2", fill_value=0, compressor=None)
VOLUMES = {
    "nrrd": nrrd_header(encoding="ascii") + "\n" + NUMBERS,
    "mha": METAIMAGE + "LOCAL\n" + NUMBERS,
    "vtk": legacy_vtk("ASCII").decode(),
    "vti": vti(mode="binary", compressor="ZLib").decode(),
}
MESHES = {
    "obj": "v 0 0 16\nv 32 0 16\nv 0 32 16\nf 1 2 3\n",
    "stl": "solid wedge\nfacet normal 0 0 1\nouter loop\nvertex 0 0 16\nvertex 32 0 16\nvertex 0 32 16\n"
           "endloop\nendfacet\nendsolid wedge\n",
    "ply": "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
           "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
           "0 0 16\n32 0 16\n0 32 16\n3 0 1 2\n",
}


def save_on_windows(path, text, encoding="utf-8"):
    return write(path, ("\ufeff" + text).replace("\n", "\r\n").encode(encoding))


def assert_refused_as_utf16(result, name):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.endswith(f"{name} is in UTF-16; save it as UTF-8")


@pytest.fixture
def assert_holds(cli):
    def compare(path, values=VOXELS):
        last = ",".join(str(size - 1) for size in values.shape)
        result = cli("info", path, "--json", "--probe=0,0,0", f"--probe={last}")
        assert result.returncode == 0, result.stderr
        found = json.loads(result.stdout)
        assert (found["size"], found["mean"]) == (list(values.shape), pytest.approx(values.mean()))
        assert [probe["values"] for probe in found["probes"]] == [[values[0, 0, 0]], [values[-1, -1, -1]]]

    return compare


@pytest.mark.parametrize("extension", VOLUMES)
class TestVolumes:
    def test_from_windows_are_known_by_their_content(self, assert_holds, tmp_path, extension):
        assert_holds(save_on_windows(tmp_path / "scan", VOLUMES[extension]))

    @pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
    def test_in_utf16_are_explained(self, cli, tmp_path, extension, encoding):
        path = save_on_windows(tmp_path / f"scan.{extension}", VOLUMES[extension], encoding)
        assert_refused_as_utf16(cli("info", path), path.name)


def test_a_data_file_of_numbers_is_text_too(assert_holds, cli, tmp_path):
    header = save_on_windows(tmp_path / "scan.mhd", METAIMAGE + "numbers.txt\n")
    save_on_windows(tmp_path / "numbers.txt", NUMBERS)
    assert_holds(header)
    save_on_windows(tmp_path / "numbers.txt", NUMBERS, "utf-16-le")
    assert_refused_as_utf16(cli("info", header), "numbers.txt")


@pytest.mark.parametrize("mark", [b"\xef\xbb\xbf", b"\xff\xfe\x01"])
def test_voxels_that_begin_like_a_mark_are_kept(assert_holds, tmp_path, mark):
    assert_holds(write(tmp_path / "scan_3x1x1_uint8.raw", mark), np.frombuffer(mark, "u1").reshape(3, 1, 1))


def test_zarr_metadata_may_come_from_windows(assert_holds, tmp_path):
    save_on_windows(tmp_path / ".zarray", json.dumps(ZARRAY, indent=1))
    write(tmp_path / "0.0.0", stored())
    assert_holds(tmp_path)


@pytest.mark.parametrize("extension", MESHES)
def test_a_view_and_its_mesh_may_come_from_windows(cli, data, tmp_path, extension):
    def render(*meshes):
        view = json.dumps({"size": [32, 32], "meshes": [{"mesh": mesh} for mesh in meshes]}, indent=1)
        return cli("render", data / "blobs.nrrd", "--backend=cpu", "--root", tmp_path, "--view",
                   save_on_windows(tmp_path / "view.json", view), "-o", tmp_path / "out.png")

    def pixels(*meshes):
        result = render(*meshes)
        assert result.returncode == 0, result.stderr
        return decode((tmp_path / "out.png").read_bytes())

    plain = write(tmp_path / f"plain.{extension}", MESHES[extension].encode()).name
    marked = save_on_windows(tmp_path / f"marked.{extension}", MESHES[extension]).name
    wide = save_on_windows(tmp_path / f"wide.{extension}", MESHES[extension], "utf-16-le").name
    assert np.array_equal(pixels(marked), pixels(plain))
    assert not np.array_equal(pixels(marked), pixels())
    assert_refused_as_utf16(render(wide), wide)


def test_a_token_file_may_come_from_windows(cli, start, tmp_path):
    path = save_on_windows(tmp_path / "owner", TOKEN + "\n")
    assert start("--token-file", path).get("api/access").status == 200
    save_on_windows(path, TOKEN + "\n", "utf-16-le")
    assert_refused_as_utf16(cli("serve", "--port=0", "--token-file", path), "owner")


class TestBase64:
    # These values take several of the decoder's buffers.
    VALUES = np.random.default_rng(1).integers(0, 1000, (31, 29, 23), "i2")
    EXTENT = "0 30 0 28 0 22"

    @pytest.mark.parametrize("width", [1, 61, 76])
    @pytest.mark.parametrize("compressor", [None, "ZLib"])
    def test_lines_may_break_anywhere(self, assert_holds, tmp_path, compressor, width):
        def wrap(data):
            return b"\r\n  ".join(data[0][at:at + width] for at in range(0, len(data[0]), width))

        content = vti(dict(a=self.VALUES), mode="binary", compressor=compressor, bits=64, extent=self.EXTENT)
        assert_holds(write(tmp_path / "a.vti", re.sub(rb"[\w+/=]{1000,}", wrap, content)), self.VALUES)

    @pytest.mark.parametrize("stray", [b"-", b"!", b"\xc3"])
    def test_a_stray_character_ends_the_data(self, cli, tmp_path, stray):
        content = vti(dict(a=self.VALUES, b=self.VALUES), mode="base64", extent=self.EXTENT)
        at = content.index(base64.b64encode(stored(self.VALUES)[2:32])) + 5000
        result = cli("info", write(tmp_path / "a.vti", content[:at] + stray + content[at + 1:]))
        assert result.returncode == 1 and "truncated" in result.stderr


@pytest.mark.parametrize("patient, description, title", [
    ("Strauß^Jörg", "Knie STRAUSS JÖRG links", "Knie links"),
    ("STRAUSS", "Fuß Strauß größer", "Fuß größer"),
    ("Παππάς", "ΠΑΠΠΆΣ θώρακας", "θώρακας"),
    ("Nguyễn", "İ NGUYỄN ngực", "İ ngực"),
])
def test_a_patients_name_leaves_a_title_in_any_letter_case(start, tmp_path, patient, description, title):
    write_series(tmp_path / "served/series", SpecificCharacterSet="ISO_IR 192", PatientName=patient,
                 SeriesDescription=description)
    [volume] = start(tmp_path / "served", "--token", TOKEN).get("api/volumes").json["volumes"]
    assert volume["name"] == f"{title} (CT)"
