"""`mr.pig.Grunt`: it keeps the relations of a script, and runs them at STORE and DUMP."""

import copy
from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lark import Tree

from mrlab import config
from mrlab.config import Config
from mrlab.engine.commit.output_folder import OutputFolder
from mrlab.errors import JobError, OutputError, QueryError
from mrlab.errors.messages import brief, many, suggestion
from mrlab.formats.files import without_password
from mrlab.formats.source import Decoding
from mrlab.pig.functions import FUNCTIONS, defined
from mrlab.pig.illustration import SAMPLE, SHOWN, on_sample, stored
from mrlab.pig.operators import Operators, storage_in
from mrlab.pig.parsing import errors_at, fill_in, refuse, statements, text_of
from mrlab.pig.relation import Relation
from mrlab.pig.schemas import written
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.closures import compiled
from mrlab.relational.execution import Execution
from mrlab.relational.expressions import call, lenient
from mrlab.relational.graphs import inputs_first
from mrlab.relational.result import Result
from mrlab.relational.session import Session, read_script
from mrlab.relational.stages import as_row

_NO_COMBINER, _ENCODING = "pig.exec.nocombiner", "pig.encoding"
_SETTINGS = {_NO_COMBINER: "false", _ENCODING: "utf-8"}
_IN_PYTHON = "python functions"  # a property, so that a backend sees which modules the job uses
_DEEPEST = 10  # scripts that run scripts


