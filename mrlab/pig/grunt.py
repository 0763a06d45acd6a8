"""`mr.pig.Grunt`: it keeps the relations of a script, and runs them at STORE and DUMP."""

import copy
from collections.abc import Callable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lark import Tree

from mrlab import config
from mrlab.backends.factory import BackendFactory
from mrlab.config import Config
from mrlab.engine.commit.output_folder import OutputFolder
from mrlab.errors import JobError, OutputError, QueryError
from mrlab.errors.messages import brief, many, suggestion
from mrlab.formats.files import without_password
from mrlab.formats.source import Decoding
from mrlab.pig.expansion import Expansion
from mrlab.pig.expressions import built_in
from mrlab.pig.file_commands import Removals, copies_to_itself, removed_paths
from mrlab.pig.functions import FUNCTIONS, defined
from mrlab.pig.illustration import SAMPLE, SHOWN, on_sample, stored
from mrlab.pig.macros import macro_in
from mrlab.pig.names import Names
from mrlab.pig.operators import PREVIOUS, Operators
from mrlab.pig.parameters import Default, sealed
from mrlab.pig.parsing import errors_at, fill_in, refuse, statements, text_of
from mrlab.pig.relation import Relation
from mrlab.pig.schemas import written
from mrlab.pig.storage import is_storage, storage_named
from mrlab.pig.streaming import command_in, with_option
from mrlab.relational import nodes as n
from mrlab.relational.closures import compiled
from mrlab.relational.execution import Execution
from mrlab.relational.graphs import inputs_first
from mrlab.relational.names import filled
from mrlab.relational.result import Result
from mrlab.relational.session import Session, read_script
from mrlab.relational.stages import as_row
from mrlab.relational.tuning import is_tuning

