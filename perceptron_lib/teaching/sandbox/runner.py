"""The process that runs a student's code. It is sent code and inputs, and answers in JSON.

It starts as a new program with an empty environment, so it inherits nothing from the grader.
"""

import __future__

import builtins
import gc
import json
import linecache
import math
import os
import random
import shutil
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType
from typing import IO, Any

import numpy as np

from ...checks.attempt import Printout, attempt, explain
from ...checks.values import plain, restore


class Runner:
    def __init__(self, requests: IO[bytes], replies: IO[bytes], shell: Any) -> None:
        self.requests, self.replies, self.shell = requests, replies, shell
        self.namespace: dict[str, Any] = {}
        self.keep: list[str] = []

    def send(self, reply: Any) -> None:
        self.replies.write(json.dumps(reply).encode() + b"\n")
        self.replies.flush()

    def serve(self, confine: Callable[[str], None] | None) -> None:
        scratch = json.loads(self.requests.readline())
        os.chdir(scratch)
        tempfile.tempdir = os.environ["HOME"] = scratch
        sys.path.append(scratch)  # last, so that a stray numpy.py hides nothing
        if confine:
            confine(scratch)
        self.reset([], [])
        self.send("ready")
        for line in self.requests:
            action, *args = json.loads(line)
            self.send(getattr(self, action)(*args))

    def reset(self, stand_ins: list[str], keep: list[str]) -> None:
        notebook = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace, self.keep = vars(notebook), keep
        self.namespace.update({name: self.stand_in(name) for name in stand_ins})
        vars(builtins)["display"] = lambda *shown, **_: print(*shown)  # as in Jupyter
        # An answer that draws random numbers must still get the same score every time.
        random.seed(0)
        np.random.seed(0)
        vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits

    def stand_in(self, name: str) -> Callable[..., Any]:
        """In place of a wrong earlier answer: the grader works out the result, outside."""

        def ask(*args: Any, **named: Any) -> Any:
            self.send({"ask": plain([name, args, named], arrays=True)})
            reply = json.loads(self.requests.readline())
            if "error" in reply:
                raise ValueError(reply["error"])
            value = restore(reply["value"])
            for i in reply["updated"]:
                args[i][:] = value
                return args[i]
            return value

        return ask

    def run(self, text: str, line: int) -> str:
        """Execute one statement. Returns the error, if there is one."""
        source, filename = "\n" * line + text, f"cell {len(linecache.cache)}"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        answers = {name: self.namespace.get(name) for name in self.keep}
        try:
            with redirect_stdout(Printout(0)), redirect_stderr(Printout(0)):
                flags = __future__.annotations.compiler_flag
                exec(compile(source, filename, "exec", flags), self.namespace)
        except BaseException as error:
            return explain(error, self.namespace)
        for name, answer in answers.items():  # `f = f(x)` in a scratch cell defines no answer
            if callable(answer) and not callable(self.namespace.get(name)):
                self.namespace[name] = answer
        return ""

    def call(self, name: str, args: Any, lines: float, library: bool) -> Any:
        if name not in self.namespace:
            return {"kind": "error", "message": f"{name} could not be defined."}
        answer, args = self.namespace[name], restore(args)
        return vars(attempt(answer, args, seconds=math.inf, lines=lines, library=library))

    def cell(self, source: str, test: bool) -> Any:
        return self.shell.run(source, test)


def fork_on_request(control: socket.socket, paths: list[str], shell: Any) -> None:
    """The fast path: import once, then fork. No student's data ever passes through here."""
    from .confinement import prepare

    confine = prepare(paths)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()
    while fds := socket.recv_fds(control, 1, 2)[1]:
        if pid := os.fork():
            control.send(pid.to_bytes(4))
            for fd in fds:
                os.close(fd)
            continue
        try:
            control.close()
            Runner(os.fdopen(fds[0], "rb"), os.fdopen(fds[1], "wb"), shell).serve(confine)
        finally:
            os._exit(0)


def main() -> None:
    settings = json.loads(sys.argv.pop())
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for fd in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), fd)
    shell = None
    if settings["shell"]:
        from .shell import Shell

        shell = Shell()
    if not settings["readable"]:
        Runner(requests, replies, shell).serve(None)
        return
    control = socket.socket(fileno=os.dup(requests.fileno()))
    requests.close()
    replies.close()
    try:
        fork_on_request(control, settings["readable"], shell)
    finally:  # the grader has gone, however it went: leave nothing behind
        shutil.rmtree(settings["home"], ignore_errors=True)
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
