import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from workbench.packs.brand.logos.detector import detect
from workbench.packs.brand.logos.marks import enrol


def word(text, size=(400, 90)):
    shape = Image.new("L", size)
    font = ImageFont.load_default(70)
    ImageDraw.Draw(shape).text((size[0] / 2, size[1] / 2), text, 255, font, "mm", stroke_width=3)
    return shape


def badge(text):
    shape = word(text, (220, 220))
    ImageDraw.Draw(shape).ellipse((4, 4, 215, 215), outline=255, width=12)
    return shape


def scene(*placed):
    """Shapes on a texture, each with its colour and the places of its four corners."""
    texture = cv2.resize(np.random.default_rng(1).uniform(70, 170, (50, 50)), (320, 320), interpolation=cv2.INTER_CUBIC)
    pixels = np.dstack([texture] * 3)
    for shape, colour, corners in placed:
        width, height = shape.size
        warp = cv2.getPerspectiveTransform(
            np.float32([[0, 0], [width, 0], [width, height], [0, height]]), np.float32(corners)
        )
        alpha = cv2.warpPerspective(cv2.blur(np.asarray(shape), (3, 3)), warp, (320, 320))[..., None] / 255
        pixels += alpha * (colour - pixels)
    return Image.fromarray(pixels.astype(np.uint8))


def square(left, top, side):
    return [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]


@pytest.fixture(scope="module")
def found():
    shapes = {"Quorvia": word("QUORVIA"), "Zek": badge("ZEK")}
    marks = [enrol(brand, shape) for brand, shape in shapes.items()]
    return lambda image: sorted(
        (each["brand"], *np.add(each["box"][:2], np.divide(each["box"][2:], 2))) for each in detect(image, marks)
    )


@pytest.mark.parametrize(
    "corners",
    [
        pytest.param([[122, 162], [194, 142], [198, 158], [126, 178]], id="small"),
        pytest.param([[70, 128], [268, 142], [246, 186], [52, 180]], id="slanted"),
        pytest.param([[250, 180], [70, 180], [70, 140], [250, 140]], id="upside down"),
    ],
)
def test_a_spotted_word_is_found_on_a_texture(found, corners):
    image = scene((word("QUORVIA"), (230, 40, 160), corners))
    ImageDraw.Draw(image).ellipse((150, 152, 156, 158), "yellow")
    assert found(image) == [("Quorvia", pytest.approx(160, abs=6), pytest.approx(160, abs=6))]


def test_each_copy_is_found_and_a_badge_with_other_letters_is_not(found):
    image = scene(
        (badge("ZEK"), (255, 255, 255), square(20, 20, 120)),
        (badge("ZEK"), (20, 20, 200), square(220, 60, 60)),
        (badge("OWL"), (255, 255, 255), square(100, 180, 120)),
    )
    assert found(image) == [("Zek", *[pytest.approx(at, abs=6) for at in centre]) for centre in ((80, 80), (250, 90))]


@pytest.mark.filterwarnings("error")
def test_a_hairline_mark_or_a_sliver_of_a_picture_does_no_harm():
    ring = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(ring).ellipse((5, 5, 195, 195), outline="black")
    marks = [enrol("Ring", ring)]
    assert detect(scene(), marks) == detect(scene().resize((900, 13)), marks) == []
