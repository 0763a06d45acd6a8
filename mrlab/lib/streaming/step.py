"""A script as a mapper, combiner or reducer: Hadoop Streaming's protocol."""

import math
import re
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, cast

from mrlab import config
from mrlab.engine.runtime.binding import is_script
from mrlab.engine.runtime.classes import Mapper, Reducer
from mrlab.errors import JobError, RuleError
from mrlab.errors.messages import brief
from mrlab.formats.lines import RecordTooLongError, owned_blocks
from mrlab.lib.streaming import launch
from mrlab.lib.streaming.command import surprises, words_of
from mrlab.lib.streaming.environment import environment_of
from mrlab.lib.streaming.process import Process, StalledError
from mrlab.lib.streaming.protocol import CombinerKeys, Protocol
from mrlab.lib.streaming.reporter import Reporter, note
from mrlab.system import browser
from mrlab.writables.types import utf8

# Hadoop writes to a script this much at a time, and overlooks a broken pipe only in the last piece.
_WRITE_BYTES = 2**17


def streaming(command: Any, env: Mapping[str, Any] | None = None) -> "type[Script]":
    """Make a mapper, combiner or reducer of a program that reads stdin and writes stdout.

    `command` is a list of words, or a string that is cut into words by Hadoop's rules. No shell
    runs it. Each task starts it once, in a folder with the job's cache and with the files that the
    command names. `env` adds variables.

    >>> import mrlab as mr
    >>> shout = mr.streaming(["python", "-c", "print(input().upper(), 1, sep='\\\\t')"])
    >>> mr.Job(mapper=shout).run(mr.text("hello")).output
    [('HELLO', '1')]
    """
    browser.refuse("Streaming", JobError)
    words = words_of(command)
    variables = {str(name): str(value) for name, value in (env or {}).items()}
    if isinstance(command, str):
        return script_class(command, words=words, env=variables, notes=surprises(command))
    return script_class(shlex.join(words), words=words, env=variables)


def script_class(command: str, **attributes: Any) -> "type[Script]":
    """Make a subclass of `Script` that is named after its command."""
    about = {"listing": [f"$ {command}"], "__module__": __name__, **attributes}
    return type(command if len(command) <= 40 else command[:39] + "…", (Script,), about)


