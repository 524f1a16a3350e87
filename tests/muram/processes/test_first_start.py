import pytest
import requests

from tests.corpus import ABUSIVE
from tests.install import Install


@pytest.mark.slow
def test_a_comment_that_waits_at_the_door_is_answered_while_the_scoring_code_still_compiles(tmp_path):
    with Install(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "compiled")) as install:
        site = install.add_site()
        install.start()
        (answer,) = site.send_comments([{"id": "first", "text": ABUSIVE}])
        # The workers start once it is compiled.
        assert requests.get(f"{install.url}/readyz", timeout=60).status_code == 503
        assert (answer["status"], install.processes("quick")) == ("pending", [])
