"""What it means when a DICOM series has several images of one place, and in what order they come."""

import numpy as np
import pytest
from formats.dicom_samples import (SHORTS, UPRIGHT, dynamic_scintigram, edit, enhanced, image, item, save,
                                   save_all, slices, ultrasound_clip, with_private)
from formats.samples import warns
from pydicom import uid

IDENTITY = np.eye(4)
TIMES = np.stack([SHORTS, SHORTS + 200, SHORTS + 400], axis=-1)
TALL = np.arange(5 * 4 * 8, dtype="i2").reshape((5, 4, 8), order="F")


def scrambled(mark, count=3):
    """Makes images of four places, each filled with 50 times its number, which `mark` puts in its header.
    The instance numbers give another order at each place."""
    files = []
    for z in range(4):
        for number in np.roll(range(count), z + 1):
            [file] = slices(np.full((1, 1, 1), 50 * number, "i2"), IDENTITY, at=[z], Modality="MR",
                            InstanceNumber=len(files) + 1)
            files.append(mark(file, int(number)))
    return files


@pytest.fixture
def numbers(drawn):
    """Returns the numbers of the four images of a time point."""
    coronal = dict(normal=(0, 1, 0), up=(0, 0, 1))
    return lambda path, time: list(drawn(path, [0, 0, 1.5], [1, 4], time=time, **coronal)[0] / 50)


def standard(file, b, direction):
    return edit(file, DiffusionBValue=float(b), DiffusionGradientOrientation=direction)


def siemens(file, b, direction):
    return with_private(file, 0x19, "SIEMENS MR HEADER", {0x0C: ("IS", b), 0x0E: ("FD", direction)})


def ge(file, b, direction):
    with_private(file, 0x19, "GEMS_ACQU_01", {0xBB + axis: ("DS", direction[axis]) for axis in range(3)})
    kind = ("SS", 3 if b else 14)
    return with_private(file, 0x43, "GEMS_PARM_01", {0x30: kind, 0x39: ("IS", [10**9 + b, 8, 0, 0])})


def philips(file, b, direction):
    with_private(file, 0x2001, "Philips Imaging DD 001", {0x03: ("FL", b)})
    # Another creator takes the usual block, and the same places in it.
    with_private(file, 0x2005, "Somebody else", {0xB0: ("FL", file.InstanceNumber)})
    return with_private(file, 0x2005, "Philips MR Imaging DD 001",
                        {0xB0 + axis: ("FL", direction[axis]) for axis in range(3)})


@pytest.mark.parametrize("vendor", [standard, siemens, ge, philips])
@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian])
def test_diffusion_images_keep_to_their_b_value_and_direction(info, numbers, tmp_path, vendor, syntax):
    scheme = [(0, [0.0, 0, 0]), (1000, [0.6, 0.8, 0]), (1000, [0.0, 0, 1])]
    save_all(tmp_path, scrambled(lambda file, number: vendor(file, *scheme[number])), syntax=syntax)
    # The last direction has the lowest instance number.
    assert [numbers(tmp_path, time) for time in range(3)] == [[0] * 4, [2] * 4, [1] * 4]
    assert (info(tmp_path)["times"], info(tmp_path)["warnings"]) == (None, [])


def test_a_b_value_may_recur(numbers, tmp_path):
    save_all(tmp_path, scrambled(lambda file, number: edit(file, DiffusionBValue=800.0 * (number == 2))))
    assert numbers(tmp_path, 2) == [2] * 4


def test_a_missing_diffusion_slice_is_not_taken_from_another_b_value(numbers, tmp_path):
    files = scrambled(lambda file, number: edit(file, DiffusionBValue=500.0 * number))
    assert files.pop(4).DiffusionBValue == 1000
    save_all(tmp_path, files)
    assert [numbers(tmp_path, time) for time in range(3)] == [[time] * 4 for time in range(3)]


