"""Settings under which every query must give one answer."""

import pytest

import frazil as pl

MODES = {
    "as set": {},
    "tiny batches": {"streaming_chunk_size": 2, "max_threads": 3},
    "spilling": {"streaming_chunk_size": 3, "force_spill": True},
    "unoptimized": {"streaming_chunk_size": 5, "optimize": False, "simd": False},
}


@pytest.fixture(params=MODES)
def mode(request):
    with pl.Config(**MODES[request.param]):
        yield
