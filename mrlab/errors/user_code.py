"""Tells the user's own code from that of libraries."""

import re
import sys
import sysconfig

_LIBRARIES = tuple(sysconfig.get_paths()[name] for name in ("stdlib", "purelib", "platlib"))


def is_users_file(path: str) -> bool:
    return not (
        path.startswith(_LIBRARIES)
        or re.search(r"(site|dist)-packages|(mrlab|pyspark|py4j.*)\.zip", path)
    )


def is_users_module(name: str | None) -> bool:
    """Say whether a module is a notebook's or a project's, and not a library's."""
    if str(name).partition(".")[0] in ("mrlab", *sys.stdlib_module_names):
        return False
    path = getattr(sys.modules.get(str(name)), "__file__", None)
    return name == "__main__" or path is None or is_users_file(path)
