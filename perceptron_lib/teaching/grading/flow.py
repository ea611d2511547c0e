"""Which statements of a notebook may bear on which names.

It errs towards "may", and never decides a mark: it only says which demonstration to run, and
which failure casts doubt on an answer.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterable

from .statements import Statement


class Flow:
    def __init__(self, statements: Iterable[Statement]) -> None:
        self.binding: defaultdict[str, list[Statement]] = defaultdict(list)
        self.altering: defaultdict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for name in statement.changes:
                (self.binding if name in statement.binds else self.altering)[name].append(statement)
        # `np.sum(x)` looks like `results.append(x)`, but changes nothing.
        self.modules = {n for n, found in self.binding.items() if all(s.imports for s in found)}

    def behind(self, names: Iterable[str], altering: bool = True) -> set[str]:
        """These names, and all from which their values may come."""
        found, pending = set(names), list(names)
        while pending:
            name = pending.pop()
            others = self.altering[name] if altering and name not in self.modules else []
            for statement in self.binding[name] + others:
                pending += statement.reads - found
                found |= statement.reads
        return found

    def may_need(self, names: Iterable[str], statement: Statement) -> bool:
        needed = self.behind(names)
        if statement.is_wild and any(not (self.binding[n] or hasattr(builtins, n)) for n in needed):
            return True
        called = [each for name in self.behind(statement.reads) for each in self.binding[name]]
        altered = statement.alters.union(*(each.alters for each in called if each.defines))
        # What is changed in place may go by other names too.
        aliases = self.behind(altered - self.modules, altering=False) - self.modules
        values = {name for name in aliases if not all(s.defines for s in self.binding[name])}
        return bool(needed & (statement.binds | values | altered - self.modules))
