"""The marking page as one file. Only its own script may run, and it can reach only its server."""

import hashlib
import json
from base64 import b64encode
from pathlib import Path
from string import Template
from typing import Any


def page(packet: dict[str, Any] | None = None) -> str:
    html, style, script = (
        Path(__file__).with_suffix(kind).read_text(encoding="utf-8")
        for kind in (".html", ".css", ".js")
    )
    return Template(html).substitute(
        style=style,
        script=script,
        hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        server="'none'" if packet else "'self'",
        packet=json.dumps(packet).replace("<", "\\u003c"),
    )
