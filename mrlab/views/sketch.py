"""Sentences and tables: a view's stable text, and the text and HTML of reports and verdicts."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from mrlab.views.palette import COLOURS
from mrlab.views.spans import Rich, Span, as_text

_WIDEST_TEXT = 110
# An untrusted notebook keeps inline styles only. Greys are translucent, to suit either theme.
_CELL = "text-align:left;vertical-align:top;padding:5px 10px;background:none"
_MONO = "font-family:monospace;font-size:13px"
_LEAD = "font-size:14px;white-space:pre-wrap;margin-bottom:4px"
_CODE = (
    "font-family:monospace;font-size:12px;white-space:pre-wrap;margin:8px 0 0 0;padding:6px 10px"
)
_GREY = "rgba(128,128,128,0.35)"
_LONG_WORD = re.compile(r"(\S{25,})")


@dataclass
class Table:
    header: list[str]
    rows: Sequence[Sequence[Span | Rich]]  # a cell is one span or a list of spans


@dataclass
class Sketch:
    title: str
    sentence: Rich
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    lead: list[str] = field(default_factory=list)  # lines before the tables
    code: str = ""
    link: tuple[str, str] | None = None  # its text, and where it leads

    def text(self) -> str:
        lines = [self.title, as_text(self.sentence), *self.lead]
        for table in self.tables:
            if table.rows:
                lines += ["", *_lines(table)]
        if any(self.notes):
            lines += ["", *filter(None, self.notes)]
        if self.link:
            lines.append(self.link[0])
        if self.code:
            lines += ["", *(f"    {line}" for line in self.code.split("\n"))]
        return "\n".join(lines)

    def html(self) -> str:
        parts = [
            f'<div style="font-size:12px;color:#808890">{_text(self.title)}</div>',
            f'<div style="font-size:16px;margin:4px 0 8px 0">{_html(self.sentence)}</div>',
            *(f'<div style="{_LEAD}">{_text(line)}</div>' for line in self.lead),
            *(_table(table) for table in self.tables if table.rows),
            *(f'<div style="font-size:13px">{_text(n)}</div>' for n in self.notes if n),
        ]
        if self.link:
            text, target = map(html.escape, self.link)
            parts.append(f'<div style="font-size:13px"><a href="{target}">{text}</a></div>')
        if self.code:
            parts.append(f'<pre style="{_CODE}">{html.escape(self.code)}</pre>')
        # The classes keep MathJax from reading a pair of dollar signs as a formula.
        frame = f"border:1px solid {_GREY};border-radius:8px;padding:10px 14px"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{frame}">{"".join(parts)}</div>'


def _lines(table: Table) -> list[str]:
    rows = [table.header, *([as_text(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    if sum(widths) <= _WIDEST_TEXT:
        padded = ([c.ljust(w) for c, w in zip(row, widths, strict=True) if w] for row in rows)
        return ["  ".join(cells).rstrip() for cells in padded]
    lines = []
    for first, *cells in rows[1:]:  # too wide for columns: a line for each cell
        named = zip(table.header[1:], cells, strict=True)
        lines += [first, *(f"  {name}: {cell}" for name, cell in named if cell)]
    return lines


def _table(table: Table) -> str:
    head = "".join(f'<th style="{_CELL}">{_text(name)}</th>' for name in table.header)
    rows = ("".join(f'<td style="{_CELL}">{_html(c)}</td>' for c in row) for row in table.rows)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    style = "margin:0 0 8px 0;table-layout:auto;font-size:13px"
    return f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _text(text: str) -> str:
    """Escape text, and let only its long words break, so that a narrow column splits no others."""
    pieces = [html.escape(piece) for piece in _LONG_WORD.split(text)]
    pieces[1::2] = [f'<span style="word-break:break-all">{word}</span>' for word in pieces[1::2]]
    return "".join(pieces)


def _html(span: Span | Rich) -> str:
    if isinstance(span, list):
        return "".join(map(_html, span))
    if isinstance(span, str):
        return _text(span)
    if "b" in span:
        return f"<b>{_text(span['b'])}</b>"
    if "code" in span:
        return f'<span style="{_MONO}">{_text(span["code"])}</span>'
    if "bar" in span:
        size = f"width:{round(120 * span['bar'])}px;height:10px;margin-right:6px"
        return f'<span style="display:inline-block;background:#7d8899;{size}"></span>'
    fill, ink = COLOURS[span["c"]]
    colours = f"background:{fill};color:{ink}"
    key = f'<span style="{colours};padding:1px 5px">{_text(span["k"])}</span>'
    value = f'<span style="padding:1px 5px">{_text(span["v"])}</span>' if "v" in span else ""
    frame = f"display:inline-block;margin:1px 0;border:2px solid {fill};border-radius:5px"
    return f'<span style="{frame};{_MONO}">{key}{value}</span>'
