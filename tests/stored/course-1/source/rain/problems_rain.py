"""Rainfall"""

from mrlab.grading import job_problem


@job_problem(
    files={"rain": {"town": list("abcdefgh"), "mm": range(50)}},
    par=0.5,
    practice=True,
    hints=["The maximum of maxima is the maximum."],
)
def wettest(rain):
    """Give each town's highest rainfall."""
    return {row.town: row.mm for row in sorted(rain, key=lambda row: row.mm)}
