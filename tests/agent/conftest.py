import pytest

from tests.support.servers.launch import HttpServer
from workbench import Workbench


@pytest.fixture(scope="session")
def _kit(tmp_path_factory):
    with HttpServer() as running:
        entry = {"type": "http", "url": running.url}
        with Workbench(tmp_path_factory.mktemp("kit"), {"mcpServers": {"kit": entry}}) as keeper:
            yield entry, keeper


@pytest.fixture
def kit(_kit):
    """The entry of one general server that the tests share, with its events forgotten."""
    entry, keeper = _kit
    assert keeper.call("events", {"forget": True}).ok
    return entry


@pytest.fixture
def bench(bench, request):
    return lambda servers=None, *more, **options: bench(
        {"kit": request.getfixturevalue("kit")} if servers is None else servers, *more, **options
    )
