"""Which Python a child runs. Under uWSGI or PyInstaller, `sys.executable` is the host itself."""

import os
import re
import sys

_PYTHON_NAME = r"(?i)(?:platform-)?(?:python|pypy)[\d.]{0,8}[a-z]{0,2}(?:\.exe)?"


def find_python(named: str | None = None) -> str | None:
    """The interpreter that was named, or else the one of this installation, if it has one."""
    named = named or os.environ.get("WEBSTAGES_PYTHON_EXECUTABLE", "").strip()
    if named:
        return os.path.expanduser(named)
    return next(filter(_is_python, _candidates()), None)


def _candidates() -> list[str]:
    names = ("bin/python{}.{}".format(*sys.version_info), "Scripts/python.exe", "python.exe")
    return [
        sys.executable or "",
        getattr(sys, "_base_executable", None) or "",
        *(
            os.path.join(prefix, name)
            for prefix in (sys.exec_prefix, sys.base_exec_prefix)
            for name in names
        ),
    ]


def _is_python(path: str) -> bool:
    real = os.path.realpath(path)
    is_frozen_host = hasattr(sys, "frozen") and real == os.path.realpath(sys.executable or "")
    return (
        re.fullmatch(_PYTHON_NAME, os.path.basename(path)) is not None
        and os.path.isabs(path)
        and os.path.isfile(path)
        and os.access(path, os.X_OK)
        and not is_frozen_host
    )
