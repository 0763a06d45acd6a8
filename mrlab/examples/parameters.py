"""These jobs use their context: properties, the cache, counters and seeded chance."""

from collections.abc import Iterator
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import clean_words, total


def containing(offset: int, line: str, ctx: mr.Context) -> Emits:
    if ctx.conf["WORD"] in line.split():
        yield offset, line


def search(word: str) -> mr.Job:
    return mr.Job(mapper=containing, reducers=0, conf={"WORD": word})


class WithoutStopWords(mr.Mapper):
    def setup(self) -> None:
        text = self.ctx.cache["stop words"].read_text(encoding="utf-8-sig")
        self.stop_words = set(text.split())

    def map(self, offset: int, line: str) -> Emits:
        for word, one in clean_words(offset, line):
            if word not in self.stop_words:
                yield word, one


def count_without(stop_words: Any) -> mr.Job:
    return mr.Job(WithoutStopWords, total, combiner=total, cache={"stop words": stop_words})


def valid_prices(offset: int, line: str, ctx: mr.Context) -> Emits:
    try:
        item, price = line.split()
        number = float(price)
    except ValueError:
        ctx.count("RecordType", "invalidRecord")
    else:
        ctx.count("RecordType", "validRecord")
        yield item, number


takings = mr.Job(mapper=valid_prices, combiner=total, reducer=total)


def one_in_ten(offset: int, line: str, ctx: mr.Context) -> Emits:
    if ctx.random.random() < 0.1:
        yield offset, line


sample = mr.Job(mapper=one_in_ten, reducers=0, may_vary="sample")


def java_floats(seed: int) -> Iterator[float]:
    """Yield what `new java.util.Random(seed).nextFloat()` gives, call after call."""
    state = seed ^ 0x5DEECE66D  # the constants are Java's
    while True:
        state = (state * 0x5DEECE66D + 11) % 2**48
        top_bits = state // 2**24
        yield top_bits / 2**24


class JavaSample(mr.Mapper):
    def setup(self) -> None:
        self.draws = java_floats(self.ctx.conf["mapred.task.partition"])

    def map(self, offset: int, line: str) -> Emits:
        if next(self.draws) < 0.1:
            yield offset, line


java_sample = mr.Job(mapper=JavaSample, reducers=0, may_vary="sample")
