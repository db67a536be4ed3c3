"""What DICOM's stored values mean: lookup tables, real world mappings, units and padding."""

import numpy as np
import pydicom
import pytest
from formats.dicom_samples import (SHORTS, UPRIGHT, edit, enhanced, item, mapping, modality_table, save,
                                   save_all, segmented_palette, slices, with_words, write_series)
from formats.samples import warns
from pydicom import uid
from pydicom.pixel_data_handlers.util import apply_modality_lut

UNSIGNED = SHORTS.astype("u2")
SYNTAXES = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]
SQUARES = np.arange(90, dtype="u2") ** 2 + 7
IDENTITY = np.eye(4)


@pytest.mark.parametrize("representation", ["US", "OW"])
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_modality_table_maps_as_pydicom_does(check, tmp_path, representation, syntax):
    files = slices(UNSIGNED, ModalityLUTSequence=[modality_table(SQUARES, 10, representation, "OD")])
    expected = apply_modality_lut(UNSIGNED, pydicom.dcmread(save(tmp_path / "plain", files[0])))
    found = check(save_all(tmp_path / "series", files, syntax=syntax), expected, UPRIGHT)
    assert (found["valueUnit"], found["warnings"]) == ("OD", [])


@pytest.mark.parametrize("entries, first", [(SQUARES, -40), (np.arange(90, dtype="u1")[::-1], -40),
                                            (np.arange(65536, dtype="u2")[::-1], -32768)])
def test_a_modality_table_may_start_below_zero_and_hold_bytes_or_every_value(check, tmp_path, entries, first):
    files = slices(SHORTS - 60, ModalityLUTSequence=[modality_table(entries, first)])
    expected = entries[np.clip(SHORTS.astype(int) - 60 - first, 0, len(entries) - 1)]
    check(save_all(tmp_path, files, syntax=uid.ImplicitVRLittleEndian), expected, UPRIGHT)


def test_a_short_modality_table_is_refused(refused, tmp_path):
    table = with_words(modality_table(SQUARES, 0), "US", LUTDescriptor=[200, 0, 16])
    refused(write_series(tmp_path, ModalityLUTSequence=[table]), "lookup table is too short")


@pytest.mark.parametrize("syntax", SYNTAXES)
@pytest.mark.parametrize("place", ["top", "shared", "frames"])
def test_a_real_world_mapping_counts_wherever_it_is(check, tmp_path, place, syntax):
    dataset = enhanced(Modality="MR", RescaleSlope=3, RescaleIntercept=0, RescaleType="US")
    holders = dict(top=[dataset], shared=dataset.SharedFunctionalGroupsSequence,
                   frames=dataset.PerFrameFunctionalGroupsSequence)[place]
    slopes = [0.25, 2, -4][: len(holders)]
    for holder, slope in zip(holders, slopes):
        holder.RealWorldValueMappingSequence = [mapping(0, 4095, slope=slope, intercept=-3.0)]
    found = check(save(tmp_path / "map", dataset, syntax), SHORTS * np.array(slopes) - 3, UPRIGHT)
    assert (found["valueUnit"], found["warnings"]) == ("ms", [])


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_real_world_ranges_join_and_other_units_are_passed_over(check, tmp_path, syntax):
    values = SHORTS - 60
    roots = np.sqrt(np.arange(50))
    items = [mapping(-100, -1, slope=2.0, intercept=1.0), mapping(-100, 100, "s", 9.0, 0.0),
             mapping(0, 49, table=roots.tolist())]
    expected = np.select([values < 0, values < 50], [2 * values + 1, roots[np.clip(values, 0, 49)]], np.nan)
    check(save(tmp_path / "map", enhanced(values, RealWorldValueMappingSequence=items), syntax), expected,
          UPRIGHT)


def test_float_pixels_are_mapped_too(check, tmp_path):
    line = item(DoubleFloatRealWorldValueFirstValueMapped=-1e9, DoubleFloatRealWorldValueLastValueMapped=1e9,
                RealWorldValueSlope=1e-3, RealWorldValueIntercept=0.0)
    values = SHORTS.astype("f4") / 8
    dataset = enhanced(values, Modality="MR", RealWorldValueMappingSequence=[line])
    check(save(tmp_path / "map", dataset), values * 1e-3, UPRIGHT)


@pytest.mark.parametrize("rescale, expected, unit", [
    (dict(RescaleSlope=1, RescaleIntercept=-1024), SHORTS - 1024, "HU"),
    (dict(RescaleSlope=3, Modality="PT", Units="BQML"), SHORTS * 3, "Bq/mL"),
    (dict(RescaleSlope=1, RescaleIntercept=0, Modality="PT", Units="CNTS"), SHORTS / 2, "g/ml{SUVbw}")])
