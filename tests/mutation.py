"""Mutate `pipeline/` and `policies/`, and show the survivors: python -m tests.mutation

Only those two folders' own tests may kill a mutant. mutmut needs folders that are named as they
are imported, so it works on a copy with the links followed.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.shared import ROOT

KILLED_AT_LEAST = 0.95
CONFIG = """
[tool.mutmut]
source_paths = ["webstages"]
only_mutate = ["webstages/pipeline/*", "webstages/policies/*"]
pytest_add_cli_args_test_selection = ["tests/pipeline", "tests/policies"]
"""


def mutmut(folder, *arguments):
    command = [sys.executable, "-m", "mutmut", *arguments]
    environment = os.environ | {"PYTHONPATH": "."}
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if finished.returncode:
        sys.exit(finished.stdout[-3000:] + finished.stderr)
    return finished.stdout


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("webstages", "tests"):
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        (folder / "shared").symlink_to(ROOT.parent / "shared")
        (folder / "pyproject.toml").write_text((ROOT / "pyproject.toml").read_text() + CONFIG)
        print("Running the mutants, which takes some minutes.", flush=True)
        mutmut(folder, "run")
        results = dict(
            re.findall(r"(?m)^\s*(\S+): (.+)$", mutmut(folder, "results", "--all", "true"))
        )
        survivors = [
            name for name, result in results.items() if result not in ("killed", "timeout")
        ]
        for name in survivors:
            print(*re.findall(r"(?m)^(?:#|[-+] ).*", mutmut(folder, "show", name)), sep="\n")
    killed = len(results) - len(survivors)
    print(f"Killed {killed} of {len(results)} mutants ({killed / len(results):.1%}).")
    return killed < KILLED_AT_LEAST * len(results)


if __name__ == "__main__":
    sys.exit(main())
