import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("MURAM_TEST_DATA")
    if not folder:
        pytest.skip("MURAM_TEST_DATA does not name a folder of labelled comments")
    return Path(folder)
