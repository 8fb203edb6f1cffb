"""All the I/O. These are the parts that handlers of your own may wrap or take."""

from webstages.handlers.cache.memory import Cache, MemoryCache
from webstages.handlers.clock import Clock, Deadline, SystemClock
from webstages.handlers.http.transport import Transport

__all__ = ["Cache", "Clock", "Deadline", "MemoryCache", "SystemClock", "Transport"]
