"""The names in a script: its variables, and advice for a name that is not known."""

import re
from collections.abc import Callable, Iterable

from mrlab.errors.messages import suggestion

BRACED = r"\$\$|\$\{(?:hiveconf:|hivevar:)?([\w.]+)\}"
BRACED_OR_BARE = BRACED + r"|\$([A-Za-z_]\w*)"


def filled(text: str, value_of: Callable[[str], str], pattern: str = BRACED_OR_BARE) -> str:
    """Replace each variable in a text with its value.

    >>> filled("${a}$b costs $$1", str.upper)
    'AB costs $1'
    """
    return re.sub(pattern, lambda m: value_of(m[m.lastindex]) if m.lastindex else "$", text)


def hint(name: str, known: Iterable[str], lead: str = "There are", none: str = "none yet") -> str:
    return suggestion(name, known) or f" {lead} {', '.join(known) or none}."


def is_number(value: str) -> bool:
    return re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", value) is not None
