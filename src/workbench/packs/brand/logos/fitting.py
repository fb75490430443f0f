"""Laying a mark exactly over the place where it may be, and measuring how well it fits."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from workbench.packs.brand.logos.marks import MARGIN, SIDE, Mark
from workbench.packs.brand.logos.patches import Array, Pyramid

_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 2e-3)
_SECTORS = 4
#: The log-odds that a fit is the mark, by logistic regression on labelled scenes. It weighs the three agreements, the
#: length of the mark's outline, its size and its strain: a small, plain shape must fit well, as chance draws many.
_WEIGHTS, _NEEDED = np.array([16.2, 6.0, 7.1, 1.5, 4.8, -8.1]), 42.4
_BLACK = np.array([0, 128 * 1.6, 128 * 1.6], np.float32)


@dataclass(frozen=True)
class Effort:
    #: The side of a square as large as the largest view.
    side: int
    #: Each round is a kind of motion and a blur; a wider blur pulls from further away.
    rounds: tuple[tuple[int, int], ...]


ROUGH = Effort(56, ((cv2.MOTION_AFFINE, 5),))
FINE = Effort(80, ((cv2.MOTION_HOMOGRAPHY, 5), (cv2.MOTION_HOMOGRAPHY, 1)))


@dataclass(frozen=True)
class Fit:
    mark: Mark
    #: From the mark's pixels to the picture's.
    placement: Array
    score: float
    parts: tuple[float, ...] = ()

    @property
    def corners(self) -> Array:
        return np.asarray(cv2.perspectiveTransform(self.mark.corners[None], self.placement)[0])


class View:
    """The mark at the size that it has in the picture, or smaller, and the picture straightened to match."""

    def __init__(self, pyramid: Pyramid, mark: Mark, placement: Array, side: int) -> None:
        scale = float(np.sqrt(abs(np.linalg.det(placement[:2, :2] / placement[2, 2]))))
        height, width = (side - 2 * MARGIN for side in mark.shape.shape)
        # A long, low word needs its length to keep its letters.
        zoom = min(max(scale, 0.2) * 1.25, side / (width * height) ** 0.5, 1.9 * side / SIDE)
        pad = 7
        self.size = round(width * zoom) + 2 * pad, round(height * zoom) + 2 * pad
        shift = pad - MARGIN * zoom
        self.to_view = np.array([[zoom, 0, shift], [0, zoom, shift], [0, 0, 1]])
        self.shape = cv2.warpAffine(mark.blurred(0.8 / min(zoom, scale)), self.to_view[:2], self.size)
        #: The mark's longer side, in the picture's pixels.
        self.length = scale * SIDE
        self.near = cv2.dilate((self.shape > 0.25).astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
        level = int(np.clip(np.log2(scale / zoom) + 0.3, 0, len(pyramid.levels) - 1))
        self._image, self._shrink = pyramid.levels[level], np.diag([0.5**level, 0.5**level, 1])

    def likeness(self, placement: Array) -> Array:
        """How much each pixel has the mark's colour, which is learnt from what lies under the mark and beside it."""
        warp = self._shrink @ placement @ np.linalg.inv(self.to_view)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        patch = cv2.warpPerspective(self._image, warp, self.size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        pixels = patch.reshape(-1, 3)
        ink = (self.shape**3).ravel()
        colour = ink @ pixels / ink.sum()
        y, r, b = np.ascontiguousarray(((pixels - colour) / 40).T)
        distance = np.sqrt(y * y + r * r + b * b + 0.02)
        # Shade moves a colour along the line to black, so the distance from that line is the same in any light.
        towards = (colour - _BLACK) / (np.linalg.norm(colour - _BLACK) + 1e-3)
        along = towards[0] * y + towards[1] * r + towards[2] * b
        aside = np.sqrt(np.maximum(distance * distance - along * along, 0.01))
        near_colour, near_hue = np.exp(-distance * 1.5), np.exp(-aside * 2.5)
        terms = np.stack([y, r, b, distance, near_colour, aside, near_hue, np.abs(along), np.ones_like(y)])
        known = terms[:, self.near.ravel()]
        weights = np.linalg.solve(known @ known.T + np.eye(len(terms)), known @ self.shape[self.near])
        likeness: Array = np.clip(weights.astype(np.float32) @ terms, 0, 1).reshape(self.shape.shape)
        return likeness


def fit(pyramid: Pyramid, mark: Mark, placement: Array, effort: Effort) -> Fit | None:
    view = View(pyramid, mark, placement, effort.side)
    strain = 0.0
    for motion, blur in effort.rounds:
        start = np.eye(3 if motion == cv2.MOTION_HOMOGRAPHY else 2, 3, dtype=np.float32)
        try:
            _, warp = cv2.findTransformECC(view.shape, view.likeness(placement), start, motion, _CRITERIA, None, blur)  # type: ignore[call-overload]
        except cv2.error:
            return None
        step = np.vstack([warp, [0, 0, 1]])[:3]
        placement = placement @ np.linalg.inv(view.to_view) @ step @ view.to_view
        if (strain := _strain(mark, placement)) == np.inf:
            return None
    detail = np.hypot(*_slopes(view.shape)).sum() / 8 / max(view.size)
    parts = (*_agreement(view, view.likeness(placement)), np.log(detail), np.log(min(view.length, 100)), strain)
    return Fit(mark, placement, float(_WEIGHTS @ parts - _NEEDED), parts)


def _strain(mark: Mark, placement: Array) -> float:
    """How unevenly the placement stretches the mark, from 0; infinite where no photograph would show it so."""
    corners = cv2.perspectiveTransform(mark.corners[None], placement)[0]
    if not np.isfinite(corners).all() or not cv2.isContourConvex(corners):
        return np.inf
    edges, own = corners - np.roll(corners, 1, axis=0), np.ptp(mark.corners, axis=0)
    stretch = np.hypot(*edges.T) / np.tile(own[::-1], 2)
    if np.hypot(*edges.T).max() < 24 or stretch.max() >= 1.7 * stretch.min():
        return np.inf
    most, least = np.linalg.svd([(edges[1] - edges[3]) / own[0], (edges[2] - edges[0]) / own[1]], compute_uv=False)
    return float(np.log(stretch.max() / stretch.min() * most / least))


def _slopes(image: Array) -> tuple[Array, Array]:
    return cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1)


def _agreement(view: View, likeness: Array) -> tuple[float, ...]:
    """How alike the two are in tone, in the direction of their edges, and in the edges of their worst sectors."""
    tone = float(
        np.nan_to_num(np.corrcoef(view.shape[view.near], likeness[view.near] + 1e-6 * view.shape[view.near])[0, 1])
    )
    (sx, sy), (lx, ly) = _slopes(view.shape), _slopes(likeness)
    own, seen = np.hypot(sx, sy), np.hypot(lx, ly)
    along = (sx * lx + sy * ly) / (own * np.maximum(seen, 0.35 * own) + 1e-6)
    agreed = np.maximum(along, 0) ** 3 * own
    cells = [cv2.resize(each, (_SECTORS, _SECTORS), interpolation=cv2.INTER_AREA).ravel() for each in (agreed, own)]
    edged = cells[1] > 0.25 * cells[1].mean()
    worst = np.sort(cells[0][edged] / cells[1][edged])[:3].mean()
    return tone, float(agreed.sum() / own.sum()), float(worst)
