"""One brand server, on a copy of the samples, serves every test here."""

import pytest

from workbench import Workbench
from workbench.app.demo.setup import set_up


@pytest.fixture(scope="package")
def wb(tmp_path_factory, server):
    home, _ = set_up(tmp_path_factory.mktemp("brand"), ["brand"])
    (home / "workbench.toml").write_text(server.toml)
    with Workbench(home) as workbench:
        yield workbench


@pytest.fixture
def data(wb):
    """The data folder. Its rules and brands are put back afterwards."""
    folder = wb.home / "data" / "brand"
    kept = {path: path.read_bytes() for path in (folder / "rules.yaml", folder / "brands.csv")}
    yield folder
    (folder / "alerts.yaml").unlink(missing_ok=True)
    for path, content in kept.items():
        path.write_bytes(content)


@pytest.fixture
def call(wb):
    def result(tool, **arguments):
        step = wb.call(f"brand.{tool}", arguments)
        assert step.ok, step.error
        return step.result

    return result
