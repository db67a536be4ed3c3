"""Single frames and streams, held against the harness's own client and the command line."""

import itertools
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from harness import BINARY, TOKEN, blobs, decode, psnr, wait_until, write_nrrd
from PIL import Image
from stand_ins import relaying

import voxcast

SMALL = {"size": [40, 24], "samples": 1}


def cameras(count):
    return [{"position": [90, 8 * step - 70, 40]} for step in range(count)]


def assert_shows(server, frames, path, view=SMALL):
    expected = [server.picture({**view, "camera": camera}).tobytes() for camera in path]
    assert len(set(expected)) == len(path)
    assert [frame.array().tobytes() for frame in frames] == expected


def test_presets_and_descriptions_are_the_servers(server, client):
    assert client.presets() == server.get("api/presets").json
    assert client.describe("blobs.nrrd") == server.get("api/volume?volume=blobs.nrrd").json
    assert set(voxcast.Description.__annotations__) == set(client.describe("blobs.nrrd"))


def test_a_frame_is_an_array_and_an_image(server, client):
    saved = {"volume": "rod.nrrd", "mode": "slice", "layers": [{"window": np.array([0, 200])}]}
    frame = client.render("blobs.nrrd", saved, size=(np.int64(40), 24), mode="mip")
    expected = server.picture({"size": [40, 24], "mode": "mip", "layers": [{"window": [0, 200]}]})
    assert expected.shape == (24, 40, 3) and expected.any()
    for pixels in (frame.array(), np.asarray(frame), np.asarray(frame.image())):
        assert pixels.dtype == np.uint8 and np.array_equal(pixels, expected)
    assert (frame._repr_png_(), frame._repr_jpeg_()) == (frame.data, None)
    assert saved["mode"] == "slice"


def test_a_frame_says_its_level(start, tmp_path):
    server = start(write_nrrd(tmp_path / "a.nrrd", blobs(128)), "--token", TOKEN, "--memory", "1M")
    client = voxcast.connect(server.url, TOKEN)
    assert [client.render("a.nrrd", SMALL, level=level).level for level in ("auto", 2)] == [1, 2]
    assert [frame.level for frame in client.stream("a.nrrd", [{}], SMALL)] == [1]


def test_labels_may_come_from_numpy(server, client):
    view = {**SMALL, "layers": [{"labels": {np.uint8(3): {"opacity": np.float32(0.5)}}}]}
    expected = server.picture({**SMALL, "layers": [{"labels": {"3": {"opacity": 0.5}}}]})
    assert np.array_equal(client.render("blobs.nrrd", view), expected)


@pytest.mark.parametrize("sent", ["png", "jpeg"])
def test_a_frame_is_saved_as_its_name_says(client, tmp_path, sent):
    frame = client.render("blobs.nrrd", size=[64, 64], format=sent, background=[0, 0, 0, 0])
    assert (frame.format, frame.array().shape) == (sent, (64, 64, 4 if sent == "png" else 3))
    for name, kind in {"a.png": "png", "a.JPG": "jpeg", "a.tif": "tiff"}.items():
        frame.save(tmp_path / name)
        with Image.open(tmp_path / name) as saved:
            assert saved.format.lower() == kind
            assert psnr(np.array(saved)[..., :3], frame.array()[..., :3]) > 25
        assert ((tmp_path / name).read_bytes() == frame.data) == (kind == sent)


def test_threads_share_a_client(server, client):
    with ThreadPoolExecutor(4) as pool:
        frames = pool.map(lambda camera: client.render("blobs.nrrd", SMALL, camera=camera), cameras(8))
        assert_shows(server, frames, cameras(8))


# 70 frames are more than the server sends without acknowledgements.
@pytest.mark.parametrize("count", [0, 1, 70])
def test_every_camera_gives_one_frame_in_order(server, client, count):
    assert_shows(server, client.stream("blobs.nrrd", cameras(count), SMALL, adaptive=True), cameras(count))


def test_equal_cameras_give_a_frame_each(client):
    assert len(list(client.stream("blobs.nrrd", cameras(1) * 9, SMALL))) == 9


def test_a_slow_frame_is_not_overtaken(server, client):
    view = {"size": [100, 100], "samples": 1, "step": 0.03, "mode": "average"}
    path = [{"height": 40}, {"height": 400}, {"height": 800}]
    assert_shows(server, client.stream("blobs.nrrd", path, view), path, view)


