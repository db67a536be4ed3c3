"""Legacy VTK structured points and .vti."""

import numpy as np
import pytest
from formats.block_writers import COMPRESSORS, legacy_array, legacy_vtk, vti
from formats.samples import TYPES, VOXELS, warns, write

COLORS = np.arange(180).reshape(5, 4, 3, 3) + 70
CHANNELS = COLORS[:, :, :, np.newaxis]
SCALARS = "SCALARS density short\nLOOKUP_TABLE default"


def channel_names(found):
    return [channel["name"] for channel in found["channelInfo"]]


@pytest.mark.parametrize("encoding", ["ASCII", "BINARY"])
class TestLegacy:
    @pytest.mark.parametrize("name, dtype", [
        ("char", "i1"), ("unsigned_char", "u1"), ("unsigned_short", "u2"), ("int", "i4"), ("vtkIdType", "i4"),
        ("long", "i8"), ("vtktypeuint64", "u8"), ("float", "f4"), ("double", "f8")])
    def test_types(self, check, tmp_path, encoding, name, dtype):
        values = VOXELS * 2 if dtype[0] == "u" else VOXELS - 50
        body = legacy_array(f"SCALARS a {name} 1\nLOOKUP_TABLE default", values, encoding, ">" + dtype)
        found = check(write(tmp_path / "a.vtk", legacy_vtk(encoding, body)), values)
        assert (found["space"], found["unit"], found["warnings"]) == (None, None, [])

    @pytest.mark.parametrize("grid, section, origin", [
        ("ORIGIN 5 6 7\nASPECT_RATIO 2 3 4\nDIMENSIONS 5 4 3", "POINT_DATA 60", [5, 6, 7]),
        ("EXTENT 1 5 -2 1 0 2\nSPACING 2 3 4\nORIGIN 5 6 7", "POINT_DATA 60", [7, 0, 7]),
        ("DIMENSIONS 6 5 4\nSPACING 2 3 4\nORIGIN 5 6 7", "CELL_DATA 60\nPOINT_DATA 120\nCELL_DATA 60",
         [6, 7.5, 9])])
    def test_position(self, check, tmp_path, encoding, grid, section, origin):
        matrix = np.diag([2, 3, 4, 1.0])
        matrix[:3, 3] = origin
        check(write(tmp_path / "a.vtk", legacy_vtk(encoding, grid=grid, section=section)), matrix=matrix)

    @pytest.mark.parametrize("lines", ["SCALARS a short 3\nLOOKUP_TABLE default", "SCALARS a short 3",
                                       "VECTORS a short", "FIELD FieldData 1\na 3 60 short"])
    def test_components_are_channels(self, check, tmp_path, encoding, lines):
        check(write(tmp_path / "a.vtk", legacy_vtk(encoding, legacy_array(lines, COLORS, encoding))),
              CHANNELS)

    def test_colour_scalars(self, check, tmp_path, encoding):
        values, dtype = (COLORS, "u1") if encoding == "BINARY" else (np.round(COLORS / 255, 5), "f8")
        body = legacy_array("COLOR_SCALARS a 3", values, encoding, dtype)
        found = check(write(tmp_path / "a.vtk", legacy_vtk(encoding, body)), CHANNELS)
        assert channel_names(found) == ["red", "green", "blue"]

    def test_several_arrays(self, check, tmp_path, encoding):
        notes = b"ab\nc%20d\n" if encoding == "ASCII" else b"\xc2ab\x80\x40" + b"\n" * 65
        body = (b"FIELD FieldData 2\nnotes 1 2 string\n" + notes
                + legacy_array("wind%20speed 3 60 short", COLORS, encoding)
                + b"METADATA\nCOMPONENT_NAMES\neast\n\nup\nINFORMATION 1\nNAME A LOCATION B\nDATA 2 0 1\n\n"
                + legacy_array(SCALARS, VOXELS, encoding)
                + legacy_array("LOOKUP_TABLE mine 15", VOXELS * 0, encoding, "u1"))
        path = write(tmp_path / "a.vtk", legacy_vtk(encoding, body))
        [warning] = check(path)["warnings"]
        assert "wind speed" in warning
        assert channel_names(check(f"{path}::wind speed", CHANNELS))[::2] == ["east", "up"]

    @pytest.mark.parametrize("written, name", [
        ("fat%25", "fat%"), ("fat%", "fat%"), ("5%fit", "5%fit"), ("5%f", "5%f"), ("%C3%A9", "é")])
    def test_only_whole_escapes_are_decoded(self, check, tmp_path, encoding, written, name):
        body = (legacy_array(SCALARS, VOXELS, encoding)
                + legacy_array(f"VECTORS {written} short", COLORS, encoding))
        check(f"{write(tmp_path / 'a.vtk', legacy_vtk(encoding, body))}::{name}", CHANNELS)

    @pytest.mark.parametrize("retype", [
        lambda text: text.replace("\n", "\r\n"), lambda text: text.replace("\n", "\r"), str.lower,
        lambda text: "\ufeff" + text.replace("A title", ""),
        lambda text: text.replace(" ", " \t").replace("\nD", " \n\n D"),
    ], ids=["crlf", "cr", "lower-case", "bom", "spaces"])
    def test_hand_typed_headers(self, check, tmp_path, encoding, retype):
        header, end, data = legacy_vtk(encoding).partition(b"default\n")
        assert check(write(tmp_path / "頭", retype((header + end).decode()).encode() + data))["warnings"] == []

    @pytest.mark.parametrize("damage, cause", [
        (lambda content: content[:-5], "truncated"),
        (lambda content: content[:70], "truncated"),
        (lambda content: content.replace(b"STRUCTURED_POINTS", b"POLYDATA"), "POLYDATA"),
        (lambda content: content.replace(b"5 4 3\n", b"5 4 2\n"), "DIMENSIONS"),
        (lambda content: content.replace(b"5 4 3\n", b"5 0 3\n"), "without voxels"),
        (lambda content: content.replace(b"5 4 3\n", b"5 4 3\nSPACING 0,5 1 1\n"), "0,5"),
        (lambda content: content.replace(b"short", b"short 99999999999999999"), "more data than any file"),
        (lambda content: content.replace(b"short", b"quad"), "quad"),
    ], ids=lambda value: value if isinstance(value, str) else "")
    def test_bad_files(self, refused, tmp_path, encoding, damage, cause):
        refused(write(tmp_path / "a.vtk", damage(legacy_vtk(encoding))), cause)


