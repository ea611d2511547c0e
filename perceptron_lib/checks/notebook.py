"""What a student calls in a lesson: `student`, `my_numbers`, `check`, `hint` and `progress`."""

import difflib
import json
import os
import sys
from collections import Counter
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from ..language import authors
from .attempt import shell
from .cells import behind, follow_cells, missed, own_code
from .display import COLOURS, as_html, as_lines, as_text, earned, panel, progress_report, unjudged
from .judge import Verdict, asking, judge, judge_both
from .key import HIDDEN_FOLDER, PUBLIC_FILE, RECORD, SIGNED, Key, load_keys, load_outline
from .lookalikes import latin, lookalike_in, marked
from .messages import Message, message, say
from .signature import tidy, worded
from .values import shape

_PACKED = Path(__file__).with_name(PUBLIC_FILE)  # only a one-file notebook's library has it
_PUBLIC = _PACKED if _PACKED.is_file() else Path(PUBLIC_FILE)
_hints_opened: Counter[str] = Counter()
_signature: str | None = None  # until the cell that signs has been run
_statements: dict[str, Any] = {}  # where each exercise's numbers are shown

# JupyterLab opens a text cell on a double click, but goes on taking letters for shortcuts. As part
# of the signature's output this is saved, and so works in a reopened lesson before any cell is run.
_WRITE_ON_DOUBLE_CLICK = """<script>document.addEventListener("dblclick", () => {
  const cell = document.activeElement;
  if (cell.matches(".jp-MarkdownCell")) cell.querySelector(".cm-content")?.focus();
});</script>"""

follow_cells()


