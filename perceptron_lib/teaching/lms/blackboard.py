"""Blackboard's download: every attempt, with its time in the files' names and a receipt."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from ..classroom.archives import File
from .downloads import Attempt, Attempts, named_by
from .ledger import BLACKBOARD, Receipt
from .people import safe_name, split_name

RECEIPT = (".receipt.txt",)  # a dot-file is not graded
_NAME = r"(?P<head>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)"


def attempts(download: list[File]) -> Attempts:
    # Both the assignment's title and a login may hold underscores. A receipt settles it.
    files = named_by(_NAME, download)
    heads = {named.match["head"] for named in files}
    title = os.path.commonprefix(sorted(heads)).rpartition("_")[0] + "_"  # noqa: RUF071
    senders = {}
    for named in (named for named in files if not named.match["file"]):
        line = named.file.read()[:1000].decode(errors="replace").partition("\n")[0]
        match = re.fullmatch(r"[^:]*: (.*) \((.+)\)\s*", line)
        if match and named.match["head"].endswith(f"_{match[2]}"):
            senders[named.match["head"]] = match[2], " ".join(split_name(match[1])).strip()
            title = named.match["head"].removesuffix(match[2])
    found: dict[str, dict[str, Attempt]] = defaultdict(dict)
    for named in sorted(files, key=lambda named: named.match["time"]):
        head, when, name = named.match.group("head", "time", "file")
        login = head.removeprefix(title) if head.startswith(title) else head.rpartition("_")[2]
        login, sender = senders.get(head, (login, ""))
        receipt = Receipt(BLACKBOARD, login, safe_name(sender), aliases=[login])
        with suppress(ValueError):
            receipt.clock = datetime.strptime(when, "%Y-%m-%d-%H-%M-%S").isoformat()
        attempt = found[login].setdefault(when, Attempt(receipt))
        attempt.files.append(named.placed(name) if name else (RECEIPT, named.file))
    return {login: list(history.values()) for login, history in found.items()}
