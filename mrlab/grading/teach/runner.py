"""The runner runs one notebook's cells in the sandbox, and writes a line of JSON for each.

It gets its steps on standard input. Marks never depend on what the notebook displays.
"""

import ast
import gc
import io
import json
import os
import shutil
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from mrlab.backends.pool import WorkerPool
from mrlab.grading.exercises import TOO_SLOW, Exercises, load
from mrlab.grading.limits import TooSlowError, time_limit
from mrlab.grading.verdict import RIGHT

_CELL_SECONDS = 10
_MEMORY, _FILE_BYTES = 2 * 2**30, 200 * 2**20
_KEPT = 2000  # characters of a cell's output


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """Do nothing when `%matplotlib inline` asks for a GUI."""

    def ask_exit(self) -> None:
        """Do nothing when a cell calls `exit()`."""


class _Head(io.StringIO):
    """This stream keeps only the start of what is written."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, _KEPT - self.tell())])
        return len(text)


class Session:
    def __init__(self, exercises: Exercises | None, stack: ExitStack) -> None:
        settings = Config({"HistoryManager": {"enabled": False}})
        self.shell: Any = _Shell.instance(config=settings, colors="nocolor", xmode="Minimal")
        self.exercises, self.stack = exercises, stack
        self.pool = stack.enter_context(WorkerPool())  # started once for all the problems

    def step(self, step: dict[str, Any]) -> dict[str, Any]:
        printed = _Head()
        with redirect_stdout(printed), redirect_stderr(printed):
            try:
                result: dict[str, Any] = getattr(self, step["kind"])(step)
            except TooSlowError as error:
                result = {"error": f"{error}."}
        return result if step["kind"] != "run" else {"output": printed.getvalue(), **result}

    def run(self, step: dict[str, Any]) -> dict[str, Any]:
        with time_limit(_CELL_SECONDS):
            outcome = self.shell.run_cell(step["source"])
        error = outcome.error_before_exec or outcome.error_in_exec
        if isinstance(error, MemoryError):
            raise error
        return {"error": f"{type(error).__name__}: {error}"[:300]} if error else {}

    def test(self, step: dict[str, Any]) -> dict[str, Any]:
        """Run an ordinary test cell of nbgrader, which passes, fails, or ends with its points."""
        shown: list[Any] = []
        hook, self.shell.displayhook = self.shell.displayhook, shown.append
        try:
            with time_limit(_CELL_SECONDS):
                tree = ast.parse(self.shell.transform_cell(step["source"]))
                ends_in_value = tree.body and isinstance(tree.body[-1], ast.Expr)
                last = tree.body.pop() if ends_in_value else None
                exec(compile(tree, "test", "exec"), self.shell.user_ns)
                shown.append(last and eval(ast.unparse(last), self.shell.user_ns))
        except (Exception, SystemExit) as error:  # its message may quote a hidden test
            return {"share": 0, "reasons": [f"The test fails with {type(error).__name__}."]}
        finally:
            self.shell.displayhook = hook
        points = next((x for x in shown if isinstance(x, int | float)), step["points"])
        return {"share": points / step["points"] if step["points"] else 1}

    def mark(self, step: dict[str, Any]) -> dict[str, Any]:
        """Mark an answer on hidden inputs. The details come only from public ones."""
        assert self.exercises is not None
        name = step["problem"]
        answer = self.shell.user_ns.get(name, ...)
        hidden = self.exercises.judge(name, answer, step["secret"], self.pool)
        result = {key: getattr(hidden, key) for key in ("state", "share", "cause", "reasons")}
        if hidden.cause == TOO_SLOW:  # an interpreter may still be in the loop
            self.pool = self.stack.enter_context(WorkerPool())
        elif hidden.cause:
            public = self.exercises.judge(name, answer, None, self.pool)
            public.hint = "" if "exercises.hint" in public.hint else public.hint
            result["details"] = "" if public.state == RIGHT else repr(public).split("\n", 2)[-1]
        gc.collect()
        return result


def _limit_resources() -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limits, and macOS refuses one
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    results = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    shutil.copytree(request["files"], "work")
    os.chdir("work")
    folder = os.getcwd()
    exercises = load(request["problems"], request["variant"]) if request["problems"] else None
    sys.path.append(folder)
    _limit_resources()
    print("{}", file=results)  # all is ready: what fails from here on is the notebook's doing
    with ExitStack() as stack:
        session = Session(exercises, stack)
        try:
            for step in request["steps"]:
                print(json.dumps(session.step(step)), file=results)
        except MemoryError:
            session.shell.user_ns.clear()
            print('{"stopped": "out of memory"}', file=results)
    os._exit(0)  # without waiting for the notebook's threads


if __name__ == "__main__":
    main()
