"""Label Studio as a peer. Install it in an environment of its own, and name its command in LABEL_STUDIO."""

import os
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import requests

from tests.install import wait_for
from tests.services import free_port

# It listens everywhere and reports home unless told not to.
QUIET = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
FORM = """<View><Text name="text" value="$text"/><Choices name="label" toName="text">
<Choice value="offensive"/><Choice value="not_offensive"/></Choices></View>"""
CHOICE = {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": ["offensive"]}}


class LabelStudio:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = shutil.which(os.environ.get("LABEL_STUDIO", "label-studio"))
        if not self.program:
            sys.exit("Install label-studio in an environment of its own, and set LABEL_STUDIO to its command.")

    def __enter__(self) -> Self:
        port = free_port()
        token, self.url = secrets.token_hex(20), f"http://127.0.0.1:{port}"
        account = ["--username", "peer@example.com", "--password", secrets.token_hex(8), "--user-token", token]
        local = ["--internal-host", "127.0.0.1", "--port", str(port), "--no-browser", "--enable-legacy-api-token"]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.process = subprocess.Popen(
            [str(self.program), "start", "--data-dir", str(self.folder), *local, *account],
            env={**os.environ, **QUIET, "DJANGO_SETTINGS_MODULE": "core.settings.label_studio"},
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.headers = {"Authorization": f"Token {token}"}
        wait_for(self._answers, 600, 1)
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def new_project(self) -> int:
        return self._call("POST", "projects/", json={"title": "Comments", "label_config": FORM})["id"]

    def import_file(self, project: int, path: Path) -> int:
        with path.open("rb") as file:
            return self._call("POST", f"projects/{project}/import", files={"file": file})["task_count"]

    def next_task(self, project: int) -> int:
        return self._call("GET", f"projects/{project}/next")["id"]

    def save_label(self, task: int) -> None:
        self._call("POST", f"tasks/{task}/annotations", json={"result": [CHOICE]})

    def _call(self, method: str, path: str, **options: Any) -> Any:
        response = requests.request(method, f"{self.url}/api/{path}", headers=self.headers, timeout=3600, **options)
        response.raise_for_status()
        return response.json()

    def _answers(self) -> bool:
        assert self.process.poll() is None, "Label Studio ended while starting."
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/health", timeout=60).ok
        return False
