"""DICOM's pixel formats, transfer syntaxes and segmentations."""

import io
import subprocess

import numpy as np
import pydicom
import pytest
from formats.dicom_samples import (SHORTS, UPRIGHT, edit, enhanced, item, position, rle_frame, save, save_all,
                                   slices, write_series)
from formats.samples import warns, write
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixel_data_handlers.util import convert_color_space, pack_bits

RNG = np.random.default_rng(3)
COLORS = RNG.integers(0, 256, (6, 5, 3, 3), dtype="u1")
# This is large enough that a compressed frame has several fragments.
NOISE = RNG.integers(-2048, 2048, (41, 37, 3), dtype="i2")
LOSSLESS = ["dcmconv +ti", "dcmconv +tb", "dcmconv +td", "dcmconv +te -e", "dcmcrle", "dcmcrle +fs 1",
            "dcmcjpeg +e1", "dcmcjpeg +el +sv 6 +fs 1 -ot", "dcmcjpls", "dcmcjpls +fs 1 +in", "gdcmconv -K",
            "gdcmconv -J", "gdcmconv -L", "gdcmconv -R"]


def transcode(command, path):
    target = path.with_name(path.name + "-recoded")
    subprocess.run([*command.split(), path, target], check=True, capture_output=True)
    return target


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"])
def test_every_type_over_its_range(check, tmp_path, dtype):
    low, high = (-1e12, 0.3) if "f" in dtype else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    values = np.linspace(low, high, 60).astype(dtype).reshape(5, 4, 3)
    check(write_series(tmp_path, values), values, UPRIGHT)


@pytest.mark.parametrize("slopes, intercepts", [([0.01] * 3, [-0.5] * 3), ([0.3, 1, 1700.25], [0, -1024, 3])])
def test_rescale_is_not_rounded(check, tmp_path, slopes, intercepts):
    files = [edit(dataset, RescaleSlope=slope, RescaleIntercept=intercept)
             for dataset, slope, intercept in zip(slices(), slopes, intercepts)]
    check(save_all(tmp_path, files), SHORTS * np.array(slopes) + intercepts, UPRIGHT)


def test_a_slope_of_zero_is_ignored(check, tmp_path):
    assert warns(check(write_series(tmp_path, RescaleSlope=0), SHORTS, UPRIGHT), "slope of 0")


@pytest.mark.parametrize("signed", [0, 1])
@pytest.mark.parametrize("high_bit", [11, 13])
def test_only_the_stored_bits_count(check, tmp_path, signed, high_bit):
    values = NOISE if signed else NOISE + 2048
    words = (values.astype("u2") & 0xFFF) << (high_bit - 11) | 0x4000 | (high_bit > 11)
    path = write_series(tmp_path, words.astype("u2"), BitsStored=12, HighBit=high_bit,
                        PixelRepresentation=signed)
    check(path, values, UPRIGHT)


@pytest.mark.parametrize("name, inverted", [("MONOCHROME1", True), ("MONOCHROME2", False)])
def test_monochrome1_inverts_the_display_and_not_the_values(check, tmp_path, name, inverted):
    path = write_series(tmp_path, PhotometricInterpretation=name)
    assert check(path, SHORTS, UPRIGHT)["inverted"] == inverted


@pytest.mark.parametrize("planar", [0, 1])
def test_rgb(check, tmp_path, planar):
    stored = COLORS.transpose((2, 3, 1, 0) if planar else (2, 1, 0, 3))
    dataset = enhanced(COLORS, PlanarConfiguration=planar, PixelData=stored.tobytes())
    found = check(save(tmp_path / "rgb", dataset), COLORS[:, :, :, None], UPRIGHT)
    assert [channel["name"] for channel in found["channelInfo"]] == ["red", "green", "blue"]


