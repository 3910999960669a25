"""`service-catalog init`"""

import argparse
import os
import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from ..diagnostics import Location
from ..folders import Refusal, change_files
from .arguments import Commands, add_command

if TYPE_CHECKING:
    from ..starter import ExistingSite

# An ApplicationSet passes over hidden folders, and Flux by default over .github/.
_OTHER_PLACES = ("service-catalog", ".service-catalog", ".github/service-catalog")


def register(commands: Commands) -> None:
    summary = "set up a catalog, a site and CI, overwriting nothing"
    examples = ("init", "init platform --source git+https://HOST/OWNER/mkdocs-service-catalog.git@TAG")
    parser = add_command(commands, "init", summary, run, *examples)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder")
    parser.add_argument(
        "--source",
        type=_source,
        metavar="REQUIREMENT",
        help="where CI installs this tool from: a git URL, or a path in the repository "
        "(default: the git URL that it was installed from)",
    )


def _source(text: str) -> str:
    from ..starter import unusable_source

    if problem := unusable_source(text.strip()):
        raise argparse.ArgumentTypeError(problem)
    return text.strip()


def run(arguments: argparse.Namespace) -> int:
    from ..importers.request import Request
    from ..importers.sources.auto.choices import choices_in
    from ..importers.sources.deployers import Placement, Reach
    from ..loading.git import repository_root
    from ..starter import Starter, installed_source

    folder = arguments.folder.resolve()
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if not existing.is_dir():
        raise Refusal(f"{Location(existing).shown} is not a folder.")
    root = repository_root(existing) or folder
    reach, can_import = Reach(root, guess=True), bool(choices_in(Request(root)).best)

    def planned(place: Path) -> tuple[Starter, Placement]:
        starter = Starter(root, place, _site_in(place), arguments.source or installed_source(), can_import=can_import)
        return starter, Placement(reach, place, starter.files, starter.foreseen, starter.pipelines)

    starter, placement = planned(folder)
    if placement.obstacles:
        places = (root / name for name in _OTHER_PLACES if not (root / name).exists())
        place = next((place for place in places if not planned(place)[1].obstacles), None)
        if place:
            command = shlex.join(["service-catalog", "init", os.path.relpath(place)])
            remedy = f"Or keep the catalog in a folder that is not deployed: {command}"
        else:
            remedy = "No folder here is safe as it is. Run init in another repository, and import this one from there."
        raise Refusal(f"{placement.explanation}\n{remedy}")
    files = placement.files
    new = {file: text.encode() for file, text in files.items() if text is not None and not os.path.lexists(file)}
    change_files(root, {Path(os.path.relpath(file, root)).as_posix(): content for file, content in new.items()})
    for file in files:
        print(f"{'Wrote' if file in new else 'Kept '} {Location(file).shown}")
    print("\nNext:")
    for step in (*placement.steps, *starter.steps):
        print("- " + textwrap.indent(step, "  ").lstrip())
    return 0


def _site_in(folder: Path) -> "ExistingSite | None":
    from ..adapters.mkdocs.config import PLUGIN, plugins_in, read_options, read_settings
    from ..starter import ExistingSite

    config = next(filter(Path.exists, (folder / "mkdocs.yml", folder / "mkdocs.yaml")), None)
    if not config:
        return None
    settings = read_settings(config, importing=False)
    plugins = list(dict(plugins_in(settings["plugins"]))) if "plugins" in settings else None
    return ExistingSite(config, read_options(config, None), plugins, PLUGIN in (plugins or ()))
