"""Where the slices of a DICOM series end up."""

import gzip
import json
import struct
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from formats.dicom_samples import (SHORTS, UPRIGHT, decimals, edit, enhanced, image, item, orientation,
                                   pixel_spacing, position, save, save_all, slices, tiled, uih_mosaic,
                                   with_protocol, write_series)
from formats.samples import warns, write
from harness import decode
from pydicom import uid

TIMES = np.stack([SHORTS, SHORTS + 200, SHORTS + 400], axis=-1)
TALL = np.arange(5 * 4 * 8, dtype="i2").reshape((5, 4, 8), order="F") * 3
AXIAL = np.array([[0.5, 0, 0, -3], [0, 0.75, 0, 4], [0, 0, 2, 10], [0, 0, 0, 1]])


def world(matrix, *index):
    return (matrix @ [*index, 1])[:3]


def test_slices_are_sorted_by_position_and_spaced_by_it(check, tmp_path):
    files = slices(SliceThickness=9, SpacingBetweenSlices=7)
    for dataset, number in zip(files, [2, 3, 1]):
        dataset.InstanceNumber = number
    found = check(save_all(tmp_path, [files[1], files[0], files[2]]), SHORTS, UPRIGHT)
    assert (found["space"], found["unit"], found["modality"], found["warnings"]) == ("LPS", "mm", "CT", [])


def test_a_series_stored_against_its_normal_is_not_mirrored(check, tmp_path):
    reverse = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 2], [0, 0, 0, 1]])
    check(write_series(tmp_path, SHORTS[:, :, ::-1], UPRIGHT @ reverse), SHORTS, UPRIGHT)


def test_gantry_tilt_is_a_shear(check, tmp_path):
    tilted = np.array([[0.5, 0, 0, 1], [0, 0.8, 0, 2], [0, -0.6, 2.5, 3], [0, 0, 0, 1]])
    assert not check(write_series(tmp_path, matrix=tilted), SHORTS, tilted)["warnings"]


@pytest.mark.parametrize("digits", [1, 2])
def test_rounded_positions_are_not_uneven(info, tmp_path, digits):
    at = np.round(np.arange(8) * 0.625, digits)
    found = info(write_series(tmp_path, TALL, np.eye(4), at=at))
    assert (found["size"], found["warnings"]) == ([5, 4, 8], [])


@pytest.mark.parametrize("at", [[0, 1, 2, 4, 5, 6, 7, 8], [0, 0.4, 0.8, 1.2, 3, 4.7, 9, 9.3]])
def test_uneven_slices_keep_their_places_and_values(info, tmp_path, at):
    found = info(write_series(tmp_path, TALL, at=at), at=[world(UPRIGHT, 4, 1, z) for z in at])
    assert [probe["values"][0] for probe in found["probes"]] == list(TALL[4, 1])
    assert (found["range"], found["mean"]) == ([0, TALL.max()], TALL.mean())
    assert warns(found, "uneven")


def test_the_grid_over_uneven_gaps_is_bounded(info, tmp_path):
    assert info(write_series(tmp_path, at=[0, 0.01, 5000]))["size"] == [5, 4, 256]


def test_a_missing_slice_is_blended_from_its_neighbours(cli, tmp_path):
    layer = {"opacity": [[0, 0.01], [500, 0.03]], "color": [[0, 0, 0, 1], [500, 1, 1, 0]]}
    view = write(tmp_path / "view.json", json.dumps({"size": [48, 48], "layers": [layer]}).encode())

    def picture(path):
        result = cli("render", path, "--backend=cpu", "--view", view, "-o", tmp_path / "out.png")
        assert result.returncode == 0, result.stderr
        return decode((tmp_path / "out.png").read_bytes())

    kept = [0, 1, 4, 5, 7]
    whole = picture(write_series(tmp_path / "whole", TALL))
    assert whole.std() > 10
    np.testing.assert_array_equal(picture(write_series(tmp_path / "gaps", TALL[:, :, kept], at=kept)), whole)


@pytest.mark.parametrize("shifts", [[(0, 0), (3, -2), (0, 0)], [(0, 0), (0, 0), (-4, 1)],
                                    [(1.3, 0), (0, 0), (0, 2.6)]])
def test_slices_out_of_line_keep_their_places(info, tmp_path, shifts):
    files = slices()
    for z, file in enumerate(files):
        file.ImagePositionPatient = decimals(world(UPRIGHT, *shifts[z], z))
    found = info(save_all(tmp_path, files),
                 at=[world(UPRIGHT, x + shifts[z][0], y + shifts[z][1], z)
                     for x, y, z in np.ndindex(SHORTS.shape)])
    assert [probe["values"][0] for probe in found["probes"]] == list(SHORTS.ravel())
    assert (found["range"], found["mean"]) == ([1, 119], SHORTS.mean())


