"""Appending, overwriting, upserting, deleting and compacting, for any table format.

Each is some new files, and a rule that says which of the table's files to replace. A commit lands
only directly on the version that the rule saw. If another writer was first, the rule looks at the
files that are new since, and the commit is tried again. So the outcome is always that of running
the writers one after another. The libraries' own checks would not give that: they let two writers
insert the same key.
"""

from __future__ import annotations

import random
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from frazil import _core
from frazil import datatypes as dt
from frazil._keywords import check_count, check_type
from frazil.exceptions import ColumnNotFoundError, DuplicateError, InvalidOperationError
from frazil.expr import Expr
from frazil.functions import len as count_rows
from frazil.functions import lit
from frazil.io.lakes.data_files import DataFiles
from frazil.io.lakes.fitting import column, described, fitted, unused_name
from frazil.io.lakes.snapshot import DataFile, read_by
from frazil.io.lakes.target import Commit, NewFile, Operation, Outcome, Target, conflict
from frazil.io.stages import Stages
from frazil.lazyframe import LazyFrame

# Writers that collide wait a random time up to this, which doubles each time until the second.
_FIRST_WAIT_SECONDS = 0.01
_LONGEST_WAIT_SECONDS = 2.0


class Replacement(NamedTuple):
    """Files to remove, and the files that hold those of their rows that stay."""

    old: Sequence[DataFile]
    new: Sequence[NewFile] = ()


Rule = Callable[[Sequence[DataFile]], list[Replacement]]


class Selection(NamedTuple):
    """Some rows of a table. Both functions keep the order, and any columns beside the table's."""

    only: Callable[[LazyFrame], LazyFrame]
    without: Callable[[LazyFrame], LazyFrame]


def where(predicate: Expr, schema: Mapping[str, Any]) -> Selection:
    """The rows for which the predicate is true. It is not true where it is null."""
    check_type("predicate", predicate, Expr)
    if not predicate.meta.is_row_separable(schema=schema):
        raise InvalidOperationError("`predicate` must test each row by itself")
    LazyFrame(schema=schema).filter(predicate).collect()
    # A selector would also match the column that tells a row's file.
    tests = list(map(Expr._from_node, _core.expand_selectors(predicate._node, schema)))
    return Selection(lambda rows: rows.filter(tests), lambda rows: rows.remove(tests))


def with_keys(keys: LazyFrame, of_table: Sequence[Expr], has_nulls: bool) -> Selection:
    """The rows for which `of_table` gives a row of `keys`. Null equals null."""

    def joined(rows: LazyFrame, how: Any) -> LazyFrame:
        right = list(map(column, keys.collect_schema()))
        order: Any = "left" if how == "anti" else "none"
        return rows.join(
            keys,
            left_on=of_table,
            right_on=right,
            how=how,
            nulls_equal=has_nulls,
            maintain_order=order,
        )

    return Selection(lambda rows: joined(rows, "semi"), lambda rows: joined(rows, "anti"))


