"""One run of the command, in which every fault becomes a line and an exit status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence

from webstages.cli.arguments import build_parser
from webstages.cli.commands import UsageError, read_settings
from webstages.cli.terminal import tell
from webstages.policies.text import one_line


def run_command(argv: Sequence[str] | None) -> int:
    """The exit status."""
    options = build_parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = _show_warning
            status: int = options.command(options, read_settings())
        sys.stdout.flush()
    except (UsageError, ImportError) as error:
        tell(f"webstages: {error}")
        return 2
    except BrokenPipeError:  # As under `| head`. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as bug:
        where = " ".join(getattr(bug, "__notes__", ())[:1])
        tell(f"webstages: internal error: {type(bug).__name__} {where}".rstrip())
        return 1
    return status


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    tell(f"webstages: warning: {one_line(str(message))}")
