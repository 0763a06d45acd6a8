"""The settings are all that a simulation depends on, besides the job and its blocks."""

from dataclasses import dataclass

from mrlab.cluster.costs import Costs
from mrlab.cluster.faults import Fault
from mrlab.cluster.topology import Topology
from mrlab.errors import JobError
from mrlab.errors.arguments import number_from, whole_number
from mrlab.errors.messages import brief


@dataclass(frozen=True)
class Settings:
    topology: Topology
    slots: int
    seed: int
    failure_rate: float
    faults: tuple[Fault, ...]
    backups: bool
    heartbeat: float
    timeout: float
    costs: Costs

    def __post_init__(self) -> None:
        whole_number("slots", self.slots, 1)
        number_from("slots", self.slots, 1, 64)
        whole_number("seed", self.seed, 0)
        number_from("failure_rate", self.failure_rate, 0, 1)
        number_from("heartbeat", self.heartbeat, 0.01, 10**6)
        number_from("timeout", self.timeout, self.heartbeat, 10**6)
        if not isinstance(self.backups, bool):
            raise JobError(f"backups must be True or False, not {brief(self.backups)}.")
        if not isinstance(self.costs, Costs):
            raise JobError(f"costs must be an mr.Costs, not {brief(self.costs)}.")
