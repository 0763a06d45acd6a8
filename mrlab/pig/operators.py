"""Each of Pig's operators, as relational steps."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from mrlab.formats.files import comma_separated
from mrlab.pig.expressions import alike, schema_in
from mrlab.pig.foreach import foreach
from mrlab.pig.parsing import count_in, errors_at, refuse, text_of
from mrlab.pig.relation import Relation, with_schema, without_schema
from mrlab.pig.schemas import PigText
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Column, Expr
from mrlab.relational.functions import Function
from mrlab.relational.names import hint
from mrlab.relational.sources import ALL_FIELDS, Delimited, absolute


def storage_in(tree: Any) -> PigText:
    name, *arguments = tree.children if tree else ["PigStorage"]
    if name == "TextLoader" and not arguments:
        return PigText("\n")  # no line holds one, so each is one field
    if name != "PigStorage":
        refuse(tree, f"There is no {name}. Write USING PigStorage(','), or TextLoader().")
    separator = text_of(arguments[0]) if arguments else "\t"
    if len(separator) != 1 or arguments[1:] or separator in "\r\n":
        refuse(arguments[-1], r"PigStorage takes one character, such as ',' or '\t'.")
    return PigText(separator)


@dataclass
class Operators:
    relations: Mapping[str, Relation]
    functions: Mapping[str, Function]
    path: Callable[[str], str]
    encoding: str
    inputs: list[Relation] = field(default_factory=list)

    def relation(self, alias: str, tree: Any) -> Relation:
        made = getattr(self, f"_{tree.data}")(*tree.children)
        return replace(made, alias=alias, inputs=self.inputs)  # type: ignore[no-any-return]

    def named(self, token: Any) -> Relation:
        if token not in self.relations:
            refuse(token, f"There is no relation {token}.{hint(token, self.relations)}")
        self.inputs.append(self.relations[token])
        return self.relations[token]

    def _load(self, path: Any, storage: Any, schema: Any) -> Relation:
        with errors_at(path):
            place = self.path(text_of(path))
        paths = map(absolute, comma_separated([place]))
        types = schema_in(schema) if schema else {ALL_FIELDS: t.LOOSE}
        name = os.path.basename(place.rstrip("/")) or place
        columns = list(map(Column, types.values(), types))
        source = Delimited(name, columns, storage_in(storage), {}, encoding=self.encoding)
        scans = [n.Scan(replace(source, folders={each: ()})) for each in paths]
        node = n.Union(scans, columns) if scans[1:] else scans[0]
        return Relation(node, list(types) if schema else None)

    def _filter(self, name: Any, condition: Any) -> Relation:
        relation = self.named(name)
        conditions = op.conjuncts(relation.fields(self.functions).condition(condition))
        return Relation(n.Filter([relation.node], conditions), relation.names)

    def _otherwise(self, name: Any, *conditions: Any) -> Relation:
        """Keep the tuples that meet no condition. As in Pig, a null condition drops a tuple."""
        relation = self.named(name)
        tests = map(relation.fields(self.functions).condition, conditions)
        return Relation(n.Filter([relation.node], list(map(op.negation, tests))), relation.names)

    def _foreach(self, name: Any, *items: Any) -> Relation:
        return foreach(self.named(name), items, self.functions)

    def _keys(self, relations: Sequence[Relation], trees: Sequence[Any]) -> list[list[Expr]]:
        """Return the fields of each relation's key, with the same types in all."""
        keys = []
        for relation, tree in zip(relations, trees, strict=True):
            parts = tree.children if tree.data == "tuple" else [tree]
            keys.append(list(map(relation.fields(self.functions).expr, parts)))
            if len(keys[-1]) != len(keys[0]):
                refuse(
                    tree, f"This key has {len(keys[-1])} fields, and the first has {len(keys[0])}."
                )
        with errors_at(trees[-1]):
            return [list(map(op.keyed, key)) for key in _cast_alike(keys)]

    def _group(self, groupings: Any, parallel: Any) -> Relation:
        names, trees, kinds = zip(*(each.children for each in groupings.children), strict=True)
        relations = list(map(self.named, names))
        whole = [not hasattr(tree, "data") for tree in trees]
        if any(whole) != all(whole):
            refuse(groupings, "Write ALL for every relation, or BY for every one.")
        everything: list[Expr] = [op.literal("all")]
        keys = [everything] * len(names) if all(whole) else self._keys(relations, trees)
        bags = []
        for each, key, kind in zip(relations, keys, kinds, strict=True):
            fields = [e.text.rpartition("::")[2] if isinstance(e, Column) else "" for e in key]
            packed = op.struct(fields, key) if key[1:] else key[0]
            column = Column(t.array_of(each.row().type), each.alias)
            bags.append(n.Bag(packed, each.row(), column, bool(kind) and kind.type == "INNER"))
        inputs, group = [each.node for each in relations], Column(bags[0].key.type, "group")
        node = n.CoGroup(inputs, group, bags, reducers=_reducers(parallel))
        return Relation(node, ["group", *map(str, names)])

    def _join(self, inputs: Any, using: Any, parallel: Any) -> Relation:
        names, trees, sides, outers = zip(*(each.children for each in inputs.children), strict=True)
        if any(sides[1:] + outers[1:]) or (outers[0] and not sides[0]) or (sides[0] and names[2:]):
            refuse(inputs, "An outer join has two relations: JOIN a BY key LEFT OUTER, b BY key.")
        kind = sides[0].lower() if sides[0] else "inner"
        if using and (text_of(using) != "replicated" or kind in ("right", "full")):
            problem = "There is only USING 'replicated', for an inner or a left join"
            refuse(using, f"{problem}, with the small relation last.")
        relations = self._apart(names)
        padded = {"left": relations[1:], "right": relations[:1], "full": relations}.get(kind, [])
        if unknown := [each.alias for each in padded if each.names is None]:
            problem = "An outer join must know how many fields to fill with null."
            refuse(inputs, f"{problem} Give {unknown[0]} a schema.")
        (first, *others), node = self._keys(relations, trees), relations[0].node
        small, reducers = 1 if using else None, _reducers(parallel)
        for relation, key in zip(relations[1:], others, strict=True):
            pairs = list(zip(first, key, strict=True))
            node = n.Join((node, relation.node), kind, pairs, small=small, reducers=reducers)
        return _side_by_side(node, relations)

    def _cross(self, *names: Any) -> Relation:
        relations = self._apart(names)
        node = reduce(lambda a, b: n.Join((a, b), "inner"), (each.node for each in relations))
        return _side_by_side(node, relations)

    def _apart(self, names: Sequence[Any]) -> list[Relation]:
        for at, name in enumerate(names):
            if name in names[:at]:
                refuse(
                    name, f"{name} stands twice. First copy it: other = FOREACH {name} GENERATE *;"
                )
        return [self.named(name).afresh() for name in names]

    def _order(self, name: Any, sort_keys: Any, parallel: Any) -> Relation:
        relation, keys = self.named(name), []
        fields = relation.fields(self.functions)
        for tree, way in (key.children for key in sort_keys.children):
            with errors_at(tree):
                expr = op.keyed(fields.expr(tree))
            keys.append(n.SortKey(expr, way is not None and way.type == "DESC"))
        return Relation(n.Sort([relation.node], keys, reducers=_reducers(parallel)), relation.names)

    def _limit(self, name: Any, count: Any) -> Relation:
        relation = self.named(name)
        return Relation(n.Limit([relation.node], count_in(count, 0)), relation.names)

    def _distinct(self, name: Any, parallel: Any) -> Relation:
        relation = self.named(name)
        with errors_at(name):
            op.keyed(relation.row())
        return Relation(n.distinct(relation.node, _reducers(parallel)), relation.names)

    def _union(self, *names: Any) -> Relation:
        """Unite relations by position. If their numbers of fields differ, it has no schema."""
        relations = list(map(self.named, names))
        if any(not r.names or len(r.names) != len(relations[0].names or ()) for r in relations):
            relations = [without_schema(each.node, [each.row()]) for each in relations]
        inputs = [each.node for each in relations]
        with errors_at(names[-1]):
            rows = _cast_alike([node.columns for node in inputs])
        return Relation(n.union(inputs, rows), relations[0].names)


def _cast_alike(rows: Sequence[Sequence[Expr]]) -> list[list[Expr]]:
    types = [reduce(lambda a, b: alike(a, b)[0], each).type for each in zip(*rows, strict=True)]
    return [list(map(op.cast, row, types)) for row in rows]


def _reducers(parallel: Any) -> int | None:
    return count_in(parallel.children[0], 1) if parallel else None


def _side_by_side(node: n.Node, relations: Sequence[Relation]) -> Relation:
    if any(each.names is None for each in relations):
        return without_schema(node, [each.row() for each in relations])
    names = [name and f"{each.alias}::{name}" for each in relations for name in each.names or ()]
    return with_schema(node, names, node.columns)
