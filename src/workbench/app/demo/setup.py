"""Laying out the demo's workspace."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import json5
from filelock import FileLock

from workbench import packs
from workbench.app.services import PathLike
from workbench.config.workspace import Workspace
from workbench.core.bundled import bundled
from workbench.core.errors import UsageError
from workbench.core.jsontext import Json, dumps
from workbench.packs import SAMPLE_CLOCK, Pack
from workbench.text.decode import read_text

_SETTINGS = """\
# The demo workspace. Every brand, device, person and document in it is invented.
timezone = "UTC"

[[schedule.evaluations]]
cases = "cases.jsonl"
selector = "lexical"
"""


def installed_packs() -> list[Pack]:
    return [pack for pack in map(packs.load, packs.NAMES) if pack.installed]


def data_folder(workspace: Workspace, pack: Pack) -> Path:
    return workspace.home / "data" / pack.name


def set_up(home: PathLike | None, names: Sequence[str] | None) -> tuple[Path, list[str]]:
    """Make or refresh the workspace. Returns its folder, and the servers that were not asked for."""
    workspace = Workspace.find(home or os.environ.get("WORKBENCH_DEMO_HOME") or "~/workbench-demo")
    wanted = installed_packs() if names is None else [packs.load(name) for name in names]
    for pack in wanted:
        pack.require()
    own_files = (workspace.servers_file, workspace.settings_file, workspace.probes_file, workspace.store_file)
    if any(path.exists() for path in own_files) and not workspace.is_demo:
        raise UsageError(f"{workspace.home} is a workspace of your own. Give the demo a new or empty folder.")

    state = workspace.state("demo")
    with FileLock(state / "setup.lock"):
        if not workspace.settings_file.exists():
            workspace.settings_file.write_text(_SETTINGS, encoding="utf-8")
        servers = _listed(workspace.servers_file)
        for pack in wanted:
            if not (marker := state / f"{pack.name}.ready").exists():
                _add(workspace, pack)
                marker.touch()
            # Written every time, as the interpreter may have moved; servers that the user added stay.
            servers.setdefault("mcpServers", {}).update(_servers(workspace, pack))
        fresh = state / "mcp.json"
        fresh.write_text(dumps(servers, indent=True) + "\n", encoding="utf-8")
        fresh.replace(workspace.servers_file)
    others = (pack for pack in map(packs.load, packs.NAMES) if pack not in wanted)
    return workspace.home, [name for pack in others for name in _servers(workspace, pack)]


def _listed(path: Path) -> Json:
    try:
        return dict(json5.loads(read_text(path, 2**20))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise UsageError(f"{path} is not a JSON object ({error}). Fix it, or delete it to start afresh.") from error


def _add(workspace: Workspace, pack: Pack) -> None:
    data = data_folder(workspace, pack)
    # Only the content is copied: the installed files may be read-only.
    for sample in (samples := bundled("data_samples") / pack.name).rglob("*"):
        if sample.is_file():
            (target := data / sample.relative_to(samples)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(sample, target)
    import_module(f"workbench.packs.{pack.name}.demo").prepare(data)
    (workspace.home / "cases").mkdir(exist_ok=True)
    for name in ("probes.yaml", "cases.jsonl"):
        if (source := pack.folder / name).exists():
            with (workspace.home / name).open("a", encoding="utf-8") as merged:
                merged.write(source.read_text("utf-8").rstrip() + "\n")
            if name == "cases.jsonl":
                shutil.copyfile(source, workspace.home / "cases" / f"{pack.name}.jsonl")


def _servers(workspace: Workspace, pack: Pack) -> Json:
    parts = {f"{pack.name}-{part}": [part] for part in pack.parts} or {pack.name: []}
    return {
        name: {
            "command": sys.executable,
            "args": ["-m", "workbench", "serve", pack.name, *part, "--data", str(data_folder(workspace, pack))],
            "env": {SAMPLE_CLOCK: "1", **pack.demo_env},
        }
        for name, part in parts.items()
    }
