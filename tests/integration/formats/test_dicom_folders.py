"""Finding DICOM series in folders and zips, and what is said of those that cannot be read."""

import gzip
import json
import re
import struct
import time
import zipfile
from urllib.parse import quote

import numpy as np
import pytest
from formats.dicom_samples import (PATIENT_ID, SECOND, SHORTS, UPRIGHT, edit, enhanced, gzip_all, image,
                                   instance, save, save_all, slices, write_series, zipped)
from formats.samples import warns, write
from harness import PATIENCE, TOKEN
from pydicom import uid


@pytest.mark.parametrize("syntax, order", [
    (uid.ImplicitVRLittleEndian, "<"), (uid.ExplicitVRLittleEndian, "<"), (uid.ExplicitVRBigEndian, ">")])
def test_files_without_a_preamble(check, tmp_path, syntax, order):
    save_all(tmp_path, slices(SHORTS.astype(order + "i2")), syntax=syntax, preamble=False)
    check(tmp_path, SHORTS, UPRIGHT)


def test_implicit_files_need_no_dictionary(cli, tmp_path):
    save_all(tmp_path, slices(RescaleSlope=2), syntax=uid.ImplicitVRLittleEndian)
    result = cli("info", tmp_path, "--json", DCMDICTPATH=tmp_path / "nowhere.dic")
    assert (result.stderr, json.loads(result.stdout)["range"]) == ("", [2, 238])


def test_a_raw_volume_that_starts_like_dicom_stays_raw(info, tmp_path):
    path = write(tmp_path / "ramp_4x4x16_uint8.raw", b"\x08\0\x05\0\x04\0\0\0" + bytes(range(248)))
    assert info(path)["size"] == [4, 4, 16]


def test_naming_one_slice_opens_it_alone(check, tmp_path):
    write_series(tmp_path, SliceThickness=3)
    check(tmp_path / "IM1", SHORTS[:, :, :1], UPRIGHT)


def test_keys_outlive_the_arrival_and_removal_of_other_series(check, parts, refused, tmp_path):
    folder = write_series(tmp_path / "study")
    save_all(folder, slices(SHORTS + 1, **SECOND), "b{}.dcm")
    refused(folder, '"Lung (CT)"')
    first, second = parts(folder)
    check(second, SHORTS + 1, UPRIGHT)
    for file in folder.glob("b*"):
        file.unlink()
    check(folder, SHORTS, UPRIGHT)
    check(first, SHORTS, UPRIGHT)
    with pytest.raises(AssertionError, match="no volume with the key"):
        check(second)


@pytest.mark.parametrize("other", [dict(EchoNumbers=2), dict(ImageType=["ORIGINAL", "PRIMARY", "P"]),
                                   dict(ImageOrientationPatient=[1, 0, 0, 0, 1, 0]), dict(Rows=2),
                                   dict(SeriesNumber=2)])
def test_mixed_series_are_split(check, info, parts, tmp_path, other):
    save_all(tmp_path, slices(ImageType=["ORIGINAL", "PRIMARY", "M"]) +
             slices(SHORTS + 500, **{"ImageType": ["ORIGINAL", "PRIMARY", "M"], **other}))
    first, second = parts(tmp_path)
    check(first, SHORTS, UPRIGHT)
    assert info(second)["range"][0] == 501


def test_duplicates_and_a_reference_image_are_left_out(check, tmp_path):
    files = slices()
    found = check(save_all(tmp_path, [*files, files[1], slices(Rows=2)[0]]), SHORTS, UPRIGHT)
    assert warns(found, "duplicate file(s) were left out, such as IM4") and warns(found, "such as IM5")


def test_slices_that_share_one_uid_are_not_duplicates(check, tmp_path):
    check(write_series(tmp_path, SOPInstanceUID="1.2.3.4"), SHORTS, UPRIGHT)


def test_time_points_that_share_one_uid_are_not_duplicates(check, tmp_path):
    alike = dict(SOPInstanceUID="1.2.3.4", InstanceNumber=None)
    save_all(tmp_path, slices(**alike) + slices(SHORTS + 1, **alike))
    check(tmp_path, np.stack([SHORTS, SHORTS + 1], axis=3), UPRIGHT)


