"""What a start costs, in CPU of whole processes: python -m benchmarks.starts [PAGE]

PAGE is a saved HTML page, gzipped or not. The command converts it from a file, and fetches it from
a TLS server on loopback. The processes take turns, so a busy machine slows them all. Unix only.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import trustme

from tests.support.servers import Server, response
from tests.support.shared import ROOT

ROUNDS = 11
RATIOS = {
    "webstages fetch": "one urllib3 GET",
    "webstages convert": "one urllib3 GET",
    "import webstages": "import attrs and returns",
    "import Web": "import attrs and returns",
}


def cpu_ms(arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def measure(url, file):
    programs = {
        "one urllib3 GET": ["-c", f"import urllib3; urllib3.request('GET', {url!r})"],
        "webstages fetch": ["-m", "webstages", "fetch", url, "--mode", "page"],
        "webstages convert": ["-m", "webstages", "convert", file],
        "import attrs and returns": ["-c", "import attrs, returns.result"],
        "import webstages": ["-c", "import webstages"],
        "import Web": ["-c", "from webstages import Web"],
    }
    # An install comes compiled, so the first round, which writes the bytecode, does not count.
    _, *rounds = [
        {name: cpu_ms(arguments) for name, arguments in programs.items()} for _ in range(ROUNDS + 1)
    ]
    for name, base in RATIOS.items():
        ratio = median(times[name] / times[base] for times in rounds)
        taken = median(times[name] for times in rounds)
        print(f"{name:18} {taken:4.0f} ms, {ratio:.2f} times {base}")


def main(path=ROOT / "examples/kettle.html"):
    page = Path(path).read_bytes()
    page = gzip.decompress(page) if str(path).endswith(".gz") else page
    authority = trustme.CA()
    with (
        tempfile.TemporaryDirectory() as folder,
        authority.cert_pem.tempfile() as roots,
        Server(authority.issue_cert("127.0.0.1")) as site,
    ):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(SSL_CERT_FILE=roots, WEBSTAGES_ALLOW_NETWORKS="127.0.0.1/32")
        file = Path(folder, "page.html")
        file.write_bytes(page)
        measure(site.serve("/", response(page)), file)


if __name__ == "__main__":
    main(*sys.argv[1:])
