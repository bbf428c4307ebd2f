"""The command line: python -m bench SUITE [options]."""

import argparse
import sys

from bench import cluster, command_line, cores, files, growth, lakes, small
from bench.jobs import Suite
from bench.memory import command as memory
from bench.memory import load_command
from bench.memory import sweep as memory_sweep
from bench.remote import command as remote
from bench.sweep import command as sweep
from bench.tpcds import command as tpcds
from bench.tpch import command as tpch


def main() -> int:
    """Run one suite, and return 1 if an engine failed or answers differ."""
    parser = argparse.ArgumentParser(prog="python -m bench")
    suites = parser.add_subparsers(required=True, metavar="suite")
    tpch.configure(suites.add_parser("tpch", help="the 22 TPC-H queries"))
    tpcds.configure(suites.add_parser("tpcds", help="99 SQL queries derived from TPC-DS"))
    Suite("bench.h2o").configure(suites.add_parser("h2o", help="group-bys and joins in memory"))
    Suite("bench.everyday").configure(suites.add_parser("everyday", help="sorts, windows, text"))
    sweep.configure(suites.add_parser("sweep", help="every function and frame method"))
    cores.configure(suites.add_parser("cores", help="the gain from more threads"))
    growth.configure(suites.add_parser("growth", help="the cost of ten times the rows"))
    small.configure(suites.add_parser("small", help="eager calls on a thousand rows"))
    files.configure(suites.add_parser("files", help="reading and writing each format"))
    lakes.configure(suites.add_parser("lakes", help="Delta and Iceberg tables"))
    remote.configure(suites.add_parser("remote", help="an object store that is 30 ms away"))
    memory.configure(suites.add_parser("memory", help="jobs larger than a memory limit"))
    load_command.configure(suites.add_parser("memory-loads", help="awkward work under a limit"))
    memory_sweep.configure(suites.add_parser("memory-sweep", help="everything under a small limit"))
    command_line.configure(suites.add_parser("command", help="the frazil command"))
    cluster.configure(suites.add_parser("cluster", help="TPC-H on Ray nodes"))
    arguments = parser.parse_args()
    return 0 if arguments.run(arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
