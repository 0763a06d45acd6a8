"""This module fills in the gradebook of Canvas, or the grading worksheet of Moodle."""

import codecs
import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from mrlab.errors import CourseError
from mrlab.grading.teach.batch import Row, imported
from mrlab.grading.teach.reports import as_csv
from mrlab.resources import write_whole

_LOGINS = "sis login id", "sis user id", "email address", "id number", "username"


@dataclass
class Sheet:
    lines: list[list[str]]
    delimiter: str
    top: int  # the header's line

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        try:
            text = path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        for delimiter in ",;\t":
            lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
            for top in range(min(10, len(lines))):
                sheet = cls(lines, delimiter, top)
                if sheet.is_moodles or {"student", "id"} <= set(sheet.header):
                    return sheet
        raise CourseError(
            f"{path} is neither a Canvas gradebook (columns Student and ID) nor a Moodle worksheet "
            "(Identifier and Grade). Download it with the site's language set to English."
        )

    @property
    def header(self) -> list[str]:
        return [" ".join(name.lower().split()) for name in self.lines[self.top]]

    @property
    def is_moodles(self) -> bool:
        return {"identifier", "grade"} <= set(self.header)

    def get(self, line: list[str], name: str) -> str:
        return dict(zip(self.header, line, strict=False)).get(name, "").strip()

    def id_of(self, line: list[str]) -> str:
        found = re.search(r"\d+", self.get(line, "identifier" if self.is_moodles else "id"))
        return found[0] if found else ""

    def column(self, assignment: str, chosen: str | None) -> int:
        """Find the grade's column, which Canvas heads with the assignment's name and number."""
        if self.is_moodles:
            return self.header.index("grade")
        names = self.lines[self.top]
        columns = {n: name for n, name in enumerate(names) if re.search(r"\(\d+\)\s*$", name)}
        wanted = _letters(chosen or assignment)
        bare = {n: _letters(name.rpartition("(")[0]) for n, name in columns.items()}
        found = [n for n, name in enumerate(names) if wanted in (_letters(name), bare.get(n))]
        if not found and not chosen:
            found = [n for n in columns if wanted.lstrip("0123456789") == bare[n]]
        if len(found) != 1:
            choices = "; ".join(columns.values()) or "none yet"
            raise CourseError(f"Say with --column which is for {assignment}. There are: {choices}.")
        return found[0]

    def maximum(self, line: list[str], column: int) -> str:
        if self.is_moodles:
            return self.get(line, "maximum grade")
        found = (x for x in self.lines if x[column:] and "pointspossible" in map(_letters, x))
        return next((x[column].strip() for x in found), "")


def fill_in(rows: list[Row], path: Path, output: Path, column: str | None) -> tuple[int, list[str]]:
    """Fill in the scores, scaled to the sheet's maximum. Return their number, and notes."""
    sheet = Sheet.read(path)
    target = sheet.column(rows[0].submission.assignment, column)
    filled, notes, waiting = 0, [f"The column is {sheet.lines[sheet.top][target]}."], list(rows)
    for line in filter(sheet.id_of, sheet.lines[sheet.top + 1 :]):
        name = sheet.get(line, "full name" if sheet.is_moodles else "student") or sheet.id_of(line)
        row = _row_for(line, sheet, waiting)
        if row is None or row.score is None:
            notes.append(f"{name}: {row.status if row else 'missing'}, so left as it was")
        else:
            line += [""] * (target + 1 - len(line))
            line[target] = _scaled(row.score, row.max_score, sheet.maximum(line, target))
            filled += 1
        if (row and row.late) or re.search(r"\blate\b", sheet.get(line, "status")):
            notes.append(f"{name}: late")
        waiting = [other for other in waiting if other is not row]
    if len(waiting) == len(rows):
        raise CourseError(f"None of the submissions is in {path}. Is it this assignment's sheet?")
    encoding = "utf-8-sig" if path.read_bytes().startswith(codecs.BOM_UTF8) else "utf-8"
    write_whole(output, as_csv(sheet.lines, sheet.delimiter).encode(encoding))
    return filled, notes + [f"{row.submission.student}: not in the sheet" for row in waiting]


def _row_for(line: list[str], sheet: Sheet, rows: list[Row]) -> Row | None:
    """Find a submission by its number in the imported zip, or else by login, never by name."""
    sender = "moodle" if sheet.is_moodles else "canvas", sheet.id_of(line)
    logins = {sheet.get(line, name).lower() for name in _LOGINS}
    logins |= {login.partition("@")[0] for login in logins} | {sheet.get(line, "id")}
    for row in rows:
        if record := imported(row.submission):
            if (record["lms"], record["id"]) == sender:
                return row
        elif row.submission.student.lower() in logins:
            return row
    return None


def _scaled(score: float, most: float, maximum: str) -> str:
    try:
        scale = float(maximum.replace(",", ".")) / (most or 1)
    except ValueError:
        raise CourseError(
            f"The sheet must give the maximum as a number, under Points Possible or Maximum "
            f"Grade. It has {maximum!r}."
        ) from None
    return f"{score * scale:.2f}".replace(".", "," if "," in maximum else ".")


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
