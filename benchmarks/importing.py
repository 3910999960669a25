"""Time an import against the kustomize and helm runs that it needs, one after another."""

import shlex
import subprocess
import sys
from argparse import REMAINDER, ArgumentParser
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks.measure import Case, CommandFailed, compare
from benchmarks.options import positive
from benchmarks.tables import table
from mkdocs_service_catalog.cli import main as service_catalog
from mkdocs_service_catalog.importers.render.processes import Processes


def needed_runs(arguments: list[str], scratch: Path) -> list[str]:
    """One command for each distinct output, so that the import's repeats count against it."""
    commands: dict[str, str] = {}
    real = Processes.run

    def run(
        self: Processes, name: str, command: list[str], environment: Mapping[str, str], folder: Path | None = None
    ) -> subprocess.CompletedProcess[str]:
        result = real(self, name, command, environment, folder)
        if result.returncode == 0 and result.stdout:
            commands[result.stdout] = f"cd {shlex.quote(str(folder or scratch))} && {shlex.join(command)}"
        return result

    # The commands name files in the import's scratch folder, which must outlive it.
    with patch.object(Processes, "run", run), patch("tempfile.TemporaryDirectory", return_value=nullcontext(scratch)):
        if service_catalog(arguments):
            sys.exit("The import failed.")
    return list(commands.values())


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.importing", description=__doc__)
    parser.add_argument("--runs", type=positive, default=3, help="of each command (default: %(default)s)")
    parser.add_argument("words", nargs=REMAINDER, metavar="IMPORTER REPO ...", help="as for service-catalog import")
    arguments = parser.parse_args()
    with TemporaryDirectory() as name, TemporaryDirectory() as kept:
        catalog, script = Path(name, "service-catalog.json"), Path(kept, "runs.sh")
        words = ["import", *arguments.words, "-o", str(catalog)]
        runs = needed_runs(words, Path(kept))
        script.write_text("".join(f"{command}\n" for command in runs))
        command = [sys.executable, "-m", "mkdocs_service_catalog", *words]
        cases = [
            Case(f"{len(runs)} runs in turn", ["sh", "-e", str(script)], Path.cwd(), catalog.parent, lambda: None),
            Case("import", command, Path.cwd(), catalog.parent, lambda: catalog.unlink(missing_ok=True)),
        ]
        try:
            results = compare(cases, arguments.runs)
        except CommandFailed as failure:
            sys.exit(str(failure))
    seconds = {name: median(run.seconds for run in runs) for name, runs in results.items()}
    rows = ((name, f"{value:.2f} s", f"{value / seconds[cases[0].name]:.2f}") for name, value in seconds.items())
    print(table(("Command", "Median", "Times as long"), rows))


if __name__ == "__main__":
    main()
