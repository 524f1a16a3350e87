import subprocess
import sys

import time_machine
from django.utils import timezone

from muram.processes.heartbeats import FlagCache

BEAT = """
import sys
from muram.processes.heartbeats import FlagCache
flags = FlagCache(sys.argv[1], {})
flags.set("worker:quick", True, 600)
flags.get("worker:quick")
print(flush=True)
input()
"""


def test_a_flag_is_seen_from_another_process_until_it_lapses_or_its_process_dies(tmp_path):
    flags = FlagCache(tmp_path, {})
    with subprocess.Popen(
        [sys.executable, "-c", BEAT, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        assert flags.get_many(["worker:quick", "worker:training"]) == {"worker:quick": True}
        with time_machine.travel(timezone.now()) as clock:
            clock.shift(601)
            assert flags.get("worker:quick") is None
        other.kill()
    assert flags.get("worker:quick") is None
    assert {file.stat().st_size for file in tmp_path.iterdir()} == {0}


def test_a_process_sees_its_own_flags(tmp_path):
    flags = FlagCache(tmp_path, {})
    with time_machine.travel(timezone.now(), tick=False) as clock:
        flags.set("own", True, 8)
        assert flags.get("own")
        clock.shift(9)
        assert flags.get("own") is None


def test_two_processes_that_set_a_flag_at_one_moment_do_not_wait_for_each_other(tmp_path):
    frozen = "import time; time.time = lambda: 2e9"
    with time_machine.travel(2e9, tick=False):
        FlagCache(tmp_path, {}).set("worker:quick", True, 600)
    subprocess.run([sys.executable, "-c", frozen + BEAT, tmp_path], input=b"\n", check=True, timeout=30)
