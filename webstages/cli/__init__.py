"""The `webstages` command. It exits with 0, 1 for a `Problem`, or 2 for bad usage or settings."""

import io
import os
import sys
from collections.abc import Sequence

from webstages.cli.arguments import build_parser
from webstages.cli.commands import UsageError, read_settings
from webstages.cli.terminal import tell

_INTERRUPTED, _PIPE_CLOSED = 130, 0


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        status: int = options.command(options, read_settings())
        sys.stdout.flush()
    except (UsageError, ImportError) as error:
        tell(f"webstages: {error}")
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as bug:
        where = " ".join(getattr(bug, "__notes__", ())[:1])
        tell(f"webstages: internal error: {type(bug).__name__} {where}".rstrip())
        return 1
    return status
