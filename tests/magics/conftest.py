import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from workbench.magics.common import connected


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """A real IPython shell with the extension loaded, working in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    # A shell installs its own __main__, which would otherwise outlast the test.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    made = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), colors="nocolor")
    made.display_formatter.active_types = made.display_formatter.format_types
    made.run_line_magic("load_ext", "workbench")
    yield made
    while workbench := connected(made):
        workbench.close()
    InteractiveShell.clear_instance()
