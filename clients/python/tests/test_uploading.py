"""Arrays go up, and the server's own probes say what arrived."""

import resource
import tracemalloc

import numpy as np
import pytest
from harness import TOKEN, decode
from stand_ins import answering

import voxcast

RAMP = np.arange(2 * 3 * 4).reshape(2, 3, 4)


@pytest.fixture
def name(request):
    return f"up/{request.node.name}".replace(":", "_")


def read_back(client, volume):
    """Probes a volume that has the default spacing and origin, and gives its voxels as [t, c, z, y, x]."""
    facts = client.describe(volume)
    shape = (facts["timepoints"], *facts["size"][::-1])
    values = [client.probe(volume, (x, y, z), time=t) for t, z, y, x in np.ndindex(shape)]
    return np.moveaxis(np.reshape(values, (*shape, -1)), -1, 1)


def test_the_array_is_zyx_and_its_spacing_and_origin_are_xyz(client, name):
    assert client.upload(name, RAMP, np.array([0.5, 2, 1e-5]), origin=(10, -20, 30), unit="mm") == name
    facts = client.describe(name)
    assert (facts["size"], facts["unit"], facts["warnings"]) == ([4, 3, 2], "mm", [])
    assert facts["spacing"] == pytest.approx([0.5, 2, 1e-5])
    for z, y, x in np.ndindex(RAMP.shape):
        assert client.probe(name, (10 + 0.5 * x, -20 + 2 * y, 30 + 1e-5 * z)) == [RAMP[z, y, x]]
    assert client.probe(name, (1e20, 0, 0)) == [None]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 g".split())
def test_every_type_keeps_its_values(client, name, code, order):
    kind = np.dtype(code)
    array = (RAMP[:, :2, :2] / 4 if kind.kind == "f" else RAMP[:, :2, :2]).astype(kind)
    if kind.kind in "iu":
        array[1, 0] = np.iinfo(kind).min, np.iinfo(kind).max
    client.upload(name, array.astype(kind.newbyteorder(order)))
    stored = {"?": "uint8", "f2": "float32", "g": "float64"}.get(code, kind.name)
    assert client.describe(name)["type"] == stored
    assert np.array_equal(read_back(client, name)[0, 0].astype(float), array.astype(float))


