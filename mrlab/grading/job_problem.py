"""A job problem is one whose answer is a job. This module writes its statement."""

import re
from collections.abc import Callable
from textwrap import fill
from typing import Any

from mrlab.backends.pool import WorkerPool
from mrlab.grading.cost import MAP_TASKS
from mrlab.grading.judging import Judge
from mrlab.grading.table_problem import LARGE, JobOptions
from mrlab.grading.verdict import Verdict


class JobProblem(JobOptions):
    def constants(self) -> dict[str, Any]:
        if self.practice:
            return super().constants()
        columns = {name.upper(): order for name, order in self.layout.columns.items()}
        return {"SEPARATOR": self.layout.separator, **columns, **super().constants()}

    def statement(self) -> str:
        tables, parts = self.example(), [super().statement()]
        for name, text in self.layout.texts(tables).items():
            layout = self.layout.separator.join(self.layout.columns[name])
            where = f'`ctx.cache["{name}"]`' if name in self.cached else f"the file `{name}`"
            parts.append(f"A line of {where} is `{layout}`:\n\n```text\n{text}```")
        pairs = self.in_order(self.expected(tables))
        order = "in this order" if self.ordered else "in any order"
        # The last digits of a float sum differ between versions of Python, and the text must not.
        shown = re.sub(r"\d+\.\d{11,}", lambda digits: str(round(float(digits[0]), 9)), repr(pairs))
        parts.append(f"For this, the output is, {order}:\n\n```text\n{fill(shown, 90)}\n```")
        if self.starter:
            parts.append("It earns marks only once it is right under every schedule.")
        if self.gathers:
            parts.append("Here one reducer may see everything that is shuffled.")
        if self.par:
            parts.append(
                f"**Par:** on up to {LARGE} lines in {MAP_TASKS} splits, shuffle at most "
                f"{self.par:.0%} as many bytes as the input has."
            )
        elif self.par == 0:
            parts.append("**Par:** shuffle nothing.")
        return "\n\n".join(parts)

    def judge(self, answer: Any, secret: str | None, pool: WorkerPool) -> Verdict:
        return Judge(self, answer, secret, pool).verdict()


def job_problem(**options: Any) -> Callable[[Callable[..., Any]], JobProblem]:
    """Make a problem of a plain function from rows to the expected pairs.

    >>> @job_problem(files={"days": {"city": ["oslo", "lima"], "degrees": range(30)}})
    ... def hottest(days):
    ...     "Find each city's highest temperature."
    ...     return {d.city: max(e.degrees for e in days if e.city == d.city) for d in days}
    >>> hottest.statement().splitlines()[0]
    "Find each city's highest temperature."
    """
    return lambda function: JobProblem(specification=function, **options)
