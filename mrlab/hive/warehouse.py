"""`mr.hive.Warehouse`: it takes each statement to what carries it out."""

import os
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.config import Config
from mrlab.errors import JobError, QueryError, blaming
from mrlab.errors.messages import brief, many, suggestion
from mrlab.hive import access, writing
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.commands import create_database, drop, is_there_already, listing
from mrlab.hive.definitions import Definition, checked_name
from mrlab.hive.loading import load
from mrlab.hive.metastore import Field, Table
from mrlab.hive.parsing import Command, Explain, offset_of, only, refuse, statements
from mrlab.hive.queries import Queries
from mrlab.hive.variables import fill_in
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.execution import Execution
from mrlab.relational.plan import QueryPlan, last_stage
from mrlab.relational.result import Result
from mrlab.relational.session import HEADER, Session

_AUTO_JOIN, _SMALL_BYTES = "hive.auto.convert.join", "hive.mapjoin.smalltable.filesize"
_SETTINGS = {
    "hive.map.aggr": "true",
    HEADER: "false",
    _AUTO_JOIN: "false",
    _SMALL_BYTES: "25000000",
}
# Scripts often switch these on. Here they are always so.
_ALWAYS = {
    "hive.exec.dynamic.partition": "true",
    "hive.exec.dynamic.partition.mode": "nonstrict",
    "hive.enforce.bucketing": "true",
    "hive.enforce.sorting": "true",
}
_WRITES = {exp.Create: "CREATE", exp.Drop: "DROP", exp.Insert: "INSERT", exp.LoadData: "LOAD"}