class Change:
    """One operation on a table. Call one of its public methods, once."""

    def __init__(
        self, table: Target, stages: Stages, files: DataFiles, read: set[int | None]
    ) -> None:
        """`read` has the versions of the table that the new rows come from."""
        self.table, self._stages, self._files, self._read = table, stages, files, read
        self._file_column = unused_name("file", table.schema)

    def create(self, rows: LazyFrame) -> bool:
        """Make the table with these rows. False if another writer made it first."""
        commit = Commit("append", self._files.write(rows, 0.95), [])
        self._stages.finish()
        return self._lands(commit)

    def append(self, rows: LazyFrame) -> None:
        """Add the rows, which have the table's schema."""
        self._commit("append", self._files.write(rows, 0.95), None)

    def overwrite(self, rows: LazyFrame, selection: Selection | None) -> None:
        """Put the rows in the place of the selected ones, or of all."""
        self._refuse_outdated_input()
        if selection is None:
            self.table.check_removal(is_partial=False)
            added = self._files.write(rows, 0.95)
            self._commit("overwrite", added, lambda files: [Replacement([f]) for f in files])
        else:
            self._commit("overwrite", self._files.write(rows, 0.5), self._removing(selection))

    def overwrite_partitions(self, rows: LazyFrame) -> None:
        """Put the rows in the place of the partitions that they are in."""
        self._refuse_outdated_input()
        rows, height = self._stages.spool(rows, 0.3)
        added = self._files.write(rows, 0.8)
        written = {file.partition for file in added}
        keys = self.table.partition_keys()
        values = rows.select(key.alias(str(number)) for number, key in enumerate(keys)).unique()
        by_rows = self._removing(with_keys(values, keys, has_nulls=True))

        def rule(files: Sequence[DataFile]) -> list[Replacement]:
            partition = self.table.partition_with
            whole = [Replacement([file]) for file in files if partition(file) in written]
            return whole + by_rows([file for file in files if partition(file) is None])

        self._commit("overwrite", added, rule if height else None)

    def upsert(self, rows: LazyFrame, on: Sequence[str]) -> None:
        """Put the rows in the place of those with the same keys, and add the others."""
        self._refuse_outdated_input()
        # The input may be readable only once, or give other rows the next time.
        rows, height = self._stages.spool(rows, 0.1)
        selection = self._unique_keys(rows, on)
        rule = self._removing(selection) if height else None
        self._commit("upsert", self._files.write(rows, 0.1), rule)

    def delete(self, selection: Selection) -> None:
        """Remove the selected rows."""
        self._commit("delete", [], self._removing(selection))

    def compact(self, target_bytes: int | None) -> None:
        """Join each partition's small files, and apply what has been deleted from any file."""
        if target_bytes is not None and check_count("target_file_size", target_bytes) == 0:
            raise ValueError("`target_file_size` must be above zero")

        def rule(files: Sequence[DataFile]) -> list[Replacement]:
            groups = _packed(
                files, target_bytes or self.table.target_bytes(), self.table.partition_with
            )
            return self._rewritten(
                [group for group in groups if len(group) > 1 or group[0].deletes], None
            )

        self._commit("compact", [], rule)

    def _refuse_outdated_input(self) -> None:
        snapshot = self.table.snapshot() if self._read else None
        if snapshot is not None and self._read != {snapshot.version}:
            raise conflict(
                "the table has changed since the query's scan of it was made, and the write would "
                "undo that change (give the scan a version or snapshot, if that is meant)"
            )

    def _unique_keys(self, rows: LazyFrame, on: Sequence[str]) -> Selection:
        keys, counts = list(map(column, on)), unused_name("rows", on)
        repeated = rows.group_by(keys).agg(count_rows().alias(counts)).filter(column(counts) > 1)
        if (found := self._stages.collect(repeated.head(1), 0.02)).height:
            raise DuplicateError(
                f"the key {described(found[:, :-1])} is repeated in {found[counts][0]} rows of the "
                "input, and an upsert takes no duplicates; keep one, as `unique(on)` does"
            )
        schema = self.table.schema
        ordered = [k for k in on if schema[k].is_integer() or schema[k] in (dt.String, dt.Date)]
        facts = self._stages.collect(
            rows.select(
                *(key.has_nulls().alias(f"null {key.meta.output_name()}") for key in keys),
                *(column(name).min().alias(f"min {name}") for name in ordered),
                *(column(name).max().alias(f"max {name}") for name in ordered),
            ),
            0.02,
        )
        nullable = [name for name in on if facts[f"null {name}"][0]]
        # With these, the log's statistics rule out files before any is opened.
        ranges = [
            column(name).is_between(_scalar(facts[f"min {name}"]), _scalar(facts[f"max {name}"]))
            for name in ordered
            if name not in nullable
        ]
        matching = with_keys(rows.select(keys), keys, bool(nullable))
        return matching._replace(only=lambda all: matching.only(all.filter(True, *ranges)))

    def _scan(self, files: Sequence[DataFile]) -> LazyFrame:
        rows = self.table.scan(files, self._file_column)
        wanted = self.table.schema | {self._file_column: rows.collect_schema()[self._file_column]}
        return fitted(rows, wanted, self.table.format_name)

    def _removing(self, selection: Selection) -> Rule:
        def rule(files: Sequence[DataFile]) -> list[Replacement]:
            if not files:
                return []
            file = column(self._file_column)
            matches = selection.only(self._scan(files)).group_by(file).agg(count_rows())
            counts: dict[str, int] = dict(self._stages.collect(matches, 0.15).rows())
            matched = [file for file in files if file.path in counts]
            whole = [Replacement([file]) for file in matched if counts[file.path] == file.rows]
            partial = [[file] for file in matched if counts[file.path] != file.rows]
            if counts:
                self.table.check_removal(is_partial=bool(partial))
            return whole + self._rewritten(partial, selection)

        return rule

    def _rewritten(
        self, groups: Sequence[Sequence[DataFile]], removed: Selection | None
    ) -> list[Replacement]:
        """Each group gives files of its own, so values stay as clustered as they were."""
        if not groups:
            return []
        files = [file for group in groups for file in group]
        rows, group = self._scan(files), column(self._file_column)
        if len(groups) < len(files):
            firsts = {file.path: each[0].path for each in groups for file in each}
            group = group.cast(dt.String).replace_strict(firsts)
        is_partitioned = all(self.table.partition_with(file) is not None for file in files)
        rows = rows if removed is None else removed.without(rows)
        written = defaultdict(list)
        for file in self._files.rewrite(rows, group, is_partitioned, 0.9):
            written[file.group].append(file)
        return [Replacement(each, written[each[0].path]) for each in groups]

    def _commit(self, operation: Operation, added: Sequence[NewFile], rule: Rule | None) -> None:
        replacements: list[Replacement] = []
        spared: set[Hashable] = set()
        for attempt in range(self.table.retries + 1):
            if attempt > 0:
                if self._read:
                    raise conflict("another writer changed the table while the query read it")
                self._wait(attempt)
                self.table = self.table.latest()
            if rule is not None:
                replacements = self._brought_up_to_date(replacements, spared, rule)
            removed = [file for each in replacements for file in each.old]
            rewritten = [file for each in replacements for file in each.new]
            companions = self._rewritten([[f] for f in self.table.removed_with(removed)], None)
            removed += [file for each in companions for file in each.old]
            rewritten += [file for each in companions for file in each.new]
            commit = Commit(operation, [*added, *rewritten], removed)
            self._stages.finish()
            is_needed = operation in ("append", "overwrite") or self.table.has_own_changes()
            if not (is_needed or commit.added or commit.removed) or self._lands(commit):
                return
        raise conflict(f"another writer committed first, in each of {attempt + 1} attempts")

    def _lands(self, commit: Commit) -> bool:
        """False if another writer was first."""
        # A commit may have landed although it raised, as when its answer is lost, or by Ctrl-C.
        self._files.keep(commit.added)
        try:
            self.table.commit(commit)
        except Exception as error:
            outcome = Outcome.UNKNOWN
            with suppress(Exception):
                outcome = self.table.outcome(commit, error)
            if outcome == Outcome.UNKNOWN:
                error.add_note("The commit may have happened, so its files were left in place.")
                raise
            if outcome != Outcome.LANDED:
                self._files.forget(commit.added)
            if outcome == Outcome.REFUSED:
                raise
            return outcome == Outcome.LANDED
        return True

    def _brought_up_to_date(
        self, replacements: list[Replacement], spared: set[Hashable], rule: Rule
    ) -> list[Replacement]:
        """`spared` has the files that the rule has seen, and left alone."""
        live = {_identity(file): file for file in self.table.files()}
        valid = [each for each in replacements if all(_identity(file) in live for file in each.old)]
        seen = spared | {_identity(file) for each in valid for file in each.old}
        unseen = [file for identity, file in live.items() if identity not in seen]
        found = rule(unseen)
        spared |= {_identity(file) for file in unseen}
        spared -= {_identity(file) for each in found for file in each.old}
        return valid + found

    def _wait(self, attempt: int) -> None:
        longest = min(_FIRST_WAIT_SECONDS * 2 ** min(attempt, 16), _LONGEST_WAIT_SECONDS)
        time.sleep(
            min(random.SystemRandom().uniform(0, longest), self._stages.seconds_left() or longest)
        )


