"""The rows of the table. Each measures, and says what it found."""

from __future__ import annotations

import statistics
import time
from contextlib import closing
from dataclasses import dataclass

from .programs import Json, Server, gpu_use, render
from .setting import Setting

RATE = 30
CURVE_VIEWERS = (1, 50, 100, 125, 150, 175, 200)


@dataclass(frozen=True)
class Row:
    case: str
    result: str
    figures: Json


def shown(value: float | None, unit: str, digits: int = 2, per: float = 1) -> str:
    return "unknown" if value is None else f"{value / per:,.{digits}f}{unit}"


def failure_cell(error: object) -> str:
    return f"Failed: {error}".replace("|", "\\|")


def delays(report: Json) -> str:
    delay = report["delayMs"]
    return f"{shown(delay['median'], ' ms')} median, {shown(delay['p99'], ' ms')} 99th percentile"


def decibels(report: Json, against: str) -> str:
    psnr = report["psnr"][against]
    return f"{shown(psnr['median'], ' dB', 1)} median, {shown(psnr['worst'], ' dB', 1)} at worst"


def throughput(setting: Setting) -> Row:
    report = setting.bench("--clients", setting.scaled(64), own_backend=setting.backend, compare=True)
    share = (report.get("textures") or {}).get("share")
    return Row(f"{report['clients']} clients, flat out",
               f"{report['framesPerSecond']:,.0f} frames/s of {shown(report['bytesPerFrame'], ' kB', 0, 1e3)}"
               f"; {decibels(report, 'withoutSkipping')} against no skipping"
               + (f"; {share:.0%} of the texture units' rate" if share else ""), report)


def single(setting: Setting) -> Row:
    report = setting.bench(own_backend=setting.backend, compare=True)
    return Row("One client", f"{delays(report)}; the textbook path takes "
               f"{shown(report['textbook']['frameMs'], ' ms')}", report)


def hall(setting: Setting) -> Row:
    report = setting.bench("--clients", setting.scaled(75), "--rate", RATE)
    return Row(f"{report['clients']} clients at {RATE} views a second",
               f"{shown(report['shareInTime'], '%', per=0.01)} within {report['deadlineMs']:g} ms; "
               f"{delays(report)}", report)


def adaptive(setting: Setting) -> Row:
    report = setting.bench("--clients", setting.scaled(256), "--rate", RATE, "--adaptive", compare=True)
    size = "x".join(shown(side, "", 0).replace(",", "") for side in report["medianFrameSize"])
    return Row(f"{report['clients']} such clients, `adaptive`",
               f"{report['slowestClientFramesPerSecond']:.1f} frames/s for the slowest, at {size}; "
               f"{decibels(report, 'fullFrame')} against the full frame", report)


def transfer(setting: Setting) -> Row:
    report = setting.bench("--change", "transfer")
    return Row("One client changing the transfer function", delays(report), report)


def start(setting: Setting) -> Row:
    volume = setting.volume_id
    times = []
    for _ in range(3):
        began = time.perf_counter()
        with setting.serve(setting.folder) as program, closing(Server(program).connect()) as connection:
            render(connection, volume, setting.view)
            times.append(time.perf_counter() - began)
    return Row("Process start to first frame", f"{statistics.median(times):.2f} s, the median of three",
               {"seconds": times})


def memory(setting: Setting) -> Row:
    # A server of its own has no freed memory from other rows to grow into.
    with setting.start_bench("--idle", 2 * setting.scaled(64), "--adaptive", own_backend=setting.backend,
                             seconds=0.1) as program:
        report = program.report()
    idle = report["idle"]
    return Row("Memory for each further resting viewer",
               f"{shown(idle['hostBytesEach'], ' MiB', per=2**20)} on the host, "
               f"{shown(idle['deviceBytesEach'], ' MiB', per=2**20)} on the GPU", report)


def idle(setting: Setting) -> Row:
    # Smaller pictures shorten the wait for all their lossless frames.
    view = {"size": [max(1, side // 4) for side in setting.view["size"]]}
    with setting.start_bench("--idle", setting.scaled(1000), "--adaptive", view=view) as program:
        program.await_line("phase: resting")
        # nvidia-smi averages over up to a second, which must not include the earlier work.
        time.sleep(0.6 * setting.seconds)
        percent = gpu_use()
        report: Json = {**program.report(), "gpuPercent": percent}
    rest = report["idle"]
    return Row(f"{rest['viewers']:,} idle viewers", f"{shown(rest['cpuSeconds'], ' s')} of CPU time in "
               f"{rest['seconds']:g} s; the GPU's use is {shown(percent, '%', 0)}", report)


def cpu(setting: Setting) -> Row:
    size = [max(1, side // 2) for side in setting.view["size"]]
    report = setting.bench(view={"size": size}, own_backend="cpu")
    result = delays(report)
    if setting.peer_ms:
        result += f"; {setting.peer_ms / report['delayMs']['median']:.1f} times as fast as the peer"
    return Row(f"CPU back end at {size[0]}x{size[1]}", result, report)


def over_link(setting: Setting, bits: str, name: str) -> Row:
    # The rate is above the 60 frames/s that a fast link should carry, so the client is not the limit.
    report = setting.bench("--rate", 75, "--adaptive", "--link", bits, "--round-trip", 100)
    link, delay = report["link"], report["delayMs"]
    return Row(f"{name} with a round trip of 100 ms",
               f"{report['framesPerSecond']:.1f} frames/s, at most {shown(delay['worst'], ' ms', 0)} behind "
               f"({shown(delay['worstOutsideRun'], ' ms', 0)} while starting); at rest, full size in "
               f"{shown(link['fullSizeMs'], ' ms', 0)} and lossless in {shown(link['losslessMs'], ' ms', 0)}"
               f"; a new drag meanwhile is at most {shown(link['newDragMs'], ' ms', 0)} behind", report)


def slow_link(setting: Setting) -> Row:
    return over_link(setting, "5M", "5 Mbit/s")


def fast_link(setting: Setting) -> Row:
    return over_link(setting, "1G", "1 Gbit/s")


def curve(setting: Setting) -> Row:
    counts = sorted({setting.scaled(count) for count in CURVE_VIEWERS})
    reports = [setting.bench("--clients", count, "--rate", RATE) for count in counts]
    return Row(f"99th percentile by viewers, at {RATE} views a second",
               ", ".join(f"{run['clients']}: {shown(run['delayMs']['p99'], ' ms', 1)}" for run in reports),
               {"runs": reports})
