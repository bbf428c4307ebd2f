"""Leaves the room under `ulimit -v` and `-d` to queries. It must run before the engine loads.

Arrow takes a few bytes from its default pool whichever it is given, and that pool then reserves a
gibibyte of address space. Arrow chooses the pool as its library loads.
"""

import os
import resource

if any(
    resource.getrlimit(limit)[0] != resource.RLIM_INFINITY
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
):
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