@pytest.mark.parametrize("name", ["YBR_FULL", "YBR_FULL_422"])
def test_ybr_becomes_rgb(check, tmp_path, name):
    ybr = COLORS.copy()
    ybr[1::2, ..., 1:] = ybr[::2, ..., 1:]
    dataset = enhanced(ybr, PhotometricInterpretation=name)
    if name.endswith("422"):
        dataset.PixelData = ybr.swapaxes(0, 2).reshape(-1, 6)[:, [0, 3, 1, 2]].tobytes()
    rgb = convert_color_space(ybr, "YBR_FULL", "RGB")
    check(save(tmp_path / "ybr", dataset), rgb[:, :, :, None], UPRIGHT)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_palette(check, tmp_path, dtype, syntax):
    table = RNG.integers(0, np.iinfo(dtype).max, (1100, 3), dtype)
    indices = SHORTS.astype("u2") * 10
    dataset = enhanced(indices, PhotometricInterpretation="PALETTE COLOR")
    for channel, name in enumerate(["Red", "Green", "Blue"]):
        dataset.add_new(name + "PaletteColorLookupTableDescriptor", "US", [1100, 20, 8 * table.itemsize])
        dataset.add_new(name + "PaletteColorLookupTableData", "OW", table[:, channel].tobytes())
    expected = table[np.clip(indices.astype(int) - 20, 0, 1099)]
    check(save(tmp_path / "palette", dataset, syntax), expected[:, :, :, None], UPRIGHT)


@pytest.mark.parametrize("command", LOSSLESS)
def test_lossless_syntaxes(check, tmp_path, command):
    grey = save(tmp_path / "grey", enhanced(NOISE, BitsStored=12, HighBit=11))
    check(transcode(command, grey), NOISE, UPRIGHT)
    # GDCM's JPEG 2000 encoder crashes on a picture of a few pixels.
    colors = COLORS.repeat(8, 0).repeat(7, 1)
    check(transcode(command, save(tmp_path / "color", enhanced(colors))), colors[:, :, :, None], UPRIGHT)


def test_big_endian_bytes_within_words(check, tmp_path):
    values = COLORS[:5, ..., 0]
    path = save(tmp_path / "bytes", enhanced(values), uid.ImplicitVRLittleEndian)
    check(transcode("dcmconv +tb", path), values, UPRIGHT)


@pytest.mark.parametrize("command, undo, values", [
    ("dcmcjpeg +eb", "dcmdjpeg", COLORS[..., 0]),
    ("dcmcjpeg +eb +cr", "dcmdjpeg", COLORS),
    ("dcmcjpeg +eb +s2", "dcmdjpeg", COLORS),
    ("dcmcjpeg +ee +bt", "dcmdjpeg", (NOISE + 2048).astype("u2")),
    ("dcmcjpls +en", "dcmdjpls", (NOISE + 2048).astype("u2")),
    ("gdcmconv -K -Y -q 40", "gdcmconv -w", NOISE),
])
def test_lossy_syntaxes_decode_as_their_tools_do(info, tmp_path, command, undo, values):
    lossy = transcode(command, save(tmp_path / "plain", slices(values)[0]))
    plain = transcode(undo, lossy)
    assert pydicom.dcmread(lossy).file_meta.TransferSyntaxUID.is_compressed
    at = [(UPRIGHT @ [x, y, 0, 1])[:3] for x, y in np.ndindex(5, 5)]
    found, expected = ([probe["values"] for probe in info(path, at=at)["probes"]] for path in [lossy, plain])
    np.testing.assert_allclose(found, expected, atol=1)


def compressed(path, syntax, frames, values=NOISE, fragments=1, **attributes):
    dataset = enhanced(values, **attributes)
    dataset.add_new("PixelData", "OB", encapsulate(frames, fragments, has_bot=False))
    return save(path, dataset, syntax)


def pictures(values, kind, **options):
    streams = [io.BytesIO() for _ in range(values.shape[2])]
    for z, stream in enumerate(streams):
        Image.fromarray(values[:, :, z].swapaxes(0, 1)).save(stream, kind, **options)
    return [stream.getvalue() for stream in streams]


def test_jp2_files_in_several_fragments(check, tmp_path):
    path = compressed(tmp_path / "jp2", uid.JPEG2000Lossless, pictures(COLORS, "JPEG2000"), COLORS, 3)
    check(path, COLORS[:, :, :, None], UPRIGHT)


