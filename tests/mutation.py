"""Mutate `pipeline/` and `policies/`, and show the survivors: python -m tests.mutation

Only those two folders' own tests may kill a mutant. mutmut needs folders that are named as they
are imported, so it works on a copy with the links followed.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.shared import ROOT

KILLED_AT_LEAST = 0.97
# The tests that convert whole documents or read a corpus would cost seconds for each survivor.
CONFIG = """
[tool.mutmut]
source_paths = ["webstages"]
only_mutate = ["webstages/pipeline/*", "webstages/policies/*"]
pytest_add_cli_args = ["--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-k", "not xquad"]
pytest_add_cli_args_test_selection = [
    "tests/pipeline", "tests/policies", "--ignore=tests/pipeline/test_purity.py"
]
track_dependencies = false
use_git_change_detection = false
"""
# A mutant needs one failing example, and not the smallest.
PROFILE = """
settings.register_profile(
    "mutation", settings(), max_examples=15, phases=["explicit", "generate"]
)
settings.load_profile("mutation")
"""


def mutmut(folder, *arguments):
    command = [sys.executable, "-m", "mutmut", *arguments]
    environment = os.environ | {"PYTHONPATH": ".", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if finished.returncode:
        sys.exit(finished.stdout[-3000:] + finished.stderr)
    return finished.stdout


def copy_project(folder):
    for name in ("webstages", "tests"):
        for old in (folder / name, folder / "mutants" / "tests"):
            shutil.rmtree(old, ignore_errors=True)
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    if not (folder / "shared").is_symlink():
        (folder / "shared").symlink_to(ROOT.parent / "shared")
    (folder / "pyproject.toml").write_text((ROOT / "pyproject.toml").read_text() + CONFIG)
    (folder / "tests/conftest.py").write_text((ROOT / "tests/conftest.py").read_text() + PROFILE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the work here, and rerun only changes")
    parser.add_argument("--max-children", default=str(os.cpu_count()), help="processes at a time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        copy_project(folder)
        print("Running the mutants, which takes some minutes.", flush=True)
        mutmut(folder, "run", "--max-children", options.max_children)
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
