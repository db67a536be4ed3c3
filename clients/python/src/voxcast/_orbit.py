"""Works out the cameras of one turn about a camera's `up`."""

import itertools
from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._documents import Camera, Description, View
from ._errors import reported
from ._socket import Socket

_MARGIN = 1.02


def completed(socket: Socket, view: View) -> View:
    """Returns the view with the server's defaults filled in, and closes the socket."""
    with closing(socket):
        # Setting a view starts a frame, and an adaptive one is cheap.
        socket.send("view", replace=True, view={**view, "adaptive": True})
        socket.send("get")
        while (message := socket.receive())["type"] != "get":
            if message["type"] == "error":
                raise reported(message["code"], message["message"])
        return dict(message["view"])


def turn(camera: Camera, count: int) -> list[Camera]:
    """Turns the camera in the same direction as `voxcast render --orbit` does."""
    target, up = np.array(camera["target"]), _unit(camera["up"])
    offset = np.array(camera["position"]) - target
    along = up * (offset @ up)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, np.newaxis]
    positions = target + along + (offset - along) * np.cos(angles) + np.cross(up, offset) * np.sin(angles)
    return [{**camera, "position": position} for position in positions.tolist()]


def widened(view: View, volume: Description, count: int) -> Camera:
    """The view's camera, drawn back until the volume fits the picture all through the turn."""
    camera = view["camera"]
    target = np.array(camera["target"])
    ends = [(-0.5, side - 0.5) for side in volume["size"]]
    corners = np.array([(*corner, 1) for corner in itertools.product(*ends)])
    corners = (corners @ np.array(volume["indexToWorld"]).T)[:, :3] - target

    backs = _unit([turned["position"] for turned in turn(camera, count)] - target)
    rights = _unit(np.cross(camera["up"], backs))
    ups = np.cross(backs, rights)
    width, height = view["size"]
    # For each corner and camera, this is half the height of a picture that just holds the corner.
    reach = np.maximum(np.abs(corners @ rights.T) * height / width, np.abs(corners @ ups.T))
    if camera.get("height") is not None:
        return {**camera, "height": _for_all(camera["height"], 2 * reach.max(axis=0))}
    needs = (_MARGIN * reach / np.tan(np.radians(camera["fov"]) / 2) + corners @ backs.T).max(axis=0)
    distance = _for_all(float(np.linalg.norm(camera["position"] - target)), needs)
    return {**camera, "position": (target + backs[0] * distance).tolist()}


def _for_all(fitted: float, needs: NDArray[np.float64]) -> float:
    """What the neediest camera needs, with the room that the server left the first one for overlays."""
    return float(needs.max() * max(fitted / needs[0], 1))


def _unit(vectors: Any) -> NDArray[np.float64]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
