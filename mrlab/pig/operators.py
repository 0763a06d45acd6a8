"""Each of Pig's operators, as relational steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from mrlab.pig.declarations import schema_in
from mrlab.pig.expressions import Fields
from mrlab.pig.foreach import foreach
from mrlab.pig.functions import FUNCTIONS
from mrlab.pig.parsing import count_in, errors_at, refuse, text_of
from mrlab.pig.relation import Relation, with_schema, without_schema
from mrlab.pig.scalars import Scalars
from mrlab.pig.storage import Storage
from mrlab.pig.streaming import Command, command_in
from mrlab.pig.unions import cast_alike, union, union_on_schema
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Column, Const, Expr
from mrlab.relational.functions import Function
from mrlab.relational.names import hint
from mrlab.relational.window_functions import ranking

PREVIOUS = "@"  # it names the newest relation
_IN_MEMORY = ("replicated", "repl")
# These change how real Pig brings the tuples together, and never which tuples it gives.
_OTHER_JOINS = ("hash", "default", "skewed", "merge", "merge-sparse", "bloom")
_OTHER_GROUPS = ("regular", "collected", "merge")


@dataclass
class Operators:
    relations: Mapping[str, Relation]
    functions: Mapping[str, Function]
    path: Callable[[str], str]
    encoding: str
    storage: Callable[[Any], Storage]
    commands: Mapping[str, Command]
    inputs: list[Relation] = field(default_factory=list)
    reducers: int | None = None  # as PARALLEL asks
    notes: list[str] = field(default_factory=list)

    def relation(self, alias: str, tree: Any, parallel: Any = None) -> Relation:
        self.reducers = count_in(parallel.children[0], 1) if parallel else None
        made = getattr(self, f"_{tree.data}")(*tree.children)
        return replace(made, alias=alias, inputs=self.inputs)  # type: ignore[no-any-return]

    def named(self, token: Any) -> Relation:
        """Find a relation by its name, or make the one that is written in brackets."""
        if not isinstance(token, str):
            tree, parallel = token.children
            alias = tree.children[0] if tree.data == "copy" else f"inline_{len(self.inputs) + 1}"
            relation = replace(self, inputs=[]).relation(str(alias), tree, parallel)
        elif token in self.relations:
            relation = self.relations[token]
        else:
            known = [name for name in self.relations if name != PREVIOUS]
            refuse(token, f"There is no relation {token}.{hint(token, known)}")
        self.inputs.append(relation)
        return relation

    def _copy(self, name: Any) -> Relation:
        return self.named(name)

    def _load(self, path: Any, storage: Any, schema: Any) -> Relation:
        with errors_at(path):
            place = self.path(text_of(path))
        return self.storage(storage).load(
            place, schema_in(schema) if schema else None, self.encoding
        )

    def _filter(self, name: Any, condition: Any) -> Relation:
        return self._kept(name, lambda fields: op.conjuncts(fields.condition(condition)))

    def _otherwise(self, name: Any, keeps_nulls: Any, *conditions: Any) -> Relation:
        """Keep the tuples that meet no condition. A null condition drops a tuple, unless ALL."""

        def fails(test: Expr) -> Expr:
            false = op.negation(test)
            return op.connective("OR", op.is_null(test), false) if keeps_nulls else false

        return self._kept(name, lambda fields: [fails(fields.condition(c)) for c in conditions])

    def _kept(self, name: Any, tests_of: Callable[[Fields], list[Expr]]) -> Relation:
        relation, scalars = self.named(name), Scalars(self.relations)
        tests = tests_of(relation.fields(self.functions, scalar=scalars.fields))
        return relation.with_rows_of(n.Filter([scalars.beside(relation.node)], tests))

    def _foreach(self, name: Any, body: Any) -> Relation:
        return foreach(self.named(name), body, self.functions, Scalars(self.relations))

    def _keys(
        self, relations: Sequence[Relation], trees: Sequence[Any]
    ) -> tuple[list[n.Node], list[list[Expr]]]:
        """Return each relation's rows, and the fields of its key, with the same types in all."""
        nodes, keys = [], []
        for relation, tree in zip(relations, trees, strict=True):
            scalars = Scalars(self.relations)
            fields = relation.fields(self.functions, scalar=scalars.fields)
            keys.append(fields.exprs(tree.children if tree.data == "tuple" else [tree]))
            nodes.append(scalars.beside(relation.node))
            if len(keys[-1]) != len(keys[0]):
                refuse(
                    tree,
                    f"This key has {len(keys[-1])} fields, and the first has {len(keys[0])}. All "
                    "keys must have the same number.",
                )
        with errors_at(trees[-1]):
            return nodes, [list(map(op.keyed, key)) for key in cast_alike(keys)]

    def _strategy(self, using: Any, real: Sequence[str], others: Sequence[str]) -> bool:
        """Say whether USING names a strategy that changes the plan here."""
        if using is None:
            return False
        if (name := text_of(using).lower()) in others:
            self.notes.append(
                f"USING {using} does nothing here, because mrlab uses an ordinary shuffle."
            )
        elif name not in real:
            refuse(using, f"There is no strategy {using}.{hint(name, [*real, *others])}")
        return name in real

    def _group(self, groupings: Any, using: Any) -> Relation:
        self._strategy(using, (), _OTHER_GROUPS)
        names, trees, kinds = zip(*(each.children for each in groupings.children), strict=True)
        relations = list(map(self.named, names))
        whole = [not hasattr(tree, "data") for tree in trees]
        if any(whole) != all(whole):
            refuse(groupings, "Write ALL for every relation, or BY for every one.")
        everything: list[Expr] = [op.literal("all")]
        inputs, keys = [each.node for each in relations], [everything] * len(names)
        if not any(whole):
            inputs, keys = self._keys(relations, trees)
        bags = []
        for each, key, kind in zip(relations, keys, kinds, strict=True):
            fields = [e.text.rpartition("::")[2] if isinstance(e, Column) else "" for e in key]
            packed = op.struct(fields, key) if key[1:] else key[0]
            column = Column(t.array_of(each.row().type), each.alias)
            bags.append(n.Bag(packed, each.row(), column, bool(kind) and kind.type == "INNER"))
        group = Column(bags[0].key.type, "group")
        node = n.CoGroup(inputs, group, bags, reducers=self.reducers)
        return Relation(node, ["group", *(each.alias for each in relations)])

    def _join(self, inputs: Any, using: Any) -> Relation:
        names, trees, sides, outers = zip(*(each.children for each in inputs.children), strict=True)
        if any(sides[1:] + outers[1:]) or (outers[0] and not sides[0]) or (sides[0] and names[2:]):
            refuse(
                inputs,
                "An outer join takes exactly two relations, as in JOIN a BY key LEFT OUTER, b BY "
                "key.",
            )
        kind = sides[0].lower() if sides[0] else "inner"
        small = 1 if self._strategy(using, _IN_MEMORY, _OTHER_JOINS) else None
        if small and kind in ("right", "full"):
            problem = "USING 'replicated' is for an inner or a left join"
            refuse(using, f"{problem}, with the small relation last.")
        relations = self._apart(names)
        padded = {"left": relations[1:], "right": relations[:1], "full": relations}.get(kind, [])
        if unknown := [each.alias for each in padded if each.names is None]:
            problem = "An outer join must know how many fields to fill with null."
            refuse(inputs, f"{problem} Give {unknown[0]} a schema.")
        (node, *nodes), (first, *others) = self._keys(relations, trees)
        for other, key in zip(nodes, others, strict=True):
            pairs = list(zip(first, key, strict=True))
            node = n.Join((node, other), kind, pairs, small=small, reducers=self.reducers)
        return _side_by_side(node, relations)

    def _cross(self, *names: Any) -> Relation:
        relations = self._apart(names)
        node = reduce(lambda a, b: n.Join((a, b), "inner"), (each.node for each in relations))
        return _side_by_side(node, relations)

    def _apart(self, names: Sequence[Any]) -> list[Relation]:
        for at, name in enumerate(names):
            if name in names[:at]:
                refuse(
                    name,
                    f"{name} appears twice, so its fields could not be told apart. First copy it: "
                    f"other = FOREACH {name} GENERATE *;",
                )
        return [self.named(name).afresh() for name in names]

    def _order(self, name: Any, sort_keys: Any) -> Relation:
        relation = self.named(name)
        keys = relation.fields(self.functions).sort_keys(sort_keys)
        return Relation(n.Sort([relation.node], keys, reducers=self.reducers), relation.names)

    def _limit(self, name: Any, tree: Any) -> Relation:
        relation = self.named(name)
        scalar = Scalars(self.relations).fields
        count = relation.fields(self.functions, scalar=scalar).expr(tree)
        if not isinstance(count, Const):
            refuse(tree, "LIMIT by a field or a scalar is not supported. Use RANK and FILTER.")
        if count.type not in t.BITS or count.value is None or count.value < 0:
            refuse(tree, "This must be a whole number of at least 0.")
        return Relation(n.Limit([relation.node], count.value), relation.names)

    def _rank(self, name: Any, sort_keys: Any, dense: Any) -> Relation:
        """Put a rank before each tuple. Without BY, it is the tuple's number."""
        relation = self.named(name)
        keys = relation.fields(self.functions).sort_keys(sort_keys) if sort_keys else []
        rank = Column(t.BIGINT, f"rank_{relation.alias}")
        kind = "row_number" if not keys else "dense_rank" if dense else "rank"
        node = n.Window([relation.node], [], keys, [ranking(kind, rank)])
        if relation.names is None:
            return without_schema(node, [op.struct([""], [rank]), relation.row()])
        return with_schema(node, [rank.text, *relation.names], [rank, *relation.node.columns])

    def _sample(self, name: Any, tree: Any) -> Relation:
        """Keep each tuple with some probability. As in Pig, this is a FILTER on RANDOM()."""
        relation, scalars = self.named(name), Scalars(self.relations)
        share = relation.fields(self.functions, scalar=scalars.fields).expr(tree)
        if share.type not in t.NUMBERS or (
            isinstance(share, Const) and not 0 <= (share.value or 0) <= 1
        ):
            refuse(tree, "SAMPLE takes a number from 0 to 1, such as 0.1 for a tenth.")
        rows, draw = scalars.beside(relation.node), Column(t.DOUBLE, "RANDOM()")
        # As a column, the draw keeps the test from being moved to before a join or a FLATTEN.
        drawn = n.Project(
            [rows], {**{c: c for c in rows.columns}, draw: FUNCTIONS["RANDOM"]("RANDOM", [])}
        )
        return relation.with_rows_of(n.Filter([drawn], [op.compare("<", draw, share)]))

    def _stream(self, name: Any, through: Any, schema: Any) -> Relation:
        if through.type == "NAME" and through not in self.commands:
            refuse(
                through, f"There is no command {through}. First write DEFINE {through} `command`;"
            )
        command = self.commands[through] if through.type == "NAME" else command_in(through)
        return command.over(self.named(name), schema_in(schema) if schema else None)

    def _distinct(self, name: Any) -> Relation:
        relation = self.named(name)
        with errors_at(name):
            op.keyed(relation.row())
        return Relation(n.distinct(relation.node, self.reducers), relation.names)

    def _union(self, *names: Any) -> Relation:
        relations = list(map(self.named, names))
        with errors_at(names[-1]):
            return union(relations)

    def _union_on_schema(self, *names: Any) -> Relation:
        relations = list(map(self.named, names))
        with errors_at(names[-1]):
            return union_on_schema(relations)


def _side_by_side(node: n.Node, relations: Sequence[Relation]) -> Relation:
    if any(each.names is None for each in relations):
        return without_schema(node, [each.row() for each in relations])
    names = [name and f"{each.alias}::{name}" for each in relations for name in each.names or ()]
    return with_schema(node, names, [column for each in relations for column in each.node.columns])
