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
    requests, title = key
    return mr.descending(requests), title


class FirstFew(mr.Reducer):
    def setup(self) -> None:
        self.left = self.ctx.conf.get_int("top.n", 10)

    def reduce(self, key: tuple[int, str], values: Iterator[None]) -> Emits:
        requests, title = key
        if self.left > 0:
            self.left -= 1
            yield title, requests


add_requests = mr.Job(mapper=english_requests, combiner=total, reducer=total, name="add")
rank = mr.Job(
    mapper=into_the_key,
    reducer=FirstFew,
    sort_key=most_first,
    reducers=1,
    total_order=True,
    name="rank",
)

top_pages = mr.Pipeline(add_requests, rank)
top_of_english_pages = mr.Pipeline(add_requests.replace(mapper=None), rank)  # for EnglishPages
