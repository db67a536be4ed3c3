"""The archive holds no library under the GPL, and reads TIFF without the one that libtiff asks for."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import tifffile
from harness import TOKEN, Server, blobs, close_up
from installing import inside, run
from licences import ALLOWED


def not_allowed(files):
    return sorted(file for file in files if re.sub(r"(-[\d.]+)?\.so.*", "", file) not in ALLOWED)


def test_every_bundled_library_is_known_not_to_be_under_the_gpl(unpacked):
    bundled = [path.name for path in unpacked.rglob("*.so*")]
    assert "libtiff.so.6" in bundled
    assert not_allowed(bundled) == [], "see licences.py"
    under_gpl = ["libjbig.so.0", "libreadline.so.8"]
    assert not_allowed([*bundled, *under_gpl]) == under_gpl


def test_the_notices_name_only_what_is_bundled(unpacked):
    notices = (unpacked / "share/doc/voxcast/THIRD-PARTY-NOTICES").read_text()
    named = re.findall(r" (lib\S+\.so\.\S+)", " ".join(re.findall(r"\n======== (.*)", notices)))
    assert named and set(named) <= set(os.listdir(unpacked / "lib/voxcast"))


def test_the_notices_have_the_licence_of_the_font_in_the_program(unpacked):
    notices = (unpacked / "share/doc/voxcast/THIRD-PARTY-NOTICES").read_text()
    assert "fonts-dejavu-core: DejaVuSans.ttf" in notices and "Bitstream Vera" in notices


@pytest.fixture
def bare_voxcast(unpacked, root):
    """Gives the archive's program in a root that has neither libtiff nor JBIG-KIT."""
    shutil.copytree(unpacked, root / "opt/voxcast")
    assert not list(root.rglob("libjbig*"))
    return lambda data: [*inside(root, data=data), "/opt/voxcast/bin/voxcast"]


def test_tiff_is_read_on_a_machine_without_jbig_kit(bare_voxcast, folder, tmp_path):
    voxels, compressions = blobs(), ["none", "lzw", "zip", "packbits", "lzma", "zstd", "lerc"]
    tifffile.imwrite(tmp_path / "plain.tif", voxels, photometric="minisblack")
    for compression in compressions:
        run("tiffcp", "-c", compression, tmp_path / "plain.tif", folder / f"{compression}.tif")
    server = Server(tmp_path, "/data", "--token", TOKEN, program=bare_voxcast(folder))
    try:
        for compression in compressions:
            picture = server.picture(close_up([15.5, 15.5, 12], 32), f"{compression}.tif")
            assert np.abs(picture[..., 0].astype(int) - voxels[12]).max() <= 1, compression
    finally:
        server.stop()


def test_jbig_compression_is_refused_by_name(bare_voxcast, folder, tmp_path):
    mask = blobs() > 100
    tifffile.imwrite(tmp_path / "mask.tif", mask, photometric="minisblack")
    for compression in "jbig", "g4":
        run("tiffcp", "-r", 32, "-c", compression, tmp_path / "mask.tif", folder / f"{compression}.tif")
    info = [*bare_voxcast(folder), "info", "--json"]
    assert json.loads(run(*info, "/data/g4.tif"))["mean"] == pytest.approx(mask.mean())
    refusal = subprocess.run([*info, "/data/jbig.tif"], capture_output=True, text=True)
    assert refusal.returncode == 1 and "this build leaves out JBIG compression" in refusal.stderr
