"""Which split owns a line?"""

from itertools import accumulate
from random import Random

import mrlab as mr
from mrlab import trace as t
from mrlab.grading.exam.question import Block, Cell, Code, Question, Room, Table
from mrlab.grading.exam.words import of_length

_LINES, _SPLITS = 9, 4


def ask(rng: Random) -> Question:
    lines, size = _input(rng)
    run = mr.Job(reducers=0).run(mr.text("".join(f"{line}\n" for line in lines)), split_size=size)
    splits = sorted(run.trace.of(t.SplitRead), key=lambda split: split.start)
    reads = [run.trace.of(t.Read, split.task) for split in splits]
    names = [f"bytes {split.start} to {split.start + split.length - 1}" for split in splits]
    given: list[Block] = [
        f"A text file has these {_LINES} lines. Each letter is one byte, and each line ends with a "
        "line break of one byte, shown as ↵. Bytes are numbered from 0, and a line's offset is the "
        "number of its first byte.",
        Code("\n".join(f"{line}↵" for line in lines)),
        f"The file is cut into splits of {size} bytes, and what is left is the last split. Each "
        "split has one map task, which reads as Hadoop does. Every task starts at its split's "
        "first byte. Every task but the first discards everything up to and including the first "
        "line break that it meets. Each task then reads whole lines, as long as the next line "
        "starts inside its split or at the very first byte after its split.",
        "Which lines does each map task read? Write each line with its offset, as in `40 word`.",
    ]
    spaces = [Table(["Split", "Offsets and lines"], [[name, Room(2)] for name in names])]
    rows: list[list[Cell]] = [
        [name, Code("\n".join(f"{read.key} {read.value}" for read in own)), _reason(split)]
        for name, own, split in zip(names, reads, splits, strict=True)
    ]
    solution: list[Block] = [
        Table(["Split", "Offsets and lines", "Why it stops there"], rows),
        "For each split, give 1 point for the right lines. Give 1 more if all offsets are right.",
    ]
    answers = [[lines.index(read.value) for read in own] for own in reads]
    return Question("Which split owns a line?", _SPLITS + 1, given, spaces, solution, answers)


def _reason(split: t.SplitRead) -> str:
    if split.end == split.file_size:
        return "The file ends."
    if split.last == split.start + split.length:
        return (
            f"The line at {split.last} starts at the very first byte after this split. This task "
            "reads it, and the next task discards it."
        )
    return f"The line at {split.last} starts in this split, and the task reads on to its end."


def _input(rng: Random) -> tuple[list[str], int]:
    """Draw lines and a split size, so that one cut falls at a line's start and two inside lines."""
    while True:
        lines, size = rng.sample(of_length(3, 4, 5, 6, 7, 8), _LINES), rng.randint(12, 18)
        *starts, total = accumulate((len(line) + 1 for line in lines), initial=0)
        cuts = [size * number for number in range(1, _SPLITS)]
        has_last_split = starts[-1] > cuts[-1] and total <= size * _SPLITS
        if has_last_split and sum(cut in starts for cut in cuts) == 1:
            return lines, size
