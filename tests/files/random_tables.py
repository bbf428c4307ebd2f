"""Seeded random Arrow tables with nested types, and the ways in which Parquet can store them."""

import struct
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa


def text(rng):
    return rng.choice(["", "é", "shared-prefix-"]) + "x" * rng.choice([0, 3, 20, rng.randrange(90)])


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    return lambda rng: rng.choice([low, low + 2**bits - 1, 7, low + rng.getrandbits(bits)])


def decimals(digits):
    return lambda rng: Decimal(f"{rng.randrange(1 - 10**digits, 10**digits)}e-2")


LEAVES = {
    pa.bool_(): lambda rng: rng.random() < 0.7,
    pa.int8(): integers(8),
    pa.uint16(): integers(16, signed=False),
    pa.int32(): integers(32),
    pa.int64(): integers(64),
    pa.uint64(): integers(64, signed=False),
    pa.float32(): lambda rng: struct.unpack("f", struct.pack("f", rng.random()))[0],
    pa.float64(): lambda rng: rng.random(),
    pa.string(): text,
    pa.binary(): lambda rng: rng.randbytes(rng.randrange(20)),
    pa.binary(3): lambda rng: rng.randbytes(3),
    pa.binary(20): lambda rng: b"\1" * 15 + rng.randbytes(5),
    pa.decimal128(7, 2): decimals(7),
    pa.decimal128(25, 2): decimals(25),
    pa.date32(): lambda rng: date(2000, 1, 1) + timedelta(rng.randrange(-9999, 9999)),
    pa.time32("ms"): lambda rng: time(rng.randrange(24), 5, 6, 7000),
    pa.timestamp("us"): lambda rng: datetime(2000, 1, 1) + timedelta(rng.uniform(-9999, 9999)),
}


def random_type(rng, depth):
    def child(name):
        return pa.field(name, random_type(rng, depth - 1), rng.random() < 0.75)

    match rng.randrange(6) if depth > 0 else None:
        case 0 | 1:
            return pa.list_(child("element"))
        case 2 | 3:
            return pa.struct([child(f"f{i}") for i in range(rng.randint(1, 3))])
        case 4:
            return pa.list_(child("element").with_nullable(True), rng.randint(1, 3))
    return rng.choice(list(LEAVES))


def random_value(rng, field, nulls):
    dtype = field.type
    if field.nullable and rng.random() < nulls:
        return None
    if pa.types.is_struct(dtype):
        return {child.name: random_value(rng, child, nulls) for child in dtype}
    if pa.types.is_fixed_size_list(dtype):
        size = dtype.list_size
    elif pa.types.is_list(dtype):
        size = 40 if rng.random() < 0.02 else rng.randrange(4)
    else:
        return LEAVES[dtype](rng)
    return [random_value(rng, dtype.value_field, nulls) for _ in range(size)]


def random_table(rng):
    """It has three random columns, and then `id`, which counts the rows."""
    rows = rng.choice([1, 70, 140])
    fields = [pa.field(f"c{i}", random_type(rng, i + 1)) for i in range(3)]
    columns = []
    for field in fields:
        nulls = rng.choice([0, 0.05, 0.5])
        columns.append([random_value(rng, field, nulls) for _ in range(rows)])
    return pa.table([*columns, range(rows)], pa.schema([*fields, ("id", pa.int64())]))


ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}
