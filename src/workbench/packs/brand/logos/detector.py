"""Finding marks: many regions are compared cheaply with every part of every mark, and the best few are fitted."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from workbench.core.jsontext import Json
from workbench.packs.brand.logos.fitting import Fit, fit
from workbench.packs.brand.logos.marks import SIDE, Mark
from workbench.packs.brand.logos.patches import Array, Pyramid, describe
from workbench.packs.brand.logos.regions import regions

THRESHOLD = 0.8
_LONGEST_SIDE = 960
_GUESSES_A_MARK = 60
_FITTED = 24
#: The most that a view may be stretched one way against the other.
_STRETCH = 1.5
_ROUGH = ((cv2.MOTION_AFFINE, 7),)
_FINE = ((cv2.MOTION_HOMOGRAPHY, 5), (cv2.MOTION_HOMOGRAPHY, 1))


def detect(image: Image.Image, marks: Sequence[Mark]) -> list[Json]:
    """The marks in an RGB image, the surest first. A box is x, y, width and height."""
    scale = min(1.0, _LONGEST_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if not marks or min(size) < 12:
        return []
    matches = []
    for found in fits(np.asarray(image.resize(size, Image.Resampling.BOX)), marks):
        if found.score >= THRESHOLD:
            low, high = (
                np.clip(end / scale, 0, image.size).round() for end in (found.corners.min(0), found.corners.max(0))
            )
            confidence = round(0.6 + 0.4 * (found.score - THRESHOLD) / (1 - THRESHOLD), 2)
            matches.append(
                {"brand": found.mark.brand, "confidence": confidence, "box": [*map(int, low), *map(int, high - low)]}
            )
    return matches


def fits(pixels: Array, marks: Sequence[Mark]) -> list[Fit]:
    """The best fit at each place that was tried."""
    # A mark that fills the picture needs a background round it to be a region.
    picture = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    pyramid = Pyramid(picture * np.array([1, 1.6, 1.6], np.float32))
    frames = regions(picture)
    if not len(frames):
        return []
    looks = describe(pyramid, frames)
    guesses = [guess for mark in marks for guess in _guesses(pyramid, frames, looks, mark)]
    rough = [fit(pyramid, guess.mark, guess.placement, _ROUGH) for guess in _distinct(guesses, _FITTED)]
    promising = _distinct([each for each in rough if each and each.score > 0.4], 8)
    fine = [fit(pyramid, each.mark, each.placement, _FINE) or each for each in promising]
    return _apart(fine)


def _guesses(pyramid: Pyramid, frames: Array, looks: Array, mark: Mark) -> list[Fit]:
    """Where the mark would be if a region were one of its parts, scored by that part and by the whole."""
    inverse = np.linalg.inv(mark.frames)
    one, other = frames[:, :2, :2], inverse[:, :2, :2]
    sizes = np.sqrt(np.linalg.det(one))[:, None], np.sqrt(np.linalg.det(other))[:, None]
    # For a map of determinant 1 with stretch s, the sum of its squared entries is s + 1/s.
    squares = ((one.mT @ one).reshape(-1, 4) / sizes[0] ** 2) @ ((other @ other.mT).reshape(-1, 4) / sizes[1] ** 2).T
    length = sizes[0] * SIDE * sizes[1].T
    possible = (squares < _STRETCH + 1 / _STRETCH) & (length > 26) & (length < 1.2 * max(pyramid.levels[0].shape))
    alike = (looks @ mark.looks.T) * possible
    top = np.argpartition(alike.ravel(), -min(_GUESSES_A_MARK, alike.size))[-_GUESSES_A_MARK:]
    region, part = np.unravel_index(top[alike.ravel()[top] > 0.2], alike.shape)
    placements = frames[region] @ inverse[part]
    scores = 0.3 * alike[region, part] + 0.7 * describe(pyramid, placements @ mark.whole) @ mark.whole_look
    return [
        Fit(mark, placement.astype(float), float(score)) for placement, score in zip(placements, scores, strict=True)
    ]


def _distinct(candidates: list[Fit], most: int) -> list[Fit]:
    """The best, without those that put the same mark in nearly the same pose, or crowd the other marks out."""
    kept: list[tuple[Fit, Array]] = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        corners = candidate.corners
        rivals = [theirs for other, theirs in kept if other.mark is candidate.mark]
        near = 0.12 * np.linalg.norm(corners[0] - corners[2])
        if len(rivals) < 4 and all(np.abs(corners - theirs).max() > near for theirs in rivals):
            kept.append((candidate, corners))
            if len(kept) == most:
                break
    return [candidate for candidate, _ in kept]


def _apart(candidates: list[Fit]) -> list[Fit]:
    kept: list[Fit] = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        if all(_overlap(candidate.corners, other.corners) < 0.5 for other in kept):
            kept.append(candidate)
    return kept


def _overlap(one: Array, other: Array) -> float:
    shared, _ = cv2.intersectConvexConvex(one, other)
    return shared / max(cv2.contourArea(one), cv2.contourArea(other))