@contextmanager
def changing(table: Target, stages: Stages, query: LazyFrame | None = None) -> Iterator[Change]:
    """`query` gives the new rows. However the block ends, it leaves no file but the table's."""
    # A version that the user chose is meant, however old it is.
    scans = [each for each in ([] if query is None else read_by(query)) if not each.is_pinned]
    own = table.snapshot() if scans else None
    read = {each.version for each in scans if own and each.location == own.location}
    files = DataFiles(table, stages)
    try:
        yield Change(table, stages, files, read)
    finally:
        files.remove_uncommitted()


def upsert_keys(mode: str, on: Any, schema: Mapping[str, Any]) -> list[str]:
    """Check the keywords `mode` and `on` against each other, and against the rows' columns."""
    keys = [on] if isinstance(on, str) else list(on or ())
    if mode == "upsert" and not keys:
        raise ValueError("mode='upsert' needs the names of the key columns, as `on`")
    if mode != "upsert" and on is not None:
        raise ValueError("`on` needs mode='upsert'")
    for key in keys:
        check_type("on", key, str)
        if key not in schema:
            raise ColumnNotFoundError(f"the rows have no key column {key!r}, but {list(schema)}")
    return list(dict.fromkeys(keys))


def _identity(file: DataFile) -> Hashable:
    return file.path, file.deletes


def _scalar(one_value: Any) -> Expr:
    return lit(one_value.to_physical()[0]).cast(one_value.dtype)


def _packed(
    files: Sequence[DataFile], target_bytes: int, partition_with: Callable[[DataFile], Hashable]
) -> list[list[DataFile]]:
    """Groups of one partition each, of up to that size, with neighbours kept together."""
    groups: list[list[DataFile]] = []
    filling: dict[Hashable, tuple[list[DataFile], int]] = {}
    for file in files:
        if file.size >= target_bytes:
            groups.append([file])
            continue
        group, size = filling.get(partition := partition_with(file), ([], target_bytes))
        if size + file.size > target_bytes:
            groups.append(group := [])
            size = 0
        group.append(file)
        filling[partition] = group, size + file.size
    return groups
