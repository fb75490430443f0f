"""How tests are shared among processes, and where notebooks run."""

import os
import signal
import tempfile

import pytest

pytest_plugins = ["tests.support.stores"]

# The tests already fill every core, and idle BLAS threads would spin against them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# A shell makes a background job ignore interrupts, and the tests of interrupts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

#: The quick tier: what needs no browser, wheel, cluster or notebook, and starts few servers.
_QUICK = (
    *("cli/", "core/", "notify/", "tables/", "text/", "ui/", "evals/test_scoring", "evals/test_statistics"),
    *("evals/test_case_files", "evals/test_running", "models/test_providers", "models/test_toolset"),
    *("agent/test_provenance", "health/test_drift", "health/test_maps", "health/test_probes", "gateway/test_redaction"),
    *("packs/brand/test_names", "packs/netops/test_alarms", "packs/netops/test_impact", "release/test_surface"),
    *("exchange/test_importing", "problems/test_checks", "reports/test_conversations", "store/test_chain"),
)
_LONGEST = ("browser", "release", "cluster", "notebooks")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the quick tier.")
    parser.addoption("--store", choices=["postgres"], help="Open every workspace of the test process on this store.")


def pytest_ignore_collect(collection_path, config):
    name = collection_path.relative_to(config.rootpath).as_posix()
    is_test = collection_path.is_file() and collection_path.name != "conftest.py"
    return (config.option.quick and is_test and not name.removeprefix("tests/").startswith(_QUICK)) or None


def pytest_configure(config):
    config.option.loadscopereorder = False


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests share their servers, and all browser tests one JupyterLab. The longest start first."""
    items.sort(key=lambda item: (*_LONGEST, item.path.parent.name).index(item.path.parent.name))
    for item in items:
        shared = item.path.parent if item.path.parent.name == "browser" else item.path
        item.add_marker(pytest.mark.xdist_group(shared.relative_to(config.rootpath).as_posix()))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Each notebook runs in a demo workspace of its own, as on a newcomer's machine."""
    if item.path.suffix != ".ipynb":
        return (yield)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_DEMO_HOME", f"{folder}/demo")
        patch.setenv("WORKBENCH_HOME", f"{folder}/home")
        return (yield)