@pytest.mark.parametrize("shift", [2, 2.25])
def test_a_shifted_slice_is_drawn_in_its_place(drawn, tmp_path, shift):
    files = slices(SHORTS * 2, np.eye(4))
    files[1].ImagePositionPatient[0] += shift
    row = drawn(save_all(tmp_path, files), [3, 1.5, 1], [7, 4])[:, 0]
    between = np.interp(np.arange(2, 7) - shift, range(5), 2 * SHORTS[:, 0, 1])
    np.testing.assert_allclose(row, [-1, -1, *between], atol=0.6)
    assert list(drawn(tmp_path, [3, 1.5, 0], [7, 4])[:, 0]) == [*2 * SHORTS[:, 0, 0], -1, -1]


def test_one_stray_slice_does_not_straighten_a_tilted_stack(info, tmp_path):
    tilted = np.array([[1, 0, 0, 0], [0, 1, 0.7, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    files = slices(TALL, tilted)
    files[7].ImagePositionPatient[0] += 2
    found = info(save_all(tmp_path, files))
    assert found["size"] == [7, 4, 8]
    np.testing.assert_allclose(found["indexToWorld"], tilted, atol=1e-9)


def test_a_slice_far_out_of_line_is_refused(refused, tmp_path):
    files = slices(matrix=AXIAL)
    files[1].ImagePositionPatient[:2] = [9000, 9000]
    refused(save_all(tmp_path, files), "out of line")


def time_series(clock, times=TIMES):
    """Puts the latest time point first, so that only the attribute `clock` tells their order."""
    return [edit(dataset, **{"InstanceNumber": None, clock: f"{10 + time}"})
            for time in reversed(range(times.shape[3])) for dataset in slices(times[..., time])]


@pytest.mark.parametrize("clock", ["TemporalPositionIdentifier", "AcquisitionNumber", "TriggerTime",
                                   "AcquisitionTime", "InstanceNumber"])
def test_repeated_positions_are_time_points(check, tmp_path, clock):
    assert not check(save_all(tmp_path, time_series(clock)), TIMES, UPRIGHT)["warnings"]


def test_an_unfinished_time_point_is_left_out(check, tmp_path):
    found = check(save_all(tmp_path, time_series("AcquisitionNumber")[2:]), TIMES[..., :2], UPRIGHT)
    assert warns(found, "1 slice(s) were left out")


def test_a_slice_missing_at_one_time_is_not_taken_from_another(info, tmp_path):
    files = time_series("AcquisitionNumber")
    del files[-2]
    found = info(save_all(tmp_path, files), at=[world(UPRIGHT, 0, 0, 1)])
    assert found["timepoints"] == 3 and found["probes"][0]["values"][0] < 200
    assert warns(found, "1 missing")


def test_slices_without_positions_follow_their_numbers(check, tmp_path):
    files = slices(ImagePositionPatient=None, PixelSpacing=[2, 3], SliceThickness=4)
    found = check(save_all(tmp_path, files[::-1]), SHORTS, np.diag([3, 2, 4, 1]))
    assert found["space"] is None and warns(found, "no patient position")


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_enhanced_frames_in_any_order_with_times_and_scales(check, tmp_path, syntax):
    order = [(2, 1), (0, 1), (1, 0), (0, 0), (1, 1), (2, 0)]
    dataset = enhanced(np.stack([TIMES[:, :, z, time] for z, time in order], -1), at=[z for z, _ in order])
    for frame, (z, time) in zip(dataset.PerFrameFunctionalGroupsSequence, order):
        edit(frame, FrameContentSequence=[item(TemporalPositionIndex=time + 1)],
             PixelValueTransformationSequence=[item(RescaleSlope=z + 0.5, RescaleIntercept=-7)])
    expected = TIMES[..., :2] * np.array([0.5, 1.5, 2.5])[:, None] - 7
    check(save(tmp_path / "volume", dataset, syntax), expected, UPRIGHT)


def test_enhanced_files_of_one_time_point_each_are_one_volume(check, tmp_path):
    files = [enhanced(TIMES[..., time], InstanceNumber=time + 1) for time in [2, 0, 1]]
    check(save_all(tmp_path, files), TIMES, UPRIGHT)
    check(tmp_path / "IM1", TIMES[..., 2], UPRIGHT)


def test_a_concatenation_is_one_volume(check, info, tmp_path):
    parts = [enhanced(TALL[:, :, z : z + 4], at=range(z, z + 4), ConcatenationUID="1.2.9",
                      ConcatenationFrameOffsetNumber=z, InConcatenationTotalNumber=2) for z in [4, 0]]
    assert not check(save_all(tmp_path, parts), TALL, UPRIGHT)["warnings"]
    assert warns(info(tmp_path / "IM1"), "1 of the 2 files")


@pytest.mark.parametrize("offsets, step", [([0, 2, 4], 1), ([10, 12, 14], 1), ([0, -2, -4], -1)])
def test_dose_grid(check, tmp_path, offsets, step):
    counts = SHORTS.astype("u4") * 30_000_001
    dose = image(counts[:, :, ::step], uid.RTDoseStorage, Modality="RTDOSE", DoseGridScaling="1e-8",
                 GridFrameOffsetVector=offsets, ImagePositionPatient=position(AXIAL, 1 - step),
                 ImageOrientationPatient=orientation(AXIAL), PixelSpacing=pixel_spacing(AXIAL))
    check(save(tmp_path / "dose", dose, uid.ImplicitVRLittleEndian), counts * 1e-8, AXIAL)


@pytest.mark.parametrize("step", [1, -1])
def test_nuclear_medicine_reconstruction(check, tmp_path, step):
    detector = item(ImagePositionPatient=position(AXIAL, 1 - step),
                    ImageOrientationPatient=orientation(AXIAL))
    spect = image(SHORTS[:, :, ::step], uid.NuclearMedicineImageStorage, SliceVector=[1, 2, 3],
                  ImageType=["ORIGINAL", "PRIMARY", "RECON TOMO"], SpacingBetweenSlices=2 * step,
                  DetectorInformationSequence=[detector], PixelSpacing=pixel_spacing(AXIAL))
    assert not check(save(tmp_path / "spect", spect), SHORTS, AXIAL)["warnings"]


def csa_header(**fields):
    header = b"SV10\4\3\2\1" + struct.pack("<2I", len(fields), 77)
    for name, values in fields.items():
        header += struct.pack("<64sI4s3I", name.encode(), len(values), b"FD", 4, len(values), 77)
        for value in values:
            header += struct.pack("<4I12s", 10, 10, 77, 10, f"{value:<9}".encode())
    return header


def mosaic(values, first, **fields):
    [dataset] = slices(tiled(values, 2), AXIAL, ImageType=["ORIGINAL", "PRIMARY", "M", "MOSAIC"],
                       SpacingBetweenSlices=2, ImagePositionPatient=list(world(AXIAL, -2.5, -2, first)))
    dataset.private_block(0x29, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", csa_header(**fields))
    return dataset


@pytest.mark.parametrize("step", [1, -1])
def test_mosaics_are_unpacked(check, tmp_path, step):
    files = [edit(mosaic(TIMES[:, :, ::step, time], 1 - step, NumberOfImagesInMosaic=[3],
                         SliceNormalVector=[0, 0, step]), AcquisitionNumber=time) for time in range(3)]
    assert not check(save_all(tmp_path, files), TIMES, AXIAL)["warnings"]


@pytest.mark.parametrize("step, settings", [(1, {}), (-1, {"ucImageNumbTra": "0x1"}),
                                            (1, {"ucImageNumbSag": "0x1"})])
def test_a_mosaic_without_its_image_header_follows_its_protocol(check, tmp_path, step, settings):
    dataset = with_protocol(mosaic(SHORTS[:, :, ::step], 1 - step),
                            {"lSize": 3, "asSlice[0].sNormal.dTra": 1, **settings})
    assert not check(save(tmp_path / "anonymous", dataset), SHORTS, AXIAL)["warnings"]


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_united_imaging_mosaics_are_unpacked(check, tmp_path, syntax):
    values = np.stack([TALL[:, :, :5], TALL[:, :, :5] + 999], -1)
    files = [uih_mosaic(values[..., time], time=f"12000{3 * time}") for time in [1, 0]]
    found = check(save_all(tmp_path, files, syntax=syntax), values, UPRIGHT)
    assert (found["times"], found["warnings"]) == ([0, 3], [])


def test_a_united_imaging_mosaic_without_positions_is_refused(refused, tmp_path):
    dataset = uih_mosaic(SHORTS)
    dataset.remove_private_tags()
    refused(save(tmp_path / "stripped", dataset), "United Imaging mosaic")


def test_a_mosaic_without_its_private_header_is_refused(refused, tmp_path):
    refused(save(tmp_path / "stripped", mosaic(SHORTS, 0)), "Siemens mosaic")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("removed", [[], [0x00291010, 0x0019100A]])
def test_a_scanner_mosaic_lies_where_nibabel_puts_it(info, tmp_path, removed):
    from nibabel.nicom import dicomwrappers

    packed = Path(nibabel.__file__).parent / "nicom/tests/data/siemens_dwi_1000.dcm.gz"
    path = write(tmp_path / "mosaic", gzip.decompress(packed.read_bytes()))
    wrapper = dicomwrappers.wrapper_from_file(path)
    dataset = pydicom.dcmread(path)
    for tag in removed:
        del dataset[tag]
    dataset.save_as(path)
    found = info(path if removed else packed)
    assert found["size"] == list(wrapper.image_shape)
    # NiBabel leaves the six-digit direction cosines unnormalised.
    np.testing.assert_allclose(found["indexToWorld"], wrapper.affine[:, [1, 0, 2, 3]], rtol=1e-5, atol=1e-5)
