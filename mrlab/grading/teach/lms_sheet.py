"""This module reads the gradebook of Canvas, or the grading worksheet of Moodle."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from mrlab.errors import CourseError

_LOGINS = "sis login id", "sis user id", "integration id", "email address", "id number", "username"


@dataclass(eq=False)
class Person:
    """A person is one student's line of a sheet."""

    line: list[str]
    fields: dict[str, str]  # by heading, in lower case
    id: str
    name: str  # empty under anonymous grading

    def __str__(self) -> str:
        return f"{self.name or 'Participant'} ({self.id or 'no number'})"

    def get(self, heading: str) -> str:
        return self.fields.get(heading, "")

    @property
    def logins(self) -> set[str]:
        """Return all that identifies the person exactly. Moodle's participant number does not."""
        return {folded(_as_id(self.get(heading))) for heading in (*_LOGINS, "id")} - {""}


@dataclass
class Sheet:
    lines: list[list[str]]
    delimiter: str
    top: int  # the header's line

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        try:
            text = path.read_bytes().decode("utf-8-sig")
            for delimiter in ",;\t":
                lines = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
                for top in range(min(10, len(lines))):
                    if (sheet := cls(lines, delimiter, top)).lms:
                        return sheet
        except UnicodeDecodeError:
            raise CourseError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise CourseError(f"{path} cannot be read as CSV: {error}.") from None
        raise CourseError(
            f"{path} is neither a Canvas gradebook (columns ID and either Student or LastName) nor "
            "a Moodle grading worksheet (Identifier and Grade). If its headings are in another "
            "language, download it with the site's language set to English."
        )

    @property
    def header(self) -> list[str]:
        return [" ".join(name.lower().split()) for name in self.lines[self.top]]

    @property
    def lms(self) -> str | None:
        if {"identifier", "grade"} <= set(self.header):
            return "moodle"
        if "id" in self.header and {"student", "lastname"} & set(map(letters, self.header)):
            return "canvas"
        return None

    def people(self) -> list[Person]:
        people, header = [], self.header
        for line in self.lines[self.top + 1 :]:
            fields: dict[str, str] = {}
            for heading, text in zip(header, line, strict=False):
                fields.setdefault(heading, text.strip())  # a teacher's own column may repeat one
            person = self._person(line, fields)
            if person.id or person.logins:
                people.append(person)
        return people

    def _person(self, line: list[str], fields: dict[str, str]) -> Person:
        if self.lms == "moodle":
            number = re.fullmatch(r"\D*(\d+)", fields.get("identifier", ""))
            name = fields.get("full name", "")
            is_hidden = re.fullmatch(r"participant\s*\d+", name.lower())
            return Person(line, fields, number[1] if number else "", "" if is_hidden else name)
        parts = ("student", "lastname", "last name", "firstname", "first name")
        name = ", ".join(fields[part] for part in parts if fields.get(part))
        return Person(line, fields, _as_id(fields.get("id", "")), name)

    def column(self, assignment: str, chosen: str | None) -> int:
        """Find the grade's column, which Canvas heads with the assignment's name and number."""
        if self.lms == "moodle":
            return self.header.index("grade")
        names = self.lines[self.top]
        columns = {n: name for n, name in enumerate(names) if re.search(r"\(\d+\)\s*$", name)}
        wanted = letters(chosen or assignment)
        bare = {n: letters(name.rpartition("(")[0]) for n, name in columns.items()}
        found = [n for n, name in enumerate(names) if wanted in (letters(name), bare.get(n))]
        if not found and not chosen:
            found = [n for n in columns if wanted.lstrip("0123456789") == bare[n]]
        if len(found) != 1:
            choices = "; ".join(columns.values()) or "none yet"
            raise CourseError(
                f"Say with --column which column is for {assignment}. The sheet has these: "
                f"{choices}."
            )
        return found[0]

    def maximum(self, person: Person, column: int) -> str:
        if self.lms == "moodle":
            return person.get("maximum grade")
        found = (x for x in self.lines if x[column:] and "pointspossible" in map(letters, x))
        return next((x[column].strip() for x in found), "")


def _as_id(text: str) -> str:
    """pandas writes 101 as 101.0 in a column that has empty cells."""
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def words(name: str) -> list[str]:
    """Split a name into words, without the accents and marks that file names may have lost.

    >>> words("O'Néill, Student_A")
    ['oneill', 'student', 'a']
    """
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(c for c in decomposed if not unicodedata.combining(c) and c not in "'’")
    return re.findall(r"[^\W_]+", plain)


def letters(name: str) -> str:
    return "".join(words(name))