def test_one_uid_alone_makes_no_duplicates(info, tmp_path):
    write_series(tmp_path, SOPInstanceUID="1.2.3.4", InstanceNumber=None, ImagePositionPatient=None)
    assert info(tmp_path)["size"] == list(SHORTS.shape)


@pytest.mark.parametrize("style", ["IM{:04}", "{}", "slice_{:02}.dcm", "1.2.3.{}.dcm"])
def test_strays_do_not_spoil_a_series(check, tmp_path, style):
    save_all(tmp_path, slices(), style)
    for name in ["notes.txt", "Thumbs.db", "README", ".DS_Store", "IM0004.txt", style.format(99)]:
        write(tmp_path / name, b"stray")
    assert warns(check(tmp_path, SHORTS, UPRIGHT), f"{style.format(99)} may be a slice")


def test_a_stray_named_like_a_slice_is_an_error_where_one_is_missing(refused, tmp_path):
    save_all(tmp_path, slices(at=[0, 1, 3]), "I{}0")
    write(tmp_path / "I25", b"")
    refused(tmp_path, "I25: ")


def test_a_broken_file_is_a_slice_among_random_names_only_if_it_is_as_long(check, refused, tmp_path):
    for name, dataset in zip(["a1f0", "07bc", "e9d2"], slices()):
        save(tmp_path / name, dataset)
    broken = write(tmp_path / "broken.dcm", (tmp_path / "a1f0").read_bytes()[:140])
    assert warns(check(tmp_path, SHORTS, UPRIGHT), "broken.dcm may be a slice")
    broken.rename(tmp_path / "55aa")
    refused(tmp_path, "55aa: ")


def test_a_partial_copy_of_a_slice_is_left_out(check, tmp_path):
    write(write_series(tmp_path) / "IM2.part", (tmp_path / "IM2").read_bytes()[:-9])
    assert warns(check(tmp_path, SHORTS, UPRIGHT), "left out, such as IM2.part")


def test_an_unreadable_picture_of_another_class_spares_its_series(check, refused, tmp_path):
    picture = image(SHORTS[:, :, :1], uid.SecondaryCaptureImageStorage, PhotometricInterpretation="CMYK")
    check(save_all(tmp_path, [*slices(), picture]), SHORTS, UPRIGHT)
    refused(tmp_path / "IM4", "CMYK")


def test_slice_locations_serve_for_missing_positions(check, tmp_path):
    files = slices(matrix=np.eye(4), ImagePositionPatient=None, SliceThickness=5)
    save_all(tmp_path, [edit(file, SliceLocation=10 - 2.5 * z) for z, file in enumerate(files)])
    assert warns(check(tmp_path, SHORTS[:, :, ::-1], np.diag([1, 1, 2.5, 1])), "no patient position")


def test_a_slice_that_was_empty_when_its_series_was_opened_is_noticed(start, tmp_path):
    folder = write_series(tmp_path / "ct")
    late = (folder / "IM3").rename(folder / "late")
    content = late.read_bytes()
    write(late, b"")
    server = start(folder, "--token", TOKEN, "--backend=cpu")
    assert server.get("api/volume?volume=ct").json["size"][2] == 2
    write(late, content)
    deadline = time.monotonic() + PATIENCE
    while server.get("api/volume?volume=ct").json["size"][2] == 2:
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_headers_that_unzip_to_too_much_are_refused(refused, tmp_path):
    # Each entry is small, and describes many frames of one pixel.
    noise = np.random.default_rng(1).integers(0, 255, (1, 1, 50_000), "u1")
    content = save(tmp_path / "many", image(noise)).read_bytes()
    with zipfile.ZipFile(tmp_path / "many.zip", "w") as archive:
        for number in range(50):
            archive.writestr(str(number), content)
    refused(tmp_path / "many.zip", "describe too much")


@pytest.mark.parametrize("length", [0, 100, 140, 300, 450, 520, -52, -2])
def test_a_truncated_last_slice_is_an_error(refused, tmp_path, length):
    path = write_series(tmp_path / "ct") / "IM3"
    write(path, path.read_bytes()[:length])
    refused(path.parent, "IM3: ")


