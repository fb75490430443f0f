"""An enrolled mark: its shape, and the parts by which it can be recognised."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from PIL import Image

from workbench.core.errors import UsageError
from workbench.packs.brand.logos.patches import Array, Pyramid, describe, frame_of

#: Marks are kept with their longer side this long, inside a margin.
SIDE, MARGIN = 192, 48
TURNS = 36
#: How many spots are kept on the mark, and as many beside it.
SPOTS = 48
_MOST_PARTS = 7


@dataclass(frozen=True, eq=False)
class Mark:
    brand: str
    #: 1 on the mark and 0 off it.
    shape: Array
    #: A frame for each part in each turn, and what the mark looks like through it.
    frames: Array
    looks: Array
    #: The frame of the whole mark, and its look.
    whole: Array
    whole_look: Array
    #: Columns of x, y and 1: first the spots on the mark, then those beside it.
    spots: Array
    _blurs: dict[int, Array] = field(default_factory=dict)

    def blurred(self, sigma: float) -> Array:
        """The shape, blurred by about this much."""
        step = round(4 * np.log2(sigma))
        if step not in self._blurs:
            self._blurs[step] = cv2.GaussianBlur(self.shape, (0, 0), 2 ** (step / 4))
        return self._blurs[step]

    @cached_property
    def inverse_frames(self) -> Array:
        return np.linalg.inv(self.frames)

    @cached_property
    def corners(self) -> Array:
        right, bottom = self.shape.shape[1] - MARGIN, self.shape.shape[0] - MARGIN
        return np.array([[MARGIN, MARGIN], [right, MARGIN], [right, bottom], [MARGIN, bottom]], np.float32)


def enrol(brand: str, image: Image.Image) -> Mark:
    shape = _shape(brand, image)
    whole = frame_of(cv2.findNonZero((shape > 0.5).astype(np.uint8)))
    if whole is None:
        raise UsageError(f"The logo of {brand} is too thin to recognise.")
    angles = np.linspace(0, 2 * np.pi, TURNS, endpoint=False)
    turns = np.array([[[np.cos(a), -np.sin(a), 0], [np.sin(a), np.cos(a), 0], [0, 0, 1]] for a in angles], np.float32)
    frames = np.concatenate([part @ turns for part in _parts(shape, whole)])
    pyramid = Pyramid(np.dstack([shape * 128, shape * 0, shape * 0]))
    looks, whole_look = describe(pyramid, frames), describe(pyramid, whole[None])[0]
    return Mark(brand, shape, frames, looks, whole, whole_look, _spots(shape))


def _spots(shape: Array) -> Array:
    """Spread evenly, and clear of the edges, so that a placement a little off still gets most of them right."""
    inked = (shape > 0.5).astype(np.uint8)
    depth, gap = (cv2.distanceTransform(each, cv2.DIST_L2, 3) for each in (inked, 1 - inked))
    chosen = []
    for allowed in (depth >= min(6, np.median(depth[depth > 0])), (gap >= 3) & (gap <= 12)):
        points = np.argwhere(allowed)[:, ::-1]
        distance, at = np.full(len(points), np.inf), 0
        for _ in range(SPOTS):
            chosen.append([*points[at], 1])
            distance = np.minimum(distance, np.hypot(*(points - points[at]).T))
            at = int(distance.argmax())
    return np.array(chosen, np.float32).T


def _shape(brand: str, image: Image.Image) -> Array:
    """What stands out from the background: from white, where that is transparent, unless the mark is white."""
    image = image.copy()
    image.thumbnail((1024, 1024))
    pixels = np.asarray(image.convert("RGBA"), np.float32)
    colour, alpha = pixels[..., :3], pixels[..., 3] / 255
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    background = np.median(border[:, :3], axis=0) if alpha.min() > 0.5 else 255
    ink = np.abs(colour - background).max(axis=2) * alpha
    if alpha.min() <= 0.5 and (ink > 60).sum() < 0.2 * alpha.sum():
        ink = alpha * 255
    inked = (ink > min(60, max(15, ink.max() / 2))).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(inked)
    if min(width, height) < 4:
        raise UsageError(f"The logo of {brand} is blank. Save the mark on a plain or transparent background.")
    shape = np.minimum(ink / np.percentile(ink[inked > 0], 25), 1)[y : y + height, x : x + width].astype(np.float32)
    scale = SIDE / max(width, height)
    size = max(2, round(width * scale)), max(2, round(height * scale))
    resized = cv2.resize(shape, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    return np.pad(np.clip(resized, 0, 1), MARGIN).astype(np.float32)


def _parts(shape: Array, whole: Array) -> list[Array]:
    """The whole, then its largest pieces and holes, also as they run together when the mark is small."""
    found = []
    for blur, level in ((0.5, 0.5), (2.5, 0.3)):
        mask = (cv2.GaussianBlur(shape, (0, 0), blur) > level).astype(np.uint8)
        outlines, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        found += [frame for outline in outlines if (frame := frame_of(outline)) is not None]
    parts = [whole]
    for frame in sorted(found, key=lambda frame: -np.linalg.det(frame)):
        size = np.sqrt(np.linalg.det(frame))
        if size > 0.12 * np.sqrt(np.linalg.det(whole)) and all(np.abs(frame - p).max() > 0.15 * size for p in parts):
            parts.append(frame)
    return parts[:_MOST_PARTS]
