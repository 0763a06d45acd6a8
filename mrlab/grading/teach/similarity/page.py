"""This module writes the class report's section on hand-ins that are alike."""

from collections.abc import Sequence
from html import escape

from mrlab.errors.messages import many
from mrlab.grading.teach.similarity.leads import SAME_STRUCTURE, SAME_TEXT, Lead, leads_in, share
from mrlab.grading.teach.similarity.tokens import Run
from mrlab.grading.teach.similarity.work import MOST_CODE, Piece, Work, given_runs, work_in
from mrlab.grading.teach.submission import HandIn
from mrlab.views.sketch import Sketch
from mrlab.views.spans import bold

_SHOWN, _NAMED = 20, 200  # leads that are shown side by side, and that are named at all
_MOST_PIECES, _MOST_LINES, _WIDEST = 12, 150, 300
_WORTH_REPEATING = 25  # shared runs
_CAUTION = (
    "Similar code does not prove copying, and it changes no mark. Students who follow the same "
    "lesson or were allowed to work together write similar code. Read the code, and ask them."
)
_METHOD = (
    "Names, constants, comments, spacing and the order of cells are ignored. So is the code that "
    "was given, and code counts for less the more hand-ins have it."
)
_CELL = "vertical-align:top;text-align:left;padding:4px 8px;border-top:1px solid #ccc"
_CODE = "font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere;margin:4px 0"


def alike_html(hand_ins: Sequence[HandIn]) -> str:
    """Compare the hand-ins of each assignment, and return a section of HTML on each."""
    names = sorted({hand_in.assignment for hand_in in hand_ins})
    classes = ([hand_in for hand_in in hand_ins if hand_in.assignment == name] for name in names)
    return "".join(_section(own) for own in classes if len(own) > 1)


def _section(hand_ins: list[HandIn]) -> str:
    assignment = hand_ins[0].assignment
    given = given_runs(hand_ins[0].course, assignment)
    works = [work_in(hand_in.student, hand_in.folder(), given) for hand_in in hand_ins]
    leads = leads_in(works)
    students = {work.student for lead in leads for work in lead.works}
    sentence = f"{len(students) or 'None'} of {many(len(works), 'hand-in')} stand out as alike."
    notes = [_METHOD] if leads else []
    if cut := [work.student for work in works if work.is_cut]:
        notes.append(f"Only the first {MOST_CODE:,} characters were compared of: {', '.join(cut)}.")
    title = f"{assignment}: hand-ins that are alike"
    head = Sketch(title, [bold(sentence)], lead=[_CAUTION] if leads else [], notes=notes)
    parts = [head.html(), *(_side_by_side(lead, lead is leads[0]) for lead in leads[:_SHOWN])]
    parts += [f"<p>{_summary(lead)}</p>" for lead in leads[_SHOWN:_NAMED]]
    if len(leads) > _NAMED:
        parts.append(f"<p>The list leaves out {many(len(leads) - _NAMED, 'weaker lead')}.</p>")
    return f'<section style="margin-top:1.2em;font-size:14px">{"".join(parts)}</section>'


def _summary(lead: Lead) -> str:
    *first, last = (f"<b>{escape(work.student)}</b>" for work in lead.works)
    names = f"{', '.join(first)} and {last}"
    if lead.kind == SAME_TEXT:
        return f"{names} have identical code, with the same names and comments."
    if lead.kind == SAME_STRUCTURE:
        return f"{names} have the same code, apart from names, constants, comments or order."
    part = share(lead.works[0], lead.works[-1])
    return (
        f"{names} share {part:.0%} of the shorter one's own code. The shared lines that fewest "
        "others have are highlighted."
    )


def _side_by_side(lead: Lead, is_open: bool) -> str:
    left, right, shared = lead.works[0], lead.works[-1], lead.evidence
    head = "".join(f'<th style="{_CELL}">{escape(work.student)}</th>' for work in (left, right))
    pairs = _counterparts(left, right, shared)
    rows = [f"<tr>{_listing(a, shared)}{_listing(b, shared)}</tr>" for a, b in pairs[:_MOST_PIECES]]
    if len(pairs) > _MOST_PIECES:
        rows.append(f"<tr><td>… and {len(pairs) - _MOST_PIECES} more cells or files</td></tr>")
    return (
        f'<details style="margin:8px 14px"{" open" if is_open else ""}>'
        f"<summary>{_summary(lead)}</summary>"
        '<table style="width:100%;table-layout:fixed;border-collapse:collapse;margin-top:8px">'
        f"<tr>{head}</tr>{''.join(rows)}</table></details>"
    )


def _counterparts(left: Work, right: Work, shared: frozenset[Run]) -> list[tuple[Piece, Piece]]:
    """Pair each piece on the left with the one most like it on the right, closest pairs first."""
    found = []
    for piece in left.pieces:
        if runs := shared.intersection(piece.lines):
            counts = [len(runs & other.lines.keys()) for other in right.pieces]
            found.append((max(counts), piece, right.pieces[counts.index(max(counts))]))
    pairs: list[tuple[Piece, Piece]] = []
    for count, piece, other in sorted(found, key=lambda pair: -pair[0]):
        # A long file may match several cells, but is not shown again for a line or two.
        if count >= _WORTH_REPEATING or all(other is not shown for _, shown in pairs):
            pairs.append((piece, other))
    return pairs


def _listing(piece: Piece, shared: frozenset[Run]) -> str:
    marked = {line for run in shared & piece.lines.keys() for line in piece.lines[run]}
    lines = piece.source.rstrip().split("\n")
    start = max(0, min(min(marked), len(lines) - _MOST_LINES))
    shown = ["…"] if start else []
    for number, line in enumerate(lines[start : start + _MOST_LINES], start):
        text = escape(line if len(line) <= _WIDEST else f"{line[:_WIDEST]}…")
        shown.append(
            f'<mark style="background:#fff0b3">{text}</mark>' if number in marked else text
        )
    if start + _MOST_LINES < len(lines):
        shown.append("…")
    place = f'<div style="font-size:12px;color:#687078">{escape(piece.place)}</div>'
    code = "\n".join(shown)
    return f'<td style="{_CELL}">{place}<pre style="{_CODE}">{code}</pre></td>'
