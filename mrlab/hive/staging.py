"""The files that INSERT writes to its staging folder, before they are moved into a table."""

from collections.abc import Iterable
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.formats.folders import TemporaryFolder
from mrlab.formats.output import SequenceOutput
from mrlab.formats.store import BlockFile, PartWriter
from mrlab.hive.metastore import CSV, SEQUENCEFILE, Table
from mrlab.hive.storage import refuse_other_case

MOST_PARTITIONS = 1000  # that one statement makes, as in Hive


class StagedRows:
    """These are the rows for one table, in a file for each partition and task."""

    def __init__(self, table: Table, folder: Path) -> None:
        self.table, self.folder = table, folder
        self.count = 0
        self._partitions: dict[str, None] = {}
        self._files: set[Path] = set()

    def add(self, rows: Iterable[tuple[str, int, str]]) -> None:
        """Write rows that each have a partition's folder, a file's number and a line."""
        for (partition, number), group in groupby(rows, itemgetter(0, 1)):
            self._write(partition, number, (line for _, _, line in group))

    def add_empty_file(self) -> None:
        self._write("", 0, [])

    def finish(self) -> list[str]:
        """Put the files into the table's format, and list the partitions that were written."""
        if self.table.stored_as == SEQUENCEFILE:
            for path in self._files:
                _make_sequence_file(path, self.table.encoding)
        return list(self._partitions)

    def _write(self, partition: str, number: int, lines: Iterable[str]) -> None:
        if partition not in self._partitions:
            self._add_partition(partition)
        path = self.folder / partition / f"{number:06}_0"  # as Hive names it
        try:
            with path.open("a", encoding=self.table.encoding, newline="") as file:
                if path not in self._files:
                    file.write(self._header())
                for line in lines:
                    file.write(line + "\n")
                    self.count += 1
        except UnicodeError as error:
            raise OutputError(
                f"A row cannot be written in the table's encoding: {error}."
            ) from None
        self._files.add(path)

    def _header(self) -> str:
        """Give the lines that a query will skip, so that it skips no row."""
        table = self.table
        separator = (table.csv_signs if table.serde == CSV else table.separators)[0]
        return (separator.join(field.name for field in table.columns) + "\n") * table.header

    def _add_partition(self, partition: str) -> None:
        if len(self._partitions) == MOST_PARTITIONS:
            raise OutputError(
                f"One statement can make at most {MOST_PARTITIONS:,} partitions. Check that the "
                "last column of the SELECT is the one to partition by."
            )
        refuse_other_case(self.folder, partition)
        (self.folder / partition).mkdir(parents=True, exist_ok=True)
        self._partitions[partition] = None


def _make_sequence_file(path: Path, encoding: str) -> None:
    """Write a text file again as Hive's SequenceFile, with an empty key for each line."""
    folder = TemporaryFolder()
    writer = PartWriter(path.name, BlockFile(folder.path / "rows"))
    with path.open(encoding=encoding, newline="\n") as file:
        while lines := [line.removesuffix("\n") for line in islice(file, 1000)]:
            writer.write([b""] * len(lines), lines, 0)
    part, output = writer.close(), SequenceOutput(None, "NONE")
    output.declare(output.survey(part))
    with path.open("wb") as stream:
        output.write(part, stream)
