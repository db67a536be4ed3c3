"""What is fetched is only what is seen, many pieces at once, and it goes through the bounded cache."""

import json
import os
import shutil

import numpy as np
import pytest
from formats.microscopy import noise
from harness import TOKEN, close_up, write_nrrd
from remote_samples import aged, pyramid

MIB = 1 << 20


@pytest.fixture
def site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    aged(write_nrrd(folder / "noise.nrrd", noise((192, 256, 256))))
    return folder


@pytest.fixture
def fetch(cli, nginx, relay, site, tmp_path):
    """Reads all of noise.nrrd, checks its mean, and gives how many bytes the server sent."""
    link = relay(nginx(site))

    def fetch_all(*options, cache=tmp_path / "cache"):
        link.bytes = 0
        result = cli("info", f"{link.url}/noise.nrrd", "--json", *options, VOXCAST_CACHE=cache)
        assert result.returncode == 0, result.stderr
        voxels = np.frombuffer((site / "noise.nrrd").read_bytes()[-12 * MIB :], "u1")
        assert json.loads(result.stdout)["mean"] == pytest.approx(voxels.mean(), rel=1e-12)
        return link.bytes

    return fetch_all


def bytes_below(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def test_a_file_is_fetched_once_until_it_changes(fetch, site, tmp_path):
    assert 12 * MIB < fetch() < 12.01 * MIB
    assert fetch() < 0.01 * MIB
    assert (tmp_path / "cache/entries").stat().st_mode & 0o077 == 0
    aged(write_nrrd(site / "noise.nrrd", noise((192, 256, 256)) // 2), 1800)
    assert fetch() > 12 * MIB


def test_a_file_that_is_written_twice_in_a_second_is_not_taken_from_the_cache(fetch, site):
    # nginx's tag is the size and the time, which a clock that runs ahead keeps recent.
    soon = (os.stat(site).st_mtime + 3600,) * 2
    for divisor in 1, 2:
        os.utime(write_nrrd(site / "noise.nrrd", noise((192, 256, 256)) // divisor), soon)
        assert fetch() > 12 * MIB


def test_the_cache_keeps_within_its_size(fetch, tmp_path):
    for _ in range(2):
        assert fetch("--cache-size=6M") > 6 * MIB
        assert 2 * MIB < bytes_below(tmp_path / "cache") <= 6 * MIB


@pytest.mark.parametrize("name", ["pieces", "pieces.index1"])
def test_a_damaged_cache_is_not_believed(fetch, tmp_path, name):
    fetch()
    [file] = (tmp_path / "cache").rglob(name)
    content = np.frombuffer(file.read_bytes(), "u1").copy()
    content[content.size // 200 :: content.size // 7] ^= 0x10
    file.write_bytes(content[:-5].tobytes())
    assert fetch() > MIB


def test_without_a_cache_it_still_works(fetch, site):
    assert fetch(cache=site / "noise.nrrd/cache") < 12.01 * MIB


def test_a_long_file_that_comes_only_whole_needs_room_in_the_cache(cli, nginx, site):
    write_nrrd(site / "long.nrrd", np.zeros((40, 1024, 1024), "u1"))
    address = f"{nginx(site, 'max_ranges 0;').url}/long.nrrd"
    assert "--cache-size" in cli("info", address, "--cache-size=8M").stderr
    assert cli("info", address, "--cache-size=100M").returncode == 0


@pytest.fixture(scope="module")
def tiled(tmp_path_factory):
    """A pyramid of 8 GB in which every chunk of 64 voxels a side is the same file."""
    path = pyramid(tmp_path_factory.mktemp("tiled") / "a.zarr", noise((64, 64, 64)), 64, levels=6)
    for level in range(6):
        array, side = path / str(level), 2048 >> level
        metadata = array / ".zarray"
        metadata.write_text(json.dumps(json.loads(metadata.read_text()) | {"shape": [side] * 3}))
        for folder in array / "0/0", array / "0", array:
            for index in range(1, side // 64):
                (folder / str(index)).symlink_to("0")
    return aged(path)


def test_bricks_come_together_and_only_as_seen(start, nginx, relay, tiled, tmp_path):
    link = relay(nginx(tiled.parent), delay=0.05)
    server = start(f"{link.url}/a.zarr", "--token", TOKEN, "--memory=256M")
    local = start(tiled, "--token", TOKEN, "--memory=256M")
    server.picture({"size": [32, 32]}, "a.zarr")
    link.most_waiting = 0
    view = close_up([1000.5, 1000.5, 1000], 384)
    assert np.array_equal(server.picture(view, "a.zarr"), local.picture(view, "a.zarr"))
    assert 8 < link.most_waiting <= 128 and link.bytes < 0.01 * 2048**3
    counted = server.metrics()
    assert counted["voxcast_remote_bytes_total"] == pytest.approx(link.bytes, rel=0.01)
    assert counted["voxcast_remote_requests_total"] == pytest.approx(len(link.targets), abs=40)

    shutil.rmtree(tmp_path / ".cache")
    view = close_up([300.5, 300.5, 300], 128)
    assert np.array_equal(server.picture(view, "a.zarr"), local.picture(view, "a.zarr"))
    assert bytes_below(tmp_path / ".cache") > 0


def test_a_chunk_of_a_shard_brings_its_neighbour_but_not_the_shard(start, cli, nginx, relay, site):
    assert cli("convert", site / "noise.nrrd", "-o", site / "a.zarr").returncode == 0
    voxels = noise((192, 256, 256))
    link = relay(nginx(aged(site)))
    server = start(f"{link.url}/a.zarr", "--token", TOKEN)

    def bytes_for_voxel(x):
        before = link.bytes
        assert server.get(f"api/probe?volume=a.zarr&world={x},70,70").json == {"values": [voxels[70, 70, x]]}
        return link.bytes - before

    chunk = 64**3
    assert 2 * chunk < bytes_for_voxel(0) < 4 * chunk
    assert bytes_for_voxel(64) < chunk / 4


def test_a_large_file_without_a_pyramid_gets_one_that_outlasts_the_server(start, nginx, relay, site):
    aged(write_nrrd(site / "large.nrrd", np.tile(noise((1, 512, 512)), (320, 1, 1))))
    link, view = relay(nginx(site)), {"size": [64, 64], "mode": "mip", "level": 2}
    pictures = []
    for place in site, link.url, link.url:
        link.bytes = 0
        server = start(f"{place}/large.nrrd", "--token", TOKEN, "--memory=48M")
        pictures.append(server.picture(view, "large.nrrd"))
        server.stop()
    assert link.bytes < MIB and all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_the_benchmark_keeps_what_it_fetches_in_the_named_cache(cli, nginx, site, tmp_path):
    aged(write_nrrd(site / "small.nrrd", noise((16, 16, 16))))
    (view := tmp_path / "view.json").write_text('{"size": [32, 32]}')
    done = cli("bench", f"{nginx(site).url}/small.nrrd", "--view", view, "--seconds=0.1", "--no-compare",
               VOXCAST_CACHE=tmp_path / "named")
    assert done.returncode == 0, done.stderr
    assert any((tmp_path / "named").rglob("*")) and not (tmp_path / ".cache/voxcast").exists()
