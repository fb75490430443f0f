"""Where a mark would be if a region were one of its parts. Many places are tried, each very cheaply."""

import cv2
import numpy as np

from workbench.packs.brand.logos.fitting import Fit
from workbench.packs.brand.logos.marks import SIDE, SPOTS, TURNS, Mark
from workbench.packs.brand.logos.patches import Array, Pyramid, describe

_REGIONS_A_PART = 5
_TRIED, _DESCRIBED, _KEPT = 240, 20, 6
#: The most that a view may be stretched one way against the other.
_STRETCH = 1.5
#: Lightness counts for less than hue, since shade changes it.
_CHANNELS = np.array([[0.5, 1, 1]], np.float32)


def guesses(pyramid: Pyramid, frames: Array, looks: Array, mark: Mark) -> list[Fit]:
    """The best few. Their scores can be compared with those of another mark."""
    placements, alike = _placements(frames, looks, mark, max(pyramid.levels[0].shape))
    if not len(alike):
        return []
    scores = 0.4 * alike + _inkiness(pyramid.levels[0], placements, mark)
    best = np.argsort(-scores)[:_DESCRIBED]
    placements = placements[best]
    scores = scores[best] + 0.5 * describe(pyramid, placements @ mark.whole) @ mark.whole_look
    # A plain mark resembles something everywhere, so a guess counts by how far it stands out from the mark's others.
    scores -= 0.5 * scores.min()
    return [Fit(mark, placements[at].astype(float), float(scores[at])) for at in np.argsort(-scores)[:_KEPT]]


def _placements(frames: Array, looks: Array, mark: Mark, longest: int) -> tuple[Array, Array]:
    """Each with how alike the region and the part look."""
    by_turn = (looks @ mark.looks.T).reshape(len(frames), -1, TURNS)
    turn = by_turn.argmax(axis=2)
    alike = np.take_along_axis(by_turn, turn[..., None], axis=2)[..., 0]
    alike *= _is_possible(frames[:, None], mark.inverse_frames[turn + TURNS * np.arange(turn.shape[1])], longest)
    # Each part has its own share of the guesses, or a plain one, which half the picture resembles, would take them all.
    ranked = np.argsort(-alike, axis=0)
    shares = [ranked[: _REGIONS_A_PART * (3 if part == 0 else 1), part] for part in range(alike.shape[1])]
    region, part = np.concatenate(shares), np.repeat(np.arange(len(shares)), list(map(len, shares)))
    # A ring or a bar looks the same in several turns, and only the rest of the mark can tell them apart.
    turns = by_turn[region, part]
    behind = turns.max(axis=1, keepdims=True) - turns
    inverse = mark.inverse_frames.reshape(-1, TURNS, 3, 3)[part]
    wanted = (behind < 0.15) & (turns > 0.2) & _is_possible(frames[region, None], inverse, longest)
    pair, turn = (each[np.argsort(behind[wanted])[:_TRIED]] for each in np.nonzero(wanted))
    return frames[region[pair]] @ inverse[pair, turn], turns[pair, turn]


def _is_possible(frames: Array, inverse: Array, longest: int) -> Array:
    # The product is written out, since numpy is slow at a great many tiny matrices.
    a, b, c, d = (
        frames[..., row, 0] * inverse[..., 0, column] + frames[..., row, 1] * inverse[..., 1, column]
        for row in (0, 1)
        for column in (0, 1)
    )
    area = a * d - b * c
    length = np.sqrt(area) * SIDE
    # For a map of determinant 1 with stretch s, the sum of its squared entries is s + 1/s.
    upright = (a * a + b * b + c * c + d * d) / area < _STRETCH + 1 / _STRETCH
    possible: Array = upright & (length > 26) & (length < 1.2 * longest)
    return possible


def _inkiness(image: Array, placements: Array, mark: Mark) -> Array:
    """How far the spots on the mark share one colour that the spots beside it lack, from about 0 to 1."""
    xs, ys = (np.ascontiguousarray(placements[:, axis] @ mark.spots, np.float32) for axis in (0, 1))
    colours = cv2.remap(image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    ink = np.sort(colours[:, :SPOTS:3], axis=1)[:, SPOTS // 6, None]
    distance = np.sqrt(cv2.transform(np.abs(colours - ink), _CHANNELS) + 4)
    on, off = distance[:, :SPOTS], distance[:, SPOTS:]
    apart = off.mean(axis=1) - on.mean(axis=1)
    # The correlation between a spot's distance from the ink and its being off the mark.
    inkiness: Array = apart / (2 * distance.std(axis=1) + 0.3)
    return inkiness
