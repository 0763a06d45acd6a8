"""The values of one group, as a reducer gets them: a stream that can be read once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NoReturn

from mrlab.errors import RuleError

Entry = tuple[Any, Any, Sequence[Any]]  # what a key is sorted by, the key, and some of its values
Group = tuple[Any, Iterator[Entry]]  # a group key, and the neighbouring entries that have it

_RULE = "values are a stream"
_REMEDY = "If they fit in memory, first make a list of them, as in values = list(values)."


class NotAListError(RuleError, TypeError):
    """This is a TypeError, since `list(values)` asks for the length and forgives only that."""


def _gone() -> RuleError:
    return RuleError(
        "These values belong to a call that has ended, so they can no longer be read. To use them "
        "later, keep list(values).",
        _RULE,
    )


class Values:
    """The values of some neighbouring entries, read only as fast as the reducer asks for them.

    On a cluster they stream from disk, because a group may be larger than memory.
    """

    __slots__ = ("key", "started", "stream")

    # These are set by whoever makes it, since an __init__ would add a fifth to the cost of a call.
    key: Any  # of the current value
    stream: Iterator[Any] | None  # it is None once the call has ended
    started: bool

    def __iter__(self) -> Iterator[Any]:
        if self.stream is None:
            raise _gone()
        if self.started:
            raise RuleError(
                "The values can be read only once, and this code reads them a second time. In "
                f"Hadoop, the second pass would silently find nothing. {_REMEDY}",
                _RULE,
            )
        self.started = True
        return self.stream  # not self, so that sum(values) runs at the speed of C

    def __next__(self) -> Any:
        if self.stream is None:
            raise _gone()
        return next(self.stream)

    def __bool__(self) -> bool:
        return True  # a group is never empty

    def __len__(self) -> NoReturn:
        raise NotAListError(
            "The values are a stream that arrives one value at a time, so their length is not "
            f"known. {_REMEDY}",
            _RULE,
        )

    def __getitem__(self, index: Any) -> NoReturn:
        raise NotAListError(
            "The values are a stream that arrives one value at a time, so they cannot be indexed. "
            f"{_REMEDY}",
            _RULE,
        )

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        raise NotAListError(
            f"The values are a stream, which NumPy cannot convert. {_REMEDY}", _RULE
        )

    def __repr__(self) -> str:
        return f"<the values of {self.key!r}: a stream; list(values) shows them>"


class GroupReader:
    """Feeds `Values` entry by entry. A group of one entry that no one traces does without it.

    Even an iterator that outlives its call then raises an error.
    """

    def __init__(self, values: Values, entries: Iterator[Entry]) -> None:
        self._values, self._entries = values, entries
        self._failure: Exception | None = None
        self.listeners: list[Callable[[Entry], None]] = []  # they see each entry, read or not
        self.pairs = 0  # so far
        values.stream = chain.from_iterable(self._lists())

    def _lists(self) -> Iterator[Sequence[Any]]:
        values = self._values
        try:
            for entry in self._entries:
                _, values.key, some_values = entry
                self.pairs += len(some_values)
                for listener in self.listeners:
                    listener(entry)
                yield some_values
        except Exception as error:
            self._failure = error
            raise
        if values.stream is None:
            raise _gone()

    def finish(self) -> int:
        """Skip the entries that the call has left unread, and return the number of all pairs."""
        if self._failure:  # the reducer has caught it, but values are missing
            raise self._failure
        for entry in self._entries:
            self.pairs += len(entry[2])
            for listener in self.listeners:
                listener(entry)
        return self.pairs
