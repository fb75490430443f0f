"""A device's identity, load and ports."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from workbench.core.jsontext import Json
from workbench.packs.netops import mibs, vendors
from workbench.packs.netops.failures import DeviceError
from workbench.packs.netops.inventory import Device
from workbench.packs.netops.portnames import same_port

if TYPE_CHECKING:
    from workbench.packs.netops.snmp import Snmp


def identity(device: Device) -> Json:
    return {"device": device.name, "device_ip": device.ip, "role": device.role, "location": device.location}


async def read_system(snmp: Snmp, device: Device) -> Json:
    system = await snmp.get(device, mibs.SYSTEM)
    if "ticks" not in system:
        raise DeviceError(device.name, "no_data", "It answers, but its SNMP view hides the system group.")
    # sysUpTime starts again after 497 days; the engine's clock does not.
    seconds, engine = int(system["ticks"]) // 100, int(system.get("engine_seconds", 0))
    return {
        "hostname": system.get("hostname"),
        "description": " ".join(str(system.get("description", "")).split()),
        "uptime_seconds": engine if engine > 2**32 // 100 else seconds,
        "interfaces": system.get("interfaces"),
    }


async def read_load(snmp: Snmp, device: Device, where: vendors.Snmp) -> Json:
    """CPU and memory in percent, of the busiest board; None for what the device does not say."""
    columns = where.model_dump(exclude={"memory_row"}, exclude_none=True)
    table = {
        index: {name: number for name, value in row.items() if (number := _number(value)) is not None}
        for index, row in (await snmp.walk(device, columns, rows=2)).items()
    }
    cpu = [int(row["cpu_percent"]) for row in table.values() if "cpu_percent" in row]
    memory: list[float] = []
    for index, row in table.items():
        if where.memory_row not in (None, ".".join(map(str, index))):
            continue
        free = int(row.get("memory_free", 0))
        total = int(row.get("memory_total", 0)) or int(row.get("memory_used", 0)) + free
        if "memory_percent" in row:
            memory.append(int(row["memory_percent"]))
        elif total and "memory_free" in row:
            memory.append(round(100 * (total - free) / total, 1))
    return {"cpu_percent": max(cpu, default=None), "memory_percent": max(memory, default=None)}


async def read_ports(snmp: Snmp, device: Device, count: int | None = None, detail: bool = True) -> list[Json]:
    columns = mibs.PORT_STATE | (mibs.PORT_DETAIL if detail else {})
    table = await snmp.walk(device, columns, rows=count or 1000)
    return [_port(index[0], row) for index, row in table.items()]


async def read_port(snmp: Snmp, device: Device, wanted: int | str) -> Json:
    """One port, by interface index or by name."""
    if isinstance(wanted, int) or (wanted.isascii() and wanted.isdigit()):
        index = int(wanted)
    else:
        ports = await read_ports(snmp, device, detail=False)
        index = next((port["port_index"] for port in ports if same_port(port["name"], wanted)), 0)
    columns = mibs.PORT_STATE | mibs.PORT_DETAIL | mibs.PORT_EXTRA | mibs.LOSSES
    oids = {name: f"{column}.{index}" for name, column in columns.items()}
    row = await snmp.get(device, oids | {"ticks": mibs.UPTIME}) if 0 < index < 2**31 else {}
    if "oper" not in row:
        ports = await read_ports(snmp, device, detail=False)
        listed = ", ".join(f"{port['port_index']} ({port['name']})" for port in ports[:60])
        raise DeviceError(device.name, "no_data", f"It has no port {wanted!r}. Its ports: {listed or 'none'}.")
    since = (int(row.get("ticks", 0)) - int(row.get("changed_ticks", 0))) % 2**32 // 100
    return _port(index, row) | {"seconds_in_state": since} | {name: row.get(name) for name in mibs.LOSSES}


def _number(value: int | str) -> float | None:
    """Some makes give a load as text, such as "23.5 %" or "N/A"."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?%?", str(value))
    return float(found[1]) if found else None


def _port(index: int, row: Json) -> Json:
    return {
        "port_index": index,
        "name": str(row.get("name", index)),
        "description": row.get("description", ""),
        "admin_status": mibs.STATES.get(row.get("admin", 4), "unknown"),
        "oper_status": mibs.STATES.get(row.get("oper", 4), "unknown"),
        "speed_mbps": row.get("speed_mbps") or row.get("speed_bps", 0) / 1e6 or None,
    }
