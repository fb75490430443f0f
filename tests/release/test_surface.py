"""What is public, a line a name. A line may be added, but never changed or removed."""

import inspect
import os
from importlib import import_module
from pathlib import Path

import nbformat

import workbench
from workbench import Workbench, packs
from workbench.cli.main import main
from workbench.core.bundled import bundled
from workbench.reports.template import Template

PINNED = Path(__file__).with_name("surface.txt")
FRAMES = ("steps", "traces", "findings", "approvals", "rollouts")


def python_names(folder):
    yield from (f"workbench.{name}" for name in workbench.__all__)
    for name in (name for name in dir(Workbench) if name[0] != "_" or name == "__init__"):
        member = inspect.getattr_static(Workbench, name)
        if isinstance(member, property):
            yield f"Workbench.{name}"
        elif inspect.isroutine(getattr(Workbench, name)) and inspect.isfunction(getattr(member, "__func__", member)):
            for place, each in enumerate(inspect.signature(getattr(Workbench, name)).parameters.values()):
                yield f"Workbench.{name} {each.name}" + f" #{place}" * (each.kind == each.POSITIONAL_OR_KEYWORD)
    with Workbench(folder) as wb:
        frames = {name: getattr(wb, name)() for name in FRAMES} | {"servers": wb.servers, "tools": wb.tools.to_frame()}
        yield from (f"column {name}.{column}" for name, frame in frames.items() for column in frame.columns)


def commands(group=main, path="workbench"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from (f"{path} {name} {option}" for each in command.params for option in each.opts)
        yield from commands(command, f"{path} {name}") if hasattr(command, "list_commands") else ()


def pack_tools(folder):
    for pack in map(packs.load, packs.NAMES):
        yield from (f"skill {pack.name}.{path.stem}" for path in pack.folder.glob("skills/*.yaml"))
        for part in pack.parts or [None]:
            (data := folder / pack.name).mkdir(exist_ok=True)
            for tool in (
                import_module(f"workbench.packs.{pack.name}.server").build(data, part)._tool_manager.list_tools()
            ):
                yield f"tool {pack.name}.{tool.name}"
                for name in tool.parameters["properties"]:
                    required = name in tool.parameters.get("required", ())
                    yield f"tool {pack.name}.{tool.name} {name}" + " (required)" * required


def report_parameters():
    for template in map(Template, (bundled("notebooks") / "reports").glob("*.ipynb")):
        yield from (f"report {template.name} {name}" for name in template.parameters)


def test_the_public_surface_is_as_pinned(tmp_path):
    now = sorted({*python_names(tmp_path), *commands(), *pack_tools(tmp_path), *report_parameters()})
    if os.environ.get("UPDATE_SURFACE"):
        PINNED.write_text("\n".join(now) + "\n", encoding="utf-8")
    assert now == PINNED.read_text("utf-8").splitlines()


def test_notebooks_are_saved_without_outputs():
    for path in bundled("notebooks").rglob("[!.]*.ipynb"):
        if ".ipynb_checkpoints" not in path.parts:
            assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells), path.name
