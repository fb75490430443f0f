"""Recall, false alarms and CPU time of the logo detector, beside SIFT with RANSAC on the same scenes.

    python benchmarks/brand_logos.py --data DIR [DIR ...]

DIR holds logos/BRAND.png, the scenes, and labels.jsonl with a line a scene: image, brand (null for none), tier, and box
as left, top, right, bottom. A find counts when it names the brand and its box overlaps the label's by half. Each
folder is searched for its own marks, and the counts are added up. The baseline is slow, and sees every eleventh scene.
"""

import argparse
import json
import os
import time
from collections import Counter
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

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


def own_detector(logos):
    marks = [enrol(brand, image) for brand, image in logos.items()]
    return lambda image: detect(image, marks)


def measure(detector, folder, every):
    """Counts of scenes, of finds and of seconds. A wrong brand is one that is named in a scene with another's mark."""
    find = detector({path.stem: Image.open(path).convert("RGB") for path in sorted((folder / "logos").glob("*.png"))})
    counts = Counter()
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()[::every]):
        image = Image.open(folder / label["image"]).convert("RGB")
        start = time.process_time()
        matches = list(find(image))
        counts.update({"seconds": time.process_time() - start, "scenes": 1})
        own = [match["box"] for match in matches if match["brand"] == label["brand"]]
        outcomes = {"wrong brand" if label["brand"] else "false alarms": len(own) < len(matches)}
        if label["brand"]:
            outcomes[label["tier"]] = any(overlap(box, label["box"]) >= 0.5 for box in own)
        counts.update(outcomes.items())
    return counts


def show(name, counts):
    print(f"{name}: {counts['seconds'] / counts['scenes']:.2f} s an image", flush=True)
    for kind in sorted({key[0] for key in counts if isinstance(key, tuple)}):
        print(f"  {kind}: {rate(counts[kind, True], counts[kind, True] + counts[kind, False])}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    folders = parser.parse_args().data
    cv2.setNumThreads(1)
    counts = Counter()
    for folder in folders:
        show(f"detect_logo, {folder.name}", own := measure(own_detector, folder, 1))
        counts += own
    show("detect_logo, in all", counts)
    show("SIFT with RANSAC", sum((measure(sift_detector, folder, 11) for folder in folders), Counter()))


if __name__ == "__main__":
    main()
