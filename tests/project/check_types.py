"""Type-check the manual and the examples as a user would, outside the checkout.

python -m tests.project.check_types PYTHON     # of an environment with the built wheel
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.manual import examples

ROOT = Path(__file__).parents[2]
REAL_TYPES = """
from typing import assert_type

from returns.result import Failure, Success
from webstages import Answer, Document, Problem, Results, Settings, Web, convert
from webstages.stages import fetch_pipeline, search_pipeline

web = Web(Settings(tavily_api_key="k", allow_hosts=["a.com"], timeout=5, max_results="3"))
Web(fetch_pipeline=fetch_pipeline(Settings()), search_pipeline=search_pipeline(Settings()))
assert_type(web.settings.allow_hosts, tuple[str, ...])
assert_type(convert(b"").unwrap(), Document)
assert_type(web.search("a").unwrap(), Results)
match web.fetch("https://example.com/", "What?"):
    case Success(answer):
        assert_type(answer, Answer)
    case Failure(problem):
        assert_type(problem, Problem)
Settings(max_results=[3])  # type: ignore[arg-type]
"""
# They stand on libraries that ship no types, or that only they need.
NOT_CHECKED = ("dask_fleet.py", "rerank.py")


def main(python):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "real_types.py").write_text(REAL_TYPES)
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
            for number, code in enumerate(examples(page.read_text("utf-8")), 1):
                (folder / f"{page.stem}_{number}.py").write_text(code, "utf-8")
        for example in ROOT.glob("examples/*.py"):
            if example.name not in NOT_CHECKED:
                shutil.copy(example, folder)
        checkers = (
            ["mypy", "--strict", "--python-executable", python, "."],
            ["pyright", "--pythonpath", python, "."],
        )
        runs = [subprocess.run([sys.executable, "-m", *given], cwd=folder) for given in checkers]
    return max(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1]).absolute())))
