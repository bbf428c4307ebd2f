"""Makes each folder's shared modules importable."""

import sys
from pathlib import Path

sys.path += sorted({str(path.parent) for path in Path(__file__).parent.glob("*/*.py")})
