"""Writes the Parquet files that no installed library does any more."""

import struct

I32, I64, BINARY, LIST, STRUCT = 5, 6, 8, 9, 12
REQUIRED, OPTIONAL, REPEATED = range(3)
INT32, DOUBLE, BYTE_ARRAY = 1, 5, 6
RLE, BIT_PACKED = 3, 4


def varint(value):
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + varint(value // 128)


def record(*fields):
    """In Thrift's compact form. A field is its number, kind and value."""
    out, last = b"", 0
    for number, kind, value in sorted(fields):
        out += bytes([number - last << 4 | kind])
        last = number
        if kind in (I32, I64):
            out += varint(2 * value)
        else:
            out += varint(len(value)) + value if kind == BINARY else value
    return out + b"\0"


def listed(kind, *items):
    return bytes([0xF0 | kind]) + varint(len(items)) + b"".join(items)


def group(name, repetition, children, *more):
    return record((3, I32, repetition), (4, BINARY, name), (5, I32, children), *more)


def leaf(name, repetition, physical=INT32, *more):
    return record((1, I32, physical), (3, I32, repetition), (4, BINARY, name), *more)


def levels(values, highest, encoding):
    if highest == 0:
        return b""
    if encoding == RLE:
        runs = b"".join(bytes([2, value]) for value in values)
        return struct.pack("<I", len(runs)) + runs
    bits = "".join(format(value, f"0{highest.bit_length()}b") for value in values)
    size = -(-len(bits) // 8)
    return int(bits.ljust(8 * size, "0"), 2).to_bytes(size, "big")


def page(entries, highest, encoding=RLE):
    """An entry is a repetition level, a definition level, and a PLAIN value if one is stored."""
    body = b"".join(levels([e[i] for e in entries], highest[i], encoding) for i in range(2))
    body += b"".join(entry[2] for entry in entries if len(entry) > 2)
    return raw_page(len(entries), body, len(body), 0, encoding)


def raw_page(count, body, size, encoding=0, of_levels=RLE):
    """`size` is that of `body` once it is decompressed."""
    header = record((1, I32, count), (2, I32, encoding), (3, I32, of_levels), (4, I32, of_levels))
    return record((1, I32, 0), (2, I32, size), (3, I32, len(body)), (5, STRUCT, header)) + body


def one_leaf_file(elements, rows, count, pages, physical=INT32, codec=0):
    """`pages` hold `count` entries in all."""
    chunk = record(
        (1, I32, physical), (2, LIST, listed(I32, b"\0")), (3, LIST, listed(BINARY, b"\1v")),
        (4, I32, codec), (5, I64, count), (6, I64, len(pages)), (7, I64, len(pages)), (9, I64, 4),
    )  # fmt: skip
    chunks = listed(STRUCT, record((2, I64, 4), (3, STRUCT, chunk)))
    footer = record(
        (1, I32, 1), (2, LIST, listed(STRUCT, group(b"root", REQUIRED, 1), *elements)),
        (3, I64, rows),
        (4, LIST, listed(STRUCT, record((1, LIST, chunks), (2, I64, len(pages)), (3, I64, rows)))),
    )  # fmt: skip
    return b"PAR1" + pages + footer + struct.pack("<I", len(footer)) + b"PAR1"