def test_a_camera_builds_on_the_views_and_not_on_the_one_before(server, client):
    path = [{"height": 50}, *cameras(5)]
    frames = client.stream("blobs.nrrd", path, SMALL, camera={"fov": 20, "up": [0, 1, 1]})
    whole = [{"up": [0, 1, 1], **({} if "height" in camera else {"fov": 20}), **camera} for camera in path]
    assert_shows(server, frames, whole)


def test_a_path_may_reuse_its_array(server, client):
    def path(position=np.zeros(3)):
        for camera in cameras(6):
            position[:] = camera["position"]
            yield {"position": position}

    assert_shows(server, client.stream("blobs.nrrd", path(), SMALL), cameras(6))


def test_frames_are_made_while_the_caller_is_busy(server, client):
    before = server.metrics()["voxcast_frames_total"]
    frames = client.stream("blobs.nrrd", itertools.cycle(cameras(3)), SMALL)
    next(frames)
    wait_until(lambda: server.metrics()["voxcast_frames_total"] >= before + 4)
    frames.close()


def test_stopping_early_closes_the_socket(server, client):
    for _ in client.stream("blobs.nrrd", itertools.cycle(cameras(3)), SMALL):
        wait_until(lambda: server.metrics()["voxcast_viewers"] == 1)
        break
    wait_until(lambda: server.metrics()["voxcast_viewers"] == 0)


def test_a_wrong_camera_raises_in_its_turn(server, client):
    frames = client.stream("blobs.nrrd", [*cameras(2), {"fov": -1}, {}], SMALL)
    assert_shows(server, itertools.islice(frames, 2), cameras(2))
    with pytest.raises(voxcast.BadRequest, match="fov") as caught:
        next(frames)
    assert caught.value.code == "bad_view"
    wait_until(lambda: server.metrics()["voxcast_viewers"] == 0)


def test_a_missing_volume_raises(client):
    with pytest.raises(voxcast.NotFound, match="nothing"):
        next(client.stream("nothing", [{}]))
    with pytest.raises(voxcast.NotFound, match="nothing"):
        client.orbit("nothing", 4)


def test_a_stream_goes_on_after_its_connection_is_cut(server, listen):
    relay = listen(relaying(server.port))
    frames = []
    for frame in voxcast.Client(relay.url, TOKEN).stream("blobs.nrrd", cameras(20), SMALL):
        frames.append(frame)
        if len(frames) in (2, 10):
            relay.links[-1].shutdown(socket.SHUT_RDWR)
    assert len(relay.links) == 3
    assert_shows(server, frames, cameras(20))


def test_a_stream_raises_when_the_server_is_gone(own_server, data):
    doomed = own_server(data)
    frames = voxcast.connect(doomed.url).stream("blobs.nrrd", cameras(20), SMALL)
    next(frames)
    doomed.stop()
    with pytest.raises(voxcast.ConnectionFailed):
        list(frames)


def test_an_orbit_turns_about_up(client):
    camera = {"position": [11, 2, 8], "target": [1, 2, 3], "up": [0, 0, 2], "fov": 20}
    turn = client.orbit("blobs.nrrd", 4, camera=camera)
    assert np.allclose([step["position"] for step in turn], [[11, 2, 8], [1, 12, 8], [-9, 2, 8], [1, -8, 8]])
    assert all((step["target"], step["fov"]) == ([1, 2, 3], 20) for step in turn)


@pytest.mark.parametrize("mode", ["composite", "mip"])
def test_an_orbit_is_framed_as_on_the_command_line(client, data, tmp_path, mode):
    (tmp_path / "view.json").write_text(f'{{"size": [64, 48], "mode": "{mode}", "samples": 1}}')
    command = [BINARY, "render", data / "rod.nrrd", "--view=view.json", "--orbit=72", "-o", "turn.png"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    view = {"size": [64, 48], "mode": mode, "samples": 1}
    frames = client.stream("rod.nrrd", client.orbit("rod.nrrd", 72, view), view)
    for frame, file in zip(frames, sorted(tmp_path.glob("turn-*.png")), strict=True):
        assert psnr(frame.array(), decode(file.read_bytes())) > 45
