"""Regions of a picture that may be a mark or a piece of one: those that stand out by lightness, hue or colour."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from workbench.packs.brand.logos.patches import Array, frame_of

_MOST_REGIONS = 1000
_FLAT_COLOURS = 14
_JOIN = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def regions(picture: Array) -> Array:
    """Frames for an 8-bit YCrCb picture. A region that many ways of cutting agree on comes first."""
    votes: dict[tuple[int, ...], list[Array]] = {}
    weights: dict[tuple[int, ...], float] = {}
    for mask, weight in _masks(picture):
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        for outline in [each for each in outlines if len(each) >= 36]:
            x, y, width, height = cv2.boundingRect(outline)
            # A ragged outline is texture, and one round the whole picture is its background.
            if len(outline) > 14 * (width + height) or width * height > 0.97 * mask.size:
                continue
            step = 2 ** max(1, (width + height).bit_length() - 5)
            key = (step, x // step, y // step, (x + width) // step, (y + height) // step)
            votes.setdefault(key, []).append(outline)
            weights[key] = weights.get(key, 0) + weight * (width + height) ** 0.5
    best = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_REGIONS]
    frames = (frame_of(votes[key][len(votes[key]) // 2]) for key in best)
    return np.array([frame for frame in frames if frame is not None], np.float32).reshape(-1, 3, 3)


def _masks(picture: Array) -> Iterator[tuple[Array, float]]:
    smooth = cv2.GaussianBlur(picture, (3, 3), 0)
    light, red, blue = cv2.split(smooth)
    for level in range(30, 240, 26):
        yield cv2.threshold(light, level, 1, cv2.THRESH_BINARY)[1], 1
    # Divided by lightness, a colour stays the same in shade.
    scale = 110 / (light.astype(np.float32) + 30)
    across, along = (red - np.float32(128)) * scale, (blue - np.float32(128)) * scale
    for one, other in ((1, 0), (0, 1), (0.7, 0.7), (0.7, -0.7)):
        hue = cv2.addWeighted(across, one, along, other, 128, dtype=cv2.CV_8U)
        for offset in (-75, -52, -34, -19, -7, 7, 19, 34, 52, 75):
            mask = cv2.threshold(hue, 128 + offset, 1, cv2.THRESH_BINARY if offset > 0 else cv2.THRESH_BINARY_INV)[1]
            if cv2.countNonZero(mask) > 40:
                yield mask, 2
                yield cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _JOIN), 2
    for colour in _flat_colours(smooth):
        margin = np.array([22, 16, 16])
        mask = cv2.inRange(smooth, colour - margin, colour + margin)
        yield mask, 2
        yield cv2.dilate(cv2.medianBlur(mask, 3), _JOIN), 1
        yield _joined(mask), 2


def _joined(mask: Array) -> Array:
    """With the wide gaps between a large mark's pieces closed."""
    return cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))


def _flat_colours(smooth: Array) -> list[Array]:
    """Colours that fill an area evenly, as print does and photographs seldom do."""
    spread = cv2.morphologyEx(smooth[..., 0], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    counts = cv2.calcHist([smooth], [0, 1, 2], (spread < 14).astype(np.uint8), [32] * 3, [0, 256] * 3).reshape(
        32, 32, 32
    )
    colours = []
    for _ in range(_FLAT_COLOURS):
        peak = np.array(np.unravel_index(counts.argmax(), counts.shape))
        if counts.max() < 12:
            break
        colours.append(peak * 8 + 4)
        counts[tuple(slice(max(0, at - reach), at + reach + 1) for at, reach in zip(peak, (3, 2, 2), strict=True))] = 0
    return colours
