"""`mr.hive.Warehouse`: it takes each statement to what carries it out."""

import os
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.config import Config
from mrlab.errors import JobError, QueryError
from mrlab.errors.messages import brief, many, suggestion
from mrlab.hive import access, writing
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.commands import create_database, drop, is_there_already, listing
from mrlab.hive.definitions import Definition, checked_name
from mrlab.hive.metastore import Field, Table
from mrlab.hive.parsing import (
    Command,
    Explain,
    errors_at,
    fill_in,
    only,
    refuse,
    statements,
    target_of,
)
from mrlab.hive.queries import Queries
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.execution import Execution
from mrlab.relational.plan import QueryPlan
from mrlab.relational.result import Result
from mrlab.relational.session import HEADER, Session

_AUTO_JOIN, _SMALL_BYTES = "hive.auto.convert.join", "hive.mapjoin.smalltable.filesize"
_COMBINES = "hive.map.aggr"
_SETTINGS = {_COMBINES: "true", HEADER: "false", _AUTO_JOIN: "false", _SMALL_BYTES: "25000000"}
# Scripts often switch these on. Here they are always so.
_ALWAYS = {
    "hive.exec.dynamic.partition": "true",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.enforce.bucketing": "true",
    "hive.enforce.sorting": "true",
}
_WRITES = {exp.Create: "CREATE", exp.Drop: "DROP", exp.Insert: "INSERT", exp.LoadData: "LOAD"}


