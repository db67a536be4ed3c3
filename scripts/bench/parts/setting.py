"""What the rows share: the volume, its view, and a server that is started when first needed."""

from __future__ import annotations

import json
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .inputs import PREFIX, write_sphere, write_volumes
from .programs import Failure, Json, Program, Server

TRIANGLES = 1_000_000
LOADED_SIDE = 400
LOADED_VOLUMES = 200


@dataclass
class Setting:
    binary: Path
    volume: str
    view: Json
    seconds: float
    backend: str
    # This stack ends the programs that several rows share.
    cleanup: ExitStack
    scale: float = 1
    peer_ms: float | None = None

    def scaled(self, count: int, dimensions: int = 1) -> int:
        """Applies --scale to a count, or to one side of something that has this many dimensions."""
        return max(1, round(count * float(self.scale ** (1 / dimensions))))

    @cached_property
    def folder(self) -> Path:
        return Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix=PREFIX)))

    @cached_property
    def triangles(self) -> int:
        return write_sphere(self.folder, self.scaled(TRIANGLES))

    def write_volumes(self) -> int:
        side = self.scaled(LOADED_SIDE, 3)
        write_volumes(self.folder, side, LOADED_VOLUMES)
        return side

    @cached_property
    def server(self) -> Server:
        return Server(self.cleanup.enter_context(self.serve(self.folder)))

    @cached_property
    def volume_id(self) -> str:
        return self.id_on(self.server)

    def serve(self, *others: Path) -> Program:
        path = self.volume if Path(self.volume).exists() else self.volume.rpartition("::")[0] or self.volume
        return Program(self.binary, "serve", path, *others, "--host", "127.0.0.1", "--port", 0,
                       "--backend", self.backend)

    def id_on(self, server: Server) -> str:
        key = "" if Path(self.volume).exists() else "::" + self.volume.rpartition("::")[2]
        ids = [str(entry["id"]) for entry in server.ask("api/volumes")["volumes"]]
        ids = [id for id in ids if PREFIX not in id and id.endswith(key)]
        if not ids:
            raise Failure(f"the server finds no volume in {self.volume}")
        return min(ids, key=len)

    def written_ids(self, kind: str) -> list[str]:
        return [entry["id"] for entry in self.server.ask("api/volumes")[kind] if PREFIX in entry["id"]]

    def start_bench(self, *flags: object, view: Json | None = None, own_backend: str | None = None,
                    seconds: float | None = None, compare: bool = False,
                    volume_id: str | None = None) -> Program:
        """Measures the shared server, or with `own_backend` one that the benchmark starts for itself."""
        target = ([self.volume, "--backend", own_backend] if own_backend
                  else [volume_id or self.volume_id, "--url", self.server.url])
        with tempfile.NamedTemporaryFile("w", dir=self.folder, prefix=".", delete=False) as file:
            json.dump({**self.view, **(view or {})}, file)
        return Program(self.binary, "bench", *target, "--view", file.name, "--json", "--progress",
                       "--seconds", seconds or self.seconds, *flags, *([] if compare else ["--no-compare"]))

    def bench(self, *flags: object, view: Json | None = None, own_backend: str | None = None,
              compare: bool = False, volume_id: str | None = None) -> Json:
        with self.start_bench(*flags, view=view, own_backend=own_backend, compare=compare,
                              volume_id=volume_id) as program:
            return program.report()
