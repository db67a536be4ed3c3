"""Frames along a camera path: exactly one for each camera, in order."""

import json
from collections.abc import Callable, Generator, Iterable
from typing import Any

from ._documents import Camera, View, to_json
from ._errors import ConnectionFailed, Error, reported
from ._frame import Frame
from ._socket import Socket

# A pane skips to its newest view, so each frame that is under way has a pane to itself.
_PANES = 4


def stream_frames(
    connect: Callable[[], Socket], view: View, cameras: Iterable[Camera]
) -> Generator[Frame, None, None]:
    pipeline = _Pipeline(connect)
    try:
        for camera in cameras:
            pipeline.add({**view, "camera": _merged(view.get("camera") or {}, camera), "adaptive": False})
            if pipeline.length == _PANES:
                yield pipeline.take()
        while pipeline.length:
            yield pipeline.take()
    finally:
        pipeline.close()


def _merged(base: Camera, camera: Camera) -> Camera:
    if camera.get("fov") is not None or camera.get("height") is not None:
        base = {name: value for name, value in base.items() if name not in ("fov", "height")}
    return {**base, **camera}


class _Pipeline:
    """Views go in, and their frames come out in the same order."""

    def __init__(self, connect: Callable[[], Socket]) -> None:
        self._connect = connect
        self._socket: Socket | None = None
        self._added = 0
        self._taken = 0
        self._sent: set[int] = set()
        self._unanswered: dict[int, View] = {}
        self._answers: dict[int, Frame | Error] = {}

    @property
    def length(self) -> int:
        return self._added - self._taken

    def add(self, view: View) -> None:
        # The view is copied, since a camera path may change one array and yield it again.
        self._unanswered[self._added] = json.loads(to_json(view))
        self._added += 1

    def take(self) -> Frame:
        try:
            self._await_oldest()
        except ConnectionFailed:
            # The server drops a client that reads nothing for a minute, and its user may pause for longer.
            self.close()
            self._await_oldest()
        answer = self._answers.pop(self._taken)
        self._taken += 1
        if isinstance(answer, Error):
            raise answer
        return answer

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._sent.clear()

    def _await_oldest(self) -> None:
        self._socket = self._socket or self._connect()
        for number, view in self._unanswered.items():
            if number not in self._sent:
                self._socket.send("view", id=number, pane=str(number % _PANES), replace=True, view=view)
                self._sent.add(number)
        while self._taken not in self._answers:
            self._note(self._socket.receive())

    def _note(self, message: dict[str, Any]) -> None:
        answer: Frame | Error
        if message["type"] == "frame":
            answer = Frame(message["image"], message["level"])
        elif message["type"] == "error":
            answer = reported(message["code"], message["message"])
            if message["id"] is None:
                raise answer
        else:
            return
        if self._unanswered.pop(message["id"], None) is not None:
            self._sent.remove(message["id"])
            self._answers[message["id"]] = answer
