"""The command line: python -m bench SUITE [options]."""

import argparse
import sys

from bench import files
from bench.memory import command as memory
from bench.tpch import command as tpch


def main() -> int:
    """Run one suite, and return 1 if an engine failed or answers differ."""
    parser = argparse.ArgumentParser(prog="python -m bench")
    suites = parser.add_subparsers(required=True, metavar="suite")
    tpch.configure(suites.add_parser("tpch", help="the 22 TPC-H queries"))
    files.configure(suites.add_parser("files", help="reading and writing each format"))
    memory.configure(suites.add_parser("memory", help="jobs larger than a memory limit"))
    arguments = parser.parse_args()
    return 0 if arguments.run(arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