def test_a_damaged_slice_spares_the_other_series(check, cli, parts, tmp_path):
    save_all(write_series(tmp_path), slices(**SECOND), "b{}")
    write(tmp_path / "b3", (tmp_path / "b3").read_bytes()[:200])
    first, second = parts(tmp_path)
    check(first, SHORTS, UPRIGHT)
    assert "b3: " in cli("info", second).stderr


def test_a_claim_beyond_the_file_is_refused(refused, tmp_path):
    refused(save(tmp_path / "big", slices(Rows=20000, Columns=20000)[0]), "40 of 800000000 bytes")


def test_endless_nesting_is_refused(refused, tmp_path):
    path = save(tmp_path / "deep", instance(), uid.ImplicitVRLittleEndian)
    level = struct.pack("<2HI2HI", 0x5200, 0x9230, 0xFFFFFFFF, 0xFFFE, 0xE000, 0xFFFFFFFF)
    refused(write(path, path.read_bytes() + level * 100_000), "nested too deeply")


@pytest.mark.parametrize("sop_class, name", [
    (uid.RTStructureSetStorage, "RTSTRUCT"), (uid.BasicTextSRStorage, "structured report"),
    (uid.MediaStorageDirectoryStorage, "DICOMDIR"), (uid.MRSpectroscopyStorage, "Spectroscopy")])
def test_a_non_image_is_named(refused, tmp_path, sop_class, name):
    refused(save(tmp_path / "object", instance(sop_class)), name)
    refused(tmp_path, name)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_zip_with_nested_series(check, parts, tmp_path, method):
    write_series(tmp_path / "in/a/b")
    check(zipped(tmp_path / "one", tmp_path / "in", method), SHORTS, UPRIGHT)
    save(tmp_path / "in/c/whole", enhanced(SHORTS[:, :, ::-1] + 1, at=[2, 1, 0], **SECOND),
         uid.DeflatedExplicitVRLittleEndian)
    path = zipped(tmp_path / "two.zip", tmp_path / "in", method)
    for part, values in zip(parts(path), [SHORTS, SHORTS + 1], strict=True):
        check(part, values, UPRIGHT)


@pytest.mark.parametrize("style, suffix", [("{}.dcm", ".gz"), ("IM{}", ".GZ"), ("1.2.{}", ".gz"),
                                           ("{}.dcm", "")])
def test_gzipped_slices(check, tmp_path, style, suffix):
    folder = gzip_all(save_all(tmp_path / "ct", slices(), style), suffix)
    assert not check(folder, SHORTS, UPRIGHT)["warnings"]
    check(zipped(tmp_path / "ct.zip", folder), SHORTS, UPRIGHT)


def test_a_gzipped_file_may_have_several_members_and_is_checked(check, refused, tmp_path):
    content = save(tmp_path / "plain", enhanced()).read_bytes()
    packed = gzip.compress(content[:300]) + gzip.compress(content[300:])
    check(write(tmp_path / "whole.dcm.gz", packed + bytes(9)), SHORTS, UPRIGHT)
    refused(write(tmp_path / "cut.dcm.gz", packed[:-3]), "truncated")
    refused(write(tmp_path / "short.dcm.gz", packed[:-40]), "truncated")
    refused(write(tmp_path / "flipped.dcm.gz", packed[:-8] + bytes(8)), "corrupt")


def test_the_root_of_a_disc_names_the_series_below_it(refused, tmp_path):
    write_series(tmp_path / "DICOM/ST0/SE0")
    save(tmp_path / "DICOMDIR", instance(uid.MediaStorageDirectoryStorage))
    refused(tmp_path, "DICOM/ST0/SE0")


def test_a_link_to_a_slice_that_was_not_fetched_is_reported(check, tmp_path):
    (write_series(tmp_path) / "notes.txt").symlink_to("nowhere")
    assert not check(tmp_path, SHORTS, UPRIGHT)["warnings"]
    (tmp_path / "IM4").symlink_to("nowhere")
    assert warns(check(tmp_path, SHORTS, UPRIGHT), "1 link(s) lead to no file that can be read, such as IM4")