def test_a_rescale_into_a_named_unit_comes_before_a_mapping(check, tmp_path, rescale, expected, unit):
    write_series(tmp_path, RealWorldValueMappingSequence=[mapping(0, 999, "g/ml{SUVbw}", 0.5, 0.0)],
                 **rescale)
    assert check(tmp_path, expected, UPRIGHT)["valueUnit"] == unit


@pytest.mark.parametrize("values, attributes, unit", [
    (SHORTS, {}, None),
    (SHORTS, dict(RescaleSlope=1, RescaleIntercept=0), "HU"),
    (UNSIGNED, dict(RescaleSlope=1, RescaleIntercept=0), None),
    (UNSIGNED, dict(RescaleSlope=1, RescaleIntercept=-1024), "HU"),
    (UNSIGNED, dict(RescaleSlope=1, RescaleIntercept=-1024, RescaleType="US"), None),
    (UNSIGNED, dict(RescaleSlope=1, RescaleIntercept=-1024, RescaleType="MGML"), "mg/mL"),
    (SHORTS, dict(RescaleSlope=1, RescaleIntercept=0, Modality="MR"), None),
    (SHORTS, dict(RescaleSlope=2, RescaleIntercept=0, Modality="MR", RescaleType="cm/s"), "cm/s"),
    (SHORTS, dict(RealWorldValueMappingSequence=[mapping(0, 999, "[hnsf'U]", 1.0, -1024.0)]), "HU"),
    (UNSIGNED, dict(Modality="RTDOSE", DoseGridScaling="0.5", DoseUnits="GY"), "Gy")])
def test_units(info, tmp_path, values, attributes, unit):
    assert info(write_series(tmp_path, values, **attributes))["valueUnit"] == unit


def test_a_mapping_that_says_nothing_is_reported(check, tmp_path):
    write_series(tmp_path, RealWorldValueMappingSequence=[mapping(0, 999)])
    assert warns(check(tmp_path, SHORTS, UPRIGHT), "mapping without a slope")


def test_a_segmented_palette(check, tmp_path):
    ramp = [100, 300, *range(400, 6201, 100)]
    tables = np.array([[*ramp, 50, 10, *ramp], np.arange(124) * 100, 24600 - np.arange(124) * 200]).T
    check(save(tmp_path / "palette", segmented_palette(UNSIGNED)), tables[UNSIGNED][:, :, :, None], UPRIGHT)


def test_an_inverse_presentation_inverts_the_display(check, tmp_path):
    assert check(write_series(tmp_path, PresentationLUTShape="INVERSE"), SHORTS, UPRIGHT)["inverted"]


@pytest.mark.parametrize("slopes", [[1, 1, 1], [1, 2, 0.5]])
@pytest.mark.parametrize("dtype, fills, representation, attributes", [
    ("u2", [63536], "US", dict(PixelPaddingValue=63536)),
    ("i2", [-2000], "US", dict(PixelPaddingValue=63536)),
    ("i2", [-2000, -1990], "SS", dict(PixelPaddingValue=-1990, PixelPaddingRangeLimit=-2005)),
    ("f4", [900, 950], "FL", dict(FloatPixelPaddingValue=900, FloatPixelPaddingRangeLimit=1000)),
    ("f8", [-1e32], "FD", dict(DoubleFloatPixelPaddingValue=-1e32))])
def test_padding_counts_but_is_not_drawn(check, drawn, tmp_path, slopes, dtype, fills, representation,
                                         attributes):
    values = SHORTS.astype(dtype)
    values[: len(fills)] = np.reshape(fills, (-1, 1, 1))
    files = [with_words(edit(file, RescaleSlope=slope), representation, **attributes)
             for file, slope in zip(slices(values, IDENTITY), slopes)]
    check(save_all(tmp_path, files), values * np.array(slopes), IDENTITY)
    expected = SHORTS[:, :, 1] * slopes[1]
    expected[: len(fills)] = -1
    np.testing.assert_allclose(drawn(tmp_path, [2, 1.5, 1], [5, 4]), expected, atol=0.6)


def test_padding_is_not_blended_into_a_missing_slice(drawn, tmp_path):
    values = np.full((5, 4, 3), 100, "u2")
    values[0, :, 1] = values[1, :, 1:] = 60000
    files = [with_words(file, "US", PixelPaddingValue=60000)
             for file in slices(values, IDENTITY, at=[0, 1, 4])]
    save_all(tmp_path, files)
    assert list(drawn(tmp_path, [2, 1.5, 2], [5, 4])[:, 0]) == [-1, -1, 100, 100, 100]
    assert list(drawn(tmp_path, [2, 1.5, 3], [5, 4])[:, 0]) == [100, -1, 100, 100, 100]
