"""The grader's end of the sandboxes in which one submission's code runs."""

import base64
import json
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from typing import Any

from mrlab.grading.marking.answer import AnswerError, Message, Serve
from mrlab.grading.teach.messages import Connection, EndedError
from mrlab.grading.teach.sandbox import Sandbox
from mrlab.grading.teach.server import CLEAN
from mrlab.grading.teach.watchdog import Watchdog

# If a request mentions one of these words, the module is imported once for all tasks.
_LIBRARIES = {
    b"numpy": "numpy",
    b"pandas": "pandas",
    b"mrjob": "mrlab.mrjobs.planning",
    b"Hive": "mrlab.hive.warehouse",
    b"Pig": "mrlab.pig.grunt",
}


class _InSandbox:
    """Its process starts when it is first needed, and again after it has ended."""

    def __init__(self, sandbox: Sandbox, files: str, scratch: str, watchdog: Watchdog) -> None:
        self._scratch = scratch  # outlasts the process, since an answer may name a file in it
        self._sandbox, self._files, self._watchdog = sandbox, files, watchdog
        self._process: subprocess.Popen[bytes] | None = None
        self._resources = ExitStack()

    def ask(self, request: Message, seconds: float, serve: Serve | None) -> Message:
        try:
            with self._watchdog.limit(seconds * self._sandbox.patience):
                return self._ask(request, serve)
        except BaseException as error:
            self.forget()  # it is somewhere in the middle of that request
            if isinstance(error, EndedError):
                raise AnswerError("error", "The process that ran the answer has died.") from None
            raise

    def _ask(self, request: Message, serve: Serve | None) -> Message:
        raise NotImplementedError

    def forget(self) -> None:
        self._process = None
        with suppress(OSError):  # what is still to be sent has nowhere to go
            self._resources.close()

    @property
    def _is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _start(self, module: str, mode: str, **streams: Any) -> "subprocess.Popen[bytes]":
        self.forget()
        folder = tempfile.mkdtemp(dir=self._scratch)
        process = self._sandbox.start(module, mode, self._files, folder, **streams)
        self._process = self._resources.enter_context(process)
        self._watchdog.add(process)
        self._resources.callback(self._watchdog.kill, process)
        return process

    def _converse(self, connection: Connection, request: Message, serve: Serve | None) -> Message:
        """Send a request, and answer the other side's questions until its reply comes."""
        while True:
            with self._watchdog.waiting():
                message = connection.ask(request)
            if "ask" not in message or serve is None:
                return message
            request = serve(message)


class Home(_InSandbox):
    """One process serves all requests."""

    def _ask(self, request: Message, serve: Serve | None) -> Message:
        if not self._is_running:
            self._connection = self._connect("server")
        return self._converse(self._connection, request, serve)

    def _connect(self, module: str) -> Connection:
        process = self._start(module, "home", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout and process.stdin
        return Connection(process.stdout, process.stdin)


class Kernel(Home):
    """This process runs a notebook's cells. If it dies, their variables are lost for good."""

    def start(self) -> None:
        self._connection = self._connect("runner")
        with self._watchdog.waiting():
            self._connection.receive()

    def step(self, request: Message) -> Message:
        return self._converse(self._connection, request, None)


class Apart(_InSandbox):
    """Each request is served by a new process, which finds nothing that earlier ones have left."""

    def _ask(self, request: Message, serve: Serve | None) -> Message:
        if not self._is_running:
            self._start_server()
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("rb") as reader, ours.makefile("wb", buffering=-1) as writer:
            with theirs, suppress(OSError):  # if the server has gone, so has this connection
                modules = json.dumps(_libraries_of(request)).encode()
                socket.send_fds(self._control, [modules], [theirs.fileno()])
            try:
                reply = self._converse(Connection(reader, writer), request, serve)
            finally:
                with suppress(OSError):
                    writer.close()
        with self._watchdog.waiting(), suppress(OSError):
            if self._control.recv(16) == CLEAN:
                return reply
        self.forget()
        return reply

    def _start_server(self) -> None:
        control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._start("server", "apart", stdin=theirs, stdout=subprocess.DEVNULL)
        self._control = self._resources.enter_context(control)


def _libraries_of(request: Message) -> list[str]:
    words = str(request.get("language")).encode()
    with suppress(ValueError, TypeError):
        words += b"".join(map(base64.b64decode, request.get("job", ())))
    return [module for word, module in _LIBRARIES.items() if word in words]
