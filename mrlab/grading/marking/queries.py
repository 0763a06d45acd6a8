"""Marks a Hive query or a Pig script for its rows, and then for the number of its jobs."""

from dataclasses import dataclass
from typing import Any

from mrlab.errors.messages import many
from mrlab.grading.marking import cost
from mrlab.grading.marking.answer import Answer, AnswerError, reading_reply
from mrlab.grading.marking.cases import Case, TableScheme
from mrlab.grading.marking.causes import likely_cause_of_rows
from mrlab.grading.running.answers import DATA
from mrlab.grading.running.values import decode
from mrlab.grading.verdict import NOT_ATTEMPTED, OVER_PAR, RIGHT, WRONG, Verdict, wrong_type

# Rows that only a tie keeps apart come out another way round on the second.
_SCHEDULES = [{}, {"splits": cost.MAP_TASKS, "value_order": "reversed"}]


@dataclass(frozen=True, kw_only=True)
class QueryScheme(TableScheme):
    language: str
    definitions: str  # the statements that come before the answer
    jobs: int  # par

    def verdict(self, answer: Answer) -> Verdict:
        try:
            script = answer.value if answer.kind == DATA else None
            if not isinstance(script, str):
                return wrong_type(answer.shown, "a string")
            return self._marked(answer, script) if script.strip() else Verdict(NOT_ATTEMPTED)
        except AnswerError as error:
            return Verdict(WRONG, cause="The script cannot be run", case="\n".join(error.details))

    def _marked(self, answer: Answer, script: str) -> Verdict:
        trials = [(case, choices) for size in self.sizes for case in size for choices in _SCHEDULES]
        reply = answer.ask_apart(
            "query",
            2 * self.seconds,
            script=script,
            language=self.language,
            definitions=self.definitions,
            trials=[(case.files, choices) for case, choices in trials],
        )
        with reading_reply():
            outputs = [[tuple(row) for row in decode(rows)] for rows, _ in reply["results"]]
            jobs = max(int(jobs) for _, jobs in reply["results"])
            for (case, _), rows in zip(trials, outputs, strict=True):
                if not self.same(rows, case.expected):
                    return self._wrong(case, rows, outputs[-len(_SCHEDULES)])
        reasons = ["Correctness: right on every input.", f"Cost: {many(jobs, 'job')}."]
        if jobs <= self.jobs:
            return Verdict(RIGHT, 1.0, reasons=reasons)
        reasons[1] = "Cost: more jobs than par."
        details = [
            (
                f"It runs {many(jobs, 'job')}, and par is {self.jobs}. Par is the most that earns "
                "full marks. EXPLAIN shows the jobs."
            )
        ]
        cause = "It runs more jobs than it needs to"
        return Verdict(OVER_PAR, self.weights[0], cause, reasons, details)

    def _wrong(self, case: Case, rows: list[Any], large_rows: list[Any]) -> Verdict:
        slip = self.matching_slip([(case, rows), (self.large, large_rows)])
        cause = slip or likely_cause_of_rows(rows, case.expected)
        shown = f"An input that fails:\n{self.laid_out(case, 'your rows', rows)}"
        return Verdict(WRONG, 0, cause, ["Correctness: wrong on some input."], case=shown)
