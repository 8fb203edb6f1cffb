"""Fetch a list of URLs on a Dask cluster whose workers share one cache.

    WEBSTAGES_CACHE_URL=redis://localhost python examples/dask_fleet.py URL...

It starts a local cluster, unless DASK_SCHEDULER_ADDRESS names one.
"""

import os
import sys

from distributed import Client, LocalCluster, get_worker
from returns.result import Success

from webstages import Settings, Web


def title_of(url: str, settings: Settings) -> str:
    # One Web for each worker, so that its connections are kept between tasks.
    web = vars(get_worker()).setdefault("web", Web(settings))
    outcome = web.fetch(url, "What is this page about?")
    return outcome.unwrap().title if isinstance(outcome, Success) else outcome.failure().message


def local_cluster() -> LocalCluster:
    return LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None)


if __name__ == "__main__":
    urls = sys.argv[1:]
    with Client(os.environ.get("DASK_SCHEDULER_ADDRESS") or local_cluster()) as client:
        titles = client.gather(client.map(title_of, urls, settings=Settings.from_env()))
    for url, title in zip(urls, titles, strict=True):
        print(url, title)