class Warehouse(Session):
    """Hive's tables, kept in a folder. Queries become mrlab jobs.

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
        return self.conf.get_bool("hive.map.aggr")

    def parse(self, script: str) -> list[tuple[int, Any]]:
        return list(statements(script))

    def perform(self, statement: Any, execution: Execution) -> Result:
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

    def _perform(self, statement: Any, execution: Execution) -> Result:
        self._catalog.small_bytes = (
            self.conf.get_int(_SMALL_BYTES) if self.conf.get_bool(_AUTO_JOIN) else -1
        )
        if isinstance(statement, Command):
            return self._command(statement.name, **statement.parts)
        fill_in(statement.tree if isinstance(statement, Explain) else statement, self.variable)
        if isinstance(statement, Explain):
            return self._explain(statement.tree)
        if isinstance(statement, exp.Drop):
            return self.done(drop(self._catalog, statement))
        if isinstance(statement, exp.LoadData):
            return self.done(load(self._catalog, statement, self.path))
        handlers = {exp.Create: self._create, exp.Insert: self._insert}
        return handlers.get(type(statement), self._select)(statement, execution)

    # Queries

    def _steps(self, tree: Any) -> n.Node:
        if isinstance(tree, exp.MultitableInserts):
            refuse(
                tree,
                "FROM ... INSERT is not supported. Write INSERT ... SELECT ... FROM for each "
                "table.",
            )
        return Queries(self._catalog).query(tree)

    def _select(self, tree: Any, execution: Execution) -> Result:
        node = self._steps(tree)
        if not (bare := _bare(node)):
            return self.query(node, execution)
        flow = self.planned(bare[0])
        return self.result(node, execution, execution.fetch(flow, bare[1]), QueryPlan(flow))

    def _explain(self, tree: Any) -> Result:
        if isinstance(tree, exp.Insert):
            return self.explained(QueryPlan(last_stage(self.planned(self._insertion(tree)[0]))))
        tree = tree.expression if isinstance(tree, exp.Create) else tree
        if not isinstance(tree, exp.Query):
            raise QueryError(
                "EXPLAIN takes SELECT, INSERT or CREATE TABLE AS. No other statement runs a job."
            )
        bare = _bare(node := self._steps(tree))
        return self.explained(
            QueryPlan(self.planned(bare[0]) if bare else last_stage(self.planned(node)))
        )

    # Writing

    def _insertion(self, tree: Any) -> tuple[n.Node, Table, str | None]:
        only(tree, "this", "expression", "overwrite", "with_")
        listed = isinstance(tree.this, exp.Schema)
        target = tree.this.this if listed else tree.this
        if not isinstance(target, exp.Table) or not tree.expression:
            refuse(
                tree,
                "Write INSERT INTO table SELECT ..., or INSERT OVERWRITE TABLE table SELECT ...",
            )
        only(target, "this", "db", "partition")
        table = self._catalog.table_at(target)
        fixed = writing.fixed_partition(table, target.args.get("partition"))
        rows = Queries(self._catalog).with_views(tree).query(tree.expression)
        with blaming(offset_of(tree.expression)):
            lines = writing.as_lines(rows, table, fixed, tree.this.expressions if listed else [])
        return lines, table, writing.fixed_folder(table, fixed)

    def _insert(self, tree: Any, execution: Execution) -> Result:
        return self._write(*self._insertion(tree), bool(tree.args.get("overwrite")), execution)

    def _write(
        self,
        lines: n.Node,
        table: Table,
        folder: str | None,
        overwrite: bool,
        execution: Execution,
        is_new: bool = False,
    ) -> Result:
        """Run the query, and put its rows into the table, which is created if it `is_new`."""
        writing.refuse_unwritable(self._catalog, table, overwrite)
        result = self.query(lines, execution)
        with changing(self._catalog.storage, self._catalog.locks) as change:
            written = writing.write_parts(result.runs[-1].parts, table, change.staged)
            change.publish(table, written if folder is None else [folder], overwrite)
            if is_new:
                change.update.new_tables.append(table)
        return result.told(f"Wrote {many(len(result.output), 'row')} to {table}.{change.note}")

    # Databases and tables

    def _create(self, tree: Any, execution: Execution) -> Result:
        if tree.kind in ("DATABASE", "SCHEMA"):
            return self.done(create_database(self._catalog, tree))
        if tree.kind != "TABLE":
            refuse(
                tree,
                f"CREATE {tree.kind} is not supported. Use CREATE TABLE ... AS SELECT, or WITH.",
                tree.kind,
            )
        only(tree, "this", "kind", "exists", "properties", "expression")
        name, catalog = (
            tree.this.this if isinstance(tree.this, exp.Schema) else tree.this,
            self._catalog,
        )
        only(name, "this", "db")
        with blaming(offset_of(name)):
            table = Table(catalog.database_named(name.db), checked_name(name))
        definition = Definition(table, tree, self.path)
        if catalog.find(table.database, table.name):
            if not tree.args.get("exists"):
                refuse(
                    name,
                    f"The table {table} exists. Write IF NOT EXISTS, or first DROP TABLE {table}.",
                )
            return self.done(f"The table {table} was there already.")
        catalog.refuse_taken_folder(table)
        if tree.expression:
            return self._create_as(tree, definition, execution)
        catalog.metastore.add_table(definition.checked())
        return self.done(f"Made the table {table}.")

    def _create_as(self, tree: Any, definition: Definition, execution: Execution) -> Result:
        table, rows = definition.table, self._steps(tree.expression)
        if table.columns or table.partitioned_by or table.external:
            refuse(
                tree,
                "AS SELECT makes a plain managed table, with the query's columns. Create the "
                "table, then INSERT.",
            )
        table.columns = [
            Field(c.text, t.STRING if c.type == t.NULL else c.type) for c in rows.columns
        ]
        lines = writing.as_lines(rows, definition.checked(), {}, [])
        return self._write(lines, table, "", False, execution, is_new=True)

    def _command(self, command: str, **parts: Any) -> Result:
        catalog = self._catalog
        if command == "SET":
            return self._set(parts["name"], parts["value"])
        if command == "USE":
            catalog.database = catalog.database_named(parts["database"])
            return self.done(f"Now using the database {catalog.database}.")
        return Result.listing("Hive", *listing(catalog, command, **parts))

    def _set(self, name: str, value: str | None) -> Result:
        known = _SETTINGS | _ALWAYS
        if name.startswith("hive.") and name not in known:
            raise QueryError(
                f"The property {name} is not "
                f"supported.{suggestion(name, known, 0.8) or ' Leave it out.'}"
            )
        if value is not None and _ALWAYS.get(name, "").lower() not in ("", value.strip().lower()):
            raise QueryError(f"{name} is always {_ALWAYS[name]} here. Leave it out.")
        return self.setting(name, value and value.strip())

    def check_settings(self, conf: Config) -> None:
        conf.get_bool("hive.map.aggr"), conf.get_bool(_AUTO_JOIN), conf.get_int(_SMALL_BYTES)
        conf.get_bool(HEADER)


def _bare(node: n.Node) -> tuple[n.Node, int | None] | None:
    """For SELECT * of a table, or of whole partitions: the scan, and any limit."""
    if not isinstance(node, n.Project):
        return None
    scan, limit = (
        (node.child.child, node.child.count)
        if isinstance(node.child, n.Limit)
        else (node.child, None)
    )
    return (
        (scan, limit)
        if isinstance(scan, n.Scan) and list(node.exprs.values()) == scan.columns
        else None
    )
