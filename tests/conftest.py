import gc
import os

import coverage
import pytest
from box import Box
from gate import Gate
from hypothesis import HealthCheck, settings
from warm import WarmStarter, lasting, take_coverage_settings

from scorecard.measures.worker import answer

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# By default, the collector would walk the thousands of collected tests over and over.
gc.set_threshold(200_000)


def pytest_addoption(parser):
    parser.addoption("--cold", action="store_true", help="start every command in a new interpreter")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Some tests only wait, for a timeout or for the disk."""
    return (os.cpu_count() or 1) + 1


def pytest_sessionfinish():
    """Makes pytest's last collection of garbage early.

    A worker that has reported its end gets five seconds to exit, and execnet then interrupts it. On a busy machine,
    that collection can take longer.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def warm_starts(request, tmp_path_factory):
    # Where the hook keeps what it has said.
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    # The tests of recall hold whether or not the extra is installed. Its own tests turn it on.
    os.environ["SCORECARD_MEANING"] = "off"
    coverage_settings = take_coverage_settings()
    if not request.config.getoption("cold") and hasattr(os, "fork"):
        Box.warm = WarmStarter(coverage_settings)
        request.addfinalizer(Box.warm.close)


@pytest.fixture(autouse=True)
def environment_restored():
    """Dask, for one, sets variables for good. Every later command would then start in a new interpreter."""
    before = lasting(os.environ)
    yield
    after = lasting(os.environ)
    for name in after.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before.items() - after.items())


@pytest.fixture
def untraced():
    """For a test of speed on a long input, which takes twice as long under coverage."""
    if measuring := coverage.Coverage.current():
        measuring.stop()
    yield
    if measuring:
        measuring.start()


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path / "workspace")


@pytest.fixture
def gate(box):
    return Gate(box)


@pytest.fixture
def measure(box, monkeypatch):
    monkeypatch.chdir(box.root)

    def number_or_error(*words):
        code, out, err = answer(str(box.root), [*words, "--id", "M"])
        return err if code else out.removeprefix("RESULT: M = ").strip()

    return number_or_error
