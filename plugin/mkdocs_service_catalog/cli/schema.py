"""`service-catalog schema`"""

import argparse

from .arguments import Commands, add_command
from .output import print_json


def register(commands: Commands) -> None:
    examples = ("schema catalog > schemas/service-catalog.schema.json", "schema insights")
    parser = add_command(commands, "schema", "print the JSON Schema of a format, for editors", run, *examples)
    parser.add_argument("kind", choices=["catalog", "insights", "rules"], help="the format")


def run(arguments: argparse.Namespace) -> int:
    from ..model.schema import catalog_schema, insights_schema, rules_schema

    print_json({"catalog": catalog_schema, "insights": insights_schema, "rules": rules_schema}[arguments.kind]())
    return 0
