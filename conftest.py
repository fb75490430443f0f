"""Each notebook under test runs in a demo workspace of its own, as on a newcomer's machine."""

import tempfile

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    if item.path.suffix != ".ipynb":
        return (yield)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_DEMO_HOME", f"{folder}/demo")
        patch.setenv("WORKBENCH_HOME", f"{folder}/home")
        return (yield)
