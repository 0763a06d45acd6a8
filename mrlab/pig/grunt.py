"""`mr.pig.Grunt`: it keeps the relations of a script, and runs them at STORE and DUMP."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from lark import Tree

from mrlab import config
from mrlab.config import Config
from mrlab.engine.commit.output_folder import OutputFolder
from mrlab.errors import JobError, OutputError, QueryError, blaming
from mrlab.errors.messages import brief, many, suggestion
from mrlab.formats.files import without_password
from mrlab.formats.source import Decoding
from mrlab.pig import illustration
from mrlab.pig.functions import FUNCTIONS, defined
from mrlab.pig.operators import Operators, storage_in
from mrlab.pig.parsing import fill_in, offset_of, refuse, statements, text_of
from mrlab.pig.relation import Relation
from mrlab.pig.schemas import written
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.closures import compiled
from mrlab.relational.execution import Execution
from mrlab.relational.expressions import call, lenient
from mrlab.relational.plan import QueryPlan, last_stage
from mrlab.relational.result import Result
from mrlab.relational.session import Session, read_script
from mrlab.relational.stages import as_row
from mrlab.views.spans import clip

_NO_COMBINER, _ENCODING = "pig.exec.nocombiner", "pig.encoding"
_SETTINGS = {_NO_COMBINER: "false", _ENCODING: "utf-8"}
_IN_PYTHON = "python functions"  # a property, so that a backend sees which modules the job uses
_DEEPEST = 10  # scripts that run scripts


class Grunt(Session):
    """Pig's shell. A relation is only a recipe, until STORE or DUMP makes mrlab jobs of it.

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
        conf.get_bool(_NO_COMBINER), Decoding(conf[_ENCODING])

    def parse(self, script: str) -> list[tuple[int, Any]]:
        return statements(script)

    def perform(self, statement: Any, execution: Execution) -> Result:
        fill_in(statement, self.variable)
        return getattr(self, f"_{statement.data}")(execution, *statement.children)  # type: ignore[no-any-return]

    def _operators(self) -> Operators:
        return Operators(self._relations, self._functions, self.path, self.conf[_ENCODING])

    def _assign(self, execution: Execution, name: Any, tree: Any) -> Result:
        self._relations[str(name)] = relation = self._operators().relation(str(name), tree)
        return self.done(f"Nothing has run yet. {relation.description()}")

    def _split(self, execution: Execution, name: Any, *branches: Any) -> Result:
        made, conditions = {}, []
        for alias, *condition in (branch.children for branch in branches):
            if not condition and alias is not branches[-1].children[0]:
                refuse(alias, "OTHERWISE is for the last branch.")
            conditions += condition
            tree = Tree("filter" if condition else "otherwise", [name, *(condition or conditions)])
            made[str(alias)] = self._operators().relation(str(alias), tree)
        self._relations |= made
        return self.done("Nothing has run yet.")

    def _dump(self, execution: Execution, name: Any) -> Result:
        return self.query(self._operators().named(name).node, execution)

    def _store(self, execution: Execution, name: Any, path: Any, storage: Any) -> Result:
        relation, syntax = self._operators().named(name), storage_in(storage)
        with blaming(offset_of(path)):
            folder = self.path(text_of(path))
        row = relation.row()
        type = row.type
        line = call(
            "line", t.STRING, lenient(lambda fields: syntax.line(fields, type)), [row], "a line"
        )
        try:
            OutputFolder(folder, False, [])  # before any job
        except OutputError as error:
            raise OutputError(str(error).partition(", or pass")[0].rstrip(".") + ".") from None
        result = self.query(n.project(relation.node, [line]), execution, output=folder)
        return result.told(
            f"Stored {many(len(result.output), 'tuple')} in {without_password(text_of(path))}."
        )

    def _describe(self, execution: Execution, name: Any) -> Result:
        return Result.listing("Pig", ["schema"], [(self._operators().named(name).description(),)])

    def _explain(self, execution: Execution, name: Any) -> Result:
        return self.explained(
            QueryPlan(last_stage(self.planned(self._operators().named(name).node)))
        )

    def _illustrate(self, execution: Execution, name: Any) -> Result:
        def sample(scan: n.Scan, most: int | None = illustration.SAMPLE) -> illustration.Stored:
            return illustration.Stored(scan.columns, [execution.fetch(self.planned(scan), most)])

        rows = []
        known: dict[n.Node, n.Node] = {}
        for relation in illustration.ancestry(self._operators().named(name)):
            node, row = relation.node, relation.row()
            steps = illustration.on_sample(node, known, sample)
            run = self.query(steps, Execution(self.conf, {"trace": False})).runs[-1]
            # The parts are copied into one, or a chain of unions would multiply them.
            known[node] = n.Scan(sample(n.Scan(illustration.Stored(node.columns, run.parts)), None))
            tuple_of = compiled(row, node.columns)
            found = (as_row(*pair, len(node.columns)) for pair in run.output[: illustration.SHOWN])
            texts = [clip(written(tuple_of(each), row.type), 100) for each in found]
            rows += [
                (relation.alias * (not at), text)
                for at, text in enumerate(texts or ["none in the sample"])
            ]
        return Result.listing("Pig", ["relation", "tuple"], rows, stand_in=execution.stand_in)

    def _define(self, execution: Execution, alias: Any, dotted: Any) -> Result:
        """Only a function that was handed in. A script never imports or evaluates anything."""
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
            refuse(
                dotted,
                f"There is no Python function {name}.{suggestion(name, offered, 0.75) or advice}",
            )
        return self.done(f"Defined {alias}.")

    def _set(self, execution: Execution, dotted: Any, value: Any) -> Result:
        name = ".".join(dotted.children)
        name = {"default_parallel": config.REDUCES, "job.name": config.JOB_NAME}.get(name, name)
        if name not in _SETTINGS and (name.startswith("pig.") or "." not in name):
            hint = suggestion(name, [*_SETTINGS, "default_parallel"]) or " Leave it out."
            refuse(dotted, f"The property {name} is not supported.{hint}")
        return self.setting(name, text_of(value) if value.type == "STRING" else str(value))

    def _run(self, execution: Execution, path: Any) -> Result:
        """As if it were typed here."""
        place = Path(self.path(text_of(path) if path.type == "STRING" else str(path))).expanduser()
        if self._depth >= _DEEPEST:
            refuse(path, "These scripts run each other without end.")
        self._depth += 1
        try:
            return self.execute(read_script(place), self._variables)
        except QueryError as error:
            error.script = error.script or place.name * bool(error.line)
            raise
        finally:
            self._depth -= 1

    def _exec(self, execution: Execution, path: Any) -> Result:
        """In a shell of its own, which knows none of our relations."""
        apart = copy.copy(self)
        apart._relations, apart._functions = {}, dict(FUNCTIONS)
        return apart._run(execution, path)
