"""The child's side of `InChild`: it limits itself, calls the function, and reports what happened.

Every file pays for this start, so it imports almost nothing: not `json`, and not even `os`.
A message, either way, is its length in eight bytes and then a marshalled value.
"""

import gc
import marshal
import sys
import time

if sys.platform == "win32":
    from nt import _exit, dup, dup2
else:
    from posix import _exit, dup, dup2


HEADER_BYTES = 8
_MARSHAL_VERSION = 4  # Every supported Python reads it, and the two sides may differ.


def framed(value: object) -> bytes:
    """A value as one message."""
    body = marshal.dumps(value, _MARSHAL_VERSION)  # type: ignore[arg-type]
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def main() -> None:
    """Answer one task, and end the process."""
    gc.set_threshold(200_000)  # The process is short-lived, and collecting costs a tenth.
    # What the function prints, from Python or from C, goes where its errors go.
    replies = open(dup(1), "wb")  # noqa: SIM115
    dup2(2, 1)
    source = sys.stdin.buffer
    task = marshal.loads(source.read(int.from_bytes(source.read(HEADER_BYTES), "big")))
    data = source.read(task["size"])
    _limit_resources(task["cpu_seconds"], task["memory_bytes"])
    try:
        _find_packages(task["cache_tag"], task["path"], task["own_packages"])
        reply = _call(task["function"], data, task["cpu_seconds"], task["options"])
    except MemoryError:
        reply = b""  # The traceback holds the memory until this block ends.
    replies.write(reply or framed(("memory", None)))
    replies.flush()
    _exit(0)  # Nothing needs tidying, and the function's threads must not hold the process.


def _call(name: str, data: bytes, seconds: float, options: dict[str, object]) -> bytes:
    module, _, function = name.partition(":")
    work = None
    try:
        work = getattr(__import__(module, fromlist=["__name__"]), function)
        return _result(work(data, lambda: seconds - time.process_time(), **options))
    except MemoryError:
        raise
    except BaseException as error:  # Its text may quote the file, so only its kind is told.
        is_missing = work is None or isinstance(error, ImportError)
        return framed(("missing" if is_missing else "raised", type(error).__name__))


def _result(value: object) -> bytes:
    try:
        return framed(("result", value))
    except ValueError:  # Such as a subclass of `dict` or `str`, which JSON takes.
        import json

        return framed(("result", json.loads(json.dumps(value))))


if sys.platform == "win32":  # pragma: no cover - .ci/windows runs it

    def _join_a_job(memory: int) -> None:
        """Limit this process's memory by a job object, which is Windows's way."""
        import ctypes
        import struct

        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the basic limits, six counters, and four sizes.
        layout, flags = "2qI2NINII6Q4N", 0x100 | 0x400  # PROCESS_MEMORY, and no dialog on a crash.
        limits = struct.pack(layout, 0, 0, flags, *[0] * 12, memory, 0, 0, 0)
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(job, 9, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))  # The current process.


def _limit_resources(seconds: float, memory: int) -> None:
    if sys.platform == "win32":
        _join_a_job(memory)
        return
    import resource

    whole = int(-(-seconds // 1))
    limits = {
        resource.RLIMIT_CORE: (0, 0),
        resource.RLIMIT_CPU: (whole, whole + 1),  # The first sends a signal that names the cause.
        resource.RLIMIT_AS: (memory, memory),
    }
    for kind, limit in limits.items():
        try:
            resource.setrlimit(kind, limit)
        except (ValueError, OSError):  # A lower limit is in force, or macOS refuses.
            continue


def _find_packages(cache_tag: str | None, path: list[str], own_packages: dict[str, str]) -> None:
    """Import from where the parent does, unless that was made for another version of Python."""
    is_alike = cache_tag == sys.implementation.cache_tag
    if is_alike:
        sys.path[:] = path
    if is_alike and own_packages:
        for name, parent_folder in own_packages.items():
            _open_lazily(name, parent_folder)
    elif sys.flags.no_site:
        import site

        site.main()


def _open_lazily(name: str, parent_folder: str) -> None:
    """Make a package's modules importable. Its `__init__` runs only once a name in it is wanted."""
    spec = sys.meta_path[-1].find_spec(name, [parent_folder])  # Without `site`, the path finder.
    if spec is None or (loader := spec.loader) is None:
        raise ModuleNotFoundError(name)
    package = sys.modules[name] = type(sys)(name)

    def load(attribute: str) -> object:
        if sys.meta_path[-1].find_spec(f"{name}.{attribute}", package.__path__):
            raise AttributeError(attribute)  # A module, which `from ... import` then loads alone.
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package).update(
        __spec__=spec,
        __path__=spec.submodule_search_locations,
        __file__=spec.origin,
        __package__=name,
        __getattr__=load,
    )
    if parent := name.rpartition(".")[0]:
        setattr(sys.modules[parent], name.rpartition(".")[2], package)
