"""The magics %hdfs, %%hive, %%pig and %%spark, which `%load_ext mrlab` registers."""

import ast
import keyword
from collections.abc import Callable
from typing import Any, TypeVar

from IPython.core.error import UsageError
from IPython.display import display

from mrlab.cluster.cluster import Cluster
from mrlab.errors import InputError, MapReduceError, OutputError, QueryError
from mrlab.errors.tracebacks import EngineFramesHidden

T = TypeVar("T")


class Magics:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._own: dict[type, Any] = {}
        self._lines_above = 1  # of the cell, above its script
        self._last_hdfs: int | None = None  # the number of the HDFS that %hdfs last used

    def before_cell(self, info: Any) -> None:
        """Count the lines above a script, which are the magic's own and any empty ones."""
        cell = info.raw_cell or ""
        self._lines_above = 1 + cell.removesuffix(cell.lstrip()).count("\n")

    def _newest(self, kind: type[T], age: Callable[[T], int]) -> T | None:
        """Return the newest object of this kind in the notebook's variables."""
        public = (value for name, value in self._shell.user_ns.items() if not name.startswith("_"))
        return max((value for value in public if isinstance(value, kind)), key=age, default=None)

    def hive(self, line: str, cell: str) -> Any:
        """Run the cell in the newest mr.hive.Warehouse, or else in the folder `warehouse`.

        `%%hive name` also keeps the last result in that variable.
        """
        from mrlab.hive.warehouse import Warehouse

        return self._run(Warehouse, line, cell)

    def pig(self, line: str, cell: str) -> Any:
        """Run the cell in the newest mr.pig.Grunt, or else in the notebook's own.

        `%%pig name` also keeps the last result in that variable.
        """
        from mrlab.pig.grunt import Grunt

        return self._run(Grunt, line, cell)

    def _run(self, kind: Any, line: str, cell: str) -> Any:
        """Run a script and return its last result. Display earlier ones that have rows or jobs."""
        name, variables = line.strip(), self._shell.user_ns
        if name and (not name.isidentifier() or keyword.iskeyword(name)):
            raise UsageError(
                "This line takes only a name for the result. Write the script below it."
            )
        session = self._newest(kind, lambda session: session.number) or self._own.get(kind)
        script = "\n" * self._lines_above + cell  # so that errors count lines as the editor does
        latest = None
        try:
            with EngineFramesHidden():
                session = session or self._own.setdefault(kind, kind())
                for result in session.results(script, variables):
                    if latest and (latest.names or latest.runs):
                        display(latest)  # type: ignore[no-untyped-call]
                    latest = result
        except (QueryError, InputError, OutputError) as error:
            raise UsageError(str(error)) from None
        if name and latest:
            variables[name] = latest
        return latest

    def spark(self, line: str, cell: str) -> None:
        """Run a cell of Python in which `sc` is a SparkContext, and say what Spark did for it.

        Where Spark is not installed, the cell is skipped.
        """
        from mrlab.backends.spark.cells import NoSparkError, cell_context, measured

        if line.strip():
            raise UsageError("Nothing may follow %%spark on its line. Write the code below it.")
        try:
            context = cell_context()
        except NoSparkError as reason:
            print(f"This cell was skipped, because {reason}.")
            return
        self._shell.user_ns["sc"] = context
        with measured(context) as cost:
            self._run_python("\n" * self._lines_above + cell)
        print(cost)

    def _run_python(self, source: str) -> None:
        """Run code in the notebook's variables, and display the value of its last expression."""
        name = self._shell.compile.cache(source)  # so that a traceback can show the lines
        module = ast.parse(source, name)
        last = module.body[-1] if module.body else None
        if isinstance(last, ast.Expr):
            module.body.pop()
        exec(compile(module, name, "exec"), self._shell.user_ns)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), name, "eval"), self._shell.user_ns)
            if value is not None:
                display(value)  # type: ignore[no-untyped-call]

    def hdfs(self, line: str) -> Any:
        """Run a command on the HDFS of the newest mr.Cluster. `%hdfs -help` lists them."""
        if not (cluster := self._newest(Cluster, lambda cluster: cluster.hdfs.number)):
            raise UsageError("There is no cluster yet. First run: cluster = mr.Cluster()")
        self._announce(cluster)
        try:
            result = cluster.shell(line)
        except MapReduceError as error:
            raise UsageError(str(error)) from None
        if not isinstance(result, str):
            return result
        if result:
            print(result)
        return None

    def _announce(self, cluster: Cluster) -> None:
        """Say so if this command goes to another cluster than the last one did."""
        if self._last_hdfs not in (None, cluster.hdfs.number):
            variables = self._shell.user_ns.items()
            name = next(n for n, value in variables if value is cluster and not n.startswith("_"))
            print(f"%hdfs has changed to the cluster `{name}`, which is the newest.")
        self._last_hdfs = cluster.hdfs.number


def register(shell: Any) -> None:
    magics = Magics(shell)
    shell.events.register("pre_run_cell", magics.before_cell)
    shell.register_magic_function(magics.hdfs, "line")
    shell.register_magic_function(magics.hive, "cell")
    shell.register_magic_function(magics.pig, "cell")
    shell.register_magic_function(magics.spark, "cell")
