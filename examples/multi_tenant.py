"""Serve several accounts from one process, each with its own token, hosts and quota.

    WEBSTAGES_CACHE_URL=redis://localhost python examples/multi_tenant.py HOST TOKEN URL...

Each stage is an OpenTelemetry span. It needs `opentelemetry-api`.
"""

import sys
from threading import Semaphore

from attrs import evolve, frozen
from opentelemetry import trace
from returns.result import Failure, Success

from webstages import Answer, Outcome, Problem, Settings, Steps, Web
from webstages.pipeline import Effect, Pipeline, stage
from webstages.policies import Secret, Target
from webstages.stages import FetchRequest

Fetch = Pipeline[FetchRequest, Answer]


@frozen
class Account:
    name: str
    hosts: tuple[str, ...]
    token_host: str
    token: Secret
    quota: int


@frozen
class TakeQuota(Effect[bool]):
    """Count one request, and say whether the account had one left."""


def charge(target: Target) -> Steps[Target]:
    if (yield from TakeQuota()):
        return Success(target)
    return Failure(Problem("account_quota", "This account's quota is spent. Tell the operator."))


def web_for(account: Account, shared: Settings, tracer: trace.Tracer) -> Web:
    def sign(target: Target) -> Outcome[Target]:
        # Each hop comes here on its own, so a redirect cannot take the token to another host.
        if target.url.canonical_host != account.token_host:
            return Success(target)
        bearer = Secret(f"Bearer {account.token.reveal()}")
        return Success(evolve(target, headers={"Authorization": bearer}))

    def edit(default: Fetch) -> Fetch:
        signing = default.insert_after("address", stage("sign", sign))
        return signing.insert_after("address", stage("charge", charge))

    quota = Semaphore(account.quota)
    return Web(
        evolve(shared, allow_hosts=account.hosts, cache_namespace=account.name),
        fetch_pipeline=edit,
        handlers={TakeQuota: lambda effect: quota.acquire(blocking=False)},
        around_stage=lambda name: tracer.start_as_current_span(
            name, attributes={"account": account.name}
        ),
    )


if __name__ == "__main__":
    host, token, *urls = sys.argv[1:]
    accounts = [
        Account("member", (host,), host, Secret(token), quota=100),
        Account("guest", (host,), "", Secret(""), quota=1),
    ]
    for account in accounts:
        with web_for(account, Settings.from_env(), trace.get_tracer("agents")) as web:
            for outcome in web.fetch_many(urls, "What is this page about?", concurrency=1):
                is_page = isinstance(outcome, Success)
                print(account.name, outcome.unwrap().title if is_page else outcome.failure().code)
