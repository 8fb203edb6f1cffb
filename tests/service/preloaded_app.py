"""A WSGI app whose `Web` is used before gunicorn forks its workers."""

import os

from webstages import Web

URL, web = os.environ["PAGE_URL"], Web()
web.fetch(URL, "before the fork").unwrap()


def app(environ, start_response):
    prompt = environ["PATH_INFO"][1:]
    outcome = web.fetch(URL, prompt, fresh=prompt.endswith("0"))
    start_response("200 OK", [])
    return [f"{os.getpid()} {outcome.map(lambda answer: answer.text).value_or(outcome)}".encode()]
