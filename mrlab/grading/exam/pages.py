"""Writes a variant as two printable HTML pages: the paper and its key."""

import html
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mrlab.errors.messages import many
from mrlab.grading.exam.question import Block, Cell, Code, Question, Room, Table
from mrlab.views.figures.svg import as_svg

_STYLE = Path(__file__).with_name("pages.css")
_LINE_HEIGHT = 8  # millimetres for a line of handwriting
_NAME = '<p class="name"><span>Name</span><span>Student number</span></p>'


def paper(title: str, number: int, questions: Sequence[Question]) -> str:
    about = (
        f"<p>This paper has {many(len(questions), 'question')}, worth {_points(questions)} in all. "
        "Write your answers in the empty boxes, and any rough work outside them.</p>"
    )
    bodies = [[*question.given, *question.spaces] for question in questions]
    return _page(title, f"Variant {number}", _NAME + about, questions, map(_blocks, bodies))


def key(title: str, number: int, questions: Sequence[Question]) -> str:
    about = f"<p>This key is for the markers only. The paper is worth {_points(questions)}.</p>"
    bodies = (f"{_blocks(q.given)}\n<h3>Answer</h3>\n{_blocks(q.solution)}" for q in questions)
    return _page(title, f"Key to variant {number}", about, questions, bodies)


def _points(questions: Sequence[Question]) -> str:
    return many(sum(question.points for question in questions), "point")


def _page(
    title: str, label: str, about: str, questions: Sequence[Question], bodies: Iterable[str]
) -> str:
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f"<title>{_text(title)}: {label}</title>",
        f"<style>\n{_STYLE.read_text(encoding='utf-8').replace('LABEL', label)}</style>",
        "</head>\n<body>",
        f"<header><h1><span>{_text(title)}</span><small>{label}</small></h1>{about}</header>",
    ]
    for place, (question, body) in enumerate(zip(questions, bodies, strict=True), 1):
        aside = f"{label} · {many(question.points, 'point')}"
        heading = f"<h2><span>{place}. {_text(question.title)}</span><small>{aside}</small></h2>"
        lines.append(f"<section>\n{heading}\n{body}\n</section>")
    return "\n".join([*lines, "</body>\n</html>\n"])


def _blocks(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    if isinstance(block, str):
        return "<p>" + re.sub("`(.*?)`", r"<code>\1</code>", _text(block)) + "</p>"
    if isinstance(block, Code):
        return f"<pre>{_text(block.text)}</pre>"
    if isinstance(block, Table):
        return _table(block)
    return as_svg(block)


def _table(table: Table) -> str:
    header = "".join(f"<th>{_text(name)}</th>" for name in table.header)
    rows = [f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows]
    return "\n".join([f"<table>\n<thead><tr>{header}</tr></thead>", *rows, "</table>"])


def _cell(cell: Cell) -> str:
    if isinstance(cell, Room):
        kind = "room" if cell.lines == 1 else "room wide"
        return f'<td class="{kind}" style="height:{cell.lines * _LINE_HEIGHT}mm"></td>'
    return f"<td>{_block(cell) if isinstance(cell, Code) else _text(str(cell))}</td>"


def _text(text: str) -> str:
    """Escape text, and spell out the characters that would not be seen."""
    seen = (
        each if each.isprintable() or each in "\n\u3000" else ascii(each)[1:-1] for each in text
    )
    return html.escape("".join(seen), quote=False)
