"""Runs `helm template` on a copy of a chart, with no cluster and no plugins."""

import hashlib
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock

from ...cache import digest, digest_of_folder
from ...diagnostics import Diagnostic, InputError
from ...loading.edge import Edge
from ...model.tree import Tree
from ..manifest import Manifest, manifests_in
from . import causes
from .boundary import NotInspected
from .charts import Chart, Copier
from .clones import Clones
from .determinism import steadied
from .memo import Memo, identity_of, user_folder
from .processes import OFFLINE, Processes
from .secrecy import SEPARATOR, without_secrets
from .values import Inputs, Values, for_helm, merged, values_in

_EXACT_VERSION = re.compile(r"v?\d+\.\d+\.\d+(?:[-+_][\w.+-]+)?|(?:.*@)?sha256:\w+")
_ONE_KEY = re.compile(r"(?:[^=,\\]|\\.)+")
_LONGEST_FLAG = 100_000
"""In bytes. Linux starts no program with a much longer argument."""


@dataclass(frozen=True)
class Install:
    chart: Path
    edge: Edge
    name: str
    namespace: str
    inputs: Inputs = field(default_factory=Inputs)
    with_defaults: bool = True
    """False where the values replace the chart's own values.yaml."""


@dataclass(frozen=True)
class Rendered:
    objects: list[tuple[Manifest, Path | None]]
    """Each with its template."""
    settings: Tree
    """The chart's Chart.yaml."""
    missing: list[tuple[Tree, Values]]
    """The dependencies that are switched on and were not rendered, each with its values."""
    absent_apis: list[str] = field(default_factory=list)
    """Those that it asks the cluster about, and was rendered without."""
    values: Callable[[], Values] = dict
    """All that it was given, over its defaults."""
    remarks: list[str] = field(default_factory=list)


class Helm:
    def __init__(
        self,
        scratch: Path,
        processes: Processes,
        memo: Memo,
        notes: list[Diagnostic],
        clones: Clones,
        *,
        may_pull: bool,
    ) -> None:
        self._memo, self._notes, self._clones = memo, notes, clones
        self._scratch, self._processes, self.may_pull = scratch, processes, may_pull
        self._charts: dict[tuple[Path, bool, bool], Chart] = {}
        self._pulled: dict[str, Path] = {}
        self._locks: defaultdict[object, Lock] = defaultdict(Lock)

    def render(self, install: Install) -> Rendered:
        chart = self._copy_of(install, may_borrow=True)
        if chart.borrowed:
            # What a checkout supplies may need a library that none does.
            with suppress(NotInspected):
                return self._render(chart, install)
            chart = self._copy_of(install, may_borrow=False)
        return self._render(chart, install)

    def _render(self, chart: Chart, install: Install) -> Rendered:
        arguments, files = _arguments(install)
        key = digest(identity_of("helm"), chart.digest, *arguments, *files)
        try:
            output = self._memo.get(key, lambda: without_secrets(self._template(chart, arguments, files)))
        except NotInspected as problem:
            # Helm's own words for a faulty values file name no file of the repository.
            install.inputs.read()
            names = ", ".join(each.text("name") for each in chart.missing)
            hint = f" It depends on {names}, which the repository lacks: import with --pull-charts."
            raise NotInspected(f"{problem}{hint if names else ''}") from None
        objects = [pair for text in SEPARATOR.split(output) for pair in self._objects(text, chart)]
        absent = sorted(chart.apis.difference(install.inputs.api_versions))
        values = partial(_all_values, _defaults_of(chart), install.inputs.read)
        return Rendered(objects, chart.settings, _switched_on(chart, values), absent, values, chart.borrowed)

    def _template(self, chart: Chart, arguments: list[str], files: list[bytes]) -> str:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for number, content in enumerate(files):
            (folder / str(number)).write_bytes(content)
        nowhere = str(self._scratch / "helm")
        environment = {"HOME": nowhere, "HELM_PLUGINS": nowhere, "KUBECONFIG": nowhere, "TZ": "UTC"}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
        return self._run(["template", *arguments, str(chart.folder)], inherited | environment | OFFLINE, folder, chart)

    def pull(self, url: str, name: str, version: str) -> Path:
        """An exact version is kept between imports. A range may mean another chart tomorrow."""
        key = hashlib.sha256(f"{url.rstrip('/')} {name} {version}".encode()).hexdigest()[:32]
        kept = user_folder("charts") / f"{key}.tgz"
        with self._locks[key]:
            if key not in self._pulled:
                folder = Path(tempfile.mkdtemp(dir=self._scratch))
                if kept.is_file():
                    shutil.copyfile(kept, folder / kept.name)
                else:
                    self._download(url, name, version, folder)
                self._pulled[key] = next(folder.iterdir())
                if _EXACT_VERSION.fullmatch(version) and not kept.is_file():
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    Path(shutil.copyfile(self._pulled[key], kept.with_suffix(f".{os.getpid()}"))).replace(kept)
        return self._pulled[key]

    def _download(self, url: str, name: str, version: str, folder: Path) -> None:
        version = version.rpartition("@")[2]
        is_digest = version.startswith("sha256:")
        options = [] if is_digest or version in ("", "*", "latest") else [f"--version={version}"]
        if url.startswith("oci://"):
            options += ["--", f"{url.rstrip('/')}/{name}" + (f"@{version}" if is_digest else "")]
        else:
            options += [f"--repo={url}", "--", name]
        self._run(["pull", f"--destination={folder}", *options], dict(os.environ), self._scratch)

    def _copy_of(self, install: Install, *, may_borrow: bool) -> Chart:
        key = install.chart, install.with_defaults, may_borrow
        with self._locks[key]:
            if key not in self._charts:
                copier = Copier(self._scratch, install.edge, self.pull if self.may_pull else None, self._clones)
                chart = copier.copy(install.chart, may_borrow=may_borrow)
                self._notes += copier.notes
                if not install.with_defaults:
                    (chart.folder / "values.yaml").unlink(missing_ok=True)
                chart.digest = digest_of_folder(chart.folder)
                self._charts[key] = chart
        return self._charts[key]

    def _run(self, arguments: list[str], environment: dict[str, str], folder: Path, chart: Chart | None = None) -> str:
        program = shutil.which("helm")
        if program is None:
            raise NotInspected("Its chart needs helm on PATH, as from `conda install -c conda-forge kubernetes-helm`.")
        result = self._processes.run("helm", [program, *arguments], environment, folder)
        if result.returncode:
            action = "pull" if arguments[0] == "pull" else "render"
            cause = causes.of_helm(result.stderr, chart.says if chart else lambda _: False)
            raise NotInspected(f"helm cannot {action} its chart: {cause}")
        return result.stdout

    def _objects(self, text: str, chart: Chart) -> list[tuple[Manifest, Path | None]]:
        source = re.match(r"# Source: (.*?)/((?:templates|crds)/.*)", text)
        folder = chart.origins.get(source[1]) if source else None
        is_here = folder and not folder.is_relative_to(self._scratch) and not self._clones.edge_of(folder)
        file = folder / source[2].strip() if source and folder and is_here else None
        try:
            documents = list(manifests_in(Path("helm"), text.encode(), keep_tags=True))
        except InputError:
            raise NotInspected(f"{source[2] if source else 'Its chart'} renders to YAML that cannot be read.") from None
        return [(manifest, file) for document in documents for manifest in document.unlisted()]


