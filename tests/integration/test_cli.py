"""The commands of the program: their output, their options and their failures."""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from harness import BINARY, TOKEN, blobs, decode, environment, psnr, write_nrrd

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def render(cli, tmp_path):
    def run(path, view, *options, name="out.png"):
        if isinstance(view, dict):
            (tmp_path / "view.json").write_text(json.dumps(view))
            view = tmp_path / "view.json"
        result = cli("render", path, "--view", view, "-o", tmp_path / name, *options)
        assert result.returncode == 0, result.stderr
        return decode((tmp_path / name).read_bytes())

    return run


def test_render_writes_what_the_server_would_in_the_format_named(render, server, data):
    view = {"size": [80, 60], "quality": 98, "layers": [{}, {"volume": "mirrored.nrrd"}]}
    expected = server.picture(view)
    assert np.array_equal(render(data / "blobs.nrrd", view), expected)
    assert np.array_equal(render(data / "blobs.nrrd", view, name="out.PPM"), expected)
    assert 35 < psnr(render(data / "blobs.nrrd", view, name="out.jpg"), expected) < np.inf
    assert np.array_equal(
        render(data / "blobs.nrrd", view, "--preset", "classic"),
        server.picture({**view, "preset": "classic"}),
    )


def test_render_takes_a_saved_view_raw_options_and_a_root(render, server, data, tmp_path):
    (tmp_path / "voxels.bin").write_bytes(blobs().astype("<i2").tobytes())
    view = {
        "volume": "blobs.nrrd",
        "size": [80, 60],
        "layers": [{"volume": "blobs.nrrd"}, {"volume": "channels.nrrd"}],
    }
    (tmp_path / "windows.json").write_text(json.dumps(view, indent=1), encoding="utf-8-sig", newline="\r\n")
    picture = render(
        tmp_path / "voxels.bin",
        tmp_path / "windows.json",
        "--root",
        data,
        "--raw-size",
        "32x32x32",
        "--raw-type",
        "int16",
    )
    assert psnr(picture, server.picture(view)) > 50


def test_bucky_matches_the_picture_of_nvidias_sample(render, corpus):
    folder = corpus / "volume-render"
    reference = decode((folder / "volume.ppm").read_bytes())[::-1]
    picture = render(folder / "Bucky.raw", folder / "classic.json")
    print(f"Bucky: {psnr(picture, reference):.1f} dB")
    assert psnr(picture, reference) >= 38
    assert psnr(picture[::-1], reference) < 25

    view = json.loads((folder / "classic.json").read_text())
    preset = render(
        folder / "Bucky.raw", {"size": view["size"], "camera": view["camera"]}, "--preset", "classic"
    )
    print(f"Bucky by the preset: {psnr(preset, reference):.1f} dB")
    assert psnr(preset, reference) >= 38


@pytest.mark.parametrize("name", ["ct-cranium.nrrd", "cta-stent.nrrd", "ch2.nii.gz", "engine.nii.gz"])
def test_the_gpu_and_the_cpu_agree_on_real_scans(gpu, corpus, render, name):
    on_gpu, on_cpu = (
        render(corpus / "showcase" / name, {}, "--backend", backend) for backend in ("cuda", "cpu")
    )
    print(f"{name}: {psnr(on_gpu, on_cpu):.1f} dB")
    assert on_cpu.mean() > 3 and psnr(on_gpu, on_cpu) >= 40


def test_render_writes_through_a_link(render, data, tmp_path):
    (tmp_path / "target.png").touch()
    (tmp_path / "link.png").symlink_to("target.png")
    render(data / "blobs.nrrd", {"size": [8, 4]}, name="link.png")
    assert decode((tmp_path / "target.png").read_bytes()).shape == (4, 8, 3)


def test_info_prints_a_table(cli, data):
    result = cli("info", data / "sub dir/séries.nrrd", "--probe", "14,23,34", "--probe=-5,0,0")
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"size 5 x 4 x 3", "range 0 to 119", "probe 14, 23, 34: 27", "probe -5, 0, 0: none"} <= set(rows)


def test_info_on_a_plain_folder_names_the_volumes_below_it(cli, data, tmp_path):
    result = cli("info", data)
    assert result.returncode == 1 and f"{data}/sub dir/séries.nrrd" in result.stderr
    assert "none lies below it" in cli("info", tmp_path).stderr


