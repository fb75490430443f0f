"""Describing a region so that its colour, size and slant do not matter.

A frame is a 3x3 affine map from the unit disc onto a region. Seen through their frames, a mark and a squashed copy
differ by a turn at most. A look is the direction of the edges in that view, with no regard to which side is darker.
"""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SAMPLES, _CELLS, _REACH = 20, 10, 1.3
#: Few enough patches to stay in the processor's cache.
_BATCH = 96
_STEPS = np.linspace(-_REACH, _REACH, _SAMPLES, dtype=np.float32)
_GRID = np.stack([*np.meshgrid(_STEPS, _STEPS), np.ones((_SAMPLES, _SAMPLES), np.float32)]).reshape(3, -1)
_ROUND = np.clip((_REACH - np.hypot(_GRID[0], _GRID[1])) * 8, 0, 1).reshape(_SAMPLES, _SAMPLES)
#: Lightness counts for less than hue, since shade and texture change it.
_CHANNELS = np.array([[1, 8, 8]], np.float32)
#: Edges weaker than this, squared, are noise.
_NOISE = 24.0**2
_MOMENTS = itemgetter("m00", "m10", "m01", "mu20", "mu11", "mu02")
_LEVELS, _PAD = 6, 24


class Pyramid:
    """An 8-bit image at halving sizes, all on one sheet, so that one call samples views of any size."""

    def __init__(self, image: Array) -> None:
        self.longest = max(image.shape[:2])
        sheet, moves, top = [], [], _PAD
        width = image.shape[1] + _PAD
        for level in range(_LEVELS):
            sheet.append(cv2.copyMakeBorder(image, _PAD, _PAD, _PAD, width - image.shape[1], cv2.BORDER_REPLICATE))
            moves.append([[0.5**level, 0, _PAD], [0, 0.5**level, top], [0, 0, 1]])
            image, top = cv2.pyrDown(image), top + len(sheet[-1])
        self.sheet, self._moves = np.vstack(sheet), np.array(moves, np.float32)

    def onto_sheet(self, views: Array, spacing: float) -> Array:
        """Maps onto the picture as maps onto the level that suits points this far apart."""
        step = np.maximum(scales(views) * spacing, 1)
        moved: Array = self._moves[np.fmin(np.log2(step) + 0.25, _LEVELS - 1).astype(int)] @ views
        return moved

    def sample(self, views: Array, points: Array, spacing: float) -> Array:
        """The colours at the points, a row a view. Points are columns of x, y and 1."""
        moved = self.onto_sheet(views, spacing)
        xs, ys, depth = (moved[:, axis] @ points for axis in range(3))
        return cv2.remap(self.sheet, xs / depth, ys / depth, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def linear_parts(views: Array) -> Array:
    """What each map does near its origin, as a 2x2 matrix."""
    flat = views / views[:, 2:, 2:]
    linear: Array = flat[:, :2, :2] - flat[:, :2, 2:] * flat[:, 2:, :2]
    return linear


def scales(views: Array) -> Array:
    """How much each map enlarges what is at its origin."""
    # Written out, since numpy's determinant is slow for a great many tiny matrices.
    linear = linear_parts(views)
    enlarged: Array = np.sqrt(np.abs(linear[:, 0, 0] * linear[:, 1, 1] - linear[:, 0, 1] * linear[:, 1, 0]))
    return enlarged


def frames_of(outlines: Sequence[Array], zoom: Array | int = 1) -> Array:
    """The frames of their convex hulls, which a gap or a spot inside does not move. Specks and lines get none."""
    area, *moments = np.array([_MOMENTS(cv2.moments(cv2.convexHull(each))) for each in outlines]).reshape(-1, 6).T
    x, y, xx, xy, yy = moments / np.maximum(area, 1e-6)
    # An outline runs through the middle of its pixels, so a thin region is thicker than it.
    xx, xy, yy = 4 * xx + 0.5, 4 * xy, 4 * yy + 0.5
    root = np.sqrt(np.maximum(xx * yy - xy * xy, 1e-9))
    norm, shift = np.sqrt(xx + yy + 2 * root) / zoom, (zoom - 1) / 2
    frames = np.tile(np.eye(3, dtype=np.float32), (len(area), 1, 1))
    frames[:, 0] = np.stack([(xx + root) / norm, xy / norm, x * zoom + shift], axis=1)
    frames[:, 1] = np.stack([xy / norm, (yy + root) / norm, y * zoom + shift], axis=1)
    usable: Array = frames[(area * zoom * zoom >= 30) & (xx + yy <= 20 * root)]
    return usable


def describe(pyramid: Pyramid, frames: Array) -> Array:
    """A unit vector a frame."""
    return np.concatenate([_looks(pyramid, frames[at : at + _BATCH]) for at in range(0, len(frames), _BATCH)])


def _looks(pyramid: Pyramid, frames: Array) -> Array:
    # The patches are stacked into one tall image, so that each step is one call.
    patches = pyramid.sample(frames, _GRID, 2 * _REACH / _SAMPLES).reshape(-1, _SAMPLES, 3)
    dx, dy = cv2.Sobel(patches, cv2.CV_32F, 1, 0), cv2.Sobel(patches, cv2.CV_32F, 0, 1)
    xx, xy, yy = (
        cv2.transform(product, _CHANNELS).reshape(-1, _SAMPLES, _SAMPLES) for product in (dx * dx, dx * dy, dy * dy)
    )
    energy = xx + yy
    # Strong edges count alike, so that a faint mark is not drowned by a bright line beside it.
    weight = _ROUND / (energy + energy.mean(axis=(1, 2), keepdims=True) * 0.5 + _NOISE)
    field = cv2.merge([((xx - yy) * weight).reshape(-1, _SAMPLES), (2 * xy * weight).reshape(-1, _SAMPLES)])
    pooled = cv2.resize(
        cv2.GaussianBlur(field, (3, 3), 0), (_CELLS, len(frames) * _CELLS), interpolation=cv2.INTER_AREA
    )
    return unit(pooled.reshape(len(frames), -1))


def unit(rows: Array) -> Array:
    scaled: Array = rows / (np.sqrt(np.einsum("...k,...k->...", rows, rows))[..., None] + np.float32(1e-6))
    return scaled


def standard(rows: Array) -> Array:
    """The product of two such rows is their correlation."""
    return unit(rows - rows.mean(axis=-1, keepdims=True))
