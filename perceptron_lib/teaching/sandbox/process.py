"""The grader's side of a runner: start it, talk to it, and stop it when it takes too much."""

import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from ...checks.attempt import endless
from ..errors import CourseError
from .confinement import MEMORY, readable

MAX_REPLY = 8 * 2**20
MAX_WRITTEN = 512 * 2**20
_POLL = 0.05


class Stopped(Exception):
    """The runner is gone, for the reason given."""

    def __init__(self, message: str, *, endless: bool = False) -> None:
        super().__init__(message)
        self.endless = endless


class Launcher:
    """Starts runners: confined forks of one clean process, or else plain new processes."""

    def __init__(self, *, confined: bool, shell: bool) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="perceptron-", ignore_cleanup_errors=True)
        paths = [str(path) for path in readable()] if confined else []
        settings = {"shell": shell, "readable": paths, "home": self.home.name}
        self.command = [sys.executable, "-P", "-m", f"{__package__}.runner", json.dumps(settings)]
        self.environment = {
            **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], self.home.name),
            **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
            **dict.fromkeys(["NUMBA_NUM_THREADS", "MALLOC_ARENA_MAX", "PYTHONUTF8"], "1"),
            "NUMBA_CACHE_DIR": ".",
            "MPLBACKEND": "agg",
            "PYTHONHASHSEED": "0",
            "PYTHONUSERBASE": site.getuserbase(),
            # What Python and NumPy need in order to start at all on some machines.
            **{n: os.environ[n] for n in ("SYSTEMROOT", "LD_LIBRARY_PATH") if n in os.environ},
        }
        self.control: socket.socket | None = None
        if confined:
            self.control, theirs = socket.socketpair()
            with theirs:
                self.server = self._start(theirs, subprocess.DEVNULL)

    def _start(self, stdin: Any, stdout: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            self.command,
            stdin=stdin,
            stdout=stdout,
            env=self.environment,
            cwd=self.home.name,
            start_new_session=True,
        )

    def launch(self) -> tuple[int, IO[bytes], IO[bytes]]:
        if not self.control:
            process = self._start(subprocess.PIPE, subprocess.PIPE)
            threading.Thread(target=process.wait, daemon=True).start()
            assert process.stdin and process.stdout
            return process.pid, process.stdin, process.stdout
        (their_in, requests), (replies, their_out) = os.pipe(), os.pipe()
        socket.send_fds(self.control, [b"."], [their_in, their_out])
        os.close(their_in)
        os.close(their_out)
        return (
            int.from_bytes(self.control.recv(4)),
            os.fdopen(requests, "wb"),
            os.fdopen(replies, "rb"),
        )

    def close(self) -> None:
        if self.control:
            self.control.close()
            self.server.wait()
        self.home.cleanup()


class Sandbox:
    """One runner. Nothing that it sends is trusted to be more than plain data."""

    def __init__(self, launcher: Launcher, scratch: Path) -> None:
        self.seconds, self.turn = 0.0, 0
        self.reason: Stopped | None = None
        self.closed = threading.Event()
        try:
            pid, self.requests, self.replies = launcher.launch()
            self.process = psutil.Process(pid)
            self._exchange(str(scratch))
        except (Stopped, OSError, psutil.Error) as error:
            raise CourseError("The process that runs students' code could not start.") from error
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, *request: Any, seconds: float, help: Callable[[Any], Any] | None = None) -> Any:
        """Have the runner do something within `seconds` of CPU time. `help` answers stand-ins."""
        self.turn += 1
        self.seconds = seconds
        reply = self._exchange(request)
        while help and isinstance(reply, dict) and "ask" in reply:
            reply = self._exchange(help(reply["ask"]))
        self.seconds = 0
        return reply

    @property
    def has_hung(self) -> bool:
        return bool(self.reason and self.reason.endless)

    def _exchange(self, request: Any) -> Any:
        try:
            self.requests.write(json.dumps(request).encode() + b"\n")
            self.requests.flush()
            return json.loads(self.replies.readline(MAX_REPLY))
        except (OSError, ValueError, RecursionError):
            self.close()
            ended = "Your code ended the Python process: a crash, an exit, or no memory left."
            raise self.reason or Stopped(ended) from None

    def _watch(self) -> None:
        turn, cpu_before, began, asleep = -1, 0.0, 0.0, 0.0
        with suppress(psutil.Error):
            while not self.closed.wait(_POLL):
                # On Windows a virtual environment's python.exe only starts the real one.
                family = self.process.children() if sys.platform == "win32" else []
                process = (family or [self.process])[-1]
                cpu, seconds = sum(process.cpu_times()[:2]), self.seconds
                if turn != self.turn or not seconds:
                    turn, cpu_before, began, asleep = self.turn, cpu, time.monotonic(), 0.0
                    continue
                # Waiting for a busy processor is not the student's doing; sleeping is.
                asleep += _POLL * (process.status() == psutil.STATUS_SLEEPING)
                waited = time.monotonic() - began
                if cpu - cpu_before > seconds or asleep > 4 * seconds or waited > 40 * seconds:
                    self.reason = Stopped(endless(seconds), endless=True)
                elif process.memory_info().rss > MEMORY:
                    self.reason = Stopped("Your code was stopped: it took too much memory.")
                elif sys.platform == "linux" and process.io_counters().write_chars > MAX_WRITTEN:
                    self.reason = Stopped("Your code was stopped: it wrote too much.")
                if self.reason:
                    process.kill()
                    return

    def close(self) -> None:
        self.closed.set()
        with suppress(psutil.Error):
            self.process.kill()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()
