"""These jobs join on the map side and on the reduce side."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.sorting import by_first_field, first_field


class CountryName(mr.Mapper):
    """Join lines `name id code` with a cached file "countries" of lines `code name`."""

    def setup(self) -> None:
        text = self.ctx.cache["countries"].read_text(encoding="utf-8-sig")
        self.countries: dict[str, str] = {}
        for line in text.splitlines():
            if line.strip():  # skip blank lines
                code, country = line.split(maxsplit=1)
                self.countries[code] = country

    def map(self, offset: int, line: str) -> Emits:
        name, number, code = line.split()
        yield name, (number, self.countries.get(code))


def map_side_join(countries: Any) -> mr.Job:
    return mr.Job(mapper=CountryName, reducers=0, cache={"countries": countries})


def employee(offset: int, line: str) -> Emits:
    number, name, place = line.split()
    yield int(place), ("employee", int(number), name)


def location(offset: int, line: str) -> Emits:
    place, city = line.split(maxsplit=1)
    yield int(place), ("location", city)


def join_in_memory(place: int, rows: Iterable[tuple[Any, ...]]) -> Emits:
    employees = []
    cities = []
    for row in rows:
        if row[0] == "location":
            cities.append(row[1])
        else:
            employees.append(row)
    for _, number, name in employees:
        for city in cities:
            yield number, (name, place, city)


reduce_side_join = mr.Job(reducer=join_in_memory)  # its inputs bring their own mappers


def employee_second(offset: int, line: str) -> Emits:
    for place, row in employee(offset, line):
        yield (place, 1), row


def location_first(offset: int, line: str) -> Emits:
    for place, row in location(offset, line):
        yield (place, 0), row


def join_streaming(key: tuple[int, int], rows: Iterable[tuple[Any, ...]]) -> Emits:
    place = key[0]
    cities = []
    for row in rows:
        if row[0] == "location":
            cities.append(row[1])
        else:
            _, number, name = row
            for city in cities:
                yield number, (name, place, city)


sorted_join = mr.Job(reducer=join_streaming, group_key=first_field, partitioner=by_first_field)


def forum_user(offset: int, row: dict[str, str]) -> Emits:
    yield row["user_ptr_id"], ("reputation", int(row["reputation"]))


def forum_question(offset: int, row: dict[str, str]) -> Emits:
    if row["node_type"] == "question":
        yield row["author_id"], ("questions", 1)


def sum_by_tag(user: str, facts: Iterable[tuple[str, int]]) -> Emits:
    sums = {"reputation": 0, "questions": 0}
    for tag, number in facts:
        sums[tag] += number
    yield user, (sums["reputation"], sums["questions"])


forum_join = mr.Job(reducer=sum_by_tag)


def forum_inputs(folder: Path) -> list[mr.InputFormat]:
    return [
        mr.CsvInput(folder / "forum_users.tsv", mapper=forum_user),
        mr.CsvInput(folder / "forum_node.tsv", mapper=forum_question),
    ]
