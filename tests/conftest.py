import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of published and expected values."""
    return Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("HEADTAIL_REAL_DATA")):
        pytest.skip("Set HEADTAIL_REAL_DATA to a folder of real corpora to run this.")
    return Path(folder)
