"""Which numbers a notebook's exercises were worked with."""

import re
from dataclasses import dataclass, replace

from ...checks.key import Key
from ...checks.messages import Message, message
from ..classroom.master import SIGNATURE_CELL, Cell
from .stand_ins import AnswerKeys

_CALL = re.compile(r"""^student\( *(?:(["'])([^\\\n]*?)\1|(\d+)) *\)""", re.M)


@dataclass
class Signing:
    signature: str  # empty if the notebook has none
    choices: dict[str, list[tuple[Key, Key]]]  # public and hidden: an answer may fit any pair
    variants: dict[str, int]
    doubts: dict[str, Message]  # what to say if an answer fits none


def signing(cells: list[Cell], keys: AnswerKeys, student: str) -> Signing:
    calls = [call for cell in cells for call in _CALL.findall(cell.source)]
    records = [record for cell in cells for record in cell.records if record.get("signature")]
    typed = [(text or digits).strip() for _, text, digits in calls]
    # The record serves where the call holds a variable, or has been deleted.
    written = [*(str(record["signature"]) for record in records), *filter(None, typed)]
    found = Signing(written[-1][:200] if written else "", {}, {}, {})
    had_no_place = not (calls or records or any(cell.name == SIGNATURE_CELL for cell in cells))
    for name, public in keys.public.items():
        hidden, signature = keys.hidden[name], found.signature or student
        if not public.variants or (had_no_place and name in keys.former):
            former = keys.former.get(name)
            found.choices[name] = [
                (former, former) if public.variants and former else (public, hidden)
            ]
            continue
        # A handout that was packed outside the class folder has no salt.
        ours = dict.fromkeys([public.salt, ""])
        salts = [salt for salt in ours if not records or salt == records[-1].get("salt")]
        if not (found.signature and salts):
            found.doubts[name] = message(
                "other_class" if found.signature else "unsigned", exercise=name
            )
        pairs = [[replace(key, salt=salt) for key in (public, hidden)] for salt in salts or ours]
        found.choices[name] = [
            (seen.signed(signature), unseen.signed(signature)) for seen, unseen in pairs
        ]
        found.variants[name] = pairs[0][0].variant(signature)
    return found
