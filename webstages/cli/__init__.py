"""The `webstages` command. It exits with 0, 1 for a `Problem`, or 2 for bad usage or settings."""

import atexit
import gc
import sys
from collections.abc import Sequence

__all__ = ["main"]

_INTERRUPTED = 130
_ALLOCATIONS_A_COLLECTION = 200_000  # Most runs end before the first.


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    # With no `argv`, the process is the command's own. Unless it serves, it is also short-lived.
    if argv is None and "mcp" not in sys.argv[1:2]:
        gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
        atexit.register(gc.freeze)  # Spares the last collection, of memory that is about to go.
    try:
        # Loading the library is most of a short run, so Ctrl-C may well come during it.
        from webstages.cli.running import run_command

        return run_command(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED
