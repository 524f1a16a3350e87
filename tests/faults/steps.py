"""What the tests of faults share."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.faults.checker import breaches
from tests.faults.deployment import deployed
from tests.faults.workload import Workload
from tests.install import wait_for


@contextmanager
def busy(deployment):
    """Work flows before the block and after it, and then every promise is checked."""
    with Workload(deployment) as workload:
        workload.wait_for_progress()
        yield workload
        workload.wait_for_progress()
    assert (workload.unexpected, breaches(deployment)) == ([], {})
    wait_for(lambda: "is not running" not in deployment.status_page(), pause=0.5)


def wait_for_status(deployment, words):
    wait_for(lambda: words in deployment.status_page(), 120, 0.5)


@contextmanager
def small_disk(folder, size, mode=700):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size},mode={mode}", "tmpfs", folder]).returncode:
        pytest.skip("a small disk cannot be mounted; that takes root")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, leaving=0):
    filler = disk / "filler"
    try:
        # Others may be writing there too.
        with filler.open("wb") as file:
            while (room := shutil.disk_usage(disk).free - leaving) > 0:
                with suppress(OSError):
                    os.posix_fallocate(file.fileno(), filler.stat().st_size, min(room, 2**24))
        yield
    finally:
        filler.unlink()


@contextmanager
def deployed_on_small_disk(folder, setup, size):
    # PostgreSQL runs as another user, who cannot enter pytest's folders.
    with (
        TemporaryDirectory() as mount_point,
        small_disk(Path(mount_point), size, mode=755) as disk,
        deployed(folder, setup, disk) as deployment,
    ):
        deployment.disk = disk
        yield deployment


@contextmanager
def database_disk_full(deployment, workload):
    """From when requests are being refused."""
    refused = workload.retried["503"]
    with filled(deployment.disk):
        wait_for(lambda: workload.unexpected or workload.retried["503"] > refused + 3, 240)
        yield
    if postgres := deployment.postgres:
        # It stops itself when it has no room for its log.
        wait_for(lambda: postgres.process.poll() is not None or postgres.answers())
        if postgres.process.poll() is not None:
            postgres.start()