def test_brackets_in_a_name_are_no_list(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_nrrd(tmp_path / "[a,b]", blobs(4))
    volumes = start("[a,b]", "--token", "[t]").get("api/volumes", token="[t]").json["volumes"]
    assert [volume["id"] for volume in volumes] == ["[a,b]"]


def on_a_terminal(*arguments):
    """Runs a command, and gives what it wrote to standard error and what a terminal shows at the end."""
    ours, theirs = pty.openpty()
    written = b""
    with subprocess.Popen(
        [BINARY, *arguments], stdout=subprocess.DEVNULL, stderr=theirs, env=environment(TERM="xterm")
    ):
        os.close(theirs)
        # Reading fails once the command has closed its end.
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(4096):
                written += piece
    text = written.decode()
    return text, [line.split("\r\x1b[K")[-1] for line in text.split("\r\n")]


def test_a_terminal_shows_a_bar_that_is_wiped_before_anything_else_is_said(cli, data, tmp_path):
    several_batches = write_nrrd(tmp_path / "large.nrrd", np.zeros((128, 512, 512), np.uint8))
    written, screen = on_a_terminal("info", several_batches)
    percents = [int(percent) for percent in re.findall(r"Reading +(\d+)% \[#* *\]", written)]
    assert len(percents) > 2 and percents == sorted(percents) and percents[-1] == 100
    assert screen == [""]

    written, screen = on_a_terminal("render", data / "blobs.nrrd", "-o", tmp_path / "out.ppm")
    assert "Loading" in written and "Rendering" in written
    assert screen.pop() == "" and screen and all(re.match(r"\d{4}-\d\d-\d\d ", line) for line in screen)

    written, (failure, rest) = on_a_terminal("info", data / "cut.nrrd")
    assert "Reading" in written and failure.startswith("voxcast: cut.nrrd") and rest == ""
    assert cli("info", data / "blobs.nrrd").stderr == ""


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        ([], 2, "name a command"),
        (["paint"], 2, "paint"),
        (["serve", "--port", "70000"], 2, "--port"),
        (["serve", "--memory", "lots"], 2, "--memory"),
        (["serve", "--max-upload", "0"], 2, "--max-upload"),
        (["serve", "--backend", "metal"], 2, "expected auto.cuda.cpu"),
        (["serve", "--no-auth", "--token", "a"], 2, "--no-auth"),
        (["serve", "--token", ""], 2, "--token"),
        (["serve", "--token", "a", "--view-token", "a"], 2, "--view-token"),
        (["serve", "--allow-origin", "example.org"], 2, "--allow-origin"),
        (["serve", "--allow-origin", "https://a; script-src *"], 2, "--allow-origin"),
        (["info", "{data}/blobs.nrrd", "--probe=1,2"], 2, "--probe"),
        (["render", "{data}/blobs.nrrd"], 2, "--output"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}.bmp"], 2, ".png"),
        (["serve", "{data}/absent"], 1, "absent"),
        (["serve", "--port=0", "--backend", "cuda"], 1, "CUDA|NVIDIA|cudaErrorNoDevice"),
        (["serve", "--port=0", "--backend", "cpu", "--encoder", "nvjpeg"], 1, "--encoder nvjpeg"),
        (["info", "{data}/two\nlines"], 1, r"two\\x0alines"),
        (["render", "{data}/cut.nrrd", "-o", "{out}.png"], 1, "cut.nrrd"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}/no/folder.png"], 1, "folder.png"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--preset", "neon"], 1, "classic"),
        (
            ["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--view", "{data}/absent.json"],
            1,
            "absent.json",
        ),
        (
            ["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--view", "{data}/garbage.nrrd"],
            1,
            "not valid JSON",
        ),
        (["bench", "{data}/cut.nrrd"], 1, "cut.nrrd"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--view", ""], 2, "--view"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--view", "{data}/wide.json"], 1, "UTF-16"),
        (["render", "{data}/blobs.nrrd", "-o", "{out}.png", "--view", "{data}/curly.json"], 1, "column 2"),
        (["serve", "--host", ""], 2, "--host"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(cli, data, tmp_path, arguments, status, cause):
    arguments = [argument.format(data=data, out=tmp_path / "out") for argument in arguments]
    result = cli(*arguments, XDG_STATE_HOME=tmp_path, **NO_GPU)
    assert (result.returncode, result.stdout) == (status, "")
    (line,) = result.stderr.splitlines()
    assert re.search(cause, line)
    assert not list(tmp_path.glob("out*"))


def test_a_port_in_use_is_named(cli, server):
    result = cli("serve", "--no-auth", "--port", server.port)
    assert result.returncode == 1 and f"port {server.port}: Address already in use" in result.stderr


def test_without_a_gpu_the_server_says_why_it_uses_the_cpu(start):
    server = start("--token", TOKEN, **NO_GPU)
    assert "rendering on the CPU: " in server.log.read_text()
    assert (
        server.connect().hello.items() >= {"backend": "cpu", "target": "host", "encoder": "turbojpeg"}.items()
    )


def test_options_come_from_the_environment_unless_typed(start, cli):
    server = start(
        "--view-token",
        "typed",
        VOXCAST_TOKEN="set",
        VOXCAST_VIEW_TOKEN="ignored",
        VOXCAST_NO_AUTH="0",
        VOXCAST_ALLOW_ORIGIN="https://a.example,https://b.example",
    )
    assert [server.get("api/volumes", token=token).status for token in ("set", "typed", "ignored")] == [
        200,
        200,
        401,
    ]
    assert server.get("api/volumes", token="set", Origin="https://b.example").status == 200
    assert start(VOXCAST_NO_AUTH="true").get("api/volumes", token=None).status == 200

    assert start("--no-auth", VOXCAST_TOKEN="set").get("api/volumes", token=None).status == 200
    assert start("--token", "typed", VOXCAST_NO_AUTH="1").get("api/volumes", token=None).status == 401

    bad = cli("serve", VOXCAST_PORT="eighty")
    assert bad.returncode == 2 and "VOXCAST_PORT" in bad.stderr
    # Kubernetes sets such a value for a Service. Status 1 shows that only the path was refused.
    assert cli("serve", "/absent", "--no-auth", VOXCAST_PORT="tcp://127.0.0.1:8080").returncode == 1


def test_bench_counts_frames_that_clients_received(cli, server, data, tmp_path):
    (tmp_path / "view.json").write_text('{"size": [64, 48], "layers": [{}, {"volume": "mirrored.nrrd"}]}')
    common = ["--view", tmp_path / "view.json", "--clients", 3, "--seconds", 0.2, "--json"]
    for target in ([data / "blobs.nrrd"], ["blobs.nrrd", "--url", f"{server.url}#token={TOKEN}"]):
        report = json.loads(cli("bench", *target, *common, "--save", tmp_path / "last.jpg").stdout)
        assert (report["clients"], report["size"], report["volume"]) == (3, [64, 48], "blobs.nrrd")
        assert report["frames"] >= 3
        assert report["framesPerSecond"] == pytest.approx(report["frames"] / report["seconds"])
        assert 0 < report["delayMs"]["median"] <= report["delayMs"]["p99"]
        assert decode((tmp_path / "last.jpg").read_bytes()).max() > 100
    refused = cli("bench", "blobs.nrrd", "--url", server.url)
    assert refused.returncode == 1 and "--token" in refused.stderr


def verdicts(result):
    return {
        line.split()[1]: line.split()[0] for line in result.stdout.splitlines() if not line.startswith(" ")
    }


def test_doctor_names_the_remedy_without_a_gpu(cli, tmp_path):
    result = cli("doctor", "--save", tmp_path / "pictures", **NO_GPU)
    assert result.returncode == 1 and "Remedy: " in result.stdout
    assert verdicts(result).items() >= {"device": "FAILED", "turbojpeg": "ok", "png": "ok"}.items()
    saved = [decode((tmp_path / f"pictures/{name}.png").read_bytes()) for name in ("turbojpeg", "png")]
    assert 35 < psnr(*saved) < np.inf
    assert cli("doctor", "--backend", "cpu").returncode == 0


def test_doctor_passes_on_a_gpu(gpu, cli):
    result = cli("doctor")
    assert result.returncode == 0, result.stdout
    assert list(verdicts(result)) == [
        "device",
        "shared-memory",
        "texture",
        "opengl",
        "nvjpeg",
        "turbojpeg",
        "png",
    ]


def test_a_gpu_without_opengl_renders_into_device_memory(gpu, cli, start, data, server):
    no_egl = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/absent.json"}
    doctor = cli("doctor", **no_egl)
    assert verdicts(doctor)["opengl"] == "FAILED" and "NVIDIA_DRIVER_CAPABILITIES" in doctor.stdout
    assert cli("serve", "--no-auth", "--port=0", "--target", "pbo", **no_egl).returncode == 1
    fallen_back = start(data, "--token", TOKEN, **no_egl)
    assert "OpenGL is not available" in fallen_back.log.read_text()
    assert (server.connect().hello["target"], fallen_back.connect().hello["target"]) == ("pbo", "device")
    assert np.array_equal(fallen_back.picture({}), server.picture({}))
