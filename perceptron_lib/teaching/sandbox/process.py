"""The grader's side of a runner: start it, talk to it, and stop it when it takes too much."""

import json
import os
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from ...checks.messages import Message, message
from ..errors import CourseError
from .confinement import MEMORY, readable

MAX_REPLY = 8 * 2**20
MAX_WRITTEN = 512 * 2**20
MAX_SECONDS = 600  # of processor time, for all that one runner does
MAX_ASLEEP = 20
_POLL = 0.05


class Stopped(Exception):
    """The runner is gone, for the reason given."""

    def __init__(self, why: Message) -> None:
        self.why = why


class Launcher:
    """Starts runners: confined forks of one clean process, or else plain new processes."""

    def __init__(self, *, confined: bool) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="perceptron-", ignore_cleanup_errors=True)
        paths = [str(path) for path in readable()] if confined else []
        settings = {"readable": paths, "home": self.home.name}
        self.command = [sys.executable, "-P", "-m", f"{__package__}.runner", json.dumps(settings)]
        self.environment = {
            **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], self.home.name),
            **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
            **dict.fromkeys(["NUMBA_NUM_THREADS", "MALLOC_ARENA_MAX", "PYTHONUTF8"], "1"),
            "NUMBA_CACHE_DIR": ".",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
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

    def launch(self, plots: bool) -> tuple[int, IO[bytes], IO[bytes]]:
        """With `plots`, matplotlib is loaded beforehand, for this runner and all later ones."""
        if not self.control:
            process = self._start(subprocess.PIPE, subprocess.PIPE)
            threading.Thread(target=process.wait, daemon=True).start()
            assert process.stdin and process.stdout
            return process.pid, process.stdin, process.stdout
        (their_in, requests), (replies, their_out) = os.pipe(), os.pipe()
        socket.send_fds(self.control, [bytes([plots])], [their_in, their_out])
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

    def __init__(
        self, launcher: Launcher, scratch: Path, functions: list[str] | None, plots: bool
    ) -> None:
        self.seconds, self.turn, self.asleep = 0.0, 0, 0.0
        self.reason: Message | None = None
        self.closed = threading.Event()
        try:
            pid, self.requests, self.replies = launcher.launch(plots)
            self.process = psutil.Process(pid)
            self._exchange([str(scratch), functions])
        except (Stopped, OSError, psutil.Error) as error:
            raise CourseError("The process that runs students' code could not start.") from error
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, *request: Any, seconds: float) -> Any:
        """Have the runner do something within `seconds` of processor time."""
        self.turn, self.seconds = self.turn + 1, seconds
        reply = self._exchange(request)
        self.seconds = 0
        return reply

    def stream(self, *request: Any, seconds: float, help: Callable[[Any], Any]) -> Iterator[Any]:
        """The same for several replies, with `seconds` for each. `help` answers the stand-ins."""
        self.turn, self.seconds = self.turn + 1, seconds
        reply = self._exchange(request)
        while reply is not None:
            if isinstance(reply, dict) and "ask" in reply:
                reply = self._exchange(help(reply["ask"]))
            else:
                yield reply
                self.turn += 1
                reply = self._exchange()
        self.seconds = 0

    def _exchange(self, request: Any = None) -> Any:
        self.asleep = 0.0
        try:
            if request is not None:
                self.requests.write(json.dumps(request).encode() + b"\n")
                self.requests.flush()
            return json.loads(self.replies.readline(MAX_REPLY))
        except (OSError, ValueError, RecursionError):
            self.close()
            raise Stopped(self.reason or message("ended")) from None

    def _watch(self) -> None:
        turn, cpu_before, cpu = -1, 0.0, 0.0
        with suppress(psutil.Error):
            while not self.closed.wait(_POLL):
                # On Windows a virtual environment's python.exe only starts the real one.
                family = self.process.children() if sys.platform == "win32" else []
                process = (family or [self.process])[-1]
                cpu, last, seconds = sum(process.cpu_times()[:2]), cpu, self.seconds
                if turn != self.turn or not seconds:
                    turn, cpu_before = self.turn, cpu
                    continue
                # Waiting for a busy processor is not the student's doing; sleeping is.
                waits = sys.platform == "linux" and process.status() == psutil.STATUS_RUNNING
                self.asleep += _POLL * (cpu == last and not waits)
                if cpu - cpu_before > seconds or self.asleep > MAX_ASLEEP or cpu > MAX_SECONDS:
                    self.reason = message("too_long", seconds=round(cpu - cpu_before + self.asleep))
                elif process.memory_info().rss > MEMORY:
                    self.reason = message("memory")
                elif sys.platform == "linux" and process.io_counters().write_chars > MAX_WRITTEN:
                    self.reason = message("output")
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