class TestVti:
    @pytest.mark.parametrize("dtype", TYPES)
    def test_types(self, check, tmp_path, dtype):
        values = (VOXELS * 2 if dtype[0] == "u" else VOXELS - 50).astype(dtype)
        found = check(write(tmp_path / "a.vti", vti(dict(a=values))), values)
        assert (found["space"], found["unit"], found["warnings"]) == (None, None, [])

    @pytest.mark.parametrize("order, bits, block", [("<", 32, 40), (">", 64, 33)])
    @pytest.mark.parametrize("compressor", [None, *COMPRESSORS])
    @pytest.mark.parametrize("mode", ["binary", "raw", "base64"])
    def test_framings(self, check, tmp_path, mode, compressor, order, bits, block):
        content = vti(mode=mode, compressor=compressor, order=order, bits=bits, block=block)
        check(write(tmp_path / "no-extension", content))

    @pytest.mark.parametrize("mode, block", [("base64", 2**15), ("raw", 2**30)])
    def test_more_blocks_than_are_decoded_at_once(self, check, tmp_path, mode, block):
        values = (np.arange(101 * 102 * 103, dtype="i4") % 9973).reshape((101, 102, 103), order="F")
        content = vti(dict(a=values), mode=mode, compressor="ZLib", block=block, extent="0 100 0 101 0 102")
        check(write(tmp_path / "a.vti", content), values)

    def test_direction_is_by_rows_and_turns_the_extent(self, check, tmp_path):
        content = vti(extent="1 5 -2 1 10 12",
                      grid='Origin="5 6 7" Spacing="2 3 4" Direction="0 0 1 1 0 0 0 -1 0"')
        check(write(tmp_path / "a.vti", content),
              matrix=np.array([[0, 0, 4, 45], [2, 0, 0, 8], [0, -3, 0, 13], [0, 0, 0, 1]]))

    def test_cells_of_a_flat_image(self, check, tmp_path):
        content = vti({}, dict(a=VOXELS[:, :, :1]), extent="0 5 0 4 0 0", grid='Spacing="2 3 0"')
        matrix = np.array([[2, 0, 0, 1], [0, 3, 0, 1.5], [0, 0, 1, 0], [0, 0, 0, 1]])
        assert warns(check(write(tmp_path / "a.vti", content), VOXELS[:, :, :1], matrix), "spacing along z")

    @pytest.mark.parametrize("mode", ["ascii", "binary", "raw", "base64"])
    def test_several_arrays(self, check, cli, tmp_path, mode):
        points = {"vtkGhostType": VOXELS * 0, "wind > 0": COLORS, "density": VOXELS}
        path = write(tmp_path / "a.vti", vti(points, mode=mode, compressor="ZLib", active="density"))
        assert warns(check(path), "one of 3")
        check(f"{path}::wind > 0", CHANNELS)
        assert "its keys are ::vtkGhostType" in cli("info", f"{path}::absent").stderr
        check(write(path, vti(points, mode=mode)), CHANNELS)

    def test_saved_on_windows(self, check, tmp_path):
        check(write(tmp_path / "頭.VTI", b"\xef\xbb\xbf" + vti(mode="ascii").replace(b"\n", b"\r\n")))

    @pytest.mark.parametrize("content, cause", [
        (vti()[:-30], "truncated"),
        (vti()[:200], "truncated"),
        (vti(mode="binary")[:-100], "truncated"),
        (vti(mode="base64", compressor="ZLib")[:-40], "truncated"),
        (vti(mode="ascii", extent="0 4 0 3 0 1"), "more numbers"),
        (vti(extent="0 4 0 3 0 1"), "extent describes"),
        (vti(compressor="LZ4", extent="0 4 0 3 0 1"), "extent describes"),
        (vti(compressor="ZLib").replace(b"x\x9c", b"xx"), "corrupt"),
        (vti(compressor="ZLib").replace(b"ZLib", b"LZMA"), "corrupt"),
        (vti(compressor="ZLib").replace(b"ZLib", b"Zstd"), "Zstd"),
        (vti(extent="0 -1 0 -1 0 -1"), "without voxels"),
        (vti(grid='Direction="1 1 0 1 1 0 0 0 1"'), "direction"),
        (vti({}), "no array"),
        (vti().replace(b"Int16", b"Bit"), "Bit"),
        (vti().replace(b"ImageData", b"PolyData"), "PolyData"),
        (vti().replace(b"</Piece>", b"</Piece><Piece/>"), "pieces"),
    ], ids=lambda value: value if isinstance(value, str) else "")
    def test_bad_files(self, refused, tmp_path, content, cause):
        refused(write(tmp_path / "a.vti", content), cause)
