"""INSERT, into one or several tables or directories. All of them change, or none does."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors.messages import many
from mrlab.formats.store import Part
from mrlab.hive import writing
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import Change, changing
from mrlab.hive.definitions import Definition, fields_of
from mrlab.hive.metastore import DEFAULT, Table
from mrlab.hive.parsing import errors_at, only, refuse, target_of
from mrlab.hive.queries import Queries
from mrlab.hive.staging import StagedRows
from mrlab.hive.storage import real
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Const

_SOURCE = "the from clause"  # a name that no WITH clause has


@dataclass
class Target:
    """A target is a table, or a directory described as one, with the rows that go to it."""

    table: Table
    rows: n.Node
    overwrite: bool = False
    fixed: dict[str, Const] = field(default_factory=dict)  # the values in PARTITION (...)
    names: Sequence[Any] = ()  # of the columns, if INSERT lists them
    is_directory: bool = False
    is_new: bool = False

    def __post_init__(self) -> None:
        self.lines = writing.as_lines(self.rows, self.table, self.fixed, self.names)
        self.folder = writing.fixed_folder(self.table, self.fixed)


def targets_of(catalog: Catalog, tree: Any, path: Callable[[str], str]) -> list[Target]:
    inserts = _with_own_from(tree) if isinstance(tree, exp.MultitableInserts) else [tree]
    queries, targets = Queries(catalog).with_views(tree), list[Target]()
    for insert in inserts:
        if not insert.expression:
            refuse(insert, "INSERT needs SELECT or VALUES.")
        if isinstance(insert.this, exp.Directory):
            target = _directory(catalog, insert, queries.query(insert.expression), path)
        else:
            target = _table(catalog, insert, queries)
        if any(_overlap(catalog, target, earlier) for earlier in targets):
            refuse(insert, f"One statement cannot write twice to {target.table}. Use UNION ALL.")
        targets.append(target)
    return targets


def _with_own_from(tree: Any) -> list[Any]:
    """Give each SELECT of FROM ... INSERT the FROM clause. A subquery there is computed once."""
    only(tree, "expressions", "source", "with_")
    source = tree.args["source"]
    steps = {name: source.args.pop(name, None) or [] for name in ("joins", "laterals")}
    if isinstance(source, exp.Subquery) and not source.args.get("sample"):
        name = exp.to_identifier(_SOURCE)
        tree.set("with_", tree.args.get("with_") or exp.With())
        shared = exp.CTE(this=source.this, alias=exp.TableAlias(this=name))
        tree.args["with_"].append("expressions", shared)
        source = exp.Table(this=name.copy(), alias=source.args.get("alias"))
    for insert in tree.expressions:
        select = insert.expression
        if not isinstance(select, exp.Select) or select.args.get("from_"):
            refuse(
                insert,
                "When FROM comes first, each INSERT must have one SELECT, with no FROM of its own.",
            )
        select.set("from_", exp.From(this=source.copy()))
        for clause, shared_steps in steps.items():
            select.set(clause, [step.copy() for step in shared_steps] + select.args.get(clause, []))
    return list(tree.expressions)


def _table(catalog: Catalog, insert: Any, queries: Queries) -> Target:
    only(insert, "this", "expression", "overwrite", "with_")
    name = target_of(insert)
    if not isinstance(name, exp.Table):
        refuse(insert, "Write INSERT INTO table SELECT ..., or INSERT OVERWRITE TABLE table ...")
    only(name, "this", "db", "partition")
    table = catalog.table_with_files(name)
    fixed = writing.fixed_partition(table, name.args.get("partition"))
    rows, overwrite = queries.query(insert.expression), bool(insert.args.get("overwrite"))
    with errors_at(insert.expression):
        return Target(table, rows, overwrite, fixed, insert.this.expressions)


def _directory(catalog: Catalog, insert: Any, rows: n.Node, path: Callable[[str], str]) -> Target:
    """Describe a directory as an external table, so that the same rules protect its files."""
    only(insert, "this", "expression", "overwrite", "stored", "with_")
    directory = insert.this
    if not isinstance(directory.this, exp.Literal):
        refuse(insert, "DIRECTORY needs a path in quotes.", "DIRECTORY")
    table = Table(DEFAULT, "", fields_of(rows, numbered=True), external=True)
    definition = Definition(table, insert, path)
    definition.add(exp.LocationProperty(this=directory.this.copy()))
    for clause in filter(None, (directory.args.get("row_format"), insert.args.get("stored"))):
        definition.add(clause)
    table.name = path(directory.name)
    if "://" in table.location or Path(table.location).is_file():
        refuse(directory, "DIRECTORY needs a folder on this machine, and not a file or a URL.")
    if real(table.location).is_relative_to(real(catalog.storage.root)):
        refuse(directory, f"{table} is inside the warehouse. Write to a table, or another folder.")
    return Target(definition.checked(), rows, overwrite=True, is_directory=True)


def _overlap(catalog: Catalog, one: Target, other: Target) -> bool:
    """Tell whether two targets could write to the same folder, or one inside the other."""
    first, second = (Path(catalog.home_of(t.table).storage.folder(t.table)) for t in (one, other))
    if one.table == other.table and one.fixed:
        shared = one.fixed.keys() & other.fixed.keys()
        return all(one.fixed[name].value == other.fixed[name].value for name in shared)
    return real(first).is_relative_to(real(second)) or real(second).is_relative_to(real(first))


def steps_of(targets: Sequence[Target]) -> n.Node:
    """Give the steps whose rows are a folder and a line.

    Several targets share one plan. Each row then also has its target's number and its bucket.
    """
    if len(targets) == 1:
        return n.project(targets[0].lines, targets[0].lines.columns[:2])
    nodes = [target.lines for target in targets]
    return n.union(nodes, [[*node.columns, op.literal(at)] for at, node in enumerate(nodes)])


def write(catalog: Catalog, targets: Sequence[Target], parts: Sequence[Part]) -> str:
    """Put the output of the last job into the targets, and say what was written."""
    changes: dict[Catalog, Change] = {}
    with ExitStack() as stack:
        homes = [catalog.home_of(target.table) for target in targets]
        # The warehouse's change is entered last, so it is committed before any temporary table's.
        for home in sorted(set(homes), key=lambda home: home is catalog):
            changes[home] = stack.enter_context(changing(home.storage, home.locks))
        staged = [
            StagedRows(target.table, changes[home].staged / str(number))
            for number, (target, home) in enumerate(zip(targets, homes, strict=True))
        ]
        _stage(parts, staged)
        for target, home, rows in zip(targets, homes, staged, strict=True):
            _publish(target, rows, changes[home])
    written = ", ".join(f"{many(rows.count, 'row')} to {rows.table}" for rows in staged)
    return f"Wrote {written}." + "".join(change.note for change in changes.values())


def _stage(parts: Sequence[Part], staged: Sequence[StagedRows]) -> None:
    for number, part in enumerate(parts):
        if len(staged) == 1:
            staged[0].add((folder, number, line) for folder, line in part)
            continue
        for at, rows in enumerate(staged):
            rows.add((folder, bucket, line) for folder, (line, bucket, to) in part if to == at)


def _publish(target: Target, rows: StagedRows, change: Change) -> None:
    if target.is_directory and not rows.count:
        rows.add_empty_file()
    written = rows.finish()
    partitions = written if target.folder is None else [target.folder]
    change.publish(target.table, partitions, target.overwrite, rows.folder)
    if target.is_new:
        change.update.new_tables.append(target.table)
