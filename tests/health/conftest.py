from contextlib import ExitStack

import pytest

from tests.health.workspace import Shop


@pytest.fixture
def shop(tmp_path):
    """Opens a workspace on the shop server: ``shop("total", "stock", toml=...)``."""
    with ExitStack() as stack:
        yield lambda *tools, **options: stack.enter_context(Shop(tmp_path, tools, **options))