class Script(Mapper, Reducer):
    """This step gathers the task's input in a file, and runs the script on it at the end.

    mrlab cannot tell which input line made a script print a pair. So all pairs are emitted from
    `cleanup`, which gives the same trace every time.
    """

    runs_a_script = True
    words: ClassVar[list[str]]
    env: ClassVar[dict[str, str]]
    notes: ClassVar[list[str]] = []
    properties: ClassVar[dict[str, Any]] = {}  # for the environment, beside the job's
    on_command_line: ClassVar[bool] = False  # there, nothing is refused or mended that Hadoop runs

    def setup(self) -> None:
        self._input = self.ctx.resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._protocol = Protocol(self.ctx)
        self._keys = CombinerKeys(self.ctx) if self.ctx.role == "combiner" else None
        self._hint = ""

    def map(self, key: Any, value: Any) -> None:
        self._write(key, value)

    def reduce(self, key: Any, values: Iterator[Any]) -> None:
        for value in values:
            self._write(self.ctx.key, value)
            if self._keys:
                self._keys.given(self.ctx.key)

    def cleanup(self) -> Iterator[tuple[str, str | None]]:
        size = self._input.tell()
        idle = not size and self.ctx.role != "mapper"
        self._reporter = Reporter(self.ctx, counts=not idle)
        if idle:
            self._run_without_input()
            return
        for pair in map(self._protocol.pair, self._output(size)):
            if self._keys:
                self._keys.printed(pair[0])
            yield pair

    def _write(self, key: Any, value: Any) -> None:
        line = self._protocol.line(key, value)
        if "\n" in line:
            if self._protocol.joins_pairs and not self.on_command_line:
                raise RuleError(
                    f"{brief(line)} holds a line break, so it would arrive as two pairs."
                )
            note(
                self.ctx, "As in Hadoop, a record with line breaks reaches a script as many lines."
            )
        self._input.write(utf8(line + "\n"))

    def _run_without_input(self) -> None:
        """Hadoop starts a reducer that has no input too. Only its exit status counts."""
        self._hint = (
            "No key was partitioned to this task. As in Hadoop, its script runs all the same, so "
            "it must cope with empty input."
        )
        lines = sum(1 for _ in self._limited(self._output(0)))
        if lines or self._reporter.dropped_counters:
            note(
                self.ctx,
                "A reducer ran without input. As in Hadoop, its output and counters were dropped.",
            )

    def _limited(self, lines: Iterator[str]) -> Iterator[str]:
        """Stop a script that never ends. The engine cannot, since it does not see these lines."""
        limit = self.ctx.conf.get_int(config.MAX_CALL_PAIRS)
        for number, line in enumerate(lines):
            if number >= limit:
                raise self._error(
                    f"The script has printed {limit:,} lines, and is still going. "
                    f"The limit is the property {config.MAX_CALL_PAIRS}."
                )
            yield line

    def _output(self, size: int) -> Iterator[str]:
        conf = self.ctx.conf
        seconds = conf.get_int(config.TIMEOUT, least=0) / 1000
        limit = conf.get_int(config.MAX_RECORD_BYTES)
        process = self._start(seconds or math.inf)
        try:
            for _, block in owned_blocks(cast(Any, process), 0, math.inf, None, limit):
                yield from (line.decode(errors="surrogateescape") for line in block.splitlines())
        except StalledError:
            raise self._error(
                f"For {seconds:g} s the script took no input, gave no output and reported no "
                f"status, so it was stopped. The limit is the property {config.TIMEOUT}, in ms."
            ) from None
        except RecordTooLongError:
            raise self._error(
                f"The script wrote over {limit:,} bytes without a line break. "
                f"The limit is the property {config.MAX_RECORD_BYTES}."
            ) from None
        self._check_status(process.status)
        self._check_input_taken(process.bytes_taken, size)
        self._refuse_side_files()

    def _start(self, timeout: float) -> Process:
        self._folder, self._task_output = self._new_folder(), self._new_folder()
        environment = environment_of(self.ctx, self.properties, self.env, self._task_output)
        words = launch.copy_cache(self._folder, self.ctx.cache, self.words)
        words = launch.runnable(words, self._folder, environment)
        self._input.seek(0)
        try:
            words = self._interpreter(words[0]) + words
            process = Process(
                words, self._folder, environment, self._input, self._reporter.take, timeout
            )
        except OSError as error:
            raise RuleError(
                f"Cannot start {self.words[0]} ({error.strerror}). A script begins with a line "
                "that names an interpreter of this machine, such as #!/bin/sh."
            ) from None
        self.ctx.resources.callback(process.kill)
        return process

    def _new_folder(self) -> Path:
        self.ctx.scratch.mkdir(mode=0o700, exist_ok=True)
        temporary = tempfile.TemporaryDirectory(dir=self.ctx.scratch, ignore_cleanup_errors=True)
        return Path(self.ctx.resources.enter_context(temporary))

    def _interpreter(self, program: str) -> list[str]:
        interpreter = launch.interpreter_for(program, python_by_name=not self.on_command_line)
        if interpreter == ["/bin/sh"]:
            name = self.words[0]
            self._hint = (
                f"{name} does not begin with #!, so as in Hadoop, /bin/sh ran it. Begin it with a "
                f'line such as #!/usr/bin/env python3, or write "python {name}".'
            )
        return interpreter

    def _check_status(self, status: int) -> None:
        if not status or not self.ctx.conf.get_bool("stream.non.zero.exit.is.failure", True):
            return
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        code = 128 - status if status < 0 else status
        said = self._reporter.last_lines
        if any(re.search("No such file|No module named", line) for line in said):
            self._hint = self._hint or launch.listing(self._folder)
        elif status == 1 and not said and "grep" in " ".join(self.words):
            self._hint = (
                "grep exits with 1 when no line of a task matches. To allow that, set the "
                "property stream.non.zero.exit.is.failure to false."
            )
        raise self._error(f'The script {how}. Hadoop says "subprocess failed with code {code}".')

    def _check_input_taken(self, taken: int, size: int) -> None:
        if taken < (size - 1) // _WRITE_BYTES * _WRITE_BYTES:
            raise self._error(
                f"The script ended before it had read its {size:,} bytes of input. On Hadoop, "
                "that is a broken pipe. Read stdin to its end, even if the rest is not needed."
            )
        if taken < size and size > _WRITE_BYTES // 2:  # less fits in the pipe, read or not
            note(
                self.ctx,
                "A script ended before it had read all its input. As in Hadoop, that works only "
                "if little input is left unread. With more, the task fails with a broken pipe.",
            )

    def _refuse_side_files(self) -> None:
        for path in self._task_output.iterdir():
            raise RuleError(
                f"The script wrote {path.name} into $mapreduce_task_output_dir. Hadoop would move "
                "it to the job's output, which mrlab cannot do. Print it as pairs."
            )

    def _error(self, problem: str) -> RuleError:
        lines = [problem]
        if said := self._reporter.last_lines:
            lines += ["Its stderr ends:", *(f"  | {line}" for line in said)]
        return RuleError("\n".join([*lines, self._hint] if self._hint else lines))


def notes_on(steps: Mapping[str, Any]) -> list[str]:
    """Return what may surprise about these steps' commands, for the run's notes."""
    scripts = (step for step in steps.values() if is_script(step))
    return list(dict.fromkeys(note for script in scripts for note in script.notes))


def files_of(steps: Mapping[str, Any]) -> dict[str, str]:
    """Find the files that these steps' commands name, for the cache."""
    scripts = (s for s in steps.values() if is_script(s))
    return launch.files_named([word for script in scripts for word in script.words])
