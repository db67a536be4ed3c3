"""A rendered picture."""

import io
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray
from PIL import Image, JpegImagePlugin, PngImagePlugin


class Frame:
    """A picture, kept as the file that the server sent. A notebook shows it."""

    def __init__(self, data: bytes, level: int | None = None) -> None:
        self.data = data
        #: The level that was drawn, of which 0 is the full resolution.
        self.level = level
        self.format: Literal["png", "jpeg"] = "png" if data.startswith(b"\x89PNG") else "jpeg"

    def image(self) -> Image.Image:
        # Image.open would refuse the server's largest pictures as decompression bombs.
        reader = PngImagePlugin.PngImageFile if self.format == "png" else JpegImagePlugin.JpegImageFile
        return reader(io.BytesIO(self.data))

    def array(self) -> NDArray[np.uint8]:
        """The pixels by [row, column, colour] from the top left: RGB, or RGBA if it is translucent."""
        return np.array(self.image())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the format that the name's ending says, which may be any that Pillow knows."""
        path = Path(path)
        wanted = Image.registered_extensions().get(path.suffix.lower(), "").lower()
        if wanted == self.format:
            path.write_bytes(self.data)
        elif wanted == "jpeg":
            self.image().convert("RGB").save(path, quality=95)
        else:
            self.image().save(path)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.array(), dtype)

    def __repr__(self) -> str:
        width, height = self.image().size
        return f"<voxcast.Frame {width}x{height} {self.format}>"

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_jpeg_(self) -> bytes | None:
        return self.data if self.format == "jpeg" else None
