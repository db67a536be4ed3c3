"""The TIFF files of microscopes. Where tifffile reads a kind, it confirms what the file holds."""

import struct

import numpy as np
import pytest
import tifffile
from formats.instruments import (append, first_tag, lsm_info, patch, save_fluoview, save_lsm,
                                 save_micro_manager, save_scanimage, save_stk)
from formats.microscopy import (HYPERSTACK, STACK, arranged, assert_drawn_as, grid, keyed, labels_of, listed,
                                noise, serve, xyztc)
from formats.samples import warns
from PIL import Image

LSM_GRID = grid([0.5, 0.25, 2])
TWO_CHANNELS = HYPERSTACK[:, :2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan.tif"


def pages_of(values):
    return values.reshape(-1, *values.shape[-2:])


def test_lsm(check, cli, path):
    channels = [("Ch1-T1", (255, 0, 0)), ("ChD", (255, 255, 255)), ("Ch2", (0, 0, 255))]
    save_lsm(path, arranged("tzcyx")[None], channels, stamps=[700.0, 702.5], interval=9)
    with tifffile.TiffFile(path) as file:
        assert np.array_equal(file.asarray().squeeze(), arranged("tzcyx"))
        assert file.lsm_metadata["ChannelColors"]["ColorNames"] == [name for name, _ in channels]
    found = check(path, xyztc(HYPERSTACK, "tczyx"), LSM_GRID)
    assert (found["unit"], found["times"], found["warnings"]) == ("um", [0, 2.5], [])
    assert labels_of(found) == [("Ch1-T1", [1, 0, 0]), ("ChD", [1, 1, 1]), ("Ch2", [0, 0, 1])]
    assert_drawn_as(cli, path, HYPERSTACK[1, 2], LSM_GRID, time=1, channel=2)


def test_lsm_series_of_one_plane(check, path):
    found = check(save_lsm(path, STACK[None, :, None, None], scan=3, interval=0.5), xyztc(STACK, "tyx"),
                  LSM_GRID)
    assert found["times"] == [0, 0.5, 1, 1.5, 2]


def test_lsm_positions_are_volumes_of_their_own(check, start, path):
    save_lsm(path, HYPERSTACK.swapaxes(0, 1)[:, :, :, None])
    assert warns(check(path, xyztc(HYPERSTACK[:, 0], "tzyx"), LSM_GRID), "first of 3 positions")
    check(keyed(path, 2), xyztc(HYPERSTACK[:, 2], "tzyx"), LSM_GRID)
    assert listed(serve(start, path)) == [f"scan.tif::{position}" for position in range(3)]


def test_lsm_with_two_channels_points_to_its_bit_depths(check, path):
    values = TWO_CHANNELS[0]
    save_lsm(path, values.swapaxes(0, 1)[None, None])
    depths = append(path, struct.pack("<2H", 16, 16))
    # While the tag has another number, tifffile does not take the file for Zeiss's and correct it.
    entry = path.read_bytes().index(struct.pack("<HHI", 34412, 1, 464))
    patch(path, entry, struct.pack("<H", 65000))
    with tifffile.TiffFile(path) as file:
        tags = [page.tags for page in list(file.pages)[::2]]
    for own in tags:
        patch(path, own[258].offset + 8, struct.pack("<I", depths))
        # Zeiss also calls two channels RGB.
        patch(path, own[262].offset + 8, struct.pack("<H", 2))
    patch(path, entry, struct.pack("<H", 34412))
    check(path, xyztc(values, "czyx"), LSM_GRID)


@pytest.mark.parametrize("spread", [1, 256])
def test_compressed_lsm_states_the_length_before_compression(check, path, spread):
    values = np.random.default_rng(1).integers(0, spread, (60, 70)).astype("u1")
    Image.fromarray(values).save(path, compression="tiff_lzw", tiffinfo={34412: lsm_info((1, 1, 1, 60, 70))})
    patch(path, first_tag(path, 279).offset + 8, struct.pack("<I", values.size))
    check(path, xyztc(values, "yx"), LSM_GRID)


def test_lsm_over_4_gb(check, path):
    values = HYPERSTACK[0]
    save_lsm(path, values.swapaxes(0, 1)[None, None])
    with tifffile.TiffFile(path) as file:
        fields = [page.tags[273].valueoffset for page in file.pages[::2]]
    # The strips are 0.4 GB apart, so their offsets wrap round between two channels of the fourth page.
    offsets = 100_000 + 400_000_000 * np.arange(15).reshape(5, 3)
    for z, field in enumerate(fields):
        patch(path, field, (offsets[z] % 2**32).astype("<u4").tobytes())
        for channel in range(3):
            patch(path, offsets[z, channel], values[channel, z].tobytes())
    check(path, xyztc(values, "czyx"), LSM_GRID)


def test_stk_stack(check, path):
    save_stk(path, STACK, distance=-1.5, milliseconds=40)
    with tifffile.TiffFile(path) as file:
        assert (file.stk_metadata["XCalibration"], file.stk_metadata["CalibrationUnits"]) == (0.25, "um")
    found = check(path, xyztc(STACK), grid([0.25, 0.5, 1.5]))
    assert (found["unit"], found["times"], found["warnings"]) == ("um", None, [])


def test_stk_series_goes_past_midnight(check, path):
    found = check(save_stk(path, STACK, milliseconds=400), xyztc(STACK, "tyx"), grid([0.25, 0.5, 1]))
    assert found["times"] == pytest.approx([0, 0.4, 0.8, 1.2, 1.6])


@pytest.mark.parametrize("axes", ["zcyx", "czyx"])
def test_stk_wavelengths_are_channels(check, path, axes):
    waves = [405, 488, 561] * 5 if axes == "zcyx" else [405] * 5 + [488] * 5 + [561] * 5
    save_stk(path, pages_of(arranged("t" + axes)[0]), distance=2, wavelengths=waves)
    found = check(path, xyztc(HYPERSTACK[0], "czyx"), grid([0.25, 0.5, 2]))
    assert [name for name, _ in labels_of(found)] == ["405 nm", "488 nm", "561 nm"]


def test_fluoview(check, path):
    plane = [("X", 7, 0.2, b"\xb5m"), ("Y", 6, 0.3, b"\xb5m")]
    depth, time = ("Z", 5, 1500, b"nm"), ("T", 2, 250, b"ms")
    save_fluoview(path, pages_of(arranged("ctzyx")), [*plane, depth, time, ("Ch", 3, 1, b"")])
    assert np.array_equal(tifffile.imread(path), arranged("ctzyx"))
    found = check(path, xyztc(HYPERSTACK, "tczyx"), grid([0.2, 0.3, 1.5]))
    assert (found["unit"], found["times"]) == ("um", [0, 0.25])
    save_fluoview(path, pages_of(HYPERSTACK), [*plane, depth, ("XY", 3, 1, b""), time])
    check(keyed(path, 1), xyztc(HYPERSTACK[:, 1], "tzyx"), grid([0.2, 0.3, 1.5]))


def test_micro_manager_index_orders_the_pages(check, path):
    summary = {"PixelSize_um": 0.5, "z-step_um": "-2", "ChNames": ["DAPI", "GFP", "Cy5"],
               "ChColors": [-16776961, -16711936, -65536]}
    places = [(c, z, t, 0) for t, c, z in np.random.default_rng(1).permutation(list(np.ndindex(2, 3, 5)))]
    places = [tuple(map(int, place)) for place in places] + [(0, 0, 2, 0)]
    save_micro_manager(path, [HYPERSTACK[t % 2, c, z] for c, z, t, _ in places], places, summary)
    found = check(path, xyztc(HYPERSTACK, "tczyx"), grid([0.5, 0.5, 2]))
    assert found["times"] == [0, 1.5] and warns(found, "1 of its 3 time points")
    assert labels_of(found) == [("DAPI", [0, 0, 1]), ("GFP", [0, 1, 0]), ("Cy5", [1, 0, 0])]


def settings(prefix="SI.", **values):
    return "".join(f"{prefix}{name.replace('_', '.')} = {value}\n" for name, value in values.items())


SAVED = dict(hChannels_channelSave="[1;3]", hRoiManager_imagingFovUm="[-7 -3;7 -3;7 3;-7 3]")
SCAN_GRID = grid([2, 1, 4])


def test_scanimage_stack(check, path):
    text = settings(**SAVED, hChannels_channelName="{'GCaMP' 'unused' 'td Tomato'}",
                    hChannels_channelMergeColor="{'green';'blue';'red'}", hStackManager_numSlices=5,
                    hStackManager_framesPerSlice=8, hScan2D_logAverageFactor=8,
                    hStackManager_stackZStepSize=1, hStackManager_zs="[10 14 18 22 26]")
    save_scanimage(path, pages_of(TWO_CHANNELS[0].swapaxes(0, 1)), text)
    found = check(path, xyztc(TWO_CHANNELS[0], "czyx"), SCAN_GRID)
    assert (found["unit"], found["warnings"]) == ("um", [])
    assert labels_of(found) == [("GCaMP", [0, 1, 0]), ("td Tomato", [1, 0, 0])]


def test_scanimage_frames_of_a_slice_are_time_points(check, cli, path):
    text = settings(**SAVED, hStackManager_numSlices=5, hStackManager_framesPerSlice=2,
                    hStackManager_stackZStepSize=-4)
    save_scanimage(path, pages_of(TWO_CHANNELS.transpose(2, 0, 1, 3, 4)), text)
    assert check(path, xyztc(TWO_CHANNELS, "tczyx"), SCAN_GRID)["times"] == [0, 0.1]
    assert_drawn_as(cli, path, TWO_CHANNELS[1, 1], SCAN_GRID, time=1, channel=1)


def test_scanimage_without_a_stack_is_a_series(check, path):
    text = settings(**SAVED, hStackManager_enable="false", hStackManager_numSlices=5,
                    hStackManager_framesPerSlice="Inf")
    save_scanimage(path, pages_of(TWO_CHANNELS[0].swapaxes(0, 1)), text)
    assert check(path, xyztc(TWO_CHANNELS[0], "ctyx"), grid([2, 1, 1]))["times"] == [0, 0.1, 0.2, 0.3, 0.4]


FAST = dict(hStackManager_numSlices=5, hStackManager_stackZStepSize=4)
FAST_2016 = dict(FAST, hFastZ_enable="true", hFastZ_discardFlybackFrames="true",
                 hFastZ_numDiscardFlybackFrames=2, hStackManager_framesPerSlice=100)
FAST_2020 = dict(FAST, hStackManager_stackMode="'fast'", hStackManager_framesPerSlice=1,
                 hStackManager_numFramesPerVolume=5, hStackManager_numFramesPerVolumeWithFlyback=7)


def with_flyback():
    """Returns frames indexed [frame, c, y, x], with two of noise after each volume."""
    junk = noise((2, 2, 6, 7), "u2") + 9000
    return np.concatenate([part for volume in TWO_CHANNELS for part in (volume.swapaxes(0, 1), junk)])


@pytest.mark.parametrize("text", [settings(**SAVED, **FAST_2016), settings(**SAVED, **FAST_2020)])
@pytest.mark.parametrize("frames", [12, 14])
def test_scanimage_flyback_frames_are_dropped(check, path, text, frames):
    save_scanimage(path, pages_of(with_flyback()[:frames]), text)
    found = check(path, xyztc(TWO_CHANNELS, "tczyx"), SCAN_GRID)
    assert (found["times"], found["warnings"]) == ([0, 0.7], [])


def test_scanimage_file_that_starts_or_ends_within_a_volume(check, path):
    text = settings(**SAVED, **FAST_2020)
    save_scanimage(path, pages_of(with_flyback()[3:]), text, first_frame=4)
    assert warns(check(path, xyztc(TWO_CHANNELS[1], "czyx"), SCAN_GRID), "4 of its frames")
    save_scanimage(path, pages_of(with_flyback()[:9]), text)
    assert warns(check(path, xyztc(TWO_CHANNELS[0], "czyx"), SCAN_GRID), "2 of its frames")
    save_scanimage(path, pages_of(with_flyback()[:3]), text)
    assert warns(check(path, xyztc(TWO_CHANNELS[0, :, :3], "czyx"), SCAN_GRID), "only a part")


@pytest.mark.parametrize("text", [
    "state.acq.numberOfChannelsSave=2\rstate.acq.numberOfZSlices=5\rstate.acq.numberOfFrames=3\r"
    "state.acq.numAvgFramesSave=3\rstate.acq.zStepSize=4\rstate.acq.frameRate=2\r",
    settings("scanimage.SI4.", channelsSave="[1;2]", stackNumSlices=5, acqNumFrames=1, stackZStepSize=4,
             scanFramePeriod=1.5),
    settings("scanimage.SI.", hChannels_channelSave="[1 2]", hRoiManager_scanFramePeriod=1.5, **FAST,
             hStackManager_framesPerSlice=1),
])
def test_old_scanimage_headers(check, path, text):
    save_scanimage(path, pages_of(TWO_CHANNELS.swapaxes(1, 2)), text)
    found = check(path, xyztc(TWO_CHANNELS, "tczyx"), grid([1, 1, 4]))
    assert found["times"] == [0, 7.5] and warns(found, "size of a pixel")
