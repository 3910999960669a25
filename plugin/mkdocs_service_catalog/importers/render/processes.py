"""Runs other programs side by side, each within a time limit."""

import os
import signal
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .boundary import NotInspected

# A second line of defence. The port does not exist, so Go gives up before it opens a connection.
OFFLINE = {
    **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), "http://127.0.0.1:99999"),
    **dict.fromkeys(("NO_PROXY", "no_proxy"), ""),
    "GIT_ALLOW_PROTOCOL": "none",
}
# A `file://` address would be a clone of any repository on this machine.
ONLINE = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "http:https:ssh"}


class Processes:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._running: set[subprocess.Popen[bytes]] = set()

    def run(
        self, name: str, command: list[str], environment: Mapping[str, str], folder: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            cwd=folder,
            # What it starts, such as git for a remote base, must end with it.
            start_new_session=True,
        ) as process:
            self._running.add(process)
            try:
                output, errors = process.communicate(timeout=self._seconds)
            except subprocess.TimeoutExpired:
                _kill(process)
                raise NotInspected(f"{name} did not finish within {self._seconds:g} seconds.") from None
            finally:
                self._running.discard(process)
        texts = (content.decode(errors="replace") for content in (output, errors))
        return subprocess.CompletedProcess(command, process.returncode, *texts)

    def stop(self) -> None:
        for process in list(self._running):
            _kill(process)


def _kill(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg") and process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
