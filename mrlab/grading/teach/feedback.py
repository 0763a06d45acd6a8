"""This module writes a student's page of feedback, with the reason for each mark."""

import re

from mrlab.grading.teach import exchange
from mrlab.grading.teach.batch import Part, Row
from mrlab.grading.teach.marker import Mark
from mrlab.grading.teach.reports import is_our_page, write_page
from mrlab.grading.teach.submission import GRADED
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Rich, bold

_MOVE = (
    "Its problems have other numbers and line layouts than your coursework, so its answers "
    "cannot be marked. Get the notebook that your instructor gave out for you, copy your answers "
    "into it, adapt them to its statements, and run its checks."
)
_RERUN = "Restart the kernel and run all cells, to find the cell that does it."
# What happened and what to do, by a pattern for the reason in the status.
_ADVICE = {
    "the practice copy.*": f"You handed in the practice copy from the lessons. {_MOVE}",
    "another course's.*": f"You handed in a copy made for another course or student. {_MOVE}",
    "no notebook": "No notebook was found in what you handed in, and no file that is named after "
    "a problem. Hand in the .ipynb file itself, and not a PDF, a link or an archive.",
    "corrupt notebook": "Your notebook's file is damaged, perhaps by an upload that was cut "
    "short. Open your own copy in JupyterLab to see that it is whole, and save it again.",
    "wrong notebook": "Your notebook has none of this assignment's cells. It may be another "
    "assignment's, or a new one. Write your answers in the notebook that you were given.",
    "several notebooks": "You handed in several versions of the notebook, and it is not clear "
    "which one counts. Keep only one.",
    "notebook over .*": "Your notebook's file is too large. Clear the outputs of its cells, and "
    "save it again.",
    "timed out .*": "Your notebook used up its time. Look for a loop that never ends, a cell that "
    "waits, or an experiment on a large input, and take it out.",
    "out of memory": f"Your notebook used more memory than is allowed. {_RERUN}",
    "kernel died": f"Python ended while your notebook ran, as it does after exit(). {_RERUN}",
    "over .* processes": f"Your notebook started more processes than are allowed. {_RERUN}",
}
_OTHER = "your instructor can see why", "That may be no fault of yours."
_NEXT = "This is not a mark of zero. Ask your instructor to let you hand in again, or to mark it."


def write_feedback(rows: list[Row]) -> None:
    exchanged = {r.submission.assignment for r in rows if exchange.was_used_by(r.submission)}
    for row in rows:
        _write_pages(row)
        if row.submission.assignment in exchanged:
            exchange.address_feedback(row.submission)


def _write_pages(row: Row) -> None:
    submission, folder = row.submission, row.submission.folder("feedback")
    parts = [part for part in row.parts if part.mark or part.score is not None or part.comments]
    sketches = [_head(row), *map(_part, parts)]
    paths = [folder / f"{name}.html" for name in exchange.page_names(submission)]
    for path in paths:
        write_page(path, f"Feedback on {submission.assignment}", sketches)
    for path in folder.glob("*.html"):
        if path not in paths and is_our_page(path):  # it is named after an earlier notebook
            path.unlink()


def _head(row: Row) -> Sketch:
    submission = row.submission
    reason, advice = _reason_and_advice(submission.status)
    lines: list[str] = []
    sentence: Rich = [bold("There is no score yet.")]
    if row.score is not None:
        sentence = [bold(f"{row.score:g} of {row.max_score:g} points")]
    if submission.status != GRADED and row.score is not None:
        lines = [
            f"Your instructor marked this work by hand. The grader could not mark it ({reason})."
        ]
    elif submission.status != GRADED:
        lines = [f"Your work was not graded ({reason}).", advice, _NEXT]
    elif row.score is None:
        lines = ["Your instructor has still to mark some answers by hand."]
    if submission.is_stale:
        lines.append("The work or the assignment has changed since, and will be graded again.")
    if row.late:
        lines.append("It was handed in late. This page takes no points off for that.")
    return Sketch(submission.student, sentence, lead=lines + _labelled(row.comments))


def _reason_and_advice(status: str) -> tuple[str, str]:
    """Keep any other reason from the student. It may name classmates or quote private files."""
    reason = status.removeprefix("not graded: ")
    known = ((reason, text) for pattern, text in _ADVICE.items() if re.fullmatch(pattern, reason))
    return next(known, _OTHER)


def _part(part: Part) -> Sketch:
    sentence: Rich = [bold(f"{part.name}: ")]
    comments = _labelled(part.comments)
    if part.score is None:
        return Sketch("", [*sentence, "This is still to be marked by hand."], lead=comments)
    sentence.append(bold(f"{part.score:g} of {part.points:g}. "))
    mark = part.mark if part.mark and part.mark.score is not None else None
    lines = list(mark.reasons) if mark else []
    if part.is_by_hand or not mark:
        sentence.append("The mark was set by hand.")
        if mark:
            lines.insert(0, f"The automatic mark was {mark.score:g}. {_verdict(mark)}")
    else:
        sentence.append(_verdict(mark))
    if part.extra_credit:
        lines.append(f"The mark includes {part.extra_credit:g} of extra credit.")
    return Sketch("", sentence, lead=comments + lines, code=mark.details if mark else "")


def _verdict(mark: Mark) -> str:
    return " ".join(f"{text[0].upper()}{text[1:]}." for text in (mark.state, mark.cause) if text)


def _labelled(comments: list[str]) -> list[str]:
    return [f"Your instructor's comment: {comment}" for comment in comments]
