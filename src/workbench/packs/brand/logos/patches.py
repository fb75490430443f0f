"""Describing a region so that its colour, size and slant do not matter.

A frame is a 3x3 affine map from the unit disc onto a region. Seen through their frames, a mark and a squashed copy
differ by a turn at most. A look is the direction of the edges in that view, with no regard to which side is darker.
"""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SAMPLES, _CELLS, _REACH = 24, 12, 1.3
_BATCH = 1024
_STEPS = np.linspace(-_REACH, _REACH, _SAMPLES, dtype=np.float32)
_GRID = np.stack([*np.meshgrid(_STEPS, _STEPS), np.ones((_SAMPLES, _SAMPLES), np.float32)]).reshape(3, -1)
_ROUND = np.clip((_REACH - np.hypot(_GRID[0], _GRID[1])) * 8, 0, 1).reshape(_SAMPLES, _SAMPLES)
_SUM = np.ones((1, 3), np.float32)
#: Edges weaker than this, squared, are noise.
_NOISE = 24.0**2


class Pyramid:
    """An image of three float channels at halving sizes."""

    def __init__(self, image: Array) -> None:
        self.levels = [image.astype(np.float32)]
        while min(self.levels[-1].shape[:2]) >= 32 and len(self.levels) < 6:
            self.levels.append(np.asarray(cv2.pyrDown(self.levels[-1]), np.float32))


def frame_of(points: Array | None) -> Array | None:
    """The frame of the points' convex hull, which a gap or a spot inside does not move."""
    if points is None:
        return None
    moments = cv2.moments(cv2.convexHull(points))
    area = moments["m00"]
    if area < 30:
        return None
    xx, xy, yy = (4 * moments[name] / area for name in ("mu20", "mu11", "mu02"))
    root = math.sqrt(max(xx * yy - xy * xy, 1e-9))
    if xx + yy > 16 * root:
        return None
    norm = math.sqrt(xx + yy + 2 * root)
    x, y = moments["m10"] / area, moments["m01"] / area
    return np.array([[(xx + root) / norm, xy / norm, x], [xy / norm, (yy + root) / norm, y], [0, 0, 1]], np.float32)


def describe(pyramid: Pyramid, frames: Array) -> Array:
    """A unit vector a frame."""
    looks = np.zeros((len(frames), _CELLS * _CELLS * 2), np.float32)
    step = np.sqrt(np.abs(np.linalg.det(frames))) * 2 * _REACH / _SAMPLES
    levels = np.clip(np.floor(np.log2(np.maximum(step, 1e-3)) + 0.25), 0, len(pyramid.levels) - 1).astype(int)
    for level in np.unique(levels):
        chosen = np.flatnonzero(levels == level)
        for begin in range(0, len(chosen), _BATCH):
            batch = chosen[begin : begin + _BATCH]
            looks[batch] = _looks(pyramid.levels[level], frames[batch].astype(np.float32) / np.float32(2**level))
    return looks


def _looks(image: Array, frames: Array) -> Array:
    # The patches are stacked into one tall image, so that each step is one call.
    xs, ys = ((frames[:, axis] @ _GRID).reshape(-1, _SAMPLES) for axis in (0, 1))
    patches = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    dx, dy = cv2.Sobel(patches, cv2.CV_32F, 1, 0), cv2.Sobel(patches, cv2.CV_32F, 0, 1)
    xx, xy, yy = (
        cv2.transform(product, _SUM).reshape(-1, _SAMPLES, _SAMPLES) for product in (dx * dx, dx * dy, dy * dy)
    )
    energy = xx + yy
    # Strong edges count alike, so that a faint mark is not drowned by a bright line beside it.
    weight = _ROUND / (energy + energy.mean(axis=(1, 2), keepdims=True) * 0.5 + _NOISE)
    field = cv2.merge([((xx - yy) * weight).reshape(-1, _SAMPLES), (2 * xy * weight).reshape(-1, _SAMPLES)])
    pooled = cv2.resize(
        cv2.GaussianBlur(field, (3, 3), 0), (_CELLS, len(frames) * _CELLS), interpolation=cv2.INTER_AREA
    )
    looks = pooled.reshape(len(frames), -1)
    unit: Array = looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6)
    return unit
