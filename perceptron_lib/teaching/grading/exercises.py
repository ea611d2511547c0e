"""Grade a lesson's exercises: the student's code runs in a sandbox, the judge outside it."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from ...checks.attempt import SECONDS, Kind, Outcome
from ...checks.judge import BLANK, Verdict, judge
from ...checks.values import NotPlain, plain
from ..sandbox.process import Sandbox, Stopped
from .program import Program, Reading
from .stand_ins import AnswerKeys, Habits

STATEMENT_SECONDS = 20.0  # for an import, or a search whose result the answer returns
MAX_STOPPED_STATEMENTS = 6


class Examiner:
    """Takes one student's notebook through the exercises, in the lesson's order."""

    def __init__(self, program: Program, keys: AnswerKeys, start: Callable[[], Sandbox]) -> None:
        self.program, self.keys, self.start = program, keys, start
        self.sandbox: Sandbox | None = None
        self.passed: dict[str, bool] = {}
        self.habits: dict[str, Habits] = {}
        self.stopped: dict[int, str] = {}  # statements that hung or crashed, and why

    def close(self) -> None:
        if self.sandbox:
            self.sandbox.close()
        self.sandbox = None

    def examine(self, name: str, hidden: bool) -> tuple[Verdict, list[int]]:
        """The verdict on an exercise, and the statements that make up the answer."""
        self.habits[name] = Habits(self._parameters(name))
        told: tuple[Verdict, Reading] | None = None
        for reading in self._readings(name):
            shared = self.sandbox
            verdict = self._judge(name, hidden, reading)
            if verdict.status == "wrong" and shared and not shared.has_hung:
                self.close()  # an earlier answer may have spoiled the process
                verdict = self._judge(name, hidden, reading)
            if verdict.status == "right":
                self.passed[name] = True
                return verdict, reading.needed
            if not all(self.keys.public[other].parameters for other in reading.stand_ins):
                continue  # this verdict could show the value that an earlier exercise asks for
            # The fullest reading is the one that the student's own check has seen.
            fuller = told and reading.scratch and reading.stand_ins == told[1].stand_ins
            if not told or (fuller and verdict.results):
                told = verdict, reading
        self.passed[name] = False
        return (told[0], told[1].needed) if told else (BLANK, [])

    def _parameters(self, name: str) -> list[str]:
        nodes = [self.program.statements[i].node for i in self.program.definitions(name)]
        if nodes and isinstance(node := nodes[-1], ast.FunctionDef):
            return [argument.arg for argument in node.args.posonlyargs + node.args.args]
        return self.keys.public[name].parameters

    def _readings(self, name: str) -> Iterator[Reading]:
        """Each way to run the answer. It is right if it passes in any of them."""
        program, tried = self.program, []
        roots = program.definitions(name)
        earlier = [] if name in self.keys.alone else list(self.passed)
        failed = [other for other in earlier if not self.passed[other]]
        while roots:
            for replaced in (failed, [], earlier):
                for reading in program.readings(name, roots, replaced):
                    if reading not in tried:
                        tried.append(reading)
                        yield reading
                if not self.sandbox and replaced is not failed:  # a hang is not worth a third wait
                    break
            cell = program.cell_of(roots[-1])
            if roots[0] in cell or self._is_reached(roots[-1], cell):
                return
            roots = [i for i in roots if i not in cell]

    def _is_reached(self, definition: int, cell: range) -> bool:
        """Whether a run of its cell gets as far as this definition of an answer."""
        program = self.program
        if program.cells[definition].type != "code":
            return True
        if any(program.statements[i].node is None for i in cell):
            return False
        above = [i for i in range(cell.start, definition) if not program.statements[i].shows]
        needed = [i for i in program.needed(above, definition) if i not in above]
        return not self._load(Reading(needed, [], above)).keys() & above

    def _helper(self, reading: Reading) -> Callable[[Any], Any]:
        return partial(self.keys.stand_in, {name: self.habits[name] for name in reading.stand_ins})

    def _load(self, reading: Reading) -> dict[int, str]:
        """Run the statements in a new namespace, leaving out any that hang or crash."""
        order = sorted(reading.needed + reading.scratch)
        errors = {i: self.stopped[i] for i in order if i in self.stopped}
        sandbox = self.sandbox = self.sandbox or self.start()
        keep = [name for name, key in self.keys.public.items() if key.parameters]
        i = None
        try:
            sandbox.ask("reset", reading.stand_ins, keep, seconds=SECONDS)
            for i in [i for i in order if i not in errors]:
                statement = self.program.statements[i]
                patient = statement.defines or i in reading.needed
                error = sandbox.ask(
                    *("run", statement.text, statement.line),
                    seconds=STATEMENT_SECONDS if patient else SECONDS,
                    help=self._helper(reading),
                )
                errors |= {i: str(error)[:600]} if error else {}
        except Stopped as stop:
            self.close()
            if i is None and sandbox.turn == 1:
                raise
            if i is not None:
                self.stopped[i] = str(stop)
            if len(self.stopped) > MAX_STOPPED_STATEMENTS:
                raise
            return self._load(reading)
        return errors

    def _judge(self, name: str, hidden: bool, reading: Reading) -> Verdict:
        key, helper = self.keys.public[name], self._helper(reading)
        errors = {i: error for i, error in self._load(reading).items() if i in reading.needed}

        def call(args: list[Any], lines: float) -> Outcome:
            if not self.sandbox:
                return Outcome("stopped")
            request = ("call", name, plain(args, arrays=True), lines, key.library)
            try:
                seconds = SECONDS * (3 if reading.stand_ins else 1)
                outcome = _outcome(self.sandbox.ask(*request, seconds=seconds, help=helper))
            except Stopped as stop:
                self.close()
                return Outcome("endless" if stop.endless else "stopped", message=str(stop))
            changed = [i for i, p in enumerate(key.parameters) if p in key.may_change]
            self.habits[name].in_place |= set(outcome.changed) & set(changed)
            return outcome

        verdict = judge(key, call)
        if verdict.status == "right" and hidden:
            verdict = judge(self.keys.hidden[name], call)
            if verdict.status != "right":
                message = f"It passes the public cases, but not a hidden one. {verdict.message}"
                # What it printed could be a record of every hidden input.
                verdict = replace(verdict, status="wrong", message=message, printed="")
        if verdict.status == "wrong" and errors and not verdict.results:
            own = [errors[i] for i in errors if name in self.program.statements[i].binds]
            if own and verdict.message.endswith("could not be defined."):
                return Verdict("wrong", own[-1])
            verdict.message += f"\nCode that it needs failed to run. {next(iter(errors.values()))}"
        return verdict


def _outcome(reply: Any) -> Outcome:
    """Accept from the runner only a well-formed outcome."""
    try:
        kind, changed = reply["kind"], [int(i) for i in reply.get("changed", [])]
        texts = [str(reply.get(field, ""))[:1000] for field in ("message", "printed")]
        if kind in get_args(Kind):
            lines = min(int(reply.get("lines", 0)), 10**12)
            return Outcome(kind, plain(reply.get("value")), texts[0], changed, texts[1], lines)
    except (TypeError, ValueError, KeyError, OverflowError, NotPlain):
        pass
    return Outcome("strange", message="Your code interfered with the grader.")
