"""From a script to sqlglot's trees. sqlglot takes much that we cannot run, so all is checked."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, NoReturn

from sqlglot import exp
from sqlglot.dialects.hive import Hive
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.hive import HiveParser
from sqlglot.tokenizer_core import TokenType

from mrlab.errors import QueryError, blaming
from mrlab.errors.messages import suggestion
from mrlab.hive.alter_parsing import parse_alteration
from mrlab.hive.functions.syntax import parse_extract
from mrlab.hive.query_syntax import QueryParser
from mrlab.hive.strictness import refuse_lax
from mrlab.relational import types as t
from mrlab.relational.names import BRACED, filled, is_number
from mrlab.relational.types import Type

_PIECES = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|(?P<remark>--[^\n]*|/\*(?!\+).*?\*/)|(?P<end>;)|(?P<open>['"`])""",
    re.DOTALL,
)
_NAME = r"`?\w+`?"
_TABLE = rf"(?P<table>{_NAME}(?:\.{_NAME})?)"
_LIKE = r"""(?:\s+(?:like\s+)?['"](?P<like>[\w*|]*)['"])?"""
SET = r"set\s+(?:(?P<space>hivevar|hiveconf):)?(?P<name>\w[\w.-]*)\s*(?:=\s*(?P<value>.*))?"
# sqlglot hands these back as bare text, or reads only some of their forms.
_COMMANDS = {
    "SHOW DATABASES": rf"show\s+(?:databases|schemas){_LIKE}",
    "SHOW TABLES": rf"show\s+tables(?:\s+(?:in|from)\s+(?P<database>{_NAME}))?{_LIKE}",
    "SHOW VIEWS": rf"show\s+views(?:\s+(?:in|from)\s+(?P<database>{_NAME}))?{_LIKE}",
    "SHOW PARTITIONS": rf"show\s+partitions\s+{_TABLE}(?:\s+(?P<which>partition\s*\(.*\)))?",
    "SHOW COLUMNS": rf"show\s+columns\s+(?:in|from)\s+{_TABLE}",
    "SHOW TBLPROPERTIES": rf"show\s+tblproperties\s+{_TABLE}",
    "SHOW FUNCTIONS": r"show\s+functions",
    "DESCRIBE": rf"desc(?:ribe)?\s+(?P<more>(?:extended|formatted)\s+)?{_TABLE}",
    "USE": rf"use\s+(?P<database>{_NAME})",
    "SET": SET,
    "ADD FILE": r"add\s+files?\s+(?P<paths>.+)",
    "ADD JAR": r"add\s+jars?\s+.+",
    "DELETE FILE": r"delete\s+files?\s+(?P<paths>.+)",
    "LIST FILES": r"list\s+files?",
    "MSCK": rf"msck\s+repair\s+table\s+{_TABLE}",
    "ANALYZE": rf"analyze\s+table\s+{_TABLE}\s+(?:partition\s*\([^()]*\)\s*)?compute\s+statistics"
    r"(?:\s+noscan|\s+for\s+columns(?:\s+\w+(?:\s*,\s*\w+)*)?)?",
}
_USAGE = {
    "SHOW": "SHOW DATABASES, SHOW TABLES [IN database] [LIKE 'a*'], SHOW VIEWS, SHOW PARTITIONS "
    "table, SHOW COLUMNS IN table, SHOW TBLPROPERTIES table or SHOW FUNCTIONS",
    "DESCRIBE": "DESCRIBE [FORMATTED] table",
    "DESC": "DESCRIBE [FORMATTED] table",
    "USE": "USE database",
    "SET": "SET name=value",
    "ADD": "ADD FILE path",
    "MSCK": "MSCK REPAIR TABLE table",
    "ANALYZE": "ANALYZE TABLE table COMPUTE STATISTICS",
}
_STARTS = ["SELECT", "WITH", "FROM", "CREATE", "DROP", "INSERT", "LOAD", "EXPLAIN", "ALTER"]
_STARTS += ["TRUNCATE", *_USAGE]
_REWRITE = "Use INSERT OVERWRITE to write the table again, with the rows that you want."
_ABSENT = {
    **dict.fromkeys(("UPDATE", "DELETE", "MERGE"), _REWRITE),
    **dict.fromkeys(("DFS", "!"), "A script cannot run commands. In a notebook, use %hdfs."),
    **dict.fromkeys(("EXPORT", "IMPORT"), "Use INSERT OVERWRITE DIRECTORY and LOAD DATA."),
    "SOURCE": "Run the other script first.",
}
_OTHER_FORMS = (
    r"(?i)(show\s+(create\s+table|index\w*|locks|roles)"
    r"|desc\w*\s+(function|database)|add\s+archive)\b"
)
_PLACES = exp.LocationProperty, exp.Directory
_KEYWORDS = """
SELECT FROM WHERE GROUP ORDER HAVING LIMIT JOIN LEFT RIGHT FULL OUTER INNER UNION DISTINCT LATERAL
VIEW TABLE DATABASE EXTERNAL EXISTS PARTITION PARTITIONED CLUSTERED SORTED BUCKET BUCKETS ROW
FORMAT DELIMITED FIELDS TERMINATED COLLECTION ITEMS KEYS LINES STORED TEXTFILE LOCATION OVERWRITE
INTO VALUES LOCAL INPATH DATA TABLESAMPLE TBLPROPERTIES BETWEEN LIKE CASE WHEN THEN ELSE DESC NULL
ARRAY MAP STRUCT INT TINYINT SMALLINT BIGINT FLOAT DOUBLE BOOLEAN STRING BINARY TIMESTAMP DATE AND
NOT
""".split()  # noqa: SIM905

