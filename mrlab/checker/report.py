"""A report holds what the checker found, and shows it as text or HTML."""

import os
from dataclasses import dataclass, field
from typing import Any

from mrlab.checker.misconceptions import MISCONCEPTIONS
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import MapReduceError
from mrlab.errors.messages import many
from mrlab.run import Run
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import bold

_NO_PROOF = (
    "This does not prove that the job is right. Other input may reveal a mistake, or all runs may "
    "give the same wrong answer."
)


@dataclass(repr=False)
class Finding:
    """A finding is one mistake, or one piece of advice.

    kind: its name, such as "mean of means".  message: what happened, in the job's own terms.
    input, schedules, runs: the smallest case, to look at with the views. A run that failed is None.
    code: Python that runs that case.
    declare: how to say that this difference is meant, if it may be.
    """

    kind: str
    message: str
    input: Any = None
    schedules: tuple[Schedule, ...] = ()
    runs: tuple[Run | None, ...] = ()
    error: MapReduceError | None = None
    declare: str = ""
    code: str = ""
    table: Table | None = None  # the runs side by side
    job: str | None = None  # in a driver, the name of the job at fault
    round: int | None = None  # and which of its rounds, from 1
    own_hint: str = ""  # in place of the usual one for its kind

    @property
    def title(self) -> str:
        return MISCONCEPTIONS[self.kind].title

    @property
    def hint(self) -> str:
        return self.own_hint or MISCONCEPTIONS[self.kind].hint

    @property
    def lesson(self) -> str:
        return f"{MISCONCEPTIONS[self.kind].lesson}.ipynb"

    def sketch(self, label: str = "Finding") -> Sketch:
        hint = f"Hint: {self.hint[0].lower()}{self.hint[1:]}" if self.hint else ""
        return Sketch(
            title=label,
            sentence=[bold(self.title)],
            lead=self.message.split("\n"),
            tables=[self.table] if self.table else [],
            notes=[hint.replace("hadoop", "Hadoop"), self.declare],
            code=self.code,
            link=(f"Lesson: {self.lesson}", _link_to(self.lesson)),
        )

    def __repr__(self) -> str:
        return self.sketch().text()

    def _repr_html_(self) -> str:
        return self.sketch().html()


@dataclass(repr=False)
class Report:
    """A report is the result of `mr.check`. It is `.ok` if it has no `.findings`.

    advice: hints that do not affect `.ok`.  tried: what was varied.  notes: what was left out.
    only_a_sample: whether the input was too large for the job to be run on all of it.
    """

    findings: list[Finding] = field(default_factory=list)
    advice: list[Finding] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    about: str = ""
    conf: Any = None
    only_a_sample: bool = False
    subject: str = "job"

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def _sketches(self) -> list[Sketch]:
        lead, notes = [], list(self.notes)
        if not self.ok:
            verdict = many(len(self.findings), "finding")
            rest = f": this {self.subject} cannot be trusted on a cluster."
        else:
            verdict, rest = "No difference found.", " Every way of running it gave the same answer."
            if self.only_a_sample:
                verdict = "No difference found in a sample."
                rest = " The rest of the input was not tried."
            lead.append(f"Tried: {'; '.join(self.tried)}.")
            notes.append(_NO_PROOF)
        head = Sketch(f"Check: {self.about}", [bold(verdict), rest], lead=lead, notes=notes)
        findings = (f.sketch(f"Finding {n}") for n, f in enumerate(self.findings, 1))
        return [head, *findings, *(advice.sketch("Advice") for advice in self.advice)]

    def __repr__(self) -> str:
        return "\n\n".join(sketch.text() for sketch in self._sketches())

    def _repr_html_(self) -> str:
        return '<div style="height:6px"></div>'.join(sketch.html() for sketch in self._sketches())


def _link_to(lesson: str) -> str:
    """Find a lesson from the notebook's folder, which may be that of an assignment."""
    places = [f"{up}notebooks/{lesson}" for up in ("../", "../../", "")]
    return next(filter(os.path.exists, places), places[0])
