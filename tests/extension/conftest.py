import psutil
import pytest

from extension.chromium import chromium, home_environment
from extension.scripted_server import scripted_server
from support.server import free_port, running_server


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A home folder in place of the user's, for this process and all that it starts."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name, path in home_environment(folder).items():
            patch.setenv(name, path)
        yield folder


@pytest.fixture(scope="module")
def real_server(home):
    with running_server() as server:
        yield server


# For one module at a time: while Playwright runs, no other test can use asyncio.
@pytest.fixture(scope="module")
def running_chromium(home):
    with chromium(home) as browser:
        yield browser


@pytest.fixture
def port():
    """A free port. Any server that the browser started on it is stopped afterwards."""
    number = free_port()
    yield number
    for process in psutil.process_iter(["cmdline"]):
        if f"toxlens serve --port {number} --exit-when-idle" in " ".join(process.info["cmdline"] or []):
            process.terminate()


@pytest.fixture
def reader(running_chromium, port):
    """Chromium with default settings and nothing on its port."""
    running_chromium.reset(port)
    yield running_chromium
    errors = list(running_chromium.errors)
    running_chromium.reset(free_port())
    assert errors == []


@pytest.fixture
def connected(reader, real_server):
    reader.configure(port=real_server.port)
    return reader


@pytest.fixture
def scripted(reader):
    with scripted_server() as server:
        reader.configure(port=server.port)
        yield server
        reader.reset(free_port())
