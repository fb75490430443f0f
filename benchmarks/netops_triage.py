"""How often Wi-Fi triage names the true cause in the lab, beside blaming the latest alarm.

python benchmarks/netops_triage.py [--faults 45] [--healthy 20] [--first-seed 100]
"""

import argparse
import tempfile

from workbench import Workbench
from workbench.core.rates import rate
from workbench.packs.netops.lab.scenarios import scenario


def play(wb, seed, healthy):
    """Whether the triage was right, and whether the baseline was."""
    case = scenario(seed, healthy)
    wb.call("reset_lab", {"seed": seed})
    for kind, target, minutes in case.faults:
        wb.call("inject_lab_fault", {"fault": kind, "target": target, "minutes_ago": minutes})
    steps = wb.run("wifi-triage", {"area": case.area}).to_frame().query("ok")
    results = dict(zip(steps["tool"].str.split(".").str[-1], steps["result"], strict=True))
    said = results["diagnose_wifi"]
    right = (said["cause"], said["subject"] and said["subject"].split()[0]) == (case.cause, case.subject)
    if not right:
        print(f"seed {seed}: {case}, but the triage said: {said['summary']}")
    alarms = [alarm for alarm in results["query_alarms"]["alarms"] if alarm["open"]]
    latest = max(alarms, key=lambda alarm: alarm["last_time"], default={}).get("kind")
    return right, {"cpu_high": "device_overload"}.get(latest, latest) == case.cause


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=45)
    parser.add_argument("--healthy", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, Workbench.demo(home, packs=["netops"]) as wb:
        for label, count, healthy in (
            ("true cause", options.faults, False),
            ("no cause when healthy", options.healthy, True),
        ):
            outcomes = [play(wb, options.first_seed + 1000 * healthy + n, healthy) for n in range(count)]
            ours, baseline = (rate(sum(each), count) for each in zip(*outcomes, strict=True))
            print(f"{label}: triage {ours}; the area's latest open alarm {baseline}", flush=True)


if __name__ == "__main__":
    main()
