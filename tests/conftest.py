import signal
from pathlib import Path

import pytest
from hypothesis import settings

import toxlens  # noqa: F401  (stops onnxruntime's telemetry before any test imports it)

# A shell makes background jobs ignore Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data and pages in ../shared")
    return folder