def test_a_jfif_frame_is_ybr_whatever_the_header_says(info, tmp_path):
    red = np.full((8, 8, 1, 3), [200, 30, 40], "u1")
    path = compressed(tmp_path / "jfif", uid.JPEGBaseline8Bit, pictures(red, "JPEG", quality=95), red)
    assert info(path, at=[UPRIGHT[:3, 3]])["probes"][0]["values"] == pytest.approx([200, 30, 40], abs=2)


@pytest.mark.parametrize("command", ["dcmcrle", "dcmcjpeg", "dcmcjpls", "gdcmconv -K"])
def test_damaged_compressed_frames_are_errors(refused, tmp_path, command):
    path = transcode(command, save(tmp_path / "plain", enhanced(NOISE)))
    refused(write(tmp_path / "cut", path.read_bytes()[:-500]), "truncated")
    dataset = pydicom.dcmread(path)
    syntax = dataset.file_meta.TransferSyntaxUID
    frames = list(pydicom.encaps.generate_pixel_data_frame(dataset.PixelData, 3))
    refused(compressed(tmp_path / "few", syntax, frames[:2]), "2 of 3 frames")
    refused(compressed(tmp_path / "half", syntax, [frame[:1000] for frame in frames]), "corrupt")
    refused(compressed(tmp_path / "wider", syntax, frames, Columns=50), "")
    refused(compressed(tmp_path / "huge", syntax, frames, Columns=20000, Rows=20000), "cannot hold")


def test_a_huge_frame_is_refused_from_its_header(refused, tmp_path):
    path = compressed(tmp_path / "huge", uid.JPEG2000Lossless, [bytes(4000)] * 3, Columns=8192, Rows=8193)
    refused(path, "pass the limit")


def test_jpeg_ls_that_breaks_off_is_not_decoded(refused, tmp_path):
    dataset = pydicom.dcmread(transcode("dcmcjpls", save(tmp_path / "plain", enhanced(NOISE))))
    frames = [frame[:1000] for frame in pydicom.encaps.generate_pixel_data_frame(dataset.PixelData, 3)]
    refused(compressed(tmp_path / "half", uid.JPEGLSLossless, frames), "no end marker")


@pytest.mark.parametrize("syntax, name", [("1.2.840.10008.1.2.4.102", "MPEG4"), ("1.2.3.4.5", "1.2.3.4.5")])
def test_other_syntaxes_are_named(refused, tmp_path, syntax, name):
    path = compressed(tmp_path / "video", syntax if "840" in syntax else uid.RLELossless, [b"ab"] * 3)
    path.write_bytes(path.read_bytes().replace(uid.RLELossless.encode(), syntax.encode().ljust(19, b"\0")))
    refused(path, name)


def segmentation(frames, kind="BINARY", **attributes):
    """`frames` holds a segment's number, a z index and a mask for each frame."""
    masks = np.stack([mask for _, _, mask in frames], -1).astype("u1")
    # The segments are red as dcmqi writes it, white, and without a colour.
    colors = [[34891, 53479, 50166], [65535, 32896, 32896], None]
    segments = [item(SegmentNumber=number, SegmentLabel=name, RecommendedDisplayCIELabValue=color)
                for number, name, color in zip([1, 2, 3], ["Liver", "Lésion", "Quixley vein"], colors)]
    dataset = enhanced(masks, at=[z for _, z, _ in frames], sop_class=uid.SegmentationStorage, Modality="SEG",
                       SegmentationType=kind, SegmentSequence=segments, SpecificCharacterSet="ISO_IR 100")
    dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].SpacingBetweenSlices = 3
    for group, (number, _, _) in zip(dataset.PerFrameFunctionalGroupsSequence, frames):
        if number:
            group.SegmentIdentificationSequence = [item(ReferencedSegmentNumber=number)]
    if kind == "BINARY":
        edit(dataset, BitsAllocated=1, BitsStored=1, HighBit=0, PixelData=pack_bits(masks.ravel("F")))
    return edit(dataset, **attributes)


