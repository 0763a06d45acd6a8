"""CREATE TABLE, with columns of its own, LIKE another or AS SELECT."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sqlglot import exp

from mrlab.hive.catalog import Catalog
from mrlab.hive.definitions import Definition, fields_of, table_named
from mrlab.hive.inserts import Target
from mrlab.hive.metastore import SEQUENCEFILE, TEXTFILE, Table
from mrlab.hive.parsing import items_in, only, refuse, target_of
from mrlab.hive.queries import Queries


def create_table(catalog: Catalog, tree: Any, path_of: Callable[[str], str]) -> str | Target:
    """Make a table and say so. For AS SELECT, give the target that is still to be written."""
    only(tree, "this", "kind", "exists", "properties", "expression")
    table = table_named(catalog, target_of(tree))
    clauses = items_in(tree, "properties")
    for clause in clauses:
        if isinstance(clause, exp.LikeProperty):
            if isinstance(tree.this, exp.Schema) or tree.expression:
                refuse(
                    clause,
                    "LIKE copies another table's columns, so it cannot go with a list of columns "
                    "or with AS SELECT.",
                    "LIKE",
                )
            table = _like(catalog.table_at(clause.this), table)
    definition = Definition(table, tree, path_of)
    definition.add_all(clauses)
    home = catalog.home_of(table)
    if taken := home.metastore.tables(table.database).get(table.name):
        if not tree.args.get("exists"):
            advice = f"Write IF NOT EXISTS, or first DROP {taken.kind.upper()} {table}."
            refuse(target_of(tree), f"The {taken.kind} {table} exists. {advice}")
        return f"The {taken.kind} {table} was there already."
    home.refuse_taken_folder(table)
    if not tree.expression:
        home.metastore.put_table(definition.checked())
        return f"Made the table {table}.{note_on(table)}"
    rows = Queries(catalog).query(tree.expression)
    if table.columns or table.partitioned_by or table.external:
        problem = (
            "AS SELECT cannot make an external or partitioned table, or take a list of columns."
        )
        refuse(tree, f"{problem} Create the table, then INSERT.")
    table.columns = fields_of(rows)
    # In a LOCATION, files that are there already would become rows of the table.
    return Target(definition.checked(), rows, overwrite=bool(table.location), is_new=True)


def note_on(table: Table) -> str:
    if table.stored_as in (TEXTFILE, SEQUENCEFILE):
        return ""
    return f" mrlab does not write {table.stored_as}, so it keeps the rows of {table} as text."


def _like(model: Table, table: Table) -> Table:
    """Copy a table's columns and format. As in Hive, its properties and place are not copied."""
    if model.view:
        return replace(table, columns=model.columns)
    copied = "columns partitioned_by clustered_by sorted_by buckets separators null encoding"
    copied += " serde escape csv_signs pattern ignores_case stored_as"
    return replace(table, **{name: deepcopy(getattr(model, name)) for name in copied.split()})