LAYOUTS = {
    "fortran": np.asfortranarray(RAMP),
    "sliced": RAMP[::-1, ::2, 1:],
    "broadcast": np.broadcast_to(RAMP[0, 0], (2, 3, 4)),
    "lists": RAMP.tolist(),
    "flat": RAMP[1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_in_memory(client, name, layout):
    client.upload(name, LAYOUTS[layout])
    assert np.array_equal(read_back(client, name).squeeze(), LAYOUTS[layout])
    assert client.describe(name)["warnings"] == []


@pytest.mark.parametrize("axes", ["xyz", "czyx", "zyxc", "tzyx", "tczyx", "xyztc", "yxc"])
def test_axes_say_what_is_channel_and_time(client, name, axes):
    shape = [side if axis in axes else 1 for axis, side in zip("tczyx", (2, 5, 2, 3, 4))]
    whole = np.arange(np.prod(shape)).reshape(shape)
    client.upload(name, np.einsum(f"tczyx->{axes}", whole), axes=axes)
    assert np.array_equal(read_back(client, name), whole)


def test_what_is_not_finite_probes_as_none(client, name):
    client.upload(name, np.array([[[np.nan, np.inf, 2]]], np.float16))
    assert [client.probe(name, (x, 0, 0)) for x in range(3)] == [[None], [None], [2]]


def test_a_large_array_is_not_copied(client, name, data):
    array = np.random.default_rng(1).integers(0, 2000, (190, 260, 310), np.int16).astype(">f2").T
    tracemalloc.start()
    try:
        client.upload(name, array)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < array.nbytes / 5
    assert (data / name).read_bytes().endswith(array.astype("<f4").tobytes())
    client.delete(name)


def test_an_id_is_text_and_its_upload_is_listed_until_deleted(client):
    odd = "a b/c+d&e=f#g?%41 é"
    client.upload(odd, RAMP)
    assert [volume["uploaded"] for volume in client.volumes() if volume["id"] == odd] == [True]
    assert next(client.stream(odd, [{}], size=[8, 8])).array().any()
    client.delete(odd)
    assert odd not in [volume["id"] for volume in client.volumes()]
    with pytest.raises(voxcast.NotFound):
        client.describe(odd)


@pytest.mark.parametrize("ending", [".nrrd", ".npy", ".nii.gz", ".tif", ".raw", ".v2"])
def test_the_ids_ending_does_not_matter(client, name, ending):
    assert client.probe(client.upload(name + ending, RAMP), (3, 2, 1)) == [23]


def test_an_id_that_exists_is_replaced_only_on_request(client, name):
    view = {"size": [8, 8], "mode": "mip", "layers": [{"window": [0, 255]}]}
    client.upload(name, np.full((2, 2, 2), 10), overwrite=True)
    with pytest.raises(voxcast.Conflict, match="exists"):
        client.upload(name, RAMP)
    with pytest.raises(TypeError):
        client.upload(name, RAMP * 1j, overwrite=True)
    with pytest.raises(voxcast.BadRequest):
        client.upload(name, np.broadcast_to(0, (1000, 1000, 1000)), overwrite=True)
    assert client.probe(name, (0, 0, 0)) == [10]
    assert decode(client.render(name, view).data).max() == 10

    client.upload(name, np.full((2, 2, 2), 200), overwrite=True)
    assert client.probe(name, (0, 0, 0)) == [200]
    assert decode(client.render(name, view).data).max() == 200


def test_an_overwrite_that_fills_the_disk_keeps_the_old_volume(own_server, tmp_path):
    server = own_server(tmp_path, "--allow-upload")
    client = voxcast.connect(server.url)
    client.upload("a.nrrd", RAMP)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
    with pytest.raises(voxcast.Error) as caught:
        client.upload("a.nrrd", np.zeros((64, 64, 64)), overwrite=True)
    assert caught.value.code == "disk_full" and client.probe("a.nrrd", (3, 2, 1)) == [23]


def test_a_served_file_is_never_replaced(client, data):
    before = (data / "blobs.nrrd").read_bytes()
    with pytest.raises(voxcast.AccessDenied):
        client.upload("blobs.nrrd", RAMP, overwrite=True)
    assert (data / "blobs.nrrd").read_bytes() == before


def test_a_refusal_comes_before_the_voxels_go(server, client, own_server, data):
    petabyte = np.broadcast_to(np.uint8(0), (100_000,) * 3)
    with pytest.raises(voxcast.BadRequest) as caught:
        client.upload("huge", petabyte)
    assert (caught.value.code, caught.value.status) == ("limit", 413)
    with pytest.raises(voxcast.AccessDenied, match="view token"):
        voxcast.connect(server.url, "class+/=&").upload("huge", petabyte)
    with pytest.raises(voxcast.AccessDenied, match="--allow-upload"):
        voxcast.connect(own_server(data).url).upload("huge", petabyte)


def test_a_proxy_need_not_answer_the_expectation(listen):
    bodies = []

    def buffering(link, head):
        bodies.append(link.makefile("rb").read(int(head.split("Content-Length: ")[1].split()[0])))
        answering("201 Created")(link, head)

    voxcast.Client(listen(buffering).url, TOKEN).upload("a", RAMP.astype(np.uint8))
    assert bodies[0].endswith(bytes(range(24)))


def test_a_refusal_half_way_keeps_its_message(listen):
    def filling_up(link, head):
        link.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        link.recv(1)
        answering("507 Full", '{"error": {"code": "disk_full", "message": "no room"}}')(link, head)

    with pytest.raises(voxcast.Error, match="no room"):
        voxcast.Client(listen(filling_up).url).upload("a", np.broadcast_to(0, (1000, 1000, 1000)))


@pytest.mark.parametrize(
    "array, options, cause",
    [
        (RAMP.ravel(), {}, "2 to 5 axes"),
        (RAMP[:0], {}, "empty"),
        (RAMP[None], {}, "needs axes"),
        *[(RAMP, {"axes": axes}, "axes must") for axes in ("zy", "zxx", "czy", "qyx")],
        *[(RAMP, {"spacing": bad}, "spacing") for bad in ((1, 1), (1, 0, 1), (-1, 1, 1), (1, np.nan, 1))],
        (RAMP, {"origin": (0, np.inf, 0)}, "origin"),
        (RAMP, {"unit": 'mm"\ndata file: other'}, "unit"),
    ],
)
def test_wrong_arguments_are_named(client, array, options, cause):
    with pytest.raises(ValueError, match=cause):
        client.upload("wrong", array, **options)
