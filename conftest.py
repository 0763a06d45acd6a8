"""Settings for the whole test run: no network, lessons under nbval, and what a skip means."""

import importlib
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import nbval.plugin
import pytest
from hypothesis import HealthCheck, settings
from nbval.kernel import RunningKernel

import mrlab as mr
from mrlab.datasets.fetch import data_folder
from mrlab.datasets.registry import data_sets
from mrlab.views.stored import MIME_TYPE
from scripts.working_folder import working_folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def has_real_data():
    return all(file.is_in(data_folder()) for entry in data_sets().values() for file in entry.files)


class KernelInWorkingFolder(RunningKernel):
    """nbval would run a lesson in notebooks/, where the files that it writes would stay."""

    def __init__(self, kernel_name, cwd, **options):
        self.cleanup = ExitStack()
        folder = self.cleanup.enter_context(working_folder())
        super().__init__(kernel_name, cwd=str(folder), **options)

    def stop(self):
        with self.cleanup:
            super().stop()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails")
    parser.addoption("--all", action="store_true", help="also the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    """Slow tests go first, so that the others fill the time beside them."""
    slow = [item for item in items if item.get_closest_marker("slow")]
    others = [item for item in items if not item.get_closest_marker("slow")]
    items[:] = slow + others if config.getoption("--all") else others


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # Kernels inherit these. Stand-ins go to a folder of the test run, not to the user's cache.
    os.environ["MRLAB_DATA"] = str(data_folder())
    os.environ["MRLAB_OFFLINE"] = "1"
    os.environ["MRLAB_SKIP_SPARK"] = "1"  # Spark starts slowly, so one slow test runs its lesson
    os.environ.pop("MRLAB_MIRROR", None)
    os.environ.pop("TQDM_DISABLE", None)  # as a worker of pytest-xdist inherits it
    importlib.import_module("tqdm")  # it reads the next variable once, and this process wants bars
    os.environ["TQDM_DISABLE"] = "1"  # on a slow machine, a lesson would get one more output
    os.environ["MRLAB_CACHE"] = cache = tempfile.mkdtemp(prefix="test-cache-")
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    # The stored outputs come from real data. Without it, lessons are run for errors only.
    config.option.nbval = has_real_data()
    config.option.nbval_lax = not config.option.nbval
    config.option.nbval_current_env = True
    config.option.nbval_cell_timeout = 60
    nbval.plugin.RunningKernel = KernelInWorkingFolder


def pytest_collectstart(collector):
    """The committed lessons keep only the picture of each view, so nbval compares only that."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += (MIME_TYPE,)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Skipped under --no-skips: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    if not has_real_data():
        pytest.skip("needs the real data: run `mrlab data fetch`, or set MRLAB_DATA")
    return Path(os.environ["MRLAB_DATA"])


@pytest.fixture(autouse=True)
def _data_for_doctests(request):
    if request.node.nodeid.startswith("mrlab/datasets/__init__.py"):
        request.getfixturevalue("real_data")


@pytest.fixture
def temporary_files(tmp_path_factory, monkeypatch):
    """The folder where the engine keeps its temporary files in this test."""
    folder = tmp_path_factory.mktemp("engine")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def word_count():
    def words(offset, line):
        for word in line.split():
            yield word, 1

    def total(word, counts):
        yield word, sum(counts)

    return mr.Job(mapper=words, combiner=total, reducer=total)
