"""Records all that one environment shows of what its services run, offer and need."""

from pathlib import Path
from typing import Any

from ..caveats import caveat_record
from ..found import Environment, Found
from .needs import NeedRecorder
from .offers import offers_of
from .surroundings import Surroundings
from .variables import variable_records
from .workloads import rank, workload_of
from .written import Ledger

KEYS = ("workloads", "variables", "offers", "needs", "caveats")


class RunningRecorder:
    def __init__(self, environment: Environment, repository: Path, *, names_only: bool) -> None:
        self.around = Surroundings(environment.objects, repository)
        self._names_only = names_only
        self._offers = offers_of(environment.services.values(), self.around)
        self._needs = NeedRecorder(environment.services.values(), self.around)

    def records(self, found: Found, name: str, ledger: Ledger) -> dict[str, list[dict[str, Any]]]:
        running = [self.around.running[applied] for applied in found.applied if applied in self.around.running]
        running.sort(key=lambda each: rank(each, name))
        parts = [part for each in running for part in each.parts]
        workloads = [workload_of(each, self.around) for each in parts]
        for each, record in zip(parts, workloads, strict=True):
            ledger.note_workload(each, record)
        return {
            "workloads": [each for each in workloads if each.keys() - {"namespace", "from_values", "read_from"}],
            "variables": variable_records(
                running, self.around, self._needs.crowded, ledger, names_only=self._names_only
            ),
            "offers": sorted(self._offers[found], key=str),
            "needs": self._needs.records(found, ledger.tracer),
            "caveats": [caveat_record(text) for text in (*found.caveats, *self._needs.caveats(found))]
            + [{"text": text, "refused": True} for text in found.refusals],
        }
