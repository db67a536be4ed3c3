"""Small volumes with known values, and writers for them."""

import nibabel
import numpy as np

# Indexed [x, y, z]. Every value differs, so that any flip or swap of axes shows.
VOXELS = np.arange(60).reshape((5, 4, 3), order="F") * 2 + 1
# Index to LPS: oblique, sheared and left-handed.
OBLIQUE = np.array([[0.5, 2, 0.25, 10], [1, -0.5, 0, -20], [0, 0.25, 3, 30], [0, 0, 0, 1]])
# Index to LPS without shear, as a qform needs.
RIGID = np.array([[0, 1.2, -2.4, 10], [1, 0, 0, -20], [0, 1.6, 1.8, 30], [0, 0, 0, 1]])
FLIP_RAS = np.diag([-1, -1, 1, 1])
TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"]


def warns(found, words):
    return any(words in warning for warning in found["warnings"])


def stored(values=VOXELS, dtype="<i2"):
    return values.astype(dtype).tobytes(order="F")


def write(path, content):
    path.write_bytes(content)
    return path


def nrrd_header(**changes):
    """The header of VOXELS. An underscore in a field's name stands for a space, and None removes it."""
    fields = dict(type="short", dimension=3, sizes="5 4 3", endian="little", encoding="raw") | changes
    lines = [f"{name.replace('_', ' ')}: {value}\n" for name, value in fields.items() if value is not None]
    return "NRRD0005\n" + "".join(lines)


def write_nrrd(folder, data=stored(), **changes):
    return write(folder / "volume.nrrd", nrrd_header(**changes).encode() + b"\n" + data)


def nrrd_space(matrix, space="left-posterior-superior"):
    vectors = ["({},{},{})".format(*column) for column in matrix[:3].T]
    return dict(space=space, space_directions=" ".join(vectors[:3]), space_origin=vectors[3])


def write_nifti(path, values=VOXELS.astype("i2"), matrix=OBLIQUE, kind=nibabel.Nifti1Image, order="<"):
    image = kind(values, FLIP_RAS @ matrix, kind.header_class(endianness=order))
    image.set_data_dtype(values.dtype)
    image.to_filename(path)
    return path


def edit_nifti(path, **fields):
    """Sets header fields without NiBabel's checks."""
    content = path.read_bytes()
    header = nibabel.Nifti1Header(content[:348], check=False)
    for name, value in fields.items():
        header[name] = value
    return write(path, header.binaryblock + content[348:])