def _arguments(install: Install) -> tuple[list[str], list[bytes]]:
    """With the files that they name, each by its number."""
    inputs = install.inputs
    files = [for_helm(each.content) for each in inputs.files]
    arguments = [f"--values={number}" for number in range(len(files))]
    for flag in inputs.flags:
        value = steadied(flag.value)
        if flag.kind == "set-file":
            # In `a=/etc/passwd,b`, Helm would find a file to read.
            if not _ONE_KEY.fullmatch(flag.key):
                raise NotInspected("The name of one of its file parameters is not one key.", broken=True)
            files.append(value.encode(errors="replace"))
            value = str(len(files) - 1)
        arguments.append(f"--{flag.kind}={flag.key}={value}")
    arguments += [f"--api-versions={version}" for version in inputs.api_versions]
    arguments += [f"--kube-version={inputs.kube_version}"] if inputs.kube_version else []
    arguments += ["--include-crds"] if inputs.with_crds else []
    arguments += [] if inputs.with_hooks else ["--no-hooks"]
    arguments += [] if inputs.with_tests else ["--skip-tests"]
    arguments += [f"--namespace={install.namespace or 'default'}", "--", install.name]
    if any("\0" in each or len(each.encode(errors="replace")) > _LONGEST_FLAG for each in arguments):
        raise NotInspected(f"One of its parameters holds a NUL, or passes the limit of {_LONGEST_FLAG:,} bytes.")
    return arguments, files


def _defaults_of(chart: Chart) -> bytes:
    file = chart.folder / "values.yaml"
    return file.read_bytes() if file.is_file() else b""


def _all_values(defaults: bytes, given: Callable[[], Values]) -> Values:
    return merged([values_in("values.yaml", defaults), given()])


def _switched_on(chart: Chart, read: Callable[[], Values]) -> list[tuple[Tree, Values]]:
    """Its missing dependencies, and those of its subcharts."""
    if not chart.lacks_any:
        return []
    values, found = Tree(read()), []
    for each, inner in (*((each, None) for each in chart.missing), *chart.parts):
        verdicts = [values.text(*path.strip().split(".")) for path in each.text("condition").split(",")]
        verdicts += [values.text("tags", tag) for tag in each.texts("tags")]
        if next(filter(None, verdicts), "").lower() != "false":
            own = values.at(each.text("alias") or each.text("name"))
            held: Values = own.data if own.has() else {}
            found += (
                _switched_on(inner, partial(_all_values, _defaults_of(inner), held.copy)) if inner else [(each, held)]
            )
    return found
