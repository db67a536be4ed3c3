import platform
import shutil

import pytest
from harness import ROOT, blobs, write_nrrd
from installing import BUILD, can_mount, run


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_nrrd(folder / "blobs.nrrd", blobs()).chmod(0o644)
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="session")
def packages():
    run(ROOT / "scripts/package")
    return BUILD


@pytest.fixture(scope="session")
def archive(packages):
    (path,) = packages.glob("voxcast-*.tar.gz")
    return path


@pytest.fixture(scope="session")
def deb(packages):
    if not shutil.which("dpkg"):
        pytest.skip("no dpkg")
    (path,) = packages.glob("voxcast_*.deb")
    return path


@pytest.fixture(scope="session")
def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("un packed")
    run("tar", "-xf", archive, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture
def root(tmp_path):
    """The least of this machine's distribution. The original is kept for the next run."""
    if not (can_mount() and shutil.which("debootstrap")):
        pytest.skip("a minimal root needs debootstrap, and root's right to mount")
    original, folder = BUILD / "minimal-root", tmp_path / "root"
    if not original.exists():
        system = platform.freedesktop_os_release()
        components = "main,universe" if system["ID"] == "ubuntu" else "main"
        suite = system["VERSION_CODENAME"]
        # In a namespace of its own, so that a failure leaves nothing mounted.
        run("unshare", "-m", "debootstrap", "--variant=minbase", f"--components={components}", suite, folder)
        shutil.rmtree(folder / "var/cache/apt")
        run("mv", folder, original)
    run("cp", "-a", original, folder)
    for name in "hosts", "resolv.conf":
        shutil.copy(f"/etc/{name}", folder / "etc")
    yield folder
    shutil.rmtree(folder)
