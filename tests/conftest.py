import pytest

from tests.support.shared_data import DATA_DIRECTORY

pytest_plugins = [f"tests.support.{name}" for name in ("projects", "servers", "browser", "topic_index", "api_review")]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a skipped test, unless it needs shared data")


def pytest_configure(config):
    config.addinivalue_line("markers", "shared_data: needs the data that may not be redistributed")


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared_data") and not DATA_DIRECTORY.is_dir():
        pytest.skip("the real data in ../shared/data is absent")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_exempt = item.get_closest_marker("shared_data") and not DATA_DIRECTORY.is_dir()
    if report.skipped and item.config.getoption("--no-skips") and not is_exempt:
        report.outcome, report.longrepr = "failed", f"--no-skips forbids this skip: {report.longrepr}"
    return report
