"""Recall, false alarms and CPU time of the logo detector, beside SIFT with RANSAC on the same scenes.

    python benchmarks/brand_logos.py --data DIR

DIR holds logos/BRAND.png, the scenes, and labels.jsonl with a line a scene: image, brand (null for none), tier, and box
as left, top, right, bottom. A find counts when it names the brand and its box overlaps the label's by half.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from workbench.core.rates import rate
from workbench.packs.brand.logos.detector import detect
from workbench.packs.brand.logos.marks import enrol


def overlap(box, label):
    x, y, width, height = box
    shared = max(0, min(x + width, label[2]) - max(x, label[0])) * max(0, min(y + height, label[3]) - max(y, label[1]))
    return shared / (width * height + (label[2] - label[0]) * (label[3] - label[1]) - shared)


def sift_detector(logos):
    """Each mark is enrolled dark on light, and light on dark."""
    sift, matcher = cv2.SIFT_create(), cv2.BFMatcher()
    greys = {brand: np.asarray(image.convert("L")) for brand, image in logos.items()}
    marks = [
        (brand, *sift.detectAndCompute(each, None)) for brand, grey in greys.items() for each in (grey, 255 - grey)
    ]

    def find(image):
        points, described = sift.detectAndCompute(np.asarray(image.convert("L")), None)
        for brand, own, own_described in marks:
            pairs = matcher.knnMatch(own_described, described, k=2) if own else ()
            good = [best for best, second in pairs if best.distance < 0.75 * second.distance]
            if len(good) >= 6:
                source = np.float32([own[match.queryIdx].pt for match in good])
                target = np.float32([points[match.trainIdx].pt for match in good])
                warp, inliers = cv2.findHomography(source, target, cv2.RANSAC, 4)
                if warp is not None and len(np.unique(target[inliers.ravel() > 0], axis=0)) >= 6:
                    ink = cv2.findNonZero((greys[brand] < 128).astype(np.uint8)).astype(np.float32).reshape(1, -1, 2)
                    yield {"brand": brand, "box": cv2.boundingRect(cv2.perspectiveTransform(ink, warp))}

    return find


def measure(name, find, folder, labels):
    found, total, alarms, spent = Counter(), Counter(), 0, 0.0
    for label in labels:
        image = Image.open(folder / label["image"]).convert("RGB")
        start = time.process_time()
        matches = list(find(image))
        spent += time.process_time() - start
        total[label["tier"]] += 1
        if label["brand"] is None:
            alarms += bool(matches)
        else:
            own = (match["box"] for match in matches if match["brand"] == label["brand"])
            found[label["tier"]] += any(overlap(box, label["box"]) >= 0.5 for box in own)
    print(f"{name}: {spent / len(labels):.2f} s an image; false alarms {rate(alarms, total.pop('negative', 0))}")
    for tier, count in total.items():
        print(f"  {tier}: {rate(found[tier], count)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    folder = parser.parse_args().data
    cv2.setNumThreads(1)
    logos = {path.stem: Image.open(path).convert("RGB") for path in sorted((folder / "logos").glob("*.png"))}
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    marks = [enrol(brand, image) for brand, image in logos.items()]
    measure(f"detect_logo, {len(marks)} marks", lambda image: detect(image, marks), folder, labels)
    measure("SIFT with RANSAC", sift_detector(logos), folder, labels)


if __name__ == "__main__":
    main()
