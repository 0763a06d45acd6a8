import bz2
import gzip
import lzma
import re
import zlib
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from mrlab.formats import lines

COPY = mr.Job(reducers=0)


def read(source, **options):
    return sorted(COPY.run(source, **options).output)


def expected_lines(data, ending):
    records, start = [], 0
    for found in re.finditer(ending, data):
        records.append((start, data[start : found.start()].decode()))
        start = found.end()
    return records + ([(start, data[start:].decode())] if data[start:] else [])


@given(
    st.lists(
        st.sampled_from(["a", "bc", "\n", "\r", "\r\n", "é", "東", "\x0b", "\u2028"]), max_size=30
    ),
    st.integers(1, 40),
    st.sampled_from([1, 2, 7, 4096]),
    st.sampled_from([mr.TextInput, mr.CombineInput]),
)
def test_any_split_size_reads_each_line_once(pieces, size, block, format):
    data = "".join(pieces).encode()
    with mock.patch.object(lines, "BLOCK", block):
        assert read(format(mr.text(data)), split_size=size) == expected_lines(data, rb"\r\n|\r|\n")


@given(
    st.text("ab\n", max_size=40),
    st.sampled_from(["\n\n", "aba", "ab", "b"]),
    st.integers(1, 20),
    st.sampled_from([1, 3, 4096]),
)
def test_any_split_size_reads_each_delimited_record_once(text, delimiter, size, block):
    conf = {"textinputformat.record.delimiter": delimiter}
    with mock.patch.object(lines, "BLOCK", block):
        found = read(mr.text(text), split_size=size, conf=conf)
    assert found == expected_lines(text.encode(), delimiter.encode())


@given(st.lists(st.text("ab", max_size=9), min_size=1, max_size=8), st.integers(1, 9))
def test_splits_gives_that_many(rows, count):
    text = "".join(f"{row}\n" for row in rows)
    run = COPY.run(mr.text(text), splits=count)
    assert len(run.splits) == min(count, len(text))
    assert sorted(run.output) == expected_lines(text.encode(), b"\n")


def test_splits_that_cannot_be_had_are_explained(capsys):
    run = COPY.run(mr.text({"a": "1\n", "b": "2\n", "c": "3\n"}), splits=2)
    assert len(run.splits) == 3
    assert "splits=2 gave 3, because each file has splits of its own" in capsys.readouterr().out


@pytest.mark.parametrize(
    "source", [mr.text("a\nbbbbbbb\nc\nd\ne\n"), mr.records(enumerate("abcde"))]
)
def test_schedule_can_say_how_many_records_each_split_gets(source):
    run = COPY.run(source, schedule=mr.Schedule(splits=[3, 1]))
    in_order = sorted(zip(run.splits, run.parts, strict=True), key=lambda pair: pair[0].start)
    assert [len(part) for _, part in in_order] == [3, 1, 1]


def test_offsets_are_long_whenever_the_mapper_can_see_them():
    def by_name(offset, line):
        yield line, offset

    def by_closure(offset, line):
        yield from ((word, offset) for word in line.split())

    def by_context(offset, line, ctx):
        yield line, ctx.key

    for mapper in by_name, by_closure, by_context:
        assert mr.Job(mapper=mapper).run(mr.text("a\n")).counters["Map output bytes"] == 2 + 8


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.gz", gzip.compress),
        ("A.GZ", gzip.compress),
        ("a.bz2", bz2.compress),
        ("a.deflate", zlib.compress),
    ],
)
def test_compressed_files_are_read_whole(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(b"same line\n" * 20_000))
    run = COPY.run(tmp_path, split_size=10)
    assert (len(run.splits), len(run.output), run.output[-1]) == (1, 20_000, (199_990, "same line"))
    (tmp_path / name).write_bytes(pack(b"same line\n" * 20_000)[:-12])
    with pytest.raises(mr.InputError, match=f"Cannot read .*{name}"):
        COPY.run(tmp_path)


def test_wrong_encoding_names_file_line_and_remedy():
    source = mr.text({"menu.txt": "tea\r\nbun\r\ncafé\r\n".encode("cp1252")})
    with pytest.raises(mr.InputError, match=r"menu.txt, line 3: byte 0xe9 is not utf-8.*encoding="):
        COPY.run(source, splits=2)
    assert read(mr.TextInput(source, encoding="cp1252"))[-1] == (10, "café")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-32", "utf-8-sig"])
def test_other_unicode_encodings(encoding):
    source = mr.text("上\u0a0a\r\n下\n".encode(encoding), encoding=encoding)
    run = COPY.run(source, split_size=3)
    assert [line for _, line in sorted(run.output)] == ["上\u0a0a", "下"]
    assert (len(run.splits) == 1) == (encoding != "utf-8-sig")


