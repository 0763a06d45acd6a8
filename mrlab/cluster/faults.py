"""A script of faults, in words: "kill node 2 at 30 s"."""

import re
from dataclasses import dataclass
from typing import Any

from mrlab.cluster.topology import Topology
from mrlab.errors import JobError
from mrlab.errors.messages import brief

_NUMBER = r"\d{1,9}(?:\.\d+)?"
_AT = rf"(?: at (?P<time>{_NUMBER}) ?(?:s|sec|seconds?)?)?"
_WHICH = r"(?P<which>\d{1,9})"
_NODES = rf"(?P<kind>node|rack) {_WHICH}"
_TASK = rf"(?P<kind>map|reduce) {_WHICH}"
_PATTERNS = {
    "kill node 2 at 30 s": rf"(?P<verb>kill) {_NODES}{_AT}",
    "kill master at 30 s": rf"(?P<verb>kill) (?:the )?(?P<kind>master){_AT}",
    "slow node 1 by 5 at 10 s": rf"(?P<verb>slow) {_NODES}(?: by (?P<amount>{_NUMBER})x?)?{_AT}",
    "fail map 0 4 times": rf"(?P<verb>fail) {_TASK}(?: (?P<amount>\d+) times?)?",
}
_USUAL = {"kill": 0, "slow": 5, "fail": 1}
_SLOWEST = 1000


@dataclass(frozen=True)
class Fault:
    verb: str
    kind: str
    which: int
    time: float
    amount: float  # how many times slower, or how many attempts fail

    def nodes(self, topology: Topology) -> list[int]:
        every = range(topology.nodes)
        if self.kind == "rack":
            return [node for node in every if topology.rack(node) == self.which]
        return [self.which] if self.kind == "node" else []

    def __str__(self) -> str:
        words = f"{self.verb} {self.kind}"
        if self.kind != "master":
            words += f" {self.which}"
        if self.verb == "fail" and self.amount != 1:
            words += f" {self.amount:.0f} times"
        if self.verb == "slow":
            words += f" by {self.amount:.12g}"
        if self.time or self.verb == "kill":
            words += f" at {self.time:.12g} s"
        return words


def read_faults(script: Any, topology: Topology) -> tuple[Fault, ...]:
    """Read faults from a list, or from a text with commas, semicolons or line breaks.

    >>> list(map(str, read_faults("Kill node 1 at 30s; fail map 0 twice", Topology(2, 1))))
    ['kill node 1 at 30 s', 'fail map 0 2 times']
    """
    texts = script if isinstance(script, list | tuple) else [script or ""]
    phrases = (phrase for text in texts for phrase in re.split(r",(?!\d)|[;\n]", str(text)))
    return tuple(_fault(phrase, topology) for phrase in phrases if phrase.strip())


def _fault(phrase: str, topology: Topology) -> Fault:
    words = " ".join(phrase.lower().split()).replace("twice", "2 times").replace("once", "1 time")
    match = next(filter(None, (re.fullmatch(each, words) for each in _PATTERNS.values())), None)
    if match is None:
        examples = ", ".join(f'"{each}"' for each in _PATTERNS)
        raise JobError(
            f"Cannot read the fault {brief(phrase.strip())}. Write it like one of these: "
            f"{examples}."
        )
    found = match.groupdict()
    fault = Fault(
        found["verb"],
        found["kind"],
        int(found.get("which") or 0),
        float(found.get("time") or 0),
        float(found.get("amount") or _USUAL[found["verb"]]),
    )
    count = {"node": topology.nodes, "rack": topology.racks}.get(fault.kind)
    if count and fault.which >= count:
        raise JobError(f"Cannot {fault}: the {fault.kind}s are numbered 0 to {count - 1}.")
    if fault.verb == "slow" and not 1 <= fault.amount <= _SLOWEST:
        raise JobError(f"Cannot {fault}: a node can be 1 to {_SLOWEST} times slower.")
    return fault
