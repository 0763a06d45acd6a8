"""How pairs are written to a script as lines, and how its lines are cut into pairs again."""

from typing import Any, NamedTuple

from mrlab.config import Config
from mrlab.engine.runtime.context import Context
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.lib.streaming.reporter import note
from mrlab.writables import printed

KEY_ONLY = "keyonlytext"
_MOST_KEYS = 10_000  # of a combiner that are remembered, so that memory stays flat


class _Layout(NamedTuple):
    separator: str
    fields: int  # of the key


def _layout(conf: Config, side: str) -> _Layout:
    separator = str(conf.get(f"stream.{side}.output.field.separator") or "\t")
    return _Layout(separator, max(1, conf.get_int(f"stream.num.{side}.output.key.fields", 1)))


class Protocol:
    """Holds the job's `stream.*` properties for one step. A combiner has the reducer's."""

    def __init__(self, ctx: Context) -> None:
        conf, side = ctx.conf, "map" if ctx.role == "mapper" else "reduce"
        self._joiner = str(conf.get(f"stream.{side}.input.field.separator", "\t"))
        self._separator, self._fields = _layout(conf, side)
        self._key_only_in = str(conf.get(f"stream.{side}.input")).lower() == KEY_ONLY
        self._key_only_out = str(conf.get(f"stream.{side}.output")).lower() == KEY_ONLY
        keyless = bool(ctx.split and ctx.split.input.keyless)
        self._keyless = side == "map" and conf.get_bool("stream.map.input.ignoreKey", keyless)

    def line(self, key: Any, value: Any) -> str:
        if self._key_only_in:
            return printed(key)
        if self._keyless:
            return printed(value)
        return f"{printed(key)}{self._joiner}{printed(value)}"

    @property
    def joins_pairs(self) -> bool:
        return not (self._keyless or self._key_only_in)

    def pair(self, line: str) -> tuple[str, str | None]:
        if self._key_only_out:
            return line, None
        *key, value = line.split(self._separator, self._fields)
        if len(key) < self._fields:  # too few separators: it is all key
            return line, ""
        return self._separator.join(key), value


class CombinerKeys:
    """Notes a combiner that changes its keys or their order, which Hadoop lets pass."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._places: dict[str, int] = {}
        self._latest = 0
        self._done = False

    def given(self, key: Any) -> None:
        if len(self._places) < _MOST_KEYS:
            self._places.setdefault(printed(key), len(self._places))

    def printed(self, key: str) -> None:
        if self._done:
            return
        place = self._places.get(key)
        if place is None and len(self._places) == _MOST_KEYS and self._latest:
            self._done = True  # it has gone past the keys that were remembered
        elif place is None:
            self._refuse_shorter_key(key)
            self._note("keys that it was not given")
        elif place < self._latest:
            self._note("its keys out of order")
        else:
            self._latest = place

    def _refuse_shorter_key(self, key: str) -> None:
        """The result of this slip depends on the order in which map outputs arrive."""
        mapper, reducer = _layout(self._ctx.conf, "map"), _layout(self._ctx.conf, "reduce")
        if mapper.separator == reducer.separator and mapper.fields > reducer.fields:
            raise RuleError(
                f"The mapper's keys have {mapper.fields} fields, but the combiner's was cut to "
                f"{brief(key)}, because Hadoop splits a combiner's lines into key and value by "
                "the reducer's settings. It would then give the reducer the rest of each key in "
                "no fixed order. Set the property stream.num.reduce.output.key.fields to "
                f"{mapper.fields}.",
                "combiner changes key",
            )

    def _note(self, what: str) -> None:
        self._done = True
        note(
            self._ctx,
            f"The combiner printed {what}. As in Hadoop, its pairs are not partitioned or sorted "
            "again, so the reducer may meet a key more than once.",
        )
