"""How a statement gets to a warehouse: it takes a lock, and first recovers from any killed writer.

Only the holder of the write lock has a staging folder. So a staging folder that is found by
whoever takes that lock next belongs to a writer that has died.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mrlab.errors import InputError, OutputError
from mrlab.hive import migration
from mrlab.hive.catalog import Catalog
from mrlab.hive.journal import Journal, clear, staging_folders
from mrlab.hive.metastore import VERSION


def open_warehouse(catalog: Catalog) -> None:
    """Make the warehouse if it is new, and otherwise recover it unless it is in use."""
    root = catalog.storage.root
    with _explaining(f"Cannot keep a warehouse in {root}"):
        root.mkdir(parents=True, exist_ok=True)
        if catalog.metastore.version():
            _recover_if_free(catalog)
        else:
            with catalog.locks.writing("recovery"):
                _recover(catalog)


@contextmanager
def writing(catalog: Catalog, purpose: str) -> Iterator[None]:
    """Wait until no other statement writes, and keep the others waiting."""
    _refuse_missing(catalog)
    problem = f"Cannot change the warehouse {catalog.storage.root}"
    with _explaining(problem), catalog.locks.writing(purpose):
        _recover(catalog)
        yield


@contextmanager
def reading(catalog: Catalog) -> Iterator[None]:
    """Wait until no change is half done, and keep the tables as they then are."""
    _refuse_missing(catalog)
    _recover_if_free(catalog)
    while True:
        with catalog.locks.reading():
            if not _is_half_changed(catalog):
                yield
                return
        problem = (
            f"A statement was stopped while it changed the warehouse {catalog.storage.root}, "
            "and cannot be undone"
        )
        with _explaining(problem), catalog.locks.writing("recovery"):
            _recover(catalog)


def _recover_if_free(catalog: Catalog) -> None:
    if catalog.metastore.version() == VERSION and not staging_folders(catalog.storage.root):
        return
    # A warehouse that is in use, read-only or on a full disk can still be read.
    with suppress(OSError, InputError), catalog.locks.writing("recovery", wait=False):
        _recover(catalog)


def _recover(catalog: Catalog) -> None:
    """Settle and clear what killed writers left, and bring the metastore to this version."""
    storage = catalog.storage
    for staging in staging_folders(storage.root):
        journal = Journal.read(storage, staging)
        if journal and journal.is_waiting():
            continue
        if journal:
            with catalog.locks.without_readers():
                journal.settle()
        elif migration.has_journal(staging):
            with catalog.locks.without_readers():
                migration.undo(storage, staging)
        clear(staging)
    if catalog.metastore.version() < VERSION:
        catalog.metastore.set_up(migration.entries(storage))


def _is_half_changed(catalog: Catalog) -> bool:
    for staging in staging_folders(catalog.storage.root):
        journal = Journal.read(catalog.storage, staging)
        if journal and not journal.is_waiting() and not journal.is_committed():
            return True
        if migration.has_journal(staging):
            return True
    return False


def _refuse_missing(catalog: Catalog) -> None:
    if not catalog.metastore.version():
        raise InputError(
            f"The warehouse {catalog.storage.root} was moved or deleted. Open it again with "
            "mr.hive.Warehouse(folder)."
        )


@contextmanager
def _explaining(problem: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{problem}: {error}") from None
