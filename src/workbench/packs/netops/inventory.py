"""The operator's lists of devices and access points."""

from __future__ import annotations

import ipaddress
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import did_you_mean
from workbench.packs.netops.failures import DeviceError
from workbench.packs.netops.vendors import Vendor
from workbench.tables.read import Row, read_rows

MAX_DEVICES = 20_000

_LOCATION = ["area", "site", "位置", "区域", "地点"]
_DEVICE_COLUMNS = {
    "name": ["hostname", "device", "device name", "名称", "设备", "设备名", "设备名称"],
    "ip": ["device ip", "ip address", "address", "management ip", "IP地址", "管理IP", "管理地址"],
    "vendor": ["platform", "device type", "os", "厂商", "厂家"],
    "role": ["角色", "类型"],
    "location": _LOCATION,
    "host": ["connect to"],
    "snmp_port": ["SNMP端口"],
    "ssh_port": ["SSH端口"],
    "snmp_version": ["SNMP版本"],
    "snmp_context": [],
    "credentials": ["凭据"],
}
_ACCESS_POINT_COLUMNS = {
    "name": ["ap", "ap name", "access point", "名称", "AP名称"],
    "location": _LOCATION,
    "switch": ["交换机", "上联交换机"],
    "port": ["switch port", "端口"],
}
_ROLES = {
    "core": "core|核心",
    "distribution": "dist|aggreg|汇聚",
    "controller": "controller|wlc|^ac$|控制器",
    "router": "router|gateway|firewall|路由|网关|防火墙",
    "access": "access|接入",
}


@dataclass(frozen=True)
class Device:
    name: str
    ip: str
    vendor: str
    role: str
    location: str
    #: Where to connect: ``ip``, unless the device is behind a tunnel or a forwarded port.
    host: str
    #: A port of 0 says that the device does not offer the service.
    snmp_port: int
    ssh_port: int
    snmp_version: str
    snmp_context: str
    credentials: str

    def variable(self, key: str) -> str:
        return "_".join(filter(None, ["NETOPS", self.credentials.upper().replace("-", "_"), key]))

    def credential(self, key: str, default: str | None = None) -> str:
        """A credential from the environment. One with no default is required."""
        value = os.environ.get(self.variable(key)) or default
        if value is None:
            advice = f"Set {self.variable(key)} in this server's environment."
            raise DeviceError(self.name, "authentication_failed", advice)
        return value


@dataclass(frozen=True)
class AccessPoint:
    name: str
    location: str
    switch: str
    port: str


def read_devices(path: Path, vendors: dict[str, Vendor]) -> list[Device]:
    devices: dict[str, Device] = {}
    for row in read_rows(path, _DEVICE_COLUMNS, required=["ip", "vendor"]):
        device = _device(row, vendors)
        if devices.setdefault(device.name.casefold(), device) is not device:
            raise row.error(f'the name "{device.name}" is used twice')
        if len(devices) > MAX_DEVICES:
            raise row.error(f"the limit is {MAX_DEVICES:,} devices")
    return list(devices.values())


def read_access_points(path: Path) -> list[AccessPoint]:
    rows = read_rows(path, _ACCESS_POINT_COLUMNS, required=["name", "location"])
    return [AccessPoint(*(row.text(column) for column in _ACCESS_POINT_COLUMNS)) for row in rows if row.text("name")]


def _device(row: Row, vendors: dict[str, Vendor]) -> Device:
    try:
        ip = str(ipaddress.ip_address(_folded(row, "ip").replace("。", ".")))
    except ValueError:
        raise row.error(f'"{row.text("ip")[:60]}" is not an IP address') from None
    version = re.sub(r"^(snmp)?\s*v?|\.0$", "", _folded(row, "snmp_version")) or "2c"
    if version not in ("2", "2c", "3"):
        raise row.error(f'snmp_version is "{version[:20]}"; give 2c or 3')
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*|", row.text("credentials")):
        raise row.error("credentials names a set of environment variables, such as core; it is not a password")
    role = _folded(row, "role")
    return Device(
        name=row.text("name") or ip,
        ip=ip,
        vendor=_vendor(row, vendors),
        role=next((name for name, pattern in _ROLES.items() if re.search(pattern, role)), role or "access"),
        location=row.text("location"),
        host=row.text("host") or ip,
        snmp_port=_port(row, "snmp_port", 161),
        ssh_port=_port(row, "ssh_port", 22),
        snmp_version="3" if version == "3" else "2c",
        snmp_context=row.text("snmp_context"),
        credentials=row.text("credentials"),
    )


def _folded(row: Row, column: str) -> str:
    return unicodedata.normalize("NFKC", row.text(column)).casefold()


def _vendor(row: Row, vendors: dict[str, Vendor]) -> str:
    written = re.sub(r"[\s-]+", "_", _folded(row, "vendor"))
    for name, vendor in vendors.items():
        if written == name or written in vendor.aliases:
            return name
    known = ", ".join(vendors)
    raise row.error(f'no vendor "{written[:60]}".{did_you_mean(written, vendors)} The vendors are {known}')


def _port(row: Row, column: str, default: int) -> int:
    number = row.as_number(column)
    if number is not None and not (number.is_integer() and 0 <= number <= 65535):
        raise row.error(f"{column} is {number:g}; give 1 to 65535, or 0 for none")
    return default if number is None else int(number)
