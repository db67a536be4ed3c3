import re
import shutil

import pytest
from harness import Server
from installing import assignments, check_frame, inside, run, serve_without_checkout

UNIT = "usr/lib/systemd/system/voxcast.service"


def test_the_deb_serves_once_unpacked(deb, data, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path / "files")
    serve_without_checkout(tmp_path / "files/usr/bin/voxcast", data, tmp_path)


def test_lintian_finds_nothing(deb):
    run("lintian", "--fail-on=error,warning", deb)


def test_systemd_accepts_the_unit(deb, tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("no systemd")
    run("dpkg-deb", "--extract", deb, tmp_path)
    (tmp_path / UNIT).with_name("sysinit.target").write_text("[Unit]\n")
    # An unknown setting is only a warning, so there must be no output at all.
    assert run("sh", "-c", 'systemd-analyze verify --root="$0" voxcast.service 2>&1', tmp_path) == ""


def test_the_deb_installs_serves_and_purges(deb, root, data, tmp_path):
    shutil.copy(deb, root / "tmp/package.deb")
    as_root = inside(root, DEBIAN_FRONTEND="noninteractive")
    run(*as_root, "apt-get", "update")
    run(*as_root, "apt-get", "install", "-y", "--no-install-recommends", "/tmp/package.deb")
    assert [path.relative_to(root).as_posix() for path in root.rglob("voxcast.service")] == [UNIT]

    # No systemd runs here, so the test makes the folders, the user and the variables that the unit asks for.
    state = root / "var/lib/private/voxcast"
    run("install", "-d", "-o", 61234, state)
    (root / "var/lib/voxcast").symlink_to("private/voxcast")
    line = re.search(r"^Environment=(.*)", (root / UNIT).read_text(), re.MULTILINE)[1]
    variables = assignments(line.replace("%S", "/var/lib").replace("%C", "/var/cache"))
    server = Server(tmp_path, "/data", program=[*inside(root, "61234:61234", data, **variables), "voxcast"])
    try:
        check_frame(server)
    finally:
        server.stop()
    assert (state / "token").read_text().strip() not in server.url + server.log.read_text()

    run(*as_root, "dpkg", "--purge", "voxcast")
    assert not list(root.rglob("*voxcast*"))