class CheckFailed(AssertionError):
    """How a check tells nbgrader that an answer earns no points."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def student(signature: object = "") -> None:
    """Sign the lesson with your student id. Some exercises then get numbers of your own."""
    global _signature
    _signature = str(signature).strip() if tidy(signature) else ""
    text = say(message("signed" if _signature else "sign", signature=_signature))
    salt = next((key.salt for key in _keys().values()), "")
    html = panel(COLOURS["right" if _signature else "blank"], escape(text)) + _WRITE_ON_DOUBLE_CLICK
    _show(text, {"text/html": html, SIGNED: {"signature": _signature, "salt": salt}})
    for name, place in _statements.items():
        place.update(_statement(_key(name)), raw=True)


def my_numbers(name: str) -> None:
    """Show the exercise `name` with your own numbers."""
    key = _key(name)
    bundle = _statement(key)
    if place := _show(bundle["text/plain"], bundle, display_id=True):
        _statements[key.name] = place


def _statement(key: Key) -> dict[str, str]:
    text = worded(key.statement, key.numbers) if key.numbers else say(message("unsigned"))
    return {"text/plain": text, "text/markdown": text}


def check(name: str, *, hidden: bool = False) -> float | None:
    """Try your answer to the exercise `name`, and say what, if anything, is wrong with it."""
    namespace, key = sys._getframe(1).f_globals, _key(name)
    unseen = _key(name, hidden=True) if hidden else None
    key = unseen if unseen and key.paper else key
    nbgrader = os.environ.get("NBGRADER_EXECUTION")
    if not (hidden or nbgrader) and (why := _obstacle(key, namespace)):
        head, text = say(message(unjudged(why))), say(why)
        html = panel(COLOURS["blank"], f"<b>{head}.</b> {as_lines(text)}")
        _show(
            f"{key.name}: {head}. {text}", {"text/html": html} | _record(key, Verdict(blank=True))
        )
        return None
    verdict = _verdict(key, namespace, unseen)
    if verdict.status == "wrong" and (letter := _lookalike(key.name, namespace, verdict)):
        # Any other advice would be about code that the student did not mean to write.
        errors = [each for each in verdict.messages if each["id"] == "error_by_letter"]
        verdict = replace(verdict, mistakes=[], messages=errors or [letter])
    # To nbgrader's Autograde an exception is no points, and a number is that many. Its Validate
    # sees only exceptions. A student should see no traceback.
    if (hidden or nbgrader) and verdict.score < 1:
        if not verdict.score or nbgrader == "validate":
            raise CheckFailed(as_text(verdict, key))
        return earned(verdict, key.points)
    if key.paper and verdict.score:
        text = say(message("right_form" if key.shapes else "own_form", yours=_form(key, namespace)))
        _show(f"{key.name}: {text}", {"text/html": panel(COLOURS["blank"], escape(text))})
        return None
    more = _next_step(key, namespace) if verdict.status == "wrong" else ""
    html = as_html(verdict, key.advice, key.points, more)
    _show(as_text(verdict, key), {"text/html": html} | _record(key, verdict))
    return None


def _record(key: Key, verdict: Verdict) -> dict[str, Any]:
    record = {"exercise": key.name, "status": verdict.status, "score": verdict.score}
    record |= {"mistakes": verdict.mistakes, "value": verdict.value if verdict.score == 1 else None}
    return {RECORD: record}


def _obstacle(key: Key, namespace: dict[str, Any]) -> Message | None:
    """Why a verdict would not be about the answer that the student sees in the notebook."""
    exercises = _keys()
    for name in behind(key.name, namespace):
        if (name in exercises or own_code(name, namespace)) and (why := missed(name, namespace)):
            return why
        if name in exercises and name not in namespace:
            return message("cell_not_run", name=name)
    return message("signature_not_run") if key.variants and _signature is None else None


def _lookalike(name: str, namespace: dict[str, Any], verdict: Verdict) -> Message | None:
    codes = filter(None, (own_code(each, namespace) for each in behind(name, namespace)))
    result = repr(verdict.results.get("yours"))
    return next(filter(None, (lookalike_in(code, result) for code in codes)), None)


def _form(key: Key, namespace: dict[str, Any]) -> Message:
    return shape(next(iter(asking(namespace[key.name], key)(key.cases))).value)


def _next_step(key: Key, namespace: dict[str, Any]) -> str:
    for other in behind(key.name, namespace)[1:]:
        if other in _keys() and _verdict(_key(other), namespace).status != "right":
            return say(message("calls_wrong", name=other))
    return say(message("try_hint", name=key.name)) if key.hints else ""


def hint(name: str) -> None:
    """Open one more hint for the exercise `name`. Hints cost no points."""
    key = _key(name)
    _hints_opened[key.name] += 1
    hints = [*map(authors, key.hints)]
    opened = hints[: _hints_opened[key.name]]
    lines = [message("hint", number=n, count=len(hints), text=t) for n, t in enumerate(opened, 1)]
    lines.append(message("more_hints" if opened != hints else "no_more_hints"))
    text = "\n".join(map(say, lines))
    _show(text, {"text/html": panel(COLOURS["blank"], as_lines(text))})


def progress() -> None:
    """Check every exercise of the lesson, and say whether it is ready to hand in."""
    namespace, keys = sys._getframe(1).f_globals, _keys()
    verdicts: dict[str, Verdict | Message] = {
        key.name: _obstacle(key, namespace) or _verdict(key, namespace) for key in map(_key, keys)
    }
    lesson, outline = load_outline(_PUBLIC)
    file, written = _saved(lesson)
    paper = any(key.paper for key in keys.values())
    text, html = progress_report(outline, verdicts, written, file, paper)
    _show(text, {"text/html": html})


def _saved(lesson: str) -> tuple[str, set[str] | None]:
    """This notebook's file, and the answers in words that it holds: a kernel sees no text cell.

    Jupyter keeps telling a kernel the name from before a renaming, and starting the course again
    puts a blank copy under that name. So of the files that were worked in, it is the latest.
    On Colab there is none.
    """
    found = []
    for path in Path().glob("*.ipynb"):
        try:
            cells = json.loads(path.read_bytes())["cells"]
            texts = {c["metadata"].get("nbgrader", {}).get("grade_id"): c["source"] for c in cells}
        except (OSError, ValueError, KeyError):
            continue
        stub = say(message("text_stub"))
        own = {name: "".join(text).replace(stub, "") for name, text in texts.items()}
        if own.keys() & _keys().keys():
            was_run = any(cell.get("execution_count") for cell in cells)
            written = {name for name, text in own.items() if text.strip()}
            found.append((was_run, path.stat().st_mtime, path.name, written))
    return max(found)[2:] if found else (f"{lesson}.ipynb", None)


def _keys(hidden: bool = False) -> dict[str, Key]:
    path = _PUBLIC
    if not path.is_file():
        raise CheckFailed(say(message("no_checks", file=PUBLIC_FILE, folder=Path.cwd())))
    if hidden:
        file = f"{load_outline(path)[0]}.json"
        places = (folder / HIDDEN_FOLDER / file for folder in Path.cwd().parents)
        if not (found := next(filter(Path.is_file, places), None)):
            raise CheckFailed(say(message("no_hidden_cases")))
        path = found
    return load_keys(path)


def _key(name: Any, hidden: bool = False) -> Key:
    name, keys = str(getattr(name, "__name__", name)), _keys(hidden)
    if name not in keys:
        if latin(name) != name:
            raise CheckFailed(say(message("lookalike_name", **marked(name))))
        close = difflib.get_close_matches(name, keys, 1) or list(keys)
        raise CheckFailed(say(message("no_such_check", name=name, names=close)))
    return keys[name].signed(_signature or "")


def _verdict(key: Key, namespace: dict[str, Any], hidden: Key | None = None) -> Verdict:
    if key.variants:
        return Verdict(messages=[message("unsigned")], blank=True)
    if key.name not in namespace:
        return Verdict(messages=[message("undefined", name=key.name)], blank=True)
    ask = asking(namespace[key.name], key)
    return judge_both(key, hidden, ask) if hidden else judge(key, ask)


def _show(text: str, more: dict[str, Any], display_id: bool | None = None) -> Any:
    if not shell():
        return print(text)
    from IPython.display import display

    return display({"text/plain": text} | more, raw=True, display_id=display_id)
