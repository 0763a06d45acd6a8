"""What a Hive warehouse and a Pig shell have in common: settings, and running a tree of steps."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from mrlab import config
from mrlab.backends.factory import BackendFactory
from mrlab.config import Config
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import InputError, JobError, OutputError, QueryError, RuleError, StepError
from mrlab.errors.arguments import refuse_unknown, whole_number
from mrlab.errors.messages import suggestion
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.relational.execution import Execution
from mrlab.relational.expressions import Row
from mrlab.relational.functions.statements import start_statement
from mrlab.relational.graphs import inputs_first
from mrlab.relational.load_notes import load_notes
from mrlab.relational.names import filled
from mrlab.relational.nodes import Node, Scan
from mrlab.relational.plan import QueryPlan, last_stage
from mrlab.relational.planner import planned
from mrlab.relational.result import Result
from mrlab.relational.sources import Delimited
from mrlab.relational.stages import Flow, as_pair
from mrlab.relational.tally import REFUSED
from mrlab.relational.tuning import NOTE, is_tuning
from mrlab.relational.types import STRING

MOST_CHARACTERS = 1_000_000  # of a script
HEADER = "hive.cli.print.header"  # whether the command line names the columns
_OPTIONS = ["reducers", "conf", "splits", "schedule", "trace", "workers", "backend"]
_NUMBERS = count()
_TOO_DEEP = (
    "This is nested too deeply. Leave out brackets, or compute the inner parts in a step before."
)


def read_script(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MOST_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"Cannot read the script {path}: {error.strerror}.") from None
    except UnicodeError as error:
        raise InputError(f"Cannot read the script {path} as UTF-8: {error}") from None


def _line(script: str, offset: int | None) -> int:
    return script.count("\n", 0, offset or 0) + 1


class Session:
    language: ClassVar[str]
    encoding_advice: ClassVar[str]

    def __init__(self, options: dict[str, Any]) -> None:
        refuse_unknown(type(self).__name__, options.keys() - _OPTIONS, _OPTIONS)
        self.conf = Config(options.pop("conf", None))
        if (reducers := options.pop("reducers", None)) is not None:
            self.conf = Config(self.conf, {config.REDUCES: whole_number("reducers", reducers, 1)})
        BackendFactory.among(dict(options))  # refuses a bad backend now
        if isinstance(schedule := options.get("schedule"), Schedule):
            options["schedule"] = schedule.replace(reducers=None)  # ORDER BY needs just one
        self._options = options
        self._variables: Mapping[str, Any] = {}
        self.number = next(_NUMBERS)  # a magic uses the newest

    def execute(self, script: str, variables: Mapping[str, Any] | None = None) -> Result:
        """Run the statements, which may name `variables`, and return the last one's result."""
        last = Result(self.language, "The script has no statement to run.")
        with EngineFramesHidden():
            for last in self.results(script, variables):  # noqa: B007
                pass
        return last

    def results(self, script: str, variables: Mapping[str, Any] | None = None) -> Iterator[Result]:
        """Run the statements, and yield the result of each as it ends."""
        if not isinstance(script, str) or len(script) > MOST_CHARACTERS:
            raise QueryError(
                f"A script must be a string of at most {MOST_CHARACTERS:,} characters."
            )
        script, self._variables = script.removeprefix("\ufeff"), variables or {}
        with self._explaining(script, None):
            script = self.expanded(script)
        with self._explaining(script, None):
            statements = self.parse(script)
        for start, statement in statements:
            start_statement(script, start)
            options = dict(self._options)
            with self._explaining(script, start), BackendFactory.among(options):
                result = self.perform(statement, Execution(self.conf, options))
            yield Result(self.language, result) if isinstance(result, str) else result

    def expanded(self, script: str) -> str:
        """Replace the variables that the script itself sets with their text, line for line."""
        return script

    def parse(self, script: str) -> list[tuple[int, Any]]:
        """Read all statements, each with its offset, before the first is run."""
        raise NotImplementedError

    @property
    def combines(self) -> bool:
        raise NotImplementedError

    def in_own_words(self, message: str) -> str:
        return message

    def check_settings(self, conf: Config) -> None:
        """Read the language's own properties, so that a bad value is refused at once."""

    def setting(self, name: str, value: str | None) -> str:
        try:
            conf = self.conf if value is None else Config(self.conf, {name: value})
            conf.get_int(config.REDUCES, least=-1)
            self.check_settings(conf)
        except JobError as error:
            raise QueryError(str(error)) from None
        self.conf = conf
        if name not in conf:
            return f"{name} is undefined."
        return f"{name}={conf[name]}" + (f". {NOTE}" if is_tuning(name) else "")

    def perform(self, statement: Any, execution: Execution) -> Result | str:
        raise NotImplementedError

    @contextmanager
    def _explaining(self, script: str, start: int | None) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            raise QueryError(_TOO_DEEP).placed(script, start or 0) from None
        except QueryError as error:
            error.args = (self.in_own_words(error.args[0]),)
            raise error.placed(script, start or 0) from None
        except (StepError, RuleError) as error:
            if error.rule == REFUSED:
                raise QueryError(error.args[0]).placed(script, start or 0) from None
            if isinstance(error, RuleError):
                raise
            error.where.setdefault("script", f"line {_line(script, start)}")
            raise
        except (InputError, OutputError) as error:
            message = re.sub(r"Name the file's encoding.*", self.encoding_advice, str(error))
            message = re.sub(r" To use the string itself.*", "", message)
            raise type(error)(f"Line {_line(script, start)}: {message}") from None

    def variable(self, name: str) -> str:
        if name not in self._variables and name not in self.conf:
            hint = suggestion(name, self._variables) or " For a dollar sign itself, write $$."
            raise QueryError(f"There is no variable {name}.{hint}")
        return str(self._variables[name] if name in self._variables else self.conf[name])

    def path(self, text: str) -> str:
        if not (path := filled(text, self.variable)).strip() or "\0" in path or "\n" in path:
            raise QueryError(f"{path!r} is not a valid path.")
        return path

    def planned(self, node: Node) -> Flow:
        reducers = self.conf.get_int(config.REDUCES, least=-1)  # to Hive, -1 means "you choose"
        return planned(node, max(1, reducers), self.combines)

    def query(self, node: Node, execution: Execution, **output: Any) -> Result:
        stage = last_stage(self.planned(node))
        plan = QueryPlan(stage)
        return self.result(node, execution, execution.run(stage, **output).output, plan)

    def result(self, node: Node, execution: Execution, output: Any, plan: QueryPlan) -> Result:
        return Result(
            self.language,
            names=[column.text for column in node.columns],
            types=[column.type for column in node.columns],
            output=output,
            plan=plan,
            runs=execution.runs,
            counters=execution.counters,
            stand_in=execution.stand_in,
            notes=self._load_notes(node),
        )

    def _load_notes(self, node: Node) -> list[str]:
        steps = inputs_first([node], lambda step: step.inputs)
        sources = (step.source for step in steps if isinstance(step, Scan))
        files = {source.name: source for source in sources if isinstance(source, Delimited)}
        return [note for source in files.values() for note in load_notes(source, self.language)]

    def explained(self, node: Node, needs_job: bool = True) -> Result:
        flow = self.planned(node)
        plan = QueryPlan(last_stage(flow) if needs_job else flow, reasons=True)
        return self.listing(["job", "phase", "does"], list(plan.lines()), plan=plan)

    def listing(self, names: Sequence[str], rows: Sequence[Row], **more: Any) -> Result:
        pairs = [pair for row in rows for pair in as_pair(row)]
        types = [STRING] * len(names)
        return Result(self.language, "", names, types, pairs, is_description=True, **more)
