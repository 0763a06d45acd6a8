"""Stops a step that emits a huge pair, or whose loop never ends."""

from typing import Any

from mrlab import config
from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.context import Context
from mrlab.engine.runtime.failures import broken_rule
from mrlab.engine.runtime.step import Batch, Step
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables import size_of
from mrlab.writables.keys import KeyTypes


def limited_step(role: str, code: Any, ctx: Context, key_types: KeyTypes | None) -> Step:
    """Return a step whose output must keep to the limits in its properties."""
    step = Step(role, code, ctx, key_types)
    step.check_batch = _Limits(step).check
    return step


class _Limits:
    def __init__(self, step: Step) -> None:
        self._step, conf = step, step.ctx.conf
        self._record_bytes = conf.get_int(config.MAX_RECORD_BYTES, least=1)
        self._call_pairs = conf.get_int(config.MAX_CALL_PAIRS, least=1)
        self._call_bytes = conf.get_int(config.MAX_CALL_BYTES, least=1)
        self._call: tuple[str, int] | None = None  # that ended the latest batch
        self._pairs = self._bytes = 0  # that it has emitted since

    def check(self, batch: Batch) -> None:
        if batch.size > self._record_bytes:
            self._refuse_huge_pair(batch)
        step = self._step
        # A batch counts only if the same call ended the one before, and so emitted all of it.
        if self._call != (step.method, step.calls):
            self._call, self._pairs, self._bytes = (step.method, step.calls), 0, 0
            return
        self._pairs += len(batch.keys)
        self._bytes += batch.size
        if self._pairs > self._call_pairs + step.input_pairs:
            raise _endless(self._call_pairs, "pairs", config.MAX_CALL_PAIRS)
        if self._bytes > self._call_bytes + step.input_bytes:
            raise _endless(self._call_bytes, "bytes", config.MAX_CALL_BYTES)

    def _refuse_huge_pair(self, batch: Batch) -> None:
        for key, value in zip(batch.keys, batch.values, strict=True):
            size = size_of(key) + size_of(value)
            if size > self._record_bytes:
                problem = (
                    f"The pair with key {brief(key)} takes {size:,} bytes, and the limit is "
                    f"{self._record_bytes:,}. Emit less, or raise the property "
                    f"{config.MAX_RECORD_BYTES}."
                )
                raise broken_rule(problem, "", self._step.role, name_of(self._step.code))


def _endless(limit: int, unit: str, setting: str) -> RuleError:
    return RuleError(
        f"One call has yielded over {limit:,} {unit} and is still going. Does its loop ever end? "
        f"If you need that many, raise the property {setting}."
    )
