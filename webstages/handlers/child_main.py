"""The child's side of `InChild`: it limits itself, calls the function, and writes its JSON."""

import json
import sys
import time
from contextlib import suppress
from importlib import import_module


def limit_resources(seconds: int, memory: int) -> None:
    with suppress(ImportError):  # Windows has none.
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_AS: memory}
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):  # A lower limit is in force, or macOS refuses.
                resource.setrlimit(kind, (limit, limit))


def main() -> None:
    name, options, seconds, memory = json.loads(sys.stdin.buffer.readline())
    limit_resources(seconds, memory)
    module, _, function = name.partition(":")
    work = getattr(import_module(module), function)
    result = work(sys.stdin.buffer.read(), lambda: seconds - time.process_time(), **options)
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
