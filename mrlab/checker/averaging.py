"""Tells whether a step takes a mean, by giving it numbers whose mean is nothing else of theirs."""

from collections.abc import Sequence
from typing import Any

from mrlab import trace as t
from mrlab.checker.numbers import changed, parts_of
from mrlab.checker.trial import Runner, Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.formats.records import records
from mrlab.job import Job
from mrlab.writables.closeness import close

# Their median, midrange, trimmed mean, sum and count all differ from their mean.
_NUMBERS, _MEAN = (11, 15, 23, 59), 27
_SAME_MEAN, _OTHER_MEAN = (5, 6, 8, 89), (11, 15, 23, 459)


def averages(runner: Runner, job: int, role: str, call: t.Call) -> bool:
    """Tell whether a job's "combiner" or "reducer" averages values like those of a call."""
    own = runner.jobs[job]
    alone = Job(reducer=getattr(own, role), conf=own.conf, cache=own.cache)

    def result_for(numbers: Sequence[int]) -> list[Any]:
        values = (_with_number(call.pairs[0][1], number) for number in numbers)
        input = records((call.key, value) for value in values)
        trial = runner.run([input], [Schedule()], jobs=[alone])
        return [value for _, value in trial.output]

    result = result_for(_NUMBERS)
    if any(close(number.value, _MEAN) for number in parts_of(result)[1]):
        return True
    # It may convert the mean, as to Fahrenheit. A sum would change if the numbers came twice.
    alike = (result_for(numbers) for numbers in (_SAME_MEAN, _NUMBERS * 2))
    return all(close(result, other) for other in alike) and not close(
        result, result_for(_OTHER_MEAN)
    )


def averages_in_turn(runner: Runner, trial: Trial, first: int, last: int) -> bool:
    """Tell whether two or more of the reducers from one job to another take a mean."""
    found = 0
    for job in range(first, last + 1):
        calls = trial.runs[job].trace.of(t.ReduceCall)
        if calls and calls[0].pairs and averages(runner, job, "reducer", calls[0]):
            found += 1
    return found >= 2


def _with_number(example: Any, number: int) -> Any:
    return changed(example, lambda _, unit: float(number) if unit else number, integers=True)
