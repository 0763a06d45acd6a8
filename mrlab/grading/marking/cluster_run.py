"""The grader runs an answer's jobs task by task, and does the shuffle itself.

Each task gets a process of its own, and only its share of the input. So whatever one task passes
to another goes through here, where it is measured. Neither a job nor its driver can hide a cost.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from mrlab import counters as c
from mrlab.engine.accounting.segment_bytes import SegmentBytes
from mrlab.errors import JobError, RuleError
from mrlab.formats.codecs import Codec, codec_named
from mrlab.formats.store import Pair
from mrlab.grading.marking.answer import Answer, AnswerError, Message, reading_reply
from mrlab.grading.marking.shares import Share, shares_of
from mrlab.grading.running.values import decode, decode_pairs, encode
from mrlab.writables import size_of

_MOST_JOBS, _MOST_REDUCERS, _MOST_SOURCES = 500, 100, 1000
_LEAST_SAMPLE = 256  # bytes of keys


@dataclass(frozen=True)
class Choices:
    """These are the cluster's choices. `spread` names a job whose own partitioning is overruled."""

    splits: int
    reducers: int
    combiner_passes: Sequence[int] = (1,)  # they take turns over the map tasks
    is_reversed: bool = False
    spread: int | None = None

    def __str__(self) -> str:
        words = f"{self.splits} splits and {self.reducers} reducers"
        if self.is_reversed:
            words += ", with the values reversed"
        if tuple(self.combiner_passes) != (1,):
            words += f" and {' or '.join(map(str, self.combiner_passes))} passes of a combiner"
        return words


@dataclass
class Load:
    """A load is so many pairs, and their bytes."""

    pairs: int = 0
    size: int = 0

    def add(self, other: "Load") -> None:
        self.pairs += other.pairs
        self.size += other.size

    def share_of(self, total: "Load") -> float:
        return max(self.pairs / max(1, total.pairs), self.size / max(1, total.size))


def load_of(pairs: list[Pair]) -> Load:
    return Load(len(pairs), sum(size_of(key) + size_of(value) for key, value in pairs))


@dataclass
class Measures:
    """These are the grader's own measures of one job."""

    uncut: int = 0  # the bytes of the longest input file that one map task had to read whole
    shuffle_bytes: int = 0
    shuffled: Load = field(default_factory=Load)
    reducers: list[Load] = field(default_factory=list)
    calls: list[Load] = field(default_factory=list)  # among them, the largest of each reducer
    gathered: Load = field(default_factory=Load)  # of its output, by the driver or as side data
    counters: Counter[Any] = field(default_factory=Counter)


@dataclass
class _Part:
    job: Measures
    pairs: list[Any]  # encoded
    load: Load
    is_gathered: bool = False


