"""Which numbers a notebook's exercises were worked with."""

import re
from dataclasses import dataclass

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
    code = "".join(cell.source for cell in cells)
    for name, public in keys.public.items():
        versions = [(public, keys.hidden[name]), *((key, key) for key in keys.former.get(name, []))]
        same_for_all = [pair for pair in versions if not pair[0].variants]
        if same_for_all and (had_no_place or not public.variants):
            found.choices[name] = same_for_all
            if f'my_numbers("{name}")' in code:
                found.doubts[name] = message("other_handout", exercise=name)
            continue
        # A handout that was packed outside the class folder has no salt.
        ours = dict.fromkeys([public.salt, ""])
        salts = [salt for salt in ours if not records or salt == records[-1].get("salt")]
        if not (found.signature and salts):
            cause = "other_handout" if found.signature else "unsigned"
            found.doubts[name] = message(cause, exercise=name)
        signature, salts = found.signature or student, salts or list(ours)
        found.choices[name] = [
            (seen.signed(signature, salt), unseen.signed(signature, salt))
            for seen, unseen in versions
            for salt in salts
            if seen.variants
        ]
        found.variants[name] = public.variant(signature, salts[0])
    return found
