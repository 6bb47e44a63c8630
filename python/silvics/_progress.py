"""Progress on long work, which the native module reports here."""

import sys


def show(line: str) -> None:
    """Writes to a terminal or a notebook, and never to a log."""
    if sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules):
        print(line, end="", file=sys.stderr, flush=True)