class Grunt(Session):
    """Grunt is Pig's shell. A relation runs only when STORE or DUMP makes mrlab jobs of it.

    `functions` are those that DEFINE can name. It also takes `reducers`, `conf`, `splits`,
    `schedule`, `trace`, `workers` and `backend`.

    >>> import mrlab as mr
    >>> hdfs = mr.Cluster().hdfs
    >>> hdfs.pipe("/pets", b"cat\\ndog\\ncat\\n")
    >>> mr.pig.Grunt().execute('''
    ...     pets = LOAD '$file' AS (kind:chararray);
    ...     kinds = GROUP pets BY kind;
    ...     counts = FOREACH kinds GENERATE group, COUNT(pets);
    ...     DUMP counts;''', {"file": hdfs.unstrip_protocol("/pets")}).rows
    [('cat', 2), ('dog', 1)]
    """

    language = "Pig"
    encoding_advice = f"Before LOAD, write SET {_ENCODING} 'cp1252'; or 'utf-16'."

    def __init__(
        self, functions: Mapping[str, Callable[..., Any]] | None = None, **options: Any
    ) -> None:
        if not isinstance(functions, Mapping | None):
            raise JobError(f"functions is a dict of names and functions, not {brief(functions)}.")
        super().__init__(options)
        self.conf = Config(_SETTINGS, self.conf)
        self._python, self._functions = dict(functions or {}), dict(FUNCTIONS)
        self._relations: dict[str, Relation] = {}
        self._depth = 0

    def __repr__(self) -> str:
        return f"Grunt({', '.join(self._relations)})"

    @property
    def combines(self) -> bool:
        return not self.conf.get_bool(_NO_COMBINER)

    def in_own_words(self, message: str) -> str:
        return message.replace("type string", "type chararray").replace("type bigint", "type long")

    def check_settings(self, conf: Config) -> None:
        conf.get_bool(_NO_COMBINER)
        Decoding(conf[_ENCODING])

    def parse(self, script: str) -> list[tuple[int, Any]]:
        return statements(script)

    def perform(self, statement: Any, execution: Execution) -> Result | str:
        fill_in(statement, self.variable)
        method: Callable[..., Result | str] = getattr(self, f"_{statement.data}")
        if statement.data in ("dump", "store", "illustrate"):
            return method(execution, *statement.children)
        return method(*statement.children)

    def _named(self, name: Any) -> Relation:
        return self._operators().named(name)

    def _operators(self) -> Operators:
        return Operators(self._relations, self._functions, self.path, self.conf[_ENCODING])

    def _assign(self, name: Any, tree: Any) -> str:
        self._relations[str(name)] = relation = self._operators().relation(str(name), tree)
        return f"Nothing has run yet. {relation.description()}"

    def _split(self, name: Any, *branches: Any) -> str:
        made, conditions = {}, []
        for alias, *condition in (branch.children for branch in branches):
            if not condition and alias is not branches[-1].children[0]:
                refuse(alias, "OTHERWISE is for the last branch.")
            conditions += condition
            tree = Tree("filter" if condition else "otherwise", [name, *(condition or conditions)])
            made[str(alias)] = self._operators().relation(str(alias), tree)
        self._relations |= made
        return "Nothing has run yet."

    def _dump(self, execution: Execution, name: Any) -> Result:
        return self.query(self._named(name).node, execution)

    def _store(self, execution: Execution, name: Any, path: Any, storage: Any) -> Result:
        relation, syntax = self._named(name), storage_in(storage)
        with errors_at(path):
            folder = self.path(text_of(path))
        row = relation.row()
        type = row.type
        make = lenient(lambda fields: syntax.line(fields, type))
        line = call("line", t.STRING, make, [row], "a line")
        try:
            OutputFolder(folder, False, [])  # before any job
        except OutputError as error:
            raise OutputError(str(error).partition(", or pass")[0].rstrip(".") + ".") from None
        result = self.query(n.project(relation.node, [line]), execution, output=folder)
        count = many(len(result.output), "tuple")
        return result.told(f"Stored {count} in {without_password(text_of(path))}.")

    def _describe(self, name: Any) -> Result:
        return self.listing(["schema"], [(self._named(name).description(),)])

    def _explain(self, name: Any) -> Result:
        return self.explained(self._named(name).node)

    def _illustrate(self, execution: Execution, name: Any) -> Result:
        def sample(scan: n.Scan, most: int | None = SAMPLE) -> n.Scan:
            return stored(scan, [execution.fetch(self.planned(scan), most)])

        rows: list[tuple[str, str]] = []
        known: dict[n.Node, n.Node] = {}
        for relation in inputs_first([self._named(name)], lambda each: each.inputs):
            node, row = relation.node, relation.row()
            steps = on_sample(node, known, sample)
            run = self.query(steps, Execution(self.conf, {"trace": False})).runs[-1]
            # The parts are copied into one, or a chain of unions would multiply them.
            known[node] = sample(stored(node, run.parts), None)
            tuple_of = compiled(row, node.columns)
            found = (as_row(*pair, len(node.columns)) for pair in run.output[:SHOWN])
            texts = [written(tuple_of(each), row.type) for each in found]
            rows += zip_longest([relation.alias], texts or ["none in the sample"], fillvalue="")
        return self.listing(["relation", "tuple"], rows, stand_in=execution.stand_in)

    def _define(self, alias: Any, dotted: Any) -> str:
        """Name a function that was handed in. A script never imports or evaluates anything."""
        name = ".".join(dotted.children)
        offered = {n: f for n, f in {**self._variables, **self._python}.items() if callable(f)}
        if name in offered:
            self._functions[str(alias)] = defined(offered[name])
            used = {**self.conf.get(_IN_PYTHON, {}), str(alias): offered[name]}
            self.conf = Config(self.conf, {_IN_PYTHON: used})
        elif name in FUNCTIONS:
            self._functions[str(alias)] = lambda _, args: FUNCTIONS[name](name, args)
        else:
            advice = " Write it in a cell above, or pass it as Grunt(functions={name: function})."
            advice = suggestion(name, offered, 0.75) or advice
            refuse(dotted, f"There is no Python function {name}.{advice}")
        return f"Defined {alias}."

    def _set(self, dotted: Any, value: Any) -> str:
        name = ".".join(dotted.children)
        name = {"default_parallel": config.REDUCES, "job.name": config.JOB_NAME}.get(name, name)
        if name not in _SETTINGS and (name.startswith("pig.") or "." not in name):
            hint = suggestion(name, [*_SETTINGS, "default_parallel"]) or " Leave it out."
            refuse(dotted, f"The property {name} is not supported.{hint}")
        return self.setting(name, text_of(value) if value.type == "STRING" else str(value))

    def _run(self, path: Any) -> Result:
        place = Path(self.path(text_of(path) if path.type == "STRING" else str(path))).expanduser()
        if self._depth >= _DEEPEST:
            refuse(path, "These scripts run each other without end.")
        self._depth += 1
        try:
            return self.execute(read_script(place), self._variables)
        except QueryError as error:
            if error.line and not error.script:
                error.script = place.name
            raise
        finally:
            self._depth -= 1

    def _exec(self, path: Any) -> Result:
        """Run a script in a shell of its own, which knows none of these relations."""
        apart = copy.copy(self)
        apart._relations, apart._functions = {}, dict(FUNCTIONS)
        return apart._run(path)