class Warehouse(Session):
    """A warehouse keeps Hive's tables in a folder, and runs queries as mrlab jobs.

    It takes `reducers`, `conf`, `splits`, `schedule`, `trace`, `workers` and `backend` for them.

    >>> import tempfile
    >>> import mrlab as mr
    >>> folder = tempfile.TemporaryDirectory()
    >>> result = mr.hive.Warehouse(folder.name).execute('''
    ...     CREATE TABLE pets (kind STRING);
    ...     INSERT INTO pets VALUES ('cat'), ('dog'), ('cat');
    ...     SELECT kind, count(*) FROM pets GROUP BY kind''')
    >>> result.rows, len(result.runs)
    ([('cat', 2), ('dog', 1)], 1)
    >>> folder.cleanup()
    """

    language = "Hive"
    encoding_advice = (
        "Give the table TBLPROPERTIES ('serialization.encoding'='cp1252'), or 'utf-16'."
    )

    def __init__(self, folder: str | os.PathLike[str] = "warehouse", **options: Any) -> None:
        if not isinstance(folder, str | os.PathLike) or "://" in os.fspath(folder):
            raise JobError(
                f"A warehouse is in a folder of this machine, and not in {brief(folder)}."
            )
        super().__init__(options)
        self.conf = Config(_SETTINGS, _ALWAYS, self.conf)
        self.folder = Path(folder).expanduser().absolute()
        self._catalog = Catalog(self.folder)
        access.open_warehouse(self._catalog)

    def __repr__(self) -> str:
        return f"Warehouse({self.folder.name!r})"

    @property
    def combines(self) -> bool:
        return self.conf.get_bool(_COMBINES)

    def parse(self, script: str) -> list[tuple[int, Any]]:
        return list(statements(script))

    def perform(self, statement: Any, execution: Execution) -> Result | str:
        catalog = self._catalog
        if type(statement) not in _WRITES:
            with access.reading(catalog):
                return self._perform(statement, execution)
        if isinstance(statement, exp.Create) and statement.args.get("exists"):
            with access.reading(catalog):  # IF NOT EXISTS also works in a read-only warehouse
                if is_there_already(catalog, statement):
                    return self._perform(statement, execution)
        with access.writing(catalog, _WRITES[type(statement)]):
            return self._perform(statement, execution)

    def _perform(self, statement: Any, execution: Execution) -> Result | str:
        catalog, conf = self._catalog, self.conf
        catalog.small_bytes = conf.get_int(_SMALL_BYTES) if conf.get_bool(_AUTO_JOIN) else -1
        if isinstance(statement, Command):
            return self._command(statement.name, **statement.parts)
        tree = statement.tree if isinstance(statement, Explain) else statement
        if isinstance(tree, exp.Expr):
            fill_in(tree, self.variable)
        match statement:
            case Explain():
                return self._explain(tree)
            case exp.Drop():
                return drop(catalog, tree)
            case exp.LoadData():
                return writing.load(catalog, tree, self.path)
            case exp.Create():
                return self._create(tree, execution)
            case exp.Insert():
                return self._write(*self._insertion(tree), tree, execution)
        return self._select(tree, execution)

    # Queries

    def _steps(self, tree: Any) -> n.Node:
        if isinstance(tree, exp.MultitableInserts):
            advice = "Write INSERT ... SELECT ... FROM for each table."
            refuse(tree, f"FROM ... INSERT is not supported. {advice}")
        return Queries(self._catalog).query(tree)

    def _select(self, tree: Any, execution: Execution) -> Result:
        node = self._steps(tree)
        if not (bare := _bare(node)):
            return self.query(node, execution)
        flow = self.planned(bare[0])
        return self.result(node, execution, execution.fetch(flow, bare[1]), QueryPlan(flow))

    def _explain(self, tree: Any) -> Result:
        if isinstance(tree, exp.Insert):
            return self.explained(self._insertion(tree)[0])
        tree = tree.expression if isinstance(tree, exp.Create) else tree
        if not isinstance(tree, exp.Query):
            raise QueryError(
                "EXPLAIN takes SELECT, INSERT or CREATE TABLE AS. No other statement runs a job."
            )
        bare = _bare(node := self._steps(tree))
        return self.explained(bare[0], needs_job=False) if bare else self.explained(node)

    # Writing

    def _insertion(self, tree: Any) -> tuple[n.Node, Table, str | None]:
        only(tree, "this", "expression", "overwrite", "with_")
        target = target_of(tree)
        if not isinstance(target, exp.Table) or not tree.expression:
            rule = "Write INSERT INTO table SELECT ..., or INSERT OVERWRITE TABLE table SELECT ..."
            refuse(tree, rule)
        only(target, "this", "db", "partition")
        table = self._catalog.table_at(target)
        fixed = writing.fixed_partition(table, target.args.get("partition"))
        rows = Queries(self._catalog).with_views(tree).query(tree.expression)
        with errors_at(tree.expression):
            lines = writing.as_lines(rows, table, fixed, tree.this.expressions)
        return lines, table, writing.fixed_folder(table, fixed)

    def _write(
        self, lines: n.Node, table: Table, folder: str | None, tree: Any, execution: Execution
    ) -> Result:
        """Run the query of INSERT or CREATE TABLE AS, and put its rows into the table."""
        overwrite = bool(tree.args.get("overwrite"))
        writing.refuse_unwritable(self._catalog, table, overwrite)
        result = self.query(lines, execution)
        with changing(self._catalog.storage, self._catalog.locks) as change:
            written = writing.write_parts(result.runs[-1].parts, table, change.staged)
            change.publish(table, written if folder is None else [folder], overwrite)
            if isinstance(tree, exp.Create):
                change.update.new_tables.append(table)
        return result.told(f"Wrote {many(len(result.output), 'row')} to {table}.{change.note}")

    # Databases and tables

    def _create(self, tree: Any, execution: Execution) -> Result | str:
        if tree.kind in ("DATABASE", "SCHEMA"):
            return create_database(self._catalog, tree)
        if tree.kind != "TABLE":
            advice = "Use CREATE TABLE ... AS SELECT, or WITH."
            refuse(tree, f"CREATE {tree.kind} is not supported. {advice}", tree.kind)
        only(tree, "this", "kind", "exists", "properties", "expression")
        name, catalog = target_of(tree), self._catalog
        only(name, "this", "db")
        with errors_at(name):
            table = Table(catalog.database_named(name.db), checked_name(name))
        definition = Definition(table, tree, self.path)
        if catalog.find(table.database, table.name):
            if not tree.args.get("exists"):
                advice = f"Write IF NOT EXISTS, or first DROP TABLE {table}."
                refuse(name, f"The table {table} exists. {advice}")
            return f"The table {table} was there already."
        catalog.refuse_taken_folder(table)
        if tree.expression:
            return self._create_as(tree, definition, execution)
        catalog.metastore.add_table(definition.checked())
        return f"Made the table {table}."

    def _create_as(self, tree: Any, definition: Definition, execution: Execution) -> Result:
        table, rows = definition.table, self._steps(tree.expression)
        if table.columns or table.partitioned_by or table.external:
            problem = "AS SELECT makes a plain managed table, with the query's columns."
            refuse(tree, f"{problem} Create the table, then INSERT.")
        table.columns = [
            Field(c.text, t.STRING if c.type == t.NULL else c.type) for c in rows.columns
        ]
        lines = writing.as_lines(rows, definition.checked(), {}, [])
        return self._write(lines, table, "", tree, execution)

    def _command(self, command: str, **parts: Any) -> Result | str:
        catalog = self._catalog
        if command == "SET":
            return self._set(parts["name"], parts["value"])
        if command == "USE":
            catalog.database = catalog.database_named(parts["database"])
            return f"Now using the database {catalog.database}."
        return self.listing(*listing(catalog, command, **parts))

    def _set(self, name: str, value: str | None) -> str:
        known = _SETTINGS | _ALWAYS
        if name.startswith("hive.") and name not in known:
            advice = suggestion(name, known, 0.8) or " Leave it out."
            raise QueryError(f"The property {name} is not supported.{advice}")
        if value is not None and _ALWAYS.get(name, "").lower() not in ("", value.strip().lower()):
            raise QueryError(f"{name} is always {_ALWAYS[name]} here. Leave it out.")
        return self.setting(name, value and value.strip())

    def check_settings(self, conf: Config) -> None:
        for name in _COMBINES, _AUTO_JOIN, HEADER:
            conf.get_bool(name)
        conf.get_int(_SMALL_BYTES)


def _bare(node: n.Node) -> tuple[n.Node, int | None] | None:
    """Return the scan and any limit, if the query is SELECT * of a table or whole partitions."""
    if not isinstance(node, n.Project):
        return None
    scan, limit = node.child, None
    if isinstance(scan, n.Limit):
        limit, scan = scan.count, scan.child
    if isinstance(scan, n.Scan) and list(node.exprs.values()) == scan.columns:
        return scan, limit
    return None
