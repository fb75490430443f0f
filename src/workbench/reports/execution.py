"""Running a notebook through papermill, in memory, so that a secret among its parameters never reaches the disk."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from markupsafe import escape
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, from_dict
from papermill.engines import papermill_engines
from papermill.exceptions import PapermillExecutionError
from papermill.execute import raise_for_execution_errors, remove_error_markers
from papermill.parameterize import parameterize_notebook

from workbench.config.redaction import SECRETS_VARIABLE
from workbench.core.jsontext import Json, dumps
from workbench.text.redact import Redactor

# Much of a report's time is imports, and at Python's default threshold a third of that is garbage collection.
_KERNEL = "import gc, runpy; gc.set_threshold(100_000); runpy.run_module('ipykernel_launcher', run_name='__main__')"


def execute(
    notebook: NotebookNode, parameters: Json, home: Path, redactor: Redactor, cell_seconds: int
) -> tuple[NotebookNode, str | None]:
    """The executed notebook without its secrets, and why it failed if it did."""
    secrets = _secrets(parameters, redactor.value(parameters))
    spellings = [spelled for secret in secrets for spelled in (secret, repr(secret)[1:-1], str(escape(secret)))]
    redactor.add_secrets([*spellings, *(secret.encode("unicode_escape").decode() for secret in secrets)])
    environment = {"WORKBENCH_HOME": str(home), "PLOTLY_RENDERER": "plotly_mimetype", SECRETS_VARIABLE: dumps(secrets)}

    notebook = parameterize_notebook(_prepared(notebook), parameters, kernel_name="python3", language="python")
    problem = None
    try:
        papermill_engines.execute_notebook_with_engine(
            None,
            notebook,
            kernel_name="python3",
            progress_bar=False,
            execution_timeout=cell_seconds,
            kernel_manager_class=_kernel_of_this_interpreter(environment),
            resources={"metadata": {"path": str(home)}},
        )
        raise_for_execution_errors(notebook, None)
    except PapermillExecutionError as error:
        problem = f"Cell {error.exec_count} raised {error.ename}: {error.evalue}"
    except CellTimeoutError:
        problem = f"A cell ran for more than {cell_seconds} s ([reports] cell_seconds)."
    except DeadKernelError:
        problem = "The kernel died."
    return from_dict(_scrubbed(notebook, redactor)), problem and redactor.text(problem)


def _prepared(notebook: NotebookNode) -> NotebookNode:
    notebook.metadata.papermill = {"parameters": {}, "environment_variables": {}}
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for cell in notebook.cells:
        cell.metadata.setdefault("tags", [])
        cell.metadata.papermill = {}
    cleared: NotebookNode = remove_error_markers(notebook)
    return cleared


def _kernel_of_this_interpreter(environment: dict[str, str]) -> type[AsyncKernelManager]:
    """The kernel that is installed as "python3" may belong to an environment without the workbench."""
    command = [sys.executable, "-c", _KERNEL, "-f", "{connection_file}"]

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self._kernel_spec = KernelSpec(argv=[*command, "--HistoryManager.enabled=False"], language="python")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await self._async_start_kernel(**options, env=os.environ | environment, stderr=subprocess.DEVNULL)

    return Manager


def _secrets(given: Any, redacted: Any) -> list[str]:
    """The strings that the store would not keep as they are."""
    if isinstance(given, dict | list | tuple):
        values = [list(each.values()) if isinstance(each, dict) else each for each in (given, redacted)]
        return [secret for pair in zip(*values, strict=False) for secret in _secrets(*pair)]
    return [given] if isinstance(given, str) and given != redacted else []


def _scrubbed(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(field, redactor) for key, field in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(item, redactor) for item in value]
    return redactor.secrets_only(value) if isinstance(value, str) else value