# What sqlglot calls a clause: its words, and what to do instead.
_CLAUSES = {
    "method": ("NATURAL", "Write ON a.key = b.key."),
    "percent": ("PERCENT", "Write TABLESAMPLE (BUCKET 1 OUT OF 10 ON column)."),
    "size": ("ROWS", "Use LIMIT, or TABLESAMPLE (BUCKET 1 OUT OF 10 ON column)."),
    "sample": ("TABLESAMPLE", "Write FROM table TABLESAMPLE (...) alias."),
    "with_": ("WITH", "Put it before SELECT."),
}


class _Parser(QueryParser):
    """This parser leaves calls as they are written, and never falls back to a bare command."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    ARRAY_CONSTRUCTORS: ClassVar[dict[str, Any]] = {}  # or array(1, 2)[0] would be a new array
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {
        "CAST": HiveParser.FUNCTION_PARSERS["CAST"],
        "EXTRACT": parse_extract,
    }

    def _parse_as_command(self, *args: Any, **options: Any) -> Any:
        self.raise_error("This is not expected here")

    def _parse_statement(self) -> Any:
        if self._index == 0 and self._curr and self._curr.text.upper() in ("ALTER", "TRUNCATE"):
            return parse_alteration(self)
        return super()._parse_statement()

    def _parse_between(self, this: Any) -> Any:
        """Insist on the AND, which sqlglot lets a query leave out."""
        low = self._parse_bitwise()
        if not self._match_text_seq("AND"):
            self.raise_error("Expected AND")
        return self.expression(exp.Between(this=this, low=low, high=self._parse_bitwise()))

    def _parse_types(self, check_func: bool = False, *args: Any, **options: Any) -> Any:
        """Take `struct(...)` or `int(...)` in an expression for a call at once.

        sqlglot would try it as a type first, and so read each level of nested calls twice.
        """
        if check_func and self._next and self._next.token_type == TokenType.L_PAREN:
            return None
        # Not Hive's own method, which would turn CHAR(3) and VARCHAR(3) into STRING.
        return super(HiveParser, self)._parse_types(check_func, *args, **options)


class Command(NamedTuple):
    name: str
    parts: dict[str, Any]


class Explain(NamedTuple):
    tree: Any


def statements(script: str) -> Iterator[tuple[int, Any]]:
    """Yield each statement with its offset, as a tree, a Command or an Explain."""
    for offset, text in bare_statements(script):
        with blaming(offset):
            yield offset, _statement(text, offset)


def bare_statements(script: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each statement, with spaces in place of comments."""
    bare, ends = list(script), []
    for piece in _PIECES.finditer(script):
        if piece["open"]:
            raise QueryError(f"This {piece[0]} is never closed.", piece.start())
        if piece["remark"]:
            bare[piece.start() : piece.end()] = re.sub(r"[^\n]", " ", piece[0])
        if piece["end"]:
            ends.append(piece.start())
    for start, end in zip([0, *(end + 1 for end in ends)], [*ends, len(script)], strict=True):
        if text := "".join(bare[start:end]).lstrip():
            yield end - len(text), text.rstrip()


