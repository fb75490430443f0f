import shutil
import sys

import pytest

from workbench import Workbench


@pytest.fixture(scope="package")
def demo(tmp_path_factory, server):
    """The pack on its sample data, with the loopback models."""
    home = tmp_path_factory.mktemp("documents")
    Workbench.demo(home, packs=["documents"]).close()
    (home / "workbench.toml").write_text(server.toml)
    with Workbench(home) as wb:
        yield wb


@pytest.fixture(scope="package")
def own(tmp_path_factory):
    """The pack on the folder that ``data`` gives."""
    home = tmp_path_factory.mktemp("own")
    (home / "data").mkdir()
    serve = {"command": sys.executable, "args": ["-m", "workbench", "serve", "documents", "--data", str(home / "data")]}
    with Workbench(home, {"mcpServers": {"documents": serve}}) as wb:
        yield wb


@pytest.fixture
def data(own):
    """Empty at the start of each test."""
    shutil.rmtree(folder := own.home / "data")
    folder.mkdir()
    return folder
