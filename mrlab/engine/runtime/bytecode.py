"""Reads a function's bytecode, so that the engine can skip work that cannot matter."""

import dis
import inspect
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any


def names_in(code: CodeType) -> set[str]:
    """Return the globals and attributes that this code, and the code nested in it, name."""
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*map(names_in, nested))


def assigned_in(code: CodeType) -> set[str]:
    """Return the names that this code assigns, other than its local variables."""
    stores = "STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    names = {i.argval for i in dis.get_instructions(code) if i.opname in stores}
    return names.union(*map(assigned_in, nested))


def imported_in(code: CodeType) -> set[str]:
    """Return the modules that this code's own `import` statements may import."""
    names, module = set(), ""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            names.add(module := instruction.argval)
        elif instruction.opname == "IMPORT_FROM":
            names.add(f"{module}.{instruction.argval}")
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return names.union(*map(imported_in, nested))


def plainly_yields_pairs(function: Any) -> bool:
    """Say whether every yield is written `yield a, b`, and nothing returns a value.

    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> plainly_yields_pairs(words)
    True
    """
    code = getattr(function, "__code__", None)
    return code is not None and inspect.isgeneratorfunction(function) and _yields_pairs(code)


def ignores_key(mapper: Any) -> bool:
    """Say whether this is a plain function that never looks at its key, and has no ctx."""
    return inspect.isfunction(mapper) and _never_loads_first(mapper.__code__)


@lru_cache(maxsize=256)
def _yields_pairs(code: CodeType) -> bool:
    needs = {"YIELD_VALUE": ("BUILD_TUPLE", 2), "RETURN_VALUE": ("LOAD_CONST", None)}
    for before, instruction in pairwise(dis.get_instructions(code)):
        if instruction.opname == "RETURN_CONST" and instruction.argval is not None:
            return False
        needed = needs.get(instruction.opname)
        if needed and (instruction.is_jump_target or (before.opname, before.argval) != needed):
            return False
    return True


@lru_cache(maxsize=256)
def _never_loads_first(code: CodeType) -> bool:
    if (
        code.co_argcount != 2
        or code.co_kwonlyargcount
        or {"locals", "vars", "eval"} & set(code.co_names)
    ):
        return False
    arguments = (instruction.argval for instruction in dis.get_instructions(code))
    return not any(code.co_varnames[0] in (a if isinstance(a, tuple) else [a]) for a in arguments)
