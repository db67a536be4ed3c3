import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Server
from installing import BUILD, check_frame, run, same_flags, serve_without_checkout, setting, token_of


def test_cmake_installs_a_program_that_serves(packages, data, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    serve_without_checkout(tmp_path / "prefix/bin/voxcast", data, tmp_path)
    assert "preact" in (tmp_path / "prefix/share/doc/voxcast/THIRD-PARTY-NOTICES").read_text()
    assert not list(tmp_path.rglob("libz.so*")), "the system's libraries are not copied"


def test_the_archive_serves_with_its_own_libraries(unpacked, data, tmp_path):
    mapped = serve_without_checkout(unpacked / "bin/voxcast", data, tmp_path)
    assert any(path.match("lib/voxcast/libdcmdata.so*") for path in mapped)
    needed = run("ldd", unpacked / "bin/voxcast").splitlines()
    others = {line.split(".so")[0].strip() for line in needed if "=>" in line and str(unpacked) not in line}
    assert others <= {"libc", "libm", "libdl", "librt", "libpthread", "libresolv", "libgcc_s", "libstdc++"}


def test_the_archive_has_what_the_gpu_opens_at_run_time(unpacked):
    if not Path(setting("NVJPEG_LIBRARY")).is_file():
        pytest.skip("built without nvJPEG")
    names = {path.name.split(".so")[0] for path in (unpacked / "lib/voxcast").iterdir()}
    assert names >= {"libnvjpeg", "libEGL", "libOpenGL", "libGLdispatch"}


def test_everything_bundled_has_a_notice(unpacked):
    documents = unpacked / "share/doc/voxcast"
    assert "Version 2.0, January 2004" in (documents / "LICENSE").read_text()
    parts = re.split(r"\n======== (\S.*)", (documents / "THIRD-PARTY-NOTICES").read_text())
    texts = {word: text for heading, text in zip(parts[1::2], parts[2::2]) for word in heading.split()}
    bundled = set(os.listdir(unpacked / "lib/voxcast")) - {"libvoxcast_without_jbig.so"}
    libraries = [re.sub(r"(libnvjpeg\.so).*", r"\1", name) for name in bundled]
    viewer = json.loads((ROOT / "web/package.json").read_text())["dependencies"]
    for name in [*libraries, *viewer, "json.hpp", "CLI.hpp", "glm.hpp", "version.hpp"]:
        assert "copyright" in texts[name].lower(), name


def test_the_version_names_the_toolkit_and_the_architectures():
    expected = "none"
    if compiler := setting("CMAKE_CUDA_COMPILER"):
        release = re.search(r"release ([\d.]+),", run(compiler, "--version"))[1]
        expected = f"{release}, architectures {setting('CMAKE_CUDA_ARCHITECTURES').replace(';', ' ')}"
    assert run(BINARY, "--version") == f"voxcast {setting('CMAKE_PROJECT_VERSION')}\nCUDA: {expected}\n"


def test_the_archive_is_for_every_gpu_whatever_the_checkout_was_built_for(unpacked):
    if not setting("CMAKE_CUDA_COMPILER") or os.environ.get("CUDAARCHS"):
        pytest.skip("built without CUDA, or for the architectures in CUDAARCHS")
    assert "architectures 75-real 80-real 86-real 89-real 90" in run(unpacked / "bin/voxcast", "--version")


def test_no_library_is_taken_from_the_current_folder(tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("Not a library, but in a folder of scans.")
    assert run(BUILD / "voxcast", "--version", cwd=tmp_path).startswith("voxcast ")


def test_a_clone_serves_after_one_command(tmp_path):
    if not ((ROOT / ".git").exists() and shutil.which("git")):
        pytest.skip("not a git checkout")
    clone = tmp_path / "clone"
    run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    assert re.search(r"^scripts/run\s", (clone / "README.md").read_text(), re.MULTILINE)
    flags = same_flags(tmp_path, "VOXCAST_WERROR", "VOXCAST_CUDA", "CMAKE_CUDA_ARCHITECTURES")
    # The command takes no arguments, so the harness's are dropped.
    command = ["sh", "-c", 'cd "$0" && exec scripts/run', clone]
    variables = {"VOXCAST_PORT": 0, "CMAKE_TOOLCHAIN_FILE": flags}
    server = Server(tmp_path, program=command, **variables)
    try:
        assert os.readlink(f"/proc/{server.process.pid}/exe") == str(clone / "build/voxcast")
        volumes = server.get("api/volumes", token=token_of(server)).json["volumes"]
        check_frame(server, volumes[0]["id"])
    finally:
        server.stop()
        shutil.rmtree(clone)