def _statement(text: str, offset: int) -> Any:
    for name, pattern in _COMMANDS.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            return Command(name, match.groupdict())
    word = re.split(r"\W", text)[0].upper() or text[0]
    if form := re.match(_OTHER_FORMS, text):
        raise QueryError(f"{' '.join(form[0].upper().split())} is not supported.")
    if word in _USAGE:
        raise QueryError(f"Write {_USAGE[word]}, and end each statement with a semicolon.")
    if word == "EXPLAIN" and (rest := text[len(word) :].lstrip()):
        if re.match(r"(?i)(extended|formatted|dependency)\b", rest):
            raise QueryError("EXPLAIN has no options here. Write EXPLAIN SELECT ...")
        return Explain(_statement(rest, offset + len(text) - len(rest)))
    if word not in _STARTS and not text.startswith("("):
        hint = f" {_ABSENT[word]}" if word in _ABSENT else suggestion(word, _STARTS)
        known = f" Statements begin with {', '.join(_STARTS)}."
        raise QueryError(f"There is no statement {word} here.{hint or known}")
    return _tree(text, offset)


def _tree(text: str, offset: int) -> Any:
    dialect = Hive()
    try:
        refuse_lax(tokens := dialect.tokenize(text), offset)
        [tree] = _Parser(dialect=dialect).parse(tokens, text)
    except ParseError as error:
        if str(error).startswith("Maximum recursion"):
            raise RecursionError from None
        raise _syntax_error(text, offset, error.errors[0] if error.errors else {}) from None
    except TokenError as error:
        raise QueryError(f"Cannot read this: {error.__cause__ or error}") from None
    assert tree is not None
    for node in tree.walk():
        if "start" in node.meta:
            node.meta["start"] += offset
    for hint in tree.find_all(exp.Hint):
        for node in hint.walk():
            node.meta.pop("start", None)  # counted from the comment's start, not the script's
    tree.meta.update(text=text, offset=offset)
    return tree


def fill_in(tree: Any, value_of: Callable[[str], str]) -> None:
    """Fill in each `${name}`. This comes after parsing, so that a value is only ever a value."""
    for script in tree.find_all(exp.QueryTransform):
        _refuse_values_as_code(script.args["command_script"])
    for node in list(tree.find_all(exp.Literal, exp.Parameter)):
        is_path = node.arg_key == "inpath" or isinstance(node.parent, _PLACES)
        with errors_at(node):
            if isinstance(node, exp.Parameter):
                value = value_of(re.findall(r"[\w.]+", node.sql("hive"))[-1])
                literal = exp.Literal.number if is_number(value) else exp.Literal.string
                node.replace(literal(value))
            elif node.is_string and "$" in node.name and not is_path:
                node.set("this", filled(node.name, value_of, BRACED))


def _refuse_values_as_code(command: Any) -> None:
    """A value may be an argument of a command, but not its program or the code after -c or -e."""
    words = [word.name for word in command.expressions]
    for before, word in pairwise(["-c", *words]):
        if re.fullmatch(r"-[a-z]*[ce]", before) and "${" in word.replace("$$", ""):
            refuse(
                command,
                "A variable from Python is only a value, so it cannot be run as a statement. SET "
                "the variable in the script.",
            )


def partition_clause(text: str) -> Any:
    """Parse the PARTITION (...) that ends a command."""
    return _tree(f"TRUNCATE t {text}", 0).args["partition"]


