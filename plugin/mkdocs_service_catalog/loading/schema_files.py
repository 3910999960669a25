"""Reads the CRD schemas that the catalog names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..diagnostics import Diagnostic, InputError, finding
from ..model.kubernetes import SCHEMA_FOLDER
from ..model.platform import Service
from ..model.secrets import Masker
from . import limits
from .document import NoSuchFile
from .insights_file import Reader
from .json_document import parse_json
from .masking import masked
from .privacy import private_schema


def read_schemas(
    catalog: Path, services: Iterable[Service], read: Reader, mask: Masker
) -> tuple[dict[str, Any], list[Diagnostic]]:
    """By file name."""
    schemas: dict[str, Any] = {}
    diagnostics: list[Diagnostic] = []
    for service in services:
        for index, crd in enumerate(service.facts.crds):
            if not crd.schema_file or crd.schema_file in schemas:
                continue
            file = catalog.parent / SCHEMA_FOLDER / crd.schema_file
            try:
                schemas[crd.schema_file] = masked(
                    private_schema(parse_json(file, read(file, limits.CATALOG_BYTES)).data), mask
                )
            except NoSuchFile:
                message = f"{SCHEMA_FOLDER}/{crd.schema_file} is missing, so {crd.kind} has no field reference."
                location = service.in_catalog.at("crds", index, "schema_file")
                diagnostics.append(finding("missing-schema", location, message, service.slug))
            except InputError as error:
                diagnostics += error.diagnostics
    return schemas, diagnostics
