"""All the I/O: a stage yields an effect, and a handler here carries it out.

`call` maps each effect to its handler, under one deadline. `http`, `cache`, `child` and `browser`
do the work. The names below are those that handlers of your own may wrap or take.
"""

from webstages.handlers.cache.memory import Cache, MemoryCache
from webstages.handlers.clock import Clock, Deadline, SystemClock
from webstages.handlers.http.transport import Transport

__all__ = ["Cache", "Clock", "Deadline", "MemoryCache", "SystemClock", "Transport"]
