"""What `import polars` finds in a child of a process that called `frazil.install`."""

import importlib
import sys

# The switch puts its own module in this one's place.
del sys.modules[__name__]
importlib.import_module("frazil").install()