# A frame of 15 pixels does not fill its last byte, and the planes 1 and 3 are empty.
LABELS = RNG.integers(0, 4, (5, 3, 5)) * [1, 0, 1, 0, 1]
MASKS = [(number, z, LABELS[:, :, z] == number) for number in [1, 2, 3] for z in [4, 0, 2]]


def values_of(info, path):
    at = [(UPRIGHT @ [*index, 1])[:3] for index in np.ndindex(LABELS.shape)]
    return np.reshape([probe["values"] for probe in info(path, at=at)["probes"]], (*LABELS.shape, -1))


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian])
def test_binary_segmentation(check, info, tmp_path, syntax):
    path = save(tmp_path / "seg", segmentation(MASKS), syntax)
    labels = check(path, LABELS, UPRIGHT)["labels"]
    np.testing.assert_array_equal(values_of(info, path)[..., 0], LABELS)
    assert [label["name"] for label in labels] == ["Liver", "Lésion", "vein"]
    np.testing.assert_allclose([label["color"] for label in labels[:2]], [[1, 0, 0], [1, 1, 1]], atol=0.01)


@pytest.mark.parametrize("pack", [lambda bits: np.packbits(bits, bitorder="little"), np.uint8])
def test_binary_segmentation_in_rle(info, tmp_path, pack):
    dataset = segmentation(MASKS)
    frames = [rle_frame(pack(mask.ravel("F")).tobytes()) for _, _, mask in MASKS]
    dataset.add_new("PixelData", "OB", encapsulate(frames))
    path = save(tmp_path / "seg", dataset, uid.RLELossless)
    np.testing.assert_array_equal(values_of(info, path)[..., 0], LABELS)


def test_segments_whose_frames_start_elsewhere_keep_their_places(info, tmp_path):
    dataset = segmentation([(number, z, np.ones((2, 3))) for number in [1, 2] for z in range(5)])
    for z, frame in enumerate(dataset.PerFrameFunctionalGroupsSequence[5:]):
        beside = UPRIGHT + np.outer(UPRIGHT[:, 0], [0, 0, 0, 3])
        frame.PlanePositionSequence[0].ImagePositionPatient = position(beside, z)
    expected = np.broadcast_to(np.reshape([1, 1, 0, 2, 2], (5, 1, 1, 1)), (5, 3, 5, 1))
    np.testing.assert_array_equal(values_of(info, save(tmp_path / "seg", dataset)), expected)


def test_the_tiles_of_a_slides_segmentation_are_not_slices(refused, tmp_path):
    refused(save(tmp_path / "seg", segmentation(MASKS, TotalPixelMatrixColumns=15)), "whole-slide")


def test_overlapping_segments_go_to_another_channel(info, tmp_path):
    path = save(tmp_path / "seg", segmentation([*MASKS, (3, 0, LABELS[:, :, 0] > 0)]))
    assert [label["channel"] for label in info(path)["labels"]] == [0, 0, 1]
    third = (LABELS == 3) | (LABELS > 0) & (np.arange(5) == 0)
    np.testing.assert_array_equal(values_of(info, path), np.stack([LABELS % 3, 3 * third], -1))


def test_fractional_segmentation_is_cut_at_half(check, tmp_path):
    frames = [(number, z, np.where(mask, 50, 49)) for number, z, mask in MASKS]
    path = save(tmp_path / "seg", segmentation(frames, "FRACTIONAL", MaximumFractionalValue=100))
    assert warns(check(path, LABELS, UPRIGHT), "fractional")


def test_label_map_segmentation(check, tmp_path):
    dataset = segmentation([(None, z, LABELS[:, :, z]) for z in [4, 2, 0]], "LABELMAP",
                           SOPClassUID="1.2.840.10008.5.1.4.1.1.66.7",
                           PhotometricInterpretation="PALETTE COLOR")
    assert len(check(save(tmp_path / "seg", dataset), LABELS, UPRIGHT)["labels"]) == 3


def test_a_frame_of_an_unknown_segment_is_refused(refused, tmp_path):
    refused(save(tmp_path / "seg", segmentation([(9, 0, LABELS[:, :, 0] > 0)])), "segment 9")
