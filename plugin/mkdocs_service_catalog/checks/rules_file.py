"""What the imports made of `catalog-rules.yaml`, at the lines that the file has now."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..diagnostics import Diagnostic, InputError, Location, finding
from ..loading import limits
from ..loading.inputs import Inputs
from ..model.platform import Catalog
from ..model.proposals import RULES_FILE
from .subject import Subject


def _file_of(catalog: Catalog) -> Path:
    return Path(os.path.normpath(catalog.file.parent / (catalog.head.rules.file or RULES_FILE)))


def unused_rules(subject: Subject) -> Iterator[Diagnostic]:
    readers: dict[Path, list[Catalog]] = {}
    for catalog in subject.platform.catalogs:
        readers.setdefault(_file_of(catalog), []).extend([catalog] if catalog.head.rules.file else [])
    for file, catalogs in ((file, each) for file, each in readers.items() if os.path.lexists(file)):
        if not catalogs:
            yield finding("unread-file", Location(file), "Only an import reads rules, and none has read these yet.")
            continue
        # Few sites have rules, and their records are slow to import.
        from ..loading.rules_file import parse_rules, unused_in

        try:
            rules = parse_rules(file, Inputs(subject.options).read(file, limits.INSIGHTS_BYTES))
        except InputError as error:
            # The catalog was made before the fault, so the site is still true.
            yield from (replace(fault, severity="warning") for fault in error.diagnostics)
            continue
        # Catalogs may share the file, and a rule that serves one of them is needed.
        first, *others = (list(unused_in(rules, catalog.head.rules.unused)) for catalog in catalogs)
        yield from (found for found in first if all(found.location in (f.location for f in each) for each in others))


def proposed_rule(subject: Subject) -> Iterator[Diagnostic]:
    proposals = [(found, each) for each in subject.platform.catalogs if (found := each.head.rules.proposal)]
    if proposals:
        proposal, catalog = max(proposals, key=lambda pair: pair[0].services)
        file = _file_of(catalog)
        place = Location(file if catalog.head.rules.file and os.path.lexists(file) else catalog.file)
        yield replace(finding("proposed-rule", place, proposal.advice(Location(file).shown)), snippet=proposal.lines)
