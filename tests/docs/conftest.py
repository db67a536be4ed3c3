import nibabel
import numpy as np
import pytest
from harness import TOKEN, Server, blobs, write_nrrd


@pytest.fixture(scope="session")
def scans(tmp_path_factory):
    """The files that the manual names: a small CT, where the camera of docs/view.md looks."""
    folder = tmp_path_factory.mktemp("scans")
    head = blobs().astype(np.int16) * 12 - 1000
    place = "space: LPS\nspace origin: (30,-210,-10)\nspace directions: (6,0,0) (0,6,0) (0,0,6)\n"
    write_nrrd(folder / "head.nrrd", head, place)
    nibabel.Nifti1Image(head.T, np.eye(4)).to_filename(folder / "head.nii.gz")
    return folder


@pytest.fixture(scope="session")
def server(scans, tmp_path_factory):
    """It has the generated volumes, and head.nrrd as an upload."""
    options = ["--backend=cpu", "--token", TOKEN, "--view-token", "class", "--allow-upload"]
    running = Server(tmp_path_factory.mktemp("state"), *options)
    try:
        head = (scans / "head.nrrd").read_bytes()
        assert running.request("PUT", "api/volume?volume=head.nrrd", head).status == 201
        yield running
    finally:
        running.stop()
