"""Traffic and loss, from two samples of a port's counters."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from workbench.core.jsontext import Json
from workbench.packs.netops import mibs
from workbench.packs.netops.inventory import Device

if TYPE_CHECKING:
    from workbench.packs.netops.snmp import Snmp

# Twelve counters a port: this many ports keep an answer inside one Ethernet frame.
_PORTS_A_REQUEST = 4
_SMALLEST_FRAME_BITS = 64 * 8


@dataclass(frozen=True)
class Sample:
    #: This machine's monotonic clock, and the device's in hundredths of a second.
    at: float
    ticks: int
    counters: dict[str, int]
    bits: int = 64


async def measure(snmp: Snmp, device: Device, ports: list[Json], seconds: float) -> list[Json]:
    """``ports``, each with its rates over ``seconds``."""
    indexes = [port["port_index"] for port in ports]
    first = await _sample(snmp, device, indexes, 64)
    narrow = [index for index in indexes if "in_octets" not in first[index].counters]
    first |= await _sample(snmp, device, narrow, 32)
    await asyncio.sleep(seconds if ports else 0)
    second = await _sample(snmp, device, [index for index in indexes if index not in narrow], 64)
    second |= await _sample(snmp, device, narrow, 32)
    return [port | rates(first[n], second[n], port["speed_mbps"]) for n, port in zip(indexes, ports, strict=True)]


async def _sample(snmp: Snmp, device: Device, indexes: list[int], bits: int) -> dict[int, Sample]:
    columns = (mibs.COUNTERS_64 if bits == 64 else mibs.COUNTERS_32) | mibs.LOSSES | {"reset": mibs.DISCONTINUITY}
    samples = {}
    for start in range(0, len(indexes), _PORTS_A_REQUEST):
        group = indexes[start : start + _PORTS_A_REQUEST]
        wanted = {f"{name}.{index}": f"{column}.{index}" for index in group for name, column in columns.items()}
        values = await snmp.get(device, wanted | {"ticks": mibs.UPTIME})
        for index in group:
            counters = {name: int(values[key]) for name in columns if (key := f"{name}.{index}") in values}
            samples[index] = Sample(time.monotonic(), int(values.get("ticks", 0)), counters, bits)
    return samples


def rates(first: Sample, second: Sample, speed_mbps: float | None) -> Json:
    """Rates between two samples, or under ``unmeasured`` why there are none."""
    waited = second.at - first.at
    elapsed = (second.ticks - first.ticks) % 2**32 / 100
    if second.ticks < first.ticks and elapsed > waited + 60:
        return {"unmeasured": "the device restarted between the samples"}
    # The device's clock is the better one, as it leaves out the time that answers spent queuing.
    seconds = elapsed if 0 < elapsed <= waited + 60 else waited
    if not {"in_octets", "out_octets"} <= first.counters.keys() & second.counters.keys():
        return {"unmeasured": "the port has no counters"}
    # A counter that fell has wrapped only if the line could have carried the difference; else it was cleared.
    capacity = (speed_mbps or 1e6) * 1e6 * (seconds + 10)
    grown = dict.fromkeys([*mibs.COUNTERS_64, *mibs.LOSSES], 0)
    cleared = first.counters.get("reset") != second.counters.get("reset")
    for name in grown.keys() & first.counters.keys() & second.counters.keys():
        before, after = first.counters[name], second.counters[name]
        grown[name] = (after - before) % 2 ** (32 if name in mibs.LOSSES else first.bits)
        cleared |= after < before and grown[name] * (8 if "octets" in name else _SMALLEST_FRAME_BITS) > capacity
    if cleared:
        return {"unmeasured": "the counters were cleared between the samples"}
    inbound, outbound = (grown[name] * 8 / seconds / 1e6 for name in ("in_octets", "out_octets"))
    errors, discards = grown["in_errors"] + grown["out_errors"], grown["in_discards"] + grown["out_discards"]
    packets = max(1, grown["in_packets"] + grown["out_packets"] + errors + discards)
    return {
        "in_mbps": round(inbound, 3),
        "out_mbps": round(outbound, 3),
        "utilisation_percent": round(100 * max(inbound, outbound) / speed_mbps, 1) if speed_mbps else None,
        "error_percent": round(100 * errors / packets, 3),
        "discard_percent": round(100 * discards / packets, 3),
        "loss_percent": round(100 * (errors + discards) / packets, 3),
        "seconds": round(seconds, 2),
        "counter_bits": first.bits,
    }