_NO_COMBINER, _ENCODING = "pig.exec.nocombiner", "pig.encoding"
_SETTINGS = {_NO_COMBINER: "false", _ENCODING: "utf-8"}
_IN_PYTHON = "python functions"  # a property, so that a backend sees which modules the job uses
_DEEPEST = 10  # scripts that run scripts
_NEED_JOBS = ("dump", "store", "illustrate")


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
            raise JobError(
                f"functions must be a dict of names and functions, not {brief(functions)}."
            )
        super().__init__(options)
        # STORE itself refuses a line break, except where quoted CSV allows one.
        self.conf = Config({**_SETTINGS, config.LINE_BREAKS: "true"}, self.conf)
        self._python, self._names = dict(functions or {}), Names()
        self._removals = Removals()
        self._depth = 0  # of scripts that are run by others
        self._expansion = Expansion()

    def __repr__(self) -> str:
        return f"Grunt({', '.join(name for name in self._names.relations if name != PREVIOUS)})"

    @property
    def combines(self) -> bool:
        return not self.conf.get_bool(_NO_COMBINER)

    def in_own_words(self, message: str) -> str:
        return message.replace("type string", "type chararray").replace("type bigint", "type long")

    def check_settings(self, conf: Config) -> None:
        conf.get_bool(_NO_COMBINER)
        Decoding(conf[_ENCODING])

    def parse(self, script: str) -> list[tuple[int, Any]]:
        """Parse a script. Its %default replaces an earlier cell's, but not its caller's value."""
        texts = {
            name: text
            for name, text in self._names.parameters.items()
            if not (isinstance(text, Default) and name in self._variables)
        }
        found = statements(script, texts, {*self._variables, *(texts if self._depth else ())})
        self._names.parameters = texts
        return found

    def perform(self, statement: Any, execution: Execution) -> Result | str:
        fill_in(statement, self.variable)
        method: Callable[..., Result | str] = getattr(self, f"_{statement.data}")
        if statement.data in _NEED_JOBS:
            return method(execution, *statement.children)
        return method(*statement.children)

    def _named(self, name: Any) -> Relation:
        return self._operators().named(name)

    def _operators(self) -> Operators:
        names, encoding = self._names, self.conf[_ENCODING]
        return Operators(
            names.relations,
            names.functions,
            self.path,
            encoding,
            self._names.storage,
            names.commands,
        )

    def _assign(self, name: Any, tree: Any, parallel: Any) -> str:
        operators = self._operators()
        relation = operators.relation(str(name), tree, parallel)
        self._names.relations |= {str(name): relation, PREVIOUS: relation}
        return " ".join([*operators.notes, "Nothing has run yet.", relation.description()])

    def _split(self, name: Any, *branches: Any) -> str:
        made = {}
        conditions = [b.children[1] for b in branches if isinstance(b.children[1], Tree)]
        for alias, condition, *keeps_nulls in (branch.children for branch in branches):
            tree = Tree("filter", [name, condition])
            if keeps_nulls:
                if len(conditions) < len(branches) - 1:
                    refuse(alias, "Only one branch can be OTHERWISE.")
                tree = Tree("otherwise", [name, *keeps_nulls, *conditions])
            made[str(alias)] = self._operators().relation(str(alias), tree)
        self._names.relations |= made
        return "Nothing has run yet."

    def _dump(self, execution: Execution, name: Any = None) -> Result:
        if name is None and PREVIOUS not in self._names.relations:
            raise QueryError("There is no relation to dump yet.")
        return self.query(self._named(name or PREVIOUS).node, execution)

    def _store(self, execution: Execution, name: Any, path: Any, storage: Any) -> Result:
        lines = self._names.storage(storage).lines(self._named(name))
        with errors_at(path):
            folder = self.path(text_of(path))
        was_removed = self._removals.covers(folder)
        try:
            OutputFolder(folder, was_removed, [])  # before any job
        except OutputError as error:
            problem = str(error).partition(", or pass")[0].replace("overwrite=True", "rmf")
            raise OutputError(problem.rstrip(".") + ".") from None
        result = self.query(lines, execution, output=folder, overwrite=was_removed)
        self._removals.stored(folder)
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

    def _define(self, alias: Any, dotted: Any, texts: Any) -> str:
        """Name a function that was handed in. A script never imports or evaluates anything."""
        if is_storage(dotted):
            storage_named(dotted, texts)  # to refuse wrong arguments here
            self._names.storages[str(alias)] = dotted, texts
            return f"Defined {alias}."
        name = built_in(".".join(dotted.children))
        offered = {n: f for n, f in {**self._variables, **self._python}.items() if callable(f)}
        if texts and texts.children and (name in offered or name in FUNCTIONS):
            refuse(texts, f"{name} takes no arguments in DEFINE. Give them where it is called.")
        if name in offered:
            self._names.functions[str(alias)] = defined(offered[name])
            used = {**self.conf.get(_IN_PYTHON, {}), str(alias): offered[name]}
            self.conf = Config(self.conf, {_IN_PYTHON: used})
        elif name in FUNCTIONS:
            self._names.functions[str(alias)] = lambda _, args: FUNCTIONS[name](name, args)
        else:
            advice = " Write it in a cell above, or pass it as Grunt(functions={name: function})."
            if "." in name:
                advice = f" Java classes, such as those in a jar, cannot run here.{advice}"
            advice = suggestion(name, offered, 0.75) or advice
            refuse(dotted, f"There is no Python function {name}.{advice}")
        return f"Defined {alias}."

    def _define_command(self, alias: Any, text: Any, *options: Any) -> str:
        command = command_in(text)
        for option in options:
            command = with_option(command, option, self.path, self._names.storage)
        self._names.commands[str(alias)] = command
        return f"Defined {alias}."

    def _register(self, path: Any, language: Any, namespace: Any) -> str:
        if language or _unquoted(path).endswith((".py", ".js", ".rb", ".groovy")):
            raise QueryError(
                "REGISTER of a script is not supported. Write the function in a cell above, or "
                "give its file to --functions, and then write DEFINE name python_function;"
            )
        return (
            "REGISTER does nothing here. Piggybank's CSV storage is built in, and no jar is read."
        )

    def _file_command(self, command: Any) -> str:
        if copies_to_itself(command):
            return "This does nothing here, because LOAD and STORE use local files."
        for path in removed_paths(command):
            self._removals.add(self.path(path))
        return "Nothing is deleted now. A STORE to this place will replace an earlier job's output."

    def _wait(self, word: Any) -> str:
        return "This does nothing here, because each STORE has run already."

    def _define_macro(self, name: Any, parameters: Any, results: Any, body: Any) -> str:
        macro = macro_in(name, parameters, results, body, self._names.parameters)
        self._names.macros[macro.name] = macro
        return f"Defined the macro {name}."

    def _expand(self, *parts: Any) -> Result | str:
        *targets, call = parts
        return self._expansion.perform(call, targets, self._names, self._perform_alone)

    def _perform_alone(self, statement: Any) -> Result | str:
        options = dict(self._options)
        with BackendFactory.among(options):
            return self.perform(statement, Execution(self.conf, options))

    def _import(self, path: Any) -> Result:
        """Run a file of definitions."""
        return self._run(path)

    def _set(self, word: Any, value: Any) -> str:
        name = str(word)
        name = {"default_parallel": config.REDUCES, "job.name": config.JOB_NAME}.get(name, name)
        if (
            name not in _SETTINGS
            and not is_tuning(name)
            and (name.startswith("pig.") or "." not in name)
        ):
            hint = suggestion(name, [*_SETTINGS, "default_parallel"]) or " Leave it out."
            refuse(word, f"The property {name} is not supported.{hint}")
        with errors_at(value):
            return self.setting(name, filled(_unquoted(value), self.variable))

    def _run(self, *parts: Any) -> Result:
        *parameters, path = parts
        place = Path(self.path(_unquoted(path))).expanduser()
        given = {str(each.children[1]): sealed(_unquoted(each.children[2])) for each in parameters}
        before = self._names.parameters
        self._names.parameters = before | given
        if self._depth >= _DEEPEST:
            refuse(
                path,
                "These scripts run each other without end. Remove the RUN, EXEC or IMPORT that "
                "leads back to an earlier script.",
            )
        self._depth += 1
        try:
            return self.execute(read_script(place), self._variables)
        except QueryError as error:
            if error.line and not error.script:
                error.script = place.name
            raise
        finally:
            self._depth -= 1
            if given:  # they were for this one run
                self._names.parameters = before

    def _exec(self, *parts: Any) -> Result:
        """Run a script in a shell of its own, which knows none of these relations."""
        apart = copy.copy(self)
        apart._names = Names()
        return apart._run(*parts)


def _unquoted(token: Any) -> str:
    return text_of(token) if token.type == "STRING" else str(token)
