"""The judge: runs an answer on cases and explains the result."""

from .notebook import check, hint, my_numbers, progress, student

__all__ = ["check", "hint", "my_numbers", "progress", "student"]
