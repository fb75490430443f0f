"""Regions of a picture that may be a mark or a piece of one: those that stand out by lightness or hue."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from workbench.packs.brand.logos.patches import Array, frames_of

_MOST_REGIONS = 1050
_SHORTEST_OUTLINE = 36
_JOIN = np.ones((3, 3), np.uint8)


def regions(picture: Array) -> Array:
    """Frames for an 8-bit YCrCb picture, the likeliest first. The weights were fitted to labelled scenes."""
    half = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # Pictures are stored with their hue at half size, and at that size a small word's letters run together.
    cuts = [(_by_hue(half), 2, True), (_by_lightness(half), 2, False), (_by_fine_lightness(picture), 1, False)]
    found = [
        (outline, (zoom, of_hue, len(outline), cv2.contourArea(outline), *cv2.boundingRect(outline)))
        for masks, zoom, of_hue in cuts
        for mask in masks
        for outline in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        if len(outline) * zoom >= _SHORTEST_OUTLINE
    ]
    facts = np.array([facts for _, facts in found]).reshape(-1, 8)
    zoom, of_hue, perimeter, area = facts[:, :4].T
    low, size = np.split(facts[:, 4:] * zoom[:, None], 2, axis=1)
    span, box = size.sum(axis=1), size.prod(axis=1)
    # Outlines with nearly the same box are one region, which is likelier the more cuts agree on it.
    coarseness = np.maximum(1, np.floor(np.log2(span)) - 4)[:, None]
    keys = np.hstack([coarseness, np.hstack([low, low + size]) // 2**coarseness]) @ 1024.0 ** np.arange(5)
    _, first, region = np.unique(keys, return_index=True, return_inverse=True)
    agreed = 1.4 * np.log1p(np.bincount(region, of_hue)) + 0.8 * np.log1p(np.bincount(region, 1 - of_hue))
    own = np.log(np.minimum(span, 130) * (area * zoom * zoom / box + 0.02)) + 0.6 * (zoom == 1)
    best = first[np.argsort(-agreed - own[first], kind="stable")]
    # A ragged outline is texture, and one round the whole picture is its background.
    best = best[((perimeter * zoom < 14 * span) & (box < 0.97 * picture[..., 0].size))[best]][:_MOST_REGIONS]
    return frames_of([found[at][0] for at in best], zoom[best])


def _by_hue(half: Array) -> Iterator[Array]:
    """A closed mask joins a word's letters, or a mark's pieces."""
    light, red, blue = cv2.split(half)
    for local in map(_against_surroundings, (red, blue)):
        faint = _either_side(local, 7)
        yield from (*faint, *map(_closed, (*faint, *_either_side(local, 18))))
    # Divided by lightness, a colour stays the same in shade.
    scale = 110 / (light.astype(np.float32) + 30)
    across, along = (red - np.float32(128)) * scale, (blue - np.float32(128)) * scale
    for one, other in ((1, 0), (0, 1), (0.7, 0.7), (0.7, -0.7)):
        hue, slanting = cv2.addWeighted(across, one, along, other, 128, dtype=cv2.CV_8U), one == 0.7
        for offset in (7, 34, 75) if slanting else (19, 52):
            yield from _either_side(hue, offset)
        for offset in () if slanting else (7, 34, 75):
            yield from map(_closed, _either_side(hue, offset))


def _by_lightness(half: Array) -> Iterator[Array]:
    light = cv2.extractChannel(half, 0)
    smooth = cv2.GaussianBlur(light, (3, 3), 0)
    yield from (_either_side(smooth, 0)[0], *_either_side(smooth, 50), *_either_side(smooth, 100))
    local = _against_surroundings(light)
    yield from (*map(_closed, _either_side(local, 14)), *_either_side(local, 30))
    # Thin strokes, whatever lies round them.
    for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT):
        yield _closed(cv2.threshold(cv2.morphologyEx(light, kind, np.ones((5, 5))), 30, 1, cv2.THRESH_BINARY)[1])
    edges = cv2.transform(cv2.morphologyEx(half, cv2.MORPH_GRADIENT, _JOIN[:2, :2]), np.array([[0.5, 1, 1]]))
    for level in (14, 40):
        yield cv2.threshold(edges, level, 1, cv2.THRESH_BINARY)[1]


def _by_fine_lightness(picture: Array) -> Iterator[Array]:
    light = cv2.GaussianBlur(cv2.extractChannel(picture, 0), (3, 3), 0)
    return iter((*_either_side(light, 25), *_either_side(light, 75)))


def _against_surroundings(channel: Array) -> Array:
    return cv2.addWeighted(channel, 1, cv2.blur(channel, (21, 21)), -1, 128)


def _either_side(channel: Array, offset: int) -> tuple[Array, Array]:
    above = cv2.threshold(channel, 128 + offset, 1, cv2.THRESH_BINARY)[1]
    return above, cv2.threshold(channel, 128 - offset, 1, cv2.THRESH_BINARY_INV)[1]


def _closed(mask: Array) -> Array:
    return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _JOIN)
