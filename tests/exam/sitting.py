"""Sits a paper without mrlab: each solver gets only the printed question, and follows its rules.

A solver also asserts the sizes and traps that every variant must have. It returns the cells of the
key's first table that it has worked out, by column.
"""

import re
from collections import defaultdict
from itertools import accumulate, pairwise, product
from xml.etree import ElementTree


def sections(page):
    """Each question of a page, as an XML element."""
    found = re.findall(r"<section>.*?</section>", page, re.DOTALL)
    return [ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", each)) for each in found]


def text(element):
    return "".join(element.itertext())


def tables(section):
    return [[list(map(text, row)) for row in table.iter("tr")] for table in section.iter("table")]


def columns(table):
    return {name: list(cells) for name, *cells in zip(*table, strict=True)}


def answer_part(section):
    part = ElementTree.Element("section")
    part.extend(section[list(section).index(section.find("h3")) + 1 :])
    return part


def defined(code):
    names = {}
    exec(code, names)
    return names


def labels(section):
    return [text(label) for label in section.iter("text")]


def phases(section):
    """Returns all the labels of the finished picture."""
    code, shown, groups = defined(text(section.find("pre"))), [], defaultdict(list)
    for label in labels(section):
        if re.fullmatch(r"Reduce \d", label):
            keys = [key for key in groups if code["partitioner"](key, 0, 2) == int(label[-1])]
            assert keys == sorted(keys, reverse=True) and len(keys) == 2
            shown.append(label)
            for key in sorted(keys):
                (result,) = code["reducer"](key, groups[key])
                shown += [key, str(groups[key]), *map(str, result)]
        elif re.fullmatch(r"(?!byte)[a-z]+ \d", label):
            pairs = list(code["mapper"](0, label))
            shown += [label, *([str(each) for pair in pairs for each in pair] or ["nothing"])]
            for key, value in pairs:
                groups[key].append(value)
        else:
            shown.append(label)
    assert sorted(map(len, groups.values())) == [1, 1, 2, 3] and shown.count("nothing") == 1
    assert shown[shown.index("nothing") - 1].split()[0] in groups  # the dropped word blends in
    assert shown.index("Map 0") < shown.index("Map 1")
    return shown


def splits(section):
    data = text(section.find("pre")).replace("\n", "").replace("↵", "\n")
    size = int(re.search(r"splits of (\d+) bytes", text(section))[1])
    names, answers = [], []
    for start in range(0, len(data), size):
        end, read = min(start + size, len(data)), []
        position = data.index("\n", start) + 1 if start else 0
        while position <= end and position < len(data):
            stop = data.index("\n", position)
            read.append(f"{position} {data[position:stop]}")
            position = stop + 1
        names.append(f"bytes {start} to {end - 1}")
        answers.append("\n".join(read))
    starts = set(accumulate(map(len, data.splitlines(keepends=True))))
    assert len(starts) == 9 and len(answers) == 4 and all(answers)
    assert len(starts & {size, 2 * size, 3 * size}) == 1
    assert columns(tables(section)[0])["Split"] == names
    return {"Split": names, "Offsets and lines": answers}


def network(section):
    mapper, without, combined = defined(text(section.find("pre")))["mapper"], [], []
    inputs = columns(tables(section)[0])["Its two lines"]
    for lines in inputs:
        keys = [key for line in lines.split("\n") for key, _ in mapper(0, line)]
        without.append(len(keys))
        combined.append(len(set(keys)))
        assert len(set(keys)) < len(keys) < len(lines.split()) == 10
    everywhere = set.intersection(*(set(line.split()) for line in "\n".join(inputs).split("\n")))
    assert len(inputs) == 3 and any(len(word) > 3 for word in everywhere)
    return {
        "Pairs without the combiner": [*map(str, without), str(sum(without))],
        "Pairs with the combiner": [*map(str, combined), str(sum(combined))],
    }


def reduced(step, *shares):
    """The job's output when each share of the values goes through the combiner."""
    combined = [value for share in shares for _, value in step("a", share)]
    return [value for _, value in step("a", combined)] if combined else []


def combiner(section):
    values = re.search(
        r"values (\d+) and (\d+), and map task 1 emits (\d+) and (\d+)", text(section)
    )
    values, rows = list(map(int, values.groups())), []
    for code in columns(tables(section)[0])["Function"]:
        step = defined(code)[re.match(r"def (\w+)", code)[1]]
        safe = all(
            reduced(step, [a], [b, c]) == [value for _, value in step("a", [a, b, c])]
            for a, b, c in product([1, 4, 9, 30], repeat=3)
        )
        ((_, plain),), (combined,) = step("a", values), reduced(step, values[:2], values[2:])
        assert plain == int(plain) and combined == int(combined)
        rows.append([str(int(plain)), str(int(combined)), "yes" if safe else "no"])
    traps = sorted((safe, plain == combined) for plain, combined, safe in rows)
    assert traps == [("no", False), ("no", True), ("yes", True), ("yes", True)]
    return columns(
        [["Job's output, no combiner", "Job's output, with combiner", "Is it safe?"], *rows]
    )


def partition(section):
    first, second, pairs, _ = tables(section)
    numbers = {letter: number for letter, (number,) in (columns(first) | columns(second)).items()}
    reducers = int(re.search(r"hash % (\d+)", text(section))[1])
    keys = [re.match(r"\((\w+)", pair)[1] for pair in columns(pairs)["Pair"]]
    hashes = {key: sum(int(numbers[letter]) for letter in key) for key in keys}
    calls = [sum(each % reducers == n for each in hashes.values()) for n in range(reducers)]
    assert [len(key) for key in keys] == [3] * 6 and calls.count(0) == 1
    assert len(set(hashes.values())) < len(hashes) == 5
    return {
        "Hash": [" + ".join(numbers[x] for x in key) + f" = {hashes[key]}" for key in keys],
        "Reduce task": [str(hashes[key] % reducers) for key in keys],
    } | {f"reduce {n}": [str(count)] for n, count in enumerate(calls)}


def secondary_sort(section):
    code, (given, spaces) = defined(text(section.find("pre"))), tables(section)
    fields = [(key.strip("()").split(", "), value) for key, value in given[1:]]
    values = {(word, int(number)): value for (word, number), value in fields}
    answers = defaultdict(list)
    for order, task in product(columns(spaces)["Sort key"], range(2)):
        groups = defaultdict(list)
        for key in sorted(values, key=code[order]):
            if code["partitioner"](key, values[key], 2) == task:
                groups[code["group_key"](key)].append(key)
        calls = [
            f"{word}: {', '.join(map(values.get, keys))} ({', '.join(str(n) for _, n in keys)})"
            for word, keys in groups.items()
        ]
        assert calls
        answers[f"reduce {task}"].append("\n".join(calls))
    by_number, by_text = (
        "\n".join(each).split("\n") for each in zip(*answers.values(), strict=True)
    )
    assert len(values) == 7 and len(by_text) == 3 and len(set(by_number) & set(by_text)) == 1
    assert all(first != second for first, second in answers.values())
    return dict(answers)


def failure(section):
    timetable, cases = tables(section)
    lanes = [re.findall(r"(\w+) (\d+): (\d+) to (\d+)", cell) for cell in timetable[1]]
    lanes = [[(kind, *map(int, numbers)) for kind, *numbers in lane] for lane in lanes]
    times = [task[2:] for lane in lanes for task in lane]
    assert len(times) == 16 and all(a[3] <= b[2] for lane in lanes for a, b in pairwise(lane))
    answers, started = [], []
    for case in columns(cases)["Case"]:
        node, time = map(int, re.match(r"Node (\d) dies at (\d+) s", case).groups())
        assert all(time not in span for span in times) and time < max(times)[0]
        begun = [task for task in lanes[node] if task[2] < time]
        lost = [t for t in begun if time < t[3] or (t[0] == "map" and "map-only" not in case)]
        answers.append("\n".join(f"{kind} {number}" for kind, number, *_ in sorted(lost)))
        started.append((len(begun), len(lost)))
    assert started == [(2, 2), (5, 4), (3, 1)]
    return {"Tasks that start again": answers}


def query(section):
    queries = columns(tables(section)[0])["Query"]
    shuffles = [
        len(re.findall("GROUP BY|ORDER BY| JOIN ", each)) - each.count("MAPJOIN")
        for each in queries
    ]
    assert len(queries) == 5 and sum(shuffles) == 7 and 0 in shuffles
    return {"Query": queries, "Jobs": [str(max(1, count)) for count in shuffles]}
