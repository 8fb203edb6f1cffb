"""What each `Web` after the first costs, TLS set-up included: python -m benchmarks.further_webs

Every search opens a new TLS connection to a server on loopback, so the difference between a new
`Web` and a kept one is the set-up alone.
"""

import os
import time
from statistics import median

import trustme

from tests.support.servers import Server, json_response
from webstages import Settings, Web

ROUNDS = 300


def cpu_ms(work):
    start = time.thread_time()
    work()
    return (time.thread_time() - start) * 1000


def main():
    authority = trustme.CA()
    with authority.cert_pem.tempfile() as roots, Server(authority.issue_cert("127.0.0.1")) as site:
        os.environ["SSL_CERT_FILE"] = roots
        url = site.serve("/", json_response({}, connection="close"))

        def new_web():
            web = Web(Settings(tavily_api_key="key", tavily_url=url))
            web.search("words").unwrap()
            return web

        first, kept = cpu_ms(new_web), new_web()
        rounds = [(cpu_ms(new_web), cpu_ms(lambda: kept.search("words"))) for _ in range(ROUNDS)]
    new, old = map(median, zip(*rounds, strict=True))
    print(f"the first Web and a search: {first:.1f} ms of CPU")
    print(f"a further Web and a search: {new:.2f} ms, or {new / old:.2f} times a kept Web's search")
    print(f"a further Web's own cost:   {new - old:.2f} ms")


if __name__ == "__main__":
    main()
