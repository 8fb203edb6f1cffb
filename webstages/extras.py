"""Optional dependencies fail with the name of the extra that brings them."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"This needs the extra webstages[{extra}] ({error}). "
            f'In a checkout of webstages, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
