"""The values of one group, as a reducer gets them: a stream that can be read once."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NoReturn

from mrlab.errors import RuleError

Entry = tuple[Any, Any, list[Any]]  # what a key is sorted by, the key, and some of its values

_RULE = "values are a stream"
_REMEDY = "If they fit in memory, first make a list of them, as in list(values)."


class NotAListError(RuleError, TypeError):
    """A TypeError, because `list(values)` asks for the length first and forgives only that."""


def _gone() -> RuleError:
    return RuleError(
        "These values belong to a call that has ended, and are gone. "
        "To use them later, keep list(values).",
        _RULE,
    )


class Values:
    """The values of some neighbouring entries, read only as fast as the reducer asks for them.

    On a cluster they stream from disk, because a group may be larger than memory.
    """

    __slots__ = ("first_entry", "group_key", "key", "later", "pairs_seen", "started", "stream")

    def __init__(self, group_key: Any, entries: Iterator[Entry]) -> None:
        self.first_entry = _, self.key, values = next(entries)  # `key` follows the current value
        self.group_key = group_key
        self.pairs_seen = len(values)
        self.started = False
        self.stream: Iterator[Any] | None = iter(values)  # it is None once the call has ended
        self.later: _LaterEntries | None = None
        second = next(entries, None)
        if second is not None:
            self.read_strictly(chain([second], entries))

    def read_strictly(self, entries: Iterator[Entry] | None = None) -> "_LaterEntries":
        """Go entry by entry, so that even an iterator that outlives its call raises an error."""
        if self.later is None:
            self.later = _LaterEntries(entries or iter(()))
            self.stream = chain.from_iterable(self._lists(self.later))
        return self.later

    def _lists(self, later: "_LaterEntries") -> Iterator[list[Any]]:
        if self.stream is None:
            raise _gone()
        yield self.first_entry[2]
        try:
            for entry in later.entries:
                _, self.key, values = entry
                self.pairs_seen += len(values)
                if later.listeners:
                    later.tell(entry)
                yield values
        except Exception as error:
            later.failure = error
            raise
        if self.stream is None:
            raise _gone()

    def entries(self) -> Iterator[Entry]:
        """Take the group's entries, in place of reading its values."""
        return chain([self.first_entry], self.later.entries if self.later else ())

    def report_entries(self, listener: Callable[[Entry], None]) -> None:
        """Have `listener` see every entry of the group, whether or not the reducer reads it."""
        self.read_strictly().listeners.append(listener)
        listener(self.first_entry)

    def skip_unread(self) -> None:
        """Count the entries that the reducer has left. This is called when its call has ended."""
        assert self.later is not None
        if self.later.failure:  # the reducer has caught it, but values are missing
            raise self.later.failure
        for entry in self.later.entries:
            self.pairs_seen += len(entry[2])
            self.later.tell(entry)

    def __iter__(self) -> Iterator[Any]:
        if self.stream is None:
            raise _gone()
        if self.started:
            raise RuleError(
                "The values can be read only once, and this is a second pass. In Hadoop it "
                f"would silently find nothing. {_REMEDY}",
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
        raise NotAListError(f"The values are a stream, whose length is not known. {_REMEDY}", _RULE)

    def __getitem__(self, index: Any) -> NoReturn:
        raise NotAListError(f"The values are a stream, and cannot be indexed. {_REMEDY}", _RULE)

    def __array__(self, *args: Any, **options: Any) -> NoReturn:
        raise NotAListError(
            f"The values are a stream, which NumPy cannot convert. {_REMEDY}", _RULE
        )

    def __repr__(self) -> str:
        return f"<the values of {self.key!r}: a stream; list(values) shows them>"


class _LaterEntries:
    """A group's entries after its first. Most groups have none, and do without this."""

    __slots__ = ("entries", "failure", "listeners")

    def __init__(self, entries: Iterator[Entry]) -> None:
        self.entries = entries
        self.listeners: list[Callable[[Entry], None]] = []
        self.failure: Exception | None = None

    def tell(self, entry: Entry) -> None:
        for listener in self.listeners:
            listener(entry)


Group = tuple[Any, Values]
