"""These are the mistakes that the checker can name, each with a hint and its lesson."""

from typing import NamedTuple


class Misconception(NamedTuple):
    title: str
    hint: str
    lesson: str


_SPLITS, _COMBINERS, _MEANS = "02-splits", "03-combiners", "04-means"
_PARTITIONERS, _SORTING, _TESTING = "05-partitioners", "06-sorting", "12-testing"

MISCONCEPTIONS = {
    # Proved by one run. The engine's own message says what to change.
    "error": Misconception("The job fails", "", _TESTING),
    "unreadable input": Misconception("The input cannot be read", "", _SPLITS),
    "values are a stream": Misconception("The values can be read only once", "", "01-word-count"),
    "not a pair": Misconception("A step must yield pairs", "", "01-word-count"),
    "unusable key": Misconception("These keys cannot be hashed and sorted", "", "07-bytes"),
    "partition out of range": Misconception(
        "The partitioner chooses a reducer that does not exist", "", _PARTITIONERS
    ),
    "combiner changes key": Misconception("The combiner changes the key", "", _COMBINERS),
    "combiner changes shape": Misconception("The combiner changes the value's shape", "", _MEANS),
    "grouping against sorting": Misconception(
        "The keys of one group are not sorted next to each other", "", _SORTING
    ),
    "grouping against partitioning": Misconception(
        "The keys of one group go to different reducers", "", _SORTING
    ),
    # Proved by two runs.
    "mean of means": Misconception(
        "A mean of means is not the mean",
        "What could the combiner pass on, so that the reducer still knows how many there were?",
        _MEANS,
    ),
    "counts combined values": Misconception(
        "The reducer counts values that were already combined",
        "After the combiner, one value may be the total of many pairs. Should the reducer count "
        "its values, or add them up?",
        _COMBINERS,
    ),
    "combiner drops pairs": Misconception(
        "The combiner drops what is needed later",
        "A combiner sees only some of the values of a key. Which decisions must wait for the "
        "reducer?",
        _COMBINERS,
    ),
    "combiner changes answer": Misconception(
        "The combiner changes the answer",
        "Hadoop may skip the combiner, run it once, or run it again on its own output. Would the "
        "reducer give the same answer for the combiner's output as for the original values?",
        _COMBINERS,
    ),
    "salt changes answer": Misconception(
        "The answer depends on the salt",
        "A salt is a random number added to a key, so any of the key's values may be reduced "
        "together first. Does that first step keep all that the last reducer needs?",
        _PARTITIONERS,
    ),
    "header per task": Misconception(
        "Every task treats its first record as a header",
        "Only a file's first split starts with the header. Remove the code that skips it, and "
        "read the file with mr.TextInput(..., header=True), or with mr.CsvInput.",
        _SPLITS,
    ),
    "mapper remembers": Misconception(
        "The mapper relies on earlier records",
        "A split can begin at any record. Can the mapper handle each record by itself, and give "
        "related records the same key, so that one reducer call gets them all?",
        _SPLITS,
    ),
    "answer per map task": Misconception(
        "Each map task computes an answer from its own split only",
        "What could each task emit, so that the reducer can work out the answer for all of them?",
        _COMBINERS,
    ),
    "format cannot split": Misconception(
        "The input format reads different records when the file is split",
        "If a record can span several lines, set `splittable = False` in the format's class.",
        "11-chained-jobs",
    ),
    "answer per reducer": Misconception(
        "Each reducer computes an answer from its own keys only",
        "A reducer sees only its own keys. Pass reducers=1 to mr.Job, or add a second job that "
        "merges the results of all reducers.",
        _COMBINERS,
    ),
    "reducer remembers": Misconception(
        "The reducer carries state from one key to the next",
        "Reset the reducer's variables at the start of every call. If several keys must be "
        "handled together, put them in one group or one partition.",
        _PARTITIONERS,
    ),
    "key in two partitions": Misconception(
        "One key goes to several reducers",
        "Make the partitioner depend on the key alone, or add a second job that merges the "
        "partial results.",
        _PARTITIONERS,
    ),
    "total order": Misconception(
        "Each part file is sorted, but the whole output is not",
        "Pass partitioner=mr.TotalOrderPartitioner() to mr.Job, or use a single reducer.",
        _SORTING,
    ),
    "value order": Misconception(
        "The job relies on the order of values",
        "Hadoop sorts keys, but not values. Sort the values in the reducer, or make the field "
        "that orders them part of the key (a secondary sort).",
        _SORTING,
    ),
    "shared variable": Misconception(
        "A variable carries data between tasks",
        "Tasks on a cluster do not share variables. Emit the data as pairs, or count it with "
        "ctx.count and pass the total to a second job in conf.",
        "10-parameters",
    ),
    "side effect": Misconception(
        "A retried task repeats its side effect",
        "Hadoop discards the pairs and counters of a failed attempt, but cannot undo anything "
        "else. Emit the data as pairs, or count it with ctx.count.",
        "10-parameters",
    ),
    "not repeatable": Misconception(
        "The job gives a different answer each time it runs",
        "A task that is retried must give the same output. Take random numbers from ctx.random, "
        "and pass the current time to the job in conf.",
        "10-parameters",
    ),
    "hash seed": Misconception(
        "The answer depends on Python's hash(), which differs between processes",
        "Use mr.hash_code or mr.hash_partitioner instead of hash(), and call sorted() on a set "
        "before you loop over it.",
        _PARTITIONERS,
    ),
    "cannot be sent": Misconception(
        "The job cannot be sent to another machine",
        "Create that object in the setup() method of an mr.Mapper or mr.Reducer class, so that "
        "each task has its own.",
        "10-parameters",
    ),
    "output order": Misconception(
        "The driver relies on how the output is divided or ordered",
        "Each reducer writes its own part file, and each part is sorted separately. Read all the "
        "parts and sort them in the driver, or pass reducers=1 to mr.Job.",
        "11-chained-jobs",
    ),
    "counter varies": Misconception(
        "The driver relies on a counter that changes with how the job is run",
        "The number of tasks and of combiner calls can change from run to run. Count in the "
        "mapper or the reducer, once for each record or key.",
        "10-parameters",
    ),
    "endless loop": Misconception(
        "The loop does not end",
        "The last digits of a float may change in every round. Does the loop stop once the change "
        "is small enough, and does each round read what the one before it wrote?",
        "11-chained-jobs",
    ),
    "unexpected": Misconception("The answer is not the expected one", "", _TESTING),
    # Advice.
    "skew": Misconception(
        "One reducer gets most of the work",
        "If one key causes this, filter it out, add a combiner, or spread it over several "
        "reducers and merge their results in a second job.",
        _PARTITIONERS,
    ),
    "idle combiner": Misconception(
        "The combiner saves nothing",
        "A combiner helps only when a map task emits the same key more than once.",
        _COMBINERS,
    ),
    "digits as text": Misconception(
        "Numbers are sorted as text",
        "If their order matters, convert them with int(...) or float(...) in the mapper.",
        _SORTING,
    ),
    "header as data": Misconception(
        "A header seems to be read as data",
        "Read the input with mr.TextInput(..., header=True) or mr.CsvInput, which skip the header "
        "of every file.",
        _SPLITS,
    ),
    "quoted line break": Misconception(
        "A quoted field seems to span lines",
        "Read the file with mr.CsvInput, which treats such a row as one record.",
        _SPLITS,
    ),
    "print to stdout": Misconception(
        "Printed lines would be mixed with the pairs",
        "Write print(..., file=sys.stderr), or use self.increment_counter.",
        _TESTING,
    ),
    "no output": Misconception(
        "The job emits nothing",
        "Do the mapper and the reducer both reach a `yield`?",
        "01-word-count",
    ),
}