@pytest.mark.parametrize("attributes, times", [
    (dict(InversionTime=[100, 180, 1100], AcquisitionTime=["100001", "100009", "100002"]), None),
    (dict(FlipAngle=[2, 10, 15]), None),
    (dict(NominalPercentageOfCardiacPhase=[0.0, 35.0, 70.0]), None),
    (dict(TriggerTime=[10, 50, 90], AcquisitionNumber=[3, 1, 2]), [0.01, 0.05, 0.09]),
    (dict(FrameReferenceTime=[5000, 20000, 60000]), [5, 20, 60]),
    (dict(AcquisitionTime=["095959.5", "100001", "1001"]), [0, 1.5, 60.5]),
    (dict(AcquisitionTime=["235958", "000001", "000004"]), [0, 3, 6]),
    (dict(AcquisitionDateTime=["20240228235959+0100", "20240229000000+0100", "20240301000000+0100"]),
     [0, 1, 86401]),
    (dict(AcquisitionNumber=[1, 2, 3], TriggerTime=[102, 100, 101],
          AcquisitionTime=["10", "100001", "100002"]), [0, 1, 2]),
    (dict(AcquisitionNumber=[1, 2, 3], DiffusionBValue=[0.0, 1000.0, 0.0]), None),
    (dict(TemporalPositionIdentifier=[1, 2, 4], ScanningSequence=["EP"] * 3, RepetitionTime=[2000] * 3),
     [0, 2, 6])])
def test_the_order_and_the_times(info, numbers, tmp_path, attributes, times):
    def mark(file, number):
        return edit(file, **{keyword: values[number] for keyword, values in attributes.items()})

    save_all(tmp_path, scrambled(mark))
    assert [numbers(tmp_path, time) for time in [0, 2]] == [[0] * 4, [2] * 4]
    assert info(tmp_path)["times"] == times


@pytest.mark.parametrize("groups, times", [
    (lambda at: dict(MRDiffusionSequence=[item(DiffusionBValue=500.0 * at)]), None),
    (lambda at: dict(FrameContentSequence=[item(DimensionIndexValues=[1, at + 1])]), None),
    (lambda at: dict(FrameContentSequence=[item(FrameAcquisitionDateTime=f"2020010110000{2 * at}")]),
     [0, 2, 4]),
    (lambda at: dict(UnassignedPerFrameConvertedAttributesSequence=[item(TriggerTime=500 * at)]),
     [0, 0.5, 1])])
def test_enhanced_frames_are_ordered_by_their_groups(check, tmp_path, groups, times):
    order = [(z, time) for z in range(3) for time in np.roll(range(3), z + 1).tolist()]
    dataset = enhanced(np.stack([TIMES[:, :, z, time] for z, time in order], -1), at=[z for z, _ in order])
    for frame, (_, time) in zip(dataset.PerFrameFunctionalGroupsSequence, order):
        edit(frame, **groups(time))
    path = save(tmp_path / "frames", dataset, uid.ImplicitVRLittleEndian)
    assert check(path, TIMES, UPRIGHT)["times"] == times


@pytest.mark.parametrize("attributes, times", [(dict(FrameTime=40), [0, 0.04, 0.08]),
                                               (dict(FrameTimeVector=[0, 30, 50]), [0, 0.03, 0.08])])
def test_the_frames_of_a_clip_are_time(check, tmp_path, attributes, times):
    path = save(tmp_path / "clip", ultrasound_clip(SHORTS, **attributes))
    found = check(path, SHORTS[:, :, None], np.diag([0.3, 0.4, 1, 1]))
    assert (found["times"], found["unit"]) == (times, "mm")


@pytest.mark.parametrize("attributes", [dict(SpacingBetweenSlices=2), dict(SliceLocationVector=[5, 7, 9])])
def test_a_volume_with_a_frame_time_stays_a_volume(check, tmp_path, attributes):
    path = save(tmp_path / "volume", image(SHORTS, FrameTime=1, PixelAspectRatio=[3, 2], **attributes))
    check(path, SHORTS, np.diag([1, 1.5, 2, 1]))


def test_a_dynamic_scintigram_has_the_times_of_its_phases(check, tmp_path):
    found = check(save(tmp_path / "renogram", dynamic_scintigram(TALL[:, :, :5])), TALL[:, :, None, :5])
    assert found["times"] == [0, 2, 5, 15.5, 26]


@pytest.mark.parametrize("vector", ["EnergyWindowVector", "DetectorVector"])
def test_a_cameras_windows_and_detectors_are_volumes(check, parts, tmp_path, vector):
    path = save(tmp_path / "nm", image(TALL, Modality="NM", **{vector: [1] * 4 + [2] * 4}))
    for part, values in zip(parts(path), [TALL[:, :, :4], TALL[:, :, 4:]], strict=True):
        check(part, values)


