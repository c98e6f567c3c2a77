import pytest

from extension.find.tab import open_tab


# For one module at a time: while Playwright runs, no other test can use asyncio.
@pytest.fixture(scope="module")
def running_tab():
    with open_tab() as tab:
        yield tab


@pytest.fixture
def tab(running_tab):
    running_tab.errors.clear()
    yield running_tab
    assert running_tab.errors == []
