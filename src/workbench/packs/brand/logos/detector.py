"""Finding marks: many regions are compared cheaply with every part of every mark, and the best few are fitted."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from workbench.core.jsontext import Json
from workbench.packs.brand.logos.fitting import FINE, ROUGH, Fit, fit
from workbench.packs.brand.logos.guessing import guesses
from workbench.packs.brand.logos.marks import Mark
from workbench.packs.brand.logos.patches import Array, Pyramid, describe
from workbench.packs.brand.logos.regions import regions

_LONGEST_SIDE = 960
_BORDER = 8
_FITTED, _REFINED = 20, 3
#: The least score of a rough fit that is worth refining.
_PROMISING = -16


def detect(image: Image.Image, marks: Sequence[Mark]) -> list[Json]:
    """The marks in an RGB image, the surest first. A box is x, y, width and height."""
    scale = min(1.0, _LONGEST_SIDE / max(image.size))
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if not marks or min(size) < 12:
        return []
    # A mark that fills the picture needs a background round it to be a region.
    resized = np.asarray(image.resize(size, Image.Resampling.BOX))
    pixels = cv2.copyMakeBorder(resized, _BORDER, _BORDER, _BORDER, _BORDER, cv2.BORDER_REPLICATE)
    matches = []
    for found in fits(pixels, marks):
        if found.score >= 0:
            low, high = (
                np.clip((end - _BORDER) / scale, 0, image.size).round()
                for end in (found.corners.min(0), found.corners.max(0))
            )
            confidence = round(min(0.99, 0.6 + 0.04 * found.score), 2)
            matches.append(
                {"brand": found.mark.brand, "confidence": confidence, "box": [*map(int, low), *map(int, high - low)]}
            )
    return matches


def fits(pixels: Array, marks: Sequence[Mark]) -> list[Fit]:
    """The best fit at each place that was tried."""
    picture = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)
    pyramid = Pyramid(picture * np.array([1, 1.6, 1.6], np.float32))
    frames = regions(picture)
    if not len(frames):
        return []
    looks = describe(pyramid, frames)
    guessed = [guess for mark in marks for guess in guesses(pyramid, frames, looks, mark)]
    rough = [fit(pyramid, guess.mark, guess.placement, ROUGH) for guess in _distinct(guessed, _FITTED)]
    promising = _distinct([each for each in rough if each and each.score > _PROMISING], _REFINED)
    fine = (fit(pyramid, each.mark, each.placement, FINE) for each in promising)
    return _apart([each for each in fine if each])


def _distinct(candidates: list[Fit], most: int) -> list[Fit]:
    """The best, without those that put the same mark in nearly the same pose, or crowd the other marks out."""
    kept: list[tuple[Fit, Array]] = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        corners = candidate.corners
        rivals = [theirs for other, theirs in kept if other.mark is candidate.mark]
        near = 0.12 * np.linalg.norm(corners[0] - corners[2])
        if len(rivals) < 3 and all(np.abs(corners - theirs).max() > near for theirs in rivals):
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
