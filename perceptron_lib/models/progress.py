"""A progress bar that appears only once a run has proved long."""

from time import monotonic
from typing import Any, Self

DELAY = 2.0  # seconds


class Progress:
    def __init__(self, total: int, unit: str, wanted: bool) -> None:
        self.total, self.unit, self.wanted = total, unit, wanted
        self.done, self.start = 0, 0.0
        self.bar: Any = None

    def advance(self, count: int, note: str = "") -> None:
        if not self.done:  # the first piece may include compiling, which says nothing of the rest
            self.start = monotonic()
        self.done += count
        if self.bar is not None:
            self.bar.set_postfix_str(note, refresh=False)
            self.bar.update(count)
        elif self.wanted and monotonic() - self.start >= DELAY:
            from tqdm import tqdm

            self.bar = tqdm(
                total=self.total, initial=self.done, unit=f" {self.unit}", leave=False, postfix=note
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
