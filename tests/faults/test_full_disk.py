"""The database cannot grow, while comments stream in and moderators decide."""

import resource
from contextlib import contextmanager

import psutil
import psycopg
import pytest
import requests

from tests.faults.deployment import EMBEDDED, SERVICES
from tests.faults.steps import busy, database_disk_full, deployed_on_small_disk, wait_for_status
from tests.install import wait_for
from tests.services import why_no_services

DISK_BYTES = 200 * 2**20


@pytest.fixture(scope="module")
def deployment(request, tmp_path_factory):
    if request.param == SERVICES and why_no_services():
        pytest.skip(why_no_services())
    with deployed_on_small_disk(tmp_path_factory.mktemp("full"), request.param, DISK_BYTES) as deployment:
        yield deployment


def probes(deployment):
    return [requests.get(f"{deployment.install.url}/{path}", timeout=60).status_code for path in ("healthz", "readyz")]


def writes_fail(deployment, workload, cause):
    wait_for(lambda: workload.unexpected or workload.retried["503"] > 3, 240)
    wait_for(lambda: probes(deployment) == [503, 503], pause=0.5)
    wait_for_status(deployment, cause)
    assert "The database cannot be written to" in deployment.status_page()


@contextmanager
def files_limited_to(size, deployment):
    """As `ulimit -f` does."""

    def limit(size):
        server = psutil.Process(deployment.install.process.pid)
        for process in (server, *server.children(recursive=True)):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(size)
    try:
        yield
    finally:
        limit(resource.RLIM_INFINITY)


@pytest.mark.parametrize(
    ("deployment", "cause"),
    [(SERVICES, "No space left on device"), (EMBEDDED, "disk is full")],
    indirect=["deployment"],
)
def test_the_disk_under_the_database_fills_and_is_cleared(deployment, cause):
    with busy(deployment) as workload, database_disk_full(deployment, workload):
        writes_fail(deployment, workload, cause)
    wait_for(lambda: probes(deployment) == [200, 200], pause=0.5)


@pytest.mark.parametrize("deployment", [SERVICES], indirect=True)
def test_postgresql_has_no_room_for_its_log(deployment):
    with busy(deployment) as workload, database_disk_full(deployment, workload):
        with pytest.raises(psycopg.OperationalError):
            for _ in range(20):
                deployment.install.execute("SELECT pg_switch_wal(), pg_logical_emit_message(true, '', '')")
        wait_for(lambda: deployment.postgres.process.poll() is not None)


@pytest.mark.parametrize("deployment", [EMBEDDED], indirect=True)
def test_files_may_not_grow(deployment):
    with busy(deployment) as workload, files_limited_to(2**19, deployment):
        writes_fail(deployment, workload, "disk I/O error")
    wait_for(lambda: probes(deployment) == [200, 200], pause=0.5)