def _syntax_error(text: str, offset: int, details: dict[str, Any]) -> QueryError:
    """Explain a syntax error. A mistyped keyword passes for a name, and fails a word later."""
    found, before = details.get("highlight") or "", details.get("start_context") or ""
    context = before + found + (details.get("end_context") or "")
    at = max(0, text.find(context)) + len(before)
    nearby = re.finditer(r"(?<![\w'.`])[A-Za-z]{3,}(?![\w'.(`])", text[: at + len(found) + 12])
    for word in sorted(nearby, key=lambda word: abs(word.start() - at))[:4]:
        if word[0].upper() not in _KEYWORDS and (hint := suggestion(word[0], _KEYWORDS, 0.74)):
            return QueryError(f"{word[0]} is not expected here.{hint}", offset + word.start())
    wanted = re.match(r"Expect(?:ing|ed) ([^<]*?)( but got.*)?$", details.get("description") or "")
    if wanted:
        hint = f"It needs {wanted[1]}."
    elif found.upper() in _STARTS[:1] + _STARTS[3:]:
        hint = "End each statement with a semicolon."
    else:
        hint = "Is a comma, a keyword or a value missing here?"
    return QueryError(f"Cannot read the statement at {found}. {hint}", offset + at)


def offset_of(node: Any, words: str = "") -> int | None:
    """Find a node in the script by its first name or literal, or by the `words` near that."""
    start = node
    own: int | None = None
    while node is not None and own is None:
        own = min((n.meta["start"] for n in node.walk() if "start" in n.meta), default=None)
        node = node.parent
    if not words or own is None or "text" not in (root := start.root().meta):
        return own
    found = re.finditer(rf"\b{re.escape(words.split()[0])}\b", root["text"], re.IGNORECASE)
    places: list[int] = [match.start() + root["offset"] for match in found]
    return min(places, key=lambda at: own - at if at <= own else at - own + 20, default=own)


def errors_at(node: Any) -> AbstractContextManager[None]:
    return blaming(offset_of(node))


def refuse(node: Any, problem: str, words: str = "") -> NoReturn:
    raise QueryError(problem, offset_of(node, words))


def only(node: Any, *known: str) -> None:
    """Refuse any other clause of the node, so that none is ever ignored."""
    for name, value in node.args.items():
        if value and name not in known:
            spelled = name.upper().strip("_").replace("_", " ")
            words, instead = _CLAUSES.get(name, (spelled, "Leave it out."))
            part = value[0] if isinstance(value, list) else value
            problem = f"{words} is not supported here. {instead}"
            refuse(part if isinstance(part, exp.Expr) else node, problem, words)


def items_in(node: Any, clause: str) -> list[Any]:
    return node.args[clause].expressions if node.args.get(clause) else []


def target_of(statement: Any) -> Any:
    """Return the name after CREATE or INSERT, without any list of columns."""
    return statement.this.this if isinstance(statement.this, exp.Schema) else statement.this


def type_of(node: Any) -> Type:
    name = node.this.name.lower().replace("text", "string").replace("varbinary", "binary")
    name = {"timestamptz": "timestamp", "timestampntz": "timestamp"}.get(name, name)
    if name == "struct" and all(isinstance(part, exp.ColumnDef) for part in node.expressions):
        fields = {part.name.lower(): type_of(part.kind) for part in node.expressions}
        if 0 < len(fields) == len(node.expressions):
            return t.struct_of(fields)
    parts = [type_of(part) for part in node.expressions if isinstance(part, exp.DataType)]
    if (name, len(parts)) in (("array", 1), ("map", 2)) and not (name == "map" and parts[0].parts):
        return Type(name, tuple(parts))
    if name in t.PRIMITIVES and not node.expressions:
        return t.PRIMITIVES[name]
    if name in t.SIZED:
        with errors_at(node):
            sizes = [whole_number_in(size.this, "A size", 0, 65_535) for size in node.expressions]
            return t.sized(name, sizes)
    advice = f"There are {', '.join([*t.PRIMITIVES, *t.SIZED]).upper()}."
    if name in ("array", "map", "struct"):
        advice = "Write ARRAY<INT>, MAP<STRING,INT> or STRUCT<a:INT,b:STRING>."
    refuse(node, f"The type {node.sql('hive')} is not supported. {advice}", name)


def whole_number_in(node: Any, what: str, least: int, most: int) -> int:
    text = node.name if isinstance(node, exp.Literal) else ""
    if not (text.isdecimal() and len(text) < 20 and least <= int(text) <= most):
        refuse(node, f"{what} must be a whole number from {least} to {most:,}.")
    return int(text)