@pytest.mark.parametrize("mark", [
    lambda file, which: with_private(file, 0x43, "GEMS_PARM_01", {0x2F: ("SS", 0), 0x30: ("SS", 2 * which)}),
    lambda file, which: with_private(file, 0x43, "GEMS_PARM_01", {0x2F: ("SS", which)}),
    lambda file, which: edit(file, ComplexImageComponent=["MAGNITUDE", "PHASE"][which]),
    lambda file, which: edit(file, KVP=[80, 140][which]),
    lambda file, which: edit(file, ConvolutionKernel=["B30f", "B70f"][which]),
    lambda file, which: edit(file, StackID=str(which + 1))])
def test_other_images_of_the_same_place_are_other_volumes(check, parts, tmp_path, mark):
    files = [mark(file, which) for which in range(2) for file in slices(TIMES[..., which])]
    for which, part in enumerate(parts(save_all(tmp_path, files, syntax=uid.ImplicitVRLittleEndian))):
        check(part, TIMES[..., which], UPRIGHT)
    assert which == 1


def moved(x=0, z=0, step=1):
    return np.array([[1, 0, 0, x], [0, 1, 0, 0], [0, 0, step, z], [0, 0, 0, 1]])


def numbered(files):
    return [edit(file, InstanceNumber=number) for number, file in enumerate(files, 1)]


@pytest.mark.parametrize("matrix, count, attributes", [
    (moved(z=0.5), 8, dict(AcquisitionNumber=2)),
    (moved(z=0.3), 8, dict(AcquisitionTime="101500")),
    (moved(z=0.3), 8, {}),
    (moved(z=4), 8, dict(AcquisitionNumber=2)),
    (moved(z=2), 3, dict(AcquisitionNumber=2)),
    (moved(z=200), 8, dict(AcquisitionNumber=2)),
    (moved(z=1, step=0.25), 8, dict(SliceThickness=0.25)),
    (moved(x=5), 8, {})])
def test_two_passes_are_never_woven_together(check, parts, tmp_path, matrix, count, attributes):
    second = TALL[:, :, :count] + 1000
    save_all(tmp_path, numbered(slices(TALL, IDENTITY) + slices(second, matrix, **attributes)))
    for part, expected in zip(sorted(parts(tmp_path)), [(TALL, IDENTITY), (second, matrix)], strict=True):
        assert "uneven" not in str(check(part, *expected)["warnings"])


@pytest.mark.parametrize("acquisitions, attributes", [
    ([1, 1, 1, 1, 2, 2, 3, 3], {}), (range(8), {}), ([1, 2] * 4, dict(Modality="MR", SliceThickness=1))])
def test_passes_that_complete_each_other_are_one_volume(check, tmp_path, acquisitions, attributes):
    files = [edit(file, AcquisitionNumber=number)
             for file, number in zip(slices(TALL, IDENTITY, **attributes), acquisitions)]
    save_all(tmp_path, numbered(sorted(files, key=lambda file: file.AcquisitionNumber)))
    assert not check(tmp_path, TALL)["warnings"]


def test_a_table_that_shuttles_gives_time_points(check, tmp_path):
    files = [file for number, (start, time) in enumerate([(0, 0), (4, 0), (4, 1), (0, 1)])
             for file in slices(TALL[:, :, start : start + 4] + 500 * time, moved(z=start),
                                AcquisitionNumber=number)]
    assert not check(save_all(tmp_path, numbered(files)), np.stack([TALL, TALL + 500], -1))["warnings"]


@pytest.mark.parametrize("claim, missing", [
    (dict(ImagesInAcquisition=7), "6 of the 7 images"), (dict(NumberOfSlices=4), "3 of the 4 slices"),
    (dict(NumberOfTemporalPositions=3), "2 of the 3 time points"),
    (dict(ImagesInAcquisition=6, NumberOfSlices=3, NumberOfTimeSlices=2), None),
    (dict(ImagesInAcquisition=300, ImageType=["DERIVED", "SECONDARY"]), None)])
def test_a_series_with_less_than_it_states_is_reported(info, tmp_path, claim, missing):
    found = info(save_all(tmp_path, numbered(slices(**claim) + slices(**claim))))
    assert warns(found, missing) if missing else not found["warnings"]