class ClusterRun:
    """This runs an answer when it is made. Then it has the `output`, and `jobs` with measures."""

    def __init__(
        self, answer: Answer, files: dict[str, str], options: Any, choices: Choices
    ) -> None:
        self._answer, self._options, self._choices = answer, options, choices
        self._files = {name: text for name, text in files.items() if name not in options.cached}
        self._parts: list[_Part] = []
        self.jobs: list[Measures] = []
        self.input = Load(
            sum(text.count("\n") for text in self._files.values()),
            sum(len(text.encode()) for text in self._files.values()),
        )
        reply = answer.ask(
            "drive",
            options.seconds_for_many_runs,
            self._serve_driver,
            files=list(self._files),
            cached={name: files[name] for name in options.cached},
            sends_jobs=answer.apart is not answer.home,
        )
        with reading_reply():
            self.output = decode_pairs(reply["output"])

    def _serve_driver(self, request: Message) -> Message:
        with reading_reply():
            try:
                return self._run_job(request) if request["ask"] == "job" else self._part(request)
            except (JobError, RuleError) as error:  # such as an unknown codec
                raise AnswerError("error", error) from None

    def _part(self, request: Message) -> Message:
        """Hand over a whole part, which its reader could not get from a shuffle."""
        part = self._parts[request["number"]]
        if not part.is_gathered:
            part.is_gathered = True
            part.job.gathered.add(part.load)
        return {"pairs": part.pairs}

    def _run_job(self, request: Message) -> Message:
        if len(self.jobs) == _MOST_JOBS or len(request["sources"]) > _MOST_SOURCES:
            raise JobError(
                f"An answer may run at most {_MOST_JOBS} jobs, and each may read at most "
                f"{_MOST_SOURCES:,} files."
            )
        spread = len(self.jobs) == self._choices.spread
        reducers = self._reducers(None if spread else request["reducers"])
        job, parts = Measures(), [part.pairs for part in self._parts]
        self.jobs.append(job)
        shares = shares_of(request["sources"], self._files, parts, self._choices.splits)
        job.uncut = max([0, *(share.uncut for share in shares)])
        task = {"job": request["job"], "reducers": reducers, "spread": spread, "sample": []}
        if request["samples"] and reducers > 1:
            task["sample"] = self._sample(task, shares)
        results = [self._task(task, "map", n, **s.request) for n, s in enumerate(shares)]
        if reducers:
            codec = codec_named(request["codec"]) if request["codec"] else None
            inboxes = self._shuffle(results, reducers, codec)
            results += [self._reduce(task, number, inbox) for number, inbox in enumerate(inboxes)]
        parts_made = [self._store(*part) for result in results for part in result["parts"]]
        about = {"maps": len(shares), "reducers": reducers, "parts": parts_made}
        return about | {"counters": encode(self._counters(results))}

    def _reducers(self, fixed: Any) -> int:
        if fixed is None:
            return self._choices.reducers
        if fixed not in range(_MOST_REDUCERS + 1):
            raise JobError(f"In an exercise, a job may have up to {_MOST_REDUCERS} reducers.")
        return int(fixed)

    def _task(self, task: Message, phase: str, number: int, **input: Any) -> Message:
        passes = self._choices.combiner_passes
        request = task | input | {"phase": phase, "number": number}
        request |= {"combiner_passes": passes[number % len(passes)], "seed": number}
        return self._answer.ask_apart("task", self._options.seconds, self._part, **request)

    def _sample(self, task: Message, shares: list[Share]) -> list[Any]:
        """Draw keys for a total order. Every map task sees them, so they are kept few."""
        drawn = [self._task(task, "sample", n, **s.request)["keys"] for n, s in enumerate(shares)]
        in_turn = chain.from_iterable(zip_longest(*drawn, fillvalue=...))
        sample, room = [], max(_LEAST_SAMPLE, self.input.size // 10)
        for key in in_turn:
            if key is not ...:
                room -= 1 + size_of(decode(key))
                if room < 0:
                    break
                sample.append(key)
        return sample

    def _shuffle(self, maps: list[Message], reducers: int, codec: Codec | None) -> list[list[Any]]:
        inboxes: list[list[Any]] = [[] for _ in range(reducers)]
        for result in maps:
            segments = dict(result["segments"])
            for number, inbox in enumerate(inboxes):
                pairs = segments.get(number, [])
                inbox += pairs
                self.jobs[-1].shuffle_bytes += _segment_bytes(decode_pairs(pairs), codec)
        return inboxes

    def _reduce(self, task: Message, number: int, inbox: list[Any]) -> Message:
        job, by_key = self.jobs[-1], defaultdict(list)
        pairs = decode_pairs(inbox)
        for (key, _), pair in zip(inbox, pairs, strict=True):
            by_key[json.dumps(key)].append(pair)
        job.reducers.append(load_of(pairs))
        job.shuffled.add(job.reducers[-1])
        in_order = inbox[::-1] if self._choices.is_reversed else inbox
        result = self._task(task | {"sample": []}, "reduce", number, pairs=in_order)
        # Only the task can apply a group_key. What it says can make its largest call no smaller.
        job.calls += [*map(load_of, by_key.values()), Load(*map(int, result["largest_call"]))]
        return result

    def _store(self, output: Any, name: Any, pairs: list[Any]) -> Message:
        load = load_of(decode_pairs(pairs))
        self._parts.append(_Part(self.jobs[-1], pairs, load))
        if output is not None or len(name) > len("part-r-00000"):
            self.jobs[-1].gathered.size += size_of((output, name))  # the driver sees these
        about = {"number": len(self._parts) - 1, "output": output, "name": name}
        return about | {"pairs": load.pairs, "size": load.size}

    def _counters(self, results: list[Message]) -> dict[Any, int]:
        """Add up the tasks' counters. The driver sees them, so a job's own count as gathered."""
        job = self.jobs[-1]
        for result in results:
            job.counters.update({name: int(n) for name, n in decode(result["counters"]).items()})
        job.counters[c.SHUFFLE_BYTES] = job.shuffle_bytes
        own = [(name, n) for name, n in job.counters.items() if name not in c.STANDARD or n >> 31]
        job.gathered.size += load_of(own).size
        return dict(job.counters)


def _segment_bytes(pairs: list[Pair], codec: Codec | None) -> int:
    counted = SegmentBytes(codec)
    if pairs:
        counted.add([key for key, _ in pairs], None, [value for _, value in pairs])
    return counted.close()
