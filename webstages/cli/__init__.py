"""The `webstages` command. It exits with 0, 1 for a `Problem`, or 2 for bad usage or settings."""

from collections.abc import Sequence

__all__ = ["main"]

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    try:
        # Loading the library is most of a short run, so Ctrl-C may well come during it.
        from webstages.cli.running import run_command

        return run_command(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED
