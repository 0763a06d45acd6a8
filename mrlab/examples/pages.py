"""These jobs find the most requested pages of the English Wikipedia in hourly counts."""

from collections.abc import Iterator
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import total


def english_requests(offset: int, line: str) -> Emits:
    project, title, requests, _ = line.split(" ")
    if project == "en":
        yield title, int(requests)


class EnglishPages(mr.InputFormat):
    def read(self, source: Any) -> Emits:
        for _, line in source.lines():
            project, title, requests, _ = line.split(" ")
            if project == "en":
                yield title, int(requests)


def into_the_key(title: str, requests: int) -> Emits:
    yield (requests, title), None


def most_first(key: tuple[int, str]) -> Any:
    return mr.descending(key[0]), key[1]


class FirstFew(mr.Reducer):
    def setup(self) -> None:
        self.left = self.ctx.conf.get_int("top.n", 10)

    def reduce(self, key: tuple[int, str], values: Iterator[None]) -> Emits:
        if self.left > 0:
            self.left -= 1
            yield key[1], key[0]


add_requests = mr.Job(mapper=english_requests, combiner=total, reducer=total, name="add")
rank = mr.Job(
    into_the_key, FirstFew, sort_key=most_first, reducers=1, name="rank", total_order=True
)

top_pages = mr.Pipeline(add_requests, rank)
top_of_english_pages = mr.Pipeline(add_requests.replace(mapper=None), rank)  # for EnglishPages
