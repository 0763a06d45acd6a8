"""`mr.hive.Warehouse`: it takes each statement to what carries it out."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.config import Config
from mrlab.errors import InputError, JobError, QueryError
from mrlab.errors.messages import brief
from mrlab.hive import access, commands, inserts, partitions, settings, writing
from mrlab.hive.alter_parsing import Alteration
from mrlab.hive.alterations import alter
from mrlab.hive.catalog import Catalog
from mrlab.hive.creation import create_table, note_on
from mrlab.hive.inserts import Target
from mrlab.hive.parsing import Command, Explain, fill_in, refuse, statements
from mrlab.hive.queries import Queries
from mrlab.hive.settings import AUTO_JOIN, COMBINES, SMALL_BYTES
from mrlab.hive.variables import Variables, key_of
from mrlab.hive.views import create_view, rows_of_view
from mrlab.relational import nodes as n
from mrlab.relational.execution import Execution
from mrlab.relational.load_notes import load_notes
from mrlab.relational.plan import QueryPlan
from mrlab.relational.result import Result
from mrlab.relational.session import HEADER, Session
from mrlab.relational.sources import absolute

_WRITES = {
    exp.Create: "CREATE",
    exp.Drop: "DROP",
    exp.Insert: "INSERT",
    exp.MultitableInserts: "INSERT",
    exp.LoadData: "LOAD",
    Alteration: "ALTER",
}
_WITHOUT_EFFECT = {
    "ADD JAR": "ADD JAR does nothing here, as mrlab runs no Java. Its SerDes are built in.",
    "ANALYZE": "ANALYZE does nothing here, as mrlab plans without statistics.",
}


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
                f"A warehouse must be a folder on this machine, and {brief(folder)} is not."
            )
        super().__init__(options)
        self.conf = Config(settings.DEFAULTS, settings.ALWAYS, self.conf)
        self.folder = Path(folder).expanduser().absolute()
        self._catalog = Catalog(self.folder)
        self._catalog.rows_of_view = partial(rows_of_view, self._catalog)
        self._own_variables = Variables()
        access.open_warehouse(self._catalog)

    def __repr__(self) -> str:
        return f"Warehouse({self.folder.name!r})"

    @property
    def combines(self) -> bool:
        return self.conf.get_bool(COMBINES)

    def expanded(self, script: str) -> str:
        return self._own_variables.expanded(script, self._variables)

    def variable(self, name: str) -> str:
        own = self._own_variables
        if name in own.held:
            return own.held[name]
        if name not in self._variables and ("hivevar", name) in own.texts:  # $name in a path
            return own.as_value(own.texts["hivevar", name])
        return super().variable(name)

    def parse(self, script: str) -> list[tuple[int, Any]]:
        return list(statements(script))

    def perform(self, statement: Any, execution: Execution) -> Result | str:
        catalog = self._catalog
        if isinstance(statement, Command) and statement.name == "MSCK":
            with access.writing(catalog, "MSCK"):
                table = commands.table_in(catalog, statement.parts["table"])
                return partitions.repair(catalog.home_of(table), table)
        if type(statement) not in _WRITES:
            with access.reading(catalog):
                return self._perform(statement, execution)
        if isinstance(statement, exp.Create) and statement.args.get("exists"):
            with access.reading(catalog):  # IF NOT EXISTS also works in a read-only warehouse
                if commands.is_there_already(catalog, statement):
                    return self._perform(statement, execution)
        with access.writing(catalog, _WRITES[type(statement)]):
            return self._perform(statement, execution)

    def _perform(self, statement: Any, execution: Execution) -> Result | str:
        catalog, conf = self._catalog, self.conf
        catalog.small_bytes = conf.get_int(SMALL_BYTES) if conf.get_bool(AUTO_JOIN) else -1
        if isinstance(statement, Command):
            return self._command(statement.name, **statement.parts)
        tree = statement.tree if isinstance(statement, Explain) else statement
        values: dict[str, str] = {}  # a view keeps those that it names
        if isinstance(tree, exp.Expr):
            fill_in(tree, lambda name: values.setdefault(name, self.variable(name)))
        match statement:
            case Explain():
                return self._explain(tree)
            case exp.Drop():
                return commands.drop(catalog, tree)
            case Alteration():
                return alter(catalog, tree, self.path)
            case exp.LoadData():
                return self._load(tree)
            case exp.Create() if tree.kind == "VIEW":
                return create_view(catalog, tree, values)
            case exp.Create():
                return self._create(tree, execution)
            case exp.Insert() | exp.MultitableInserts():
                return self._write(inserts.targets_of(catalog, tree, self.path), execution)
        return self._select(tree, execution)

    # Queries

    def _steps(self, tree: Any) -> n.Node:
        return Queries(self._catalog).query(tree)

    def _select(self, tree: Any, execution: Execution) -> Result:
        node = self._steps(tree)
        if not (bare := _bare(node)):
            return self.query(node, execution)
        flow = self.planned(bare[0])
        return self.result(node, execution, execution.fetch(flow, bare[1]), QueryPlan(flow))

    def _explain(self, tree: Any) -> Result:
        if isinstance(tree, exp.Insert | exp.MultitableInserts):
            targets = inserts.targets_of(self._catalog, tree, self.path)
            return self.explained(inserts.steps_of(targets))
        tree = tree.expression if isinstance(tree, exp.Create) else tree
        if not isinstance(tree, exp.Query):
            raise QueryError(
                "EXPLAIN takes SELECT, INSERT or CREATE TABLE AS. No other statement runs a job."
            )
        bare = _bare(node := self._steps(tree))
        return self.explained(bare[0], needs_job=False) if bare else self.explained(node)

    # Writing

    def _write(self, targets: list[Target], execution: Execution) -> Result:
        """Run the query of INSERT or CREATE TABLE AS, and put its rows into the targets."""
        catalog = self._catalog
        for target in targets:
            writing.refuse_unwritable(catalog.home_of(target.table), target.table, target.overwrite)
        result = self.query(inserts.steps_of(targets), execution)
        message = inserts.write(catalog, targets, result.runs[-1].parts)
        return result.told(message + "".join(note_on(t.table) for t in targets if t.is_new))

    def _load(self, tree: Any) -> Result:
        result = Result(self.language, writing.load(self._catalog, tree, self.path))
        with suppress(InputError):  # the files are in place, and a query will report this
            source = self._catalog.source(self._catalog.table_at(tree.this))
            return replace(result, notes=load_notes(source, self.language))
        return result

    def _create(self, tree: Any, execution: Execution) -> Result | str:
        if tree.kind in ("DATABASE", "SCHEMA"):
            return commands.create_database(self._catalog, tree)
        if tree.kind != "TABLE":
            advice = "You can CREATE a TABLE, a VIEW or a DATABASE."
            refuse(tree, f"CREATE {tree.kind} is not supported. {advice}", tree.kind)
        made = create_table(self._catalog, tree, self.path)
        return made if isinstance(made, str) else self._write([made], execution)

    # Commands

    def _command(self, command: str, **parts: Any) -> Result | str:
        catalog = self._catalog
        if command in _WITHOUT_EFFECT:
            if "table" in parts:
                commands.table_in(catalog, parts["table"])
            return _WITHOUT_EFFECT[command]
        if command == "SET":
            return self._set(**parts)
        if command == "USE":
            catalog.database = catalog.database_named(parts["database"])
            return f"Now using the database {catalog.database}."
        if command == "ADD FILE":
            return commands.add_files(catalog, self._paths(parts["paths"]))
        if command == "DELETE FILE":
            for path in self._paths(parts["paths"]):
                catalog.files.pop(Path(path).name, None)
            return "The scripts of later queries will not get these files. They stay on the disk."
        return self.listing(*commands.listing(catalog, command, **parts))

    def _paths(self, text: str) -> list[str]:
        words = (word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", text))
        return [absolute(self.path(word).removeprefix("file://")) for word in words]

    def _set(self, space: str | None, name: str, value: str | None) -> str:
        own, key = self._own_variables, key_of(space, name)
        if key[0] == "hiveconf":
            plain = value and own.as_value(value)
            settings.refuse_unsupported(name, plain)
            message = self.setting(name, plain)
        elif (text := own.texts.get(key) if value is None else value) is None:
            message = f"hivevar:{name} is undefined."
        else:
            message = f"hivevar:{name}={own.as_value(text)}"
        if value is not None:
            own.texts[key] = value
        return message

    def check_settings(self, conf: Config) -> None:
        for name in COMBINES, AUTO_JOIN, HEADER:
            conf.get_bool(name)
        conf.get_int(SMALL_BYTES)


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