def test_zip_entries_lead_nowhere(check, tmp_path):
    folder = write_series(tmp_path / "in")
    (tmp_path / "out").mkdir()
    with zipfile.ZipFile(tmp_path / "out/odd.zip", "w") as archive:
        archive.writestr("../IM1", (folder / "IM1").read_bytes())
        archive.writestr("/IM2", (folder / "IM2").read_bytes())
        link = zipfile.ZipInfo("IM3")
        link.external_attr = 0o120777 << 16
        archive.writestr(link, str(folder / "IM3"))
    check(tmp_path / "out/odd.zip", SHORTS[:, :, :2], UPRIGHT)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_bad_zips(refused, tmp_path):
    noise = np.random.default_rng(1).integers(0, 999, (99, 99, 2), "i2")
    folder = write_series(tmp_path / "in", noise)
    content = zipped(tmp_path / "good.zip", folder, zipfile.ZIP_STORED).read_bytes()
    refused(write(tmp_path / "cut.zip", content[:-200]), "truncated or corrupt zip")
    refused(write(tmp_path / "flipped.zip", content[:15000] + b"xx" + content[15002:]), "IM1: ")
    entry = content.rindex(b"PK\1\2")
    for field, cause in [(24, "IM2: "), (20, "claim more data")]:
        bomb = content[: entry + field] + struct.pack("<I", 2**31) + content[entry + field + 4 :]
        refused(write(tmp_path / "bomb.zip", bomb), cause)
    (tmp_path / "notes").mkdir()
    write(tmp_path / "notes/a.txt", b"text")
    refused(zipped(tmp_path / "notes.zip", tmp_path / "notes"), "no DICOM")


def test_a_messy_folder_is_listed_without_the_patient(start, tmp_path):
    root = tmp_path / "served"
    write_series(root / "one", SeriesDescription="Cœur", SpecificCharacterSet="ISO_IR 192")
    save_all(root / "one", slices(ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"], **SECOND), "scout{}")
    save(root / "one/DICOMDIR", instance(uid.MediaStorageDirectoryStorage))
    save(root / "one/report", instance(uid.BasicTextSRStorage))
    save(root / "contours.dcm", instance(uid.RTStructureSetStorage))
    write(root / "one/README.txt", b"stray")
    write_series(root / "two", SeriesDescription=f"QUIXLEY^zebedee head {PATIENT_ID}")
    russian = dict(SeriesDescription="Лёгкие ИВАНОВ", PatientName="Иванов", SpecificCharacterSet="ISO_IR 144")
    save_all(root / "two", [edit(dataset, **russian) for dataset in slices(Modality="MR", **SECOND)], "b{}")
    for name in ["copy", "whole"]:
        save(root / "two" / name, enhanced(SeriesInstanceUID="1.2.3.3", SOPInstanceUID="1.2", SeriesNumber=3))
    zipped(root / "one.zip", root / "one")
    write_series(root / "cut" / "Quixley")
    write(root / "cut/Quixley/IM2", (root / "cut/Quixley/IM2").read_bytes()[:-9])
    zipped(root / "cut.zip", root / "cut")
    for file in (root / "cut/Quixley").iterdir():
        file.rename(root / "cut" / file.name)

    server = start(root, "--token", TOKEN, "--backend=cpu")
    replies = [server.get("api/volumes")]
    volumes = replies[0].json["volumes"]
    assert sorted((re.sub("-[0-9a-f]{8}$", "", volume["id"]), volume["name"]) for volume in volumes) == [
        ("cut", "Series 1 (CT)"), ("cut.zip", "Series 1 (CT)"), ("one", "Cœur (CT)"),
        ("one.zip", "Cœur (CT)"), ("two/copy", "Series 3 (CT)"), ("two/whole", "Series 3 (CT)"),
        ("two::1", "head (CT)"), ("two::2", "Лёгкие (MR)")]
    for name in [volume["id"] for volume in volumes] + ["two", "two::9", "contours.dcm"]:
        replies.append(server.get("api/volume?volume=" + quote(name)))
    assert [reply.status // 100 for reply in replies[1:]] == [4, 4, 2, 2, 2, 2, 2, 2, 4, 4, 4]
    replies.append(server.get("metrics"))
    said = (b"".join(reply.body for reply in replies).decode() + server.log.read_text()).lower()
    assert not [secret for secret in ["quixley", "zebedee", "90210", "иванов", "1.2.3"] if secret in said]