def test_utf16_without_saying_so_is_refused():
    with pytest.raises(mr.InputError, match=r'line 1: .*encoding="utf-16"'):
        COPY.run(mr.text("a\n".encode("utf-16")))


@pytest.mark.parametrize("format", [mr.TextInput, mr.CsvInput, mr.JsonInput, mr.NLineInput])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("text", ["the cat", "café\r\nthé\r\n", "кот спит\nпёс\n", "東京\n大阪\n"])
def test_wide_text_without_a_mark_is_named(text, encoding, format):
    for splits in 1, 4:
        with pytest.raises(mr.InputError, match=f'without a byte-order mark.*"{encoding}"'):
            COPY.run(format(mr.text(text.encode(encoding))), splits=splits)


@pytest.mark.parametrize("given", ["utf-16", "cp1252"])
def test_utf16_without_a_mark_is_named_under_another_encoding(given):
    with pytest.raises(mr.InputError, match='encoding="utf-16-le"'):
        COPY.run(mr.text("the cat sat\n".encode("utf-16-le") + b"\n", encoding=given))


@pytest.mark.parametrize(
    "text", ["ab\0\n", "key\0value\n" * 8, "o\u200dne \0\n" * 10, "a\0\0\0\0b\n\n"]
)
def test_utf8_may_hold_a_nul(text):
    assert [line for _, line in read(mr.text(text))] == text.splitlines()


ZSTD = b"(\xb5/\xfd\x00XA\x00\x00the cat\n"


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    ("name", "data", "codec"),
    [
        ("a.txt", gzip.compress(b"the cat\n" * 99, mtime=0), "gzip"),
        ("a.bz2", gzip.compress(b"the cat\n", mtime=0), "gzip"),
        ("a.txt", bz2.compress(b"the cat\n"), "bzip2"),
        ("a.txt", lzma.compress(b"the cat\n"), "xz"),
        ("a.txt", ZSTD, "zstd"),
        ("a.gz", ZSTD, "zstd"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_file_with_the_wrong_name_is_named(name, data, codec, encoding):
    for splits in 1, 3:
        with pytest.raises(mr.InputError, match=f"{name}.* compressed with {codec}"):
            COPY.run(mr.text({name: data}, encoding=encoding), splits=splits)


@pytest.mark.parametrize(
    ("format", "values"),
    [
        (mr.TextInput, ["a\t1", "2\nb\t3\n"]),
        (mr.CombineInput, ["a\t1", "2\nb\t3\n"]),
        (mr.KeyValueInput, ["1;2", "3"]),
        (mr.NLineInput, ["a\t1;2", "b\t3"]),
    ],
)
def test_the_record_delimiter_holds_for_the_same_formats_as_in_hadoop(format, values):
    conf = {"textinputformat.record.delimiter": ";"}
    found = read(format(mr.text("a\t1;2\nb\t3\n")), split_size=3, conf=conf)
    assert [value for _, value in found] == values


def test_a_table_ignores_the_record_delimiter():
    conf = {"textinputformat.record.delimiter": ";"}
    assert read(mr.CsvInput(mr.text("a,b\nx;y,z\n")), conf=conf) == [(4, {"a": "x;y", "b": "z"})]


@pytest.mark.parametrize("size", [1, 4, 100])
def test_header_is_dropped_per_file_and_not_per_split(size):
    files = {"a": "city\noslo\nlima\n", "b": "\ufeff\r\ncity\r\noslo\r\n", "c": ""}
    found = read(mr.text(files, header=True), split_size=size)
    assert sorted(line for _, line in found) == ["lima", "oslo", "oslo"]


def test_long_record_is_refused_by_file_and_line():
    source, conf = mr.text({"f": "ok\n" + "x" * 101 + "\nok\n"}), {"mrlab.record.max.bytes": 100}
    with pytest.raises(mr.InputError, match=r"f, line 2: .*100 bytes.*mrlab.record.max.bytes"):
        COPY.run(source, conf=conf)
    assert len(read(source, conf={"mrlab.record.max.bytes": 110})) == 3


def test_absurd_number_of_splits_is_refused():
    with pytest.raises(mr.JobError, match="larger split size"):
        COPY.run(mr.text("x" * 200_000), split_size=1)


def test_custom_format_that_takes_files_whole():
    class WholeFile(mr.InputFormat):
        splittable = False

        def read(self, source):
            yield source.path, source.open().read()

    assert read(WholeFile(mr.text({"a": "1\n2\n"})), split_size=1) == [("a", b"1\n2\n")]


def test_error_in_a_custom_format_names_the_line():
    class Numbers(mr.InputFormat):
        def read(self, source):
            for offset, line in source.lines():
                yield offset, int(line)

    with pytest.raises(mr.StepError, match="input format Numbers") as caught:
        COPY.run(Numbers(mr.text("1\n2\nx\n")))
    assert (caught.value.phase, caught.value.line) == ("read", 3)
