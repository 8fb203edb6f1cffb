"""Fuzz one target with atheris: python -m tests.fuzz TARGET SECONDS"""

import sys
import tempfile
from pathlib import Path

import atheris

from tests.support.child_site import loopback_only

with atheris.instrument_imports(include=["webstages"]):
    from tests.fuzz.targets import SEEDS

TARGETS = {target.__name__: target for target in SEEDS}
if len(sys.argv) != 3 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
target = TARGETS[sys.argv[1]]


def attempt(data):
    text = data.decode(
        errors="surrogateescape" if target.__name__ in ("urls", "filters") else "ignore"
    )
    try:
        target(text)
    except Exception:
        print(f"Fix this, and add it to SEEDS: {text!r}")
        raise


loopback_only.install()
corpus = Path(tempfile.mkdtemp(prefix="webstages-fuzz-"))
for number, seed in enumerate(SEEDS[target]):
    (corpus / str(number)).write_bytes(seed.encode(errors="surrogateescape"))
options = [
    f"-max_total_time={sys.argv[2]}",
    "-max_len=600",
    "-timeout=5",
    f"-artifact_prefix={corpus}/",
]
atheris.Setup([sys.argv[0], str(corpus), *options], attempt)
atheris.Fuzz()
