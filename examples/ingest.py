"""Turn pages into chunks for a retrieval index, as JSON Lines: python ingest.py URL..."""

import json
import sys
from collections.abc import Iterator

from returns.result import Failure

from webstages import Web, passages


def chunks(web: Web, url: str) -> Iterator[dict[str, str]]:
    loaded = web.load(url)
    if isinstance(loaded, Failure):
        print(f"{url}: {loaded.failure().message}", file=sys.stderr)
        return
    page = loaded.unwrap()
    for note in page.document.notes:  # They say what was left out.
        print(f"{url}: {note}", file=sys.stderr)
    for passage in passages(page.document, url=str(page.url), max_chars=1000):
        yield {
            "url": passage.url,
            "title": page.document.title,
            "headings": " > ".join(passage.headings),
            "text": passage.text,
        }


if __name__ == "__main__":
    with Web() as web:
        for url in sys.argv[1:]:
            for chunk in chunks(web, url):
                print(json.dumps(chunk))
