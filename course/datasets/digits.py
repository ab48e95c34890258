"""The handwritten digits on a larger canvas, where they have room to move."""

import numpy as np

from course.datasets.bundled import load_digits
from course.datasets.splits import Split, Splits

#: So many blank pixels are added on each side, and a digit moves by at most as many.
MARGIN = 4


def digits_on_canvas() -> Splits:
    """Centred images (count, 36, 36, 1): 3,000 to train on, and 1,000 in each other split."""
    digits = load_digits()
    is_test = np.arange(len(digits.train_labels)) % 4 == 3
    parts = [
        (digits.train_inputs[~is_test], digits.train_labels[~is_test]),
        (digits.validation_inputs, digits.validation_labels),
        (digits.train_inputs[is_test], digits.train_labels[is_test]),
    ]
    border = [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN), (0, 0)]
    return Splits(*(Split(np.pad(images, border), labels) for images, labels in parts))


def moved_at_random(images: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each image moved by its own number of pixels, from -4 to 4, both down and to the right."""
    moved = np.empty_like(images)
    for number, move in enumerate(rng.integers(-MARGIN, MARGIN + 1, (len(images), 2))):
        moved[number] = np.roll(images[number], tuple(move), axis=(0, 1))
    return moved


def centre_images(images: np.ndarray) -> np.ndarray:
    """Shift each of `images` (count, height, width, 1) to put its centre of mass in the middle.

    The shift is a whole number of pixels, and wraps round the edges. A blank image is unchanged.
    """
    centred = images.copy()
    height, width = images.shape[1:3]
    for index in np.flatnonzero(images.any(axis=(1, 2, 3))):
        ink = images[index, :, :, 0].astype(float)
        row = ink.sum(axis=1) @ np.arange(height) / ink.sum()
        column = ink.sum(axis=0) @ np.arange(width) / ink.sum()
        shift = round(height // 2 - row), round(width // 2 - column)
        centred[index] = np.roll(images[index], shift, axis=(0, 1))
    return centred


def deskew_images(images: np.ndarray) -> np.ndarray:
    """As `centre_images`, but to a fraction of a pixel, and with each image's slant sheared out."""
    from scipy.ndimage import affine_transform  # slow to import

    deskewed, shape = images.copy(), np.array(images.shape[1:3])
    coordinates = np.indices(images.shape[1:3]).reshape(2, -1)
    for index in np.flatnonzero(images.any(axis=(1, 2, 3))):
        ink = images[index, :, :, 0]
        centre = np.average(coordinates, axis=1, weights=ink.ravel())
        covariance = np.cov(coordinates, aweights=ink.ravel(), bias=True)
        slant = covariance[0, 1] / max(covariance[0, 0], 1e-6)  # columns per row
        shear = np.array([[1, 0], [slant, 1]])
        offset = centre - shear @ (shape // 2)
        deskewed[index, :, :, 0] = affine_transform(
            ink, shear, offset, order=1, mode="grid-constant"
        )
    return deskewed


def add_stray_ink(images: np.ndarray, rng: np.random.Generator, size: int = 4) -> np.ndarray:
    """Copy `images`, and ink a square of `size` pixels a side in one random corner of each."""
    blotted, edges = images.copy(), [slice(None, size), slice(-size, None)]
    for image, (vertical, horizontal) in zip(
        blotted, rng.integers(2, size=(len(images), 2)), strict=True
    ):
        image[edges[vertical], edges[horizontal]] = 1
    return blotted
