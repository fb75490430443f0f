"""Finding a report's notebook, and the parameters that it takes."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import nbformat

from workbench.core.bundled import bundled
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import loads
from workbench.core.period import Unit
from workbench.text.decode import read_text

MAX_NOTEBOOK_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Template:
    path: Path

    @classmethod
    def find(cls, wanted: str | os.PathLike[str], home: Path) -> Template:
        """A notebook's path, or the name of one in the workspace's ``notebooks/reports`` or else the bundled one."""
        text = os.fspath(wanted)
        if text.lower().endswith(".ipynb"):
            for path in (Path(text).expanduser(), home / text):
                if path.is_file():
                    return cls(path.resolve())
            raise UsageError(f"There is no notebook {text}.")
        folders = (bundled("notebooks") / "reports", home / "notebooks" / "reports")
        known = {cls(path).name: path for folder in folders for path in sorted(folder.glob("*.ipynb"))}
        name = text.replace("_", "-")
        if name not in known:
            raise UsageError(f'No report "{text}".{did_you_mean(name, known)} There are: {", ".join(known)}.')
        return cls(known[name])

    @property
    def name(self) -> str:
        return self.path.stem.replace("_", "-")

    def read(self) -> nbformat.NotebookNode:
        try:
            notebook: nbformat.NotebookNode = nbformat.reads(read_text(self.path, MAX_NOTEBOOK_BYTES), 4)
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise UsageError(f"{self.path.name} is not a notebook: {str(error)[:200]}") from error
        return notebook

    @cached_property
    def parameters(self) -> list[str]:
        """The names that the cell tagged ``parameters`` assigns."""
        from IPython.core.inputtransformer2 import TransformerManager

        source = next((cell.source for cell in self.read().cells if "parameters" in cell.metadata.get("tags", ())), "")
        try:
            tree = ast.parse(TransformerManager().transform_cell(source))
        except SyntaxError as error:
            raise UsageError(f"{self.path.name}: its parameters cell is not valid Python: {error.msg}.") from error
        return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]

    @property
    def unit(self) -> Unit | None:
        """The period that it covers, if any."""
        if "day" in self.parameters:
            return "day"
        return "week" if {"week", "since"} & set(self.parameters) else None

    def refuse_unknown(self, names: list[str]) -> None:
        for name in names:
            if name not in self.parameters and name != self.unit:
                known = (
                    f"It takes: {', '.join(self.parameters)}." if self.parameters else 'No cell is tagged "parameters".'
                )
                raise UsageError(f'{self.name} has no parameter "{name}".{did_you_mean(name, self.parameters)} {known}')


def typed(pairs: Iterable[Sequence[str]]) -> dict[str, Any]:
    """Parameters as typed on a line: a value that is JSON, such as 5 or true, is read as that; any other is text."""
    given: dict[str, Any] = {}
    for name, text in pairs:
        try:
            given[name] = loads(text)
        except ValueError:
            given[name] = text
    return given
