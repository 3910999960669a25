"""Fills in Go templates with Sprig's functions. Helm has both, so it does all but the plainest."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...loading.edge import Edge
from ...model.fields import Unquoted
from ...model.tree import Tree
from .boundary import NotInspected
from .helm import Helm, Install
from .values import Inputs, ValuesFile

Job = tuple[str, dict[str, Any]]
"""A template, and its data."""

_FIELD = re.compile(r"""\{\{\s*(?:(?P<a>(?:\.\w+)+)|index\s+(?P<b>(?:\.\w+)+)\s+(?P<key>\d+|"[^"\\]*"))\s*\}\}""")
_ACTION = re.compile(r"\{\{.*?\}\}", re.DOTALL)
_CHAIN = re.compile(r""""(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w.$)])(?P<start>\$\w*)?(?P<fields>(?:\.[A-Za-z_]\w*){2,})""")
_OWN_FUNCTION = re.compile(
    r""""(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w.$])(?:(?P<plain>normalize|bool)|slugify(?: +(?P<size>\d+))?"""
    r"""(?: +(?P<smart>true|false))?)\b"""
)
_MAIN = """\
{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "bool" }}{{ has (toString . | lower) (list "true" "t" "1") }}{{ end }}
kind: Filled
texts:
{{- range .Values.jobs }}
  - {{ include (printf "filled/templates/_%s.tpl" .text) (index $.Values.data (int .data)) | toJson }}
{{- end }}
"""
_SLUGIFY = """\
{{- define "NAME" }}{{ $all := regexReplaceAll "[^a-z0-9]+" (lower .) "-" | trimAll "-" }}
{{- $words := and SMART (gt (len $all) SIZE) (regexFind "^.{1,SIZE}-" $all) }}
{{- $words | default (trunc SIZE $all) | trimAll "-" }}{{ end }}
"""


class Templating:
    def __init__(self, scratch: Path, helm: Helm) -> None:
        self._scratch, self._helm = scratch, helm

    def fill(self, jobs: Sequence[Job], *, may_lack_parents: bool = False) -> list[str]:
        """`may_lack_parents` lets `.a.b` be empty where there is no `a`, as Go does by default and Helm does not."""
        plain = [_plainly(*job) for job in jobs]
        hard = [job for job, text in zip(jobs, plain, strict=True) if text is None]
        if may_lack_parents:
            hard = [(_ACTION.sub(lambda action: _CHAIN.sub(_stepwise, action[0]), text), data) for text, data in hard]
        filled = iter(self.by_helm(hard) if hard else ())
        return [next(filled) if text is None else text for text in plain]

    def allowed_by(self, versions: str, tags: list[str]) -> list[str]:
        """Flux and Argo CD read a range of versions with the library that Helm has."""
        text = "{{ range .tags }}{{ if semverCompare $.versions . }}{{ . }} {{ end }}{{ end }}"
        return self.by_helm([(text, {"versions": versions, "tags": tags})])[0].split() if tags else []

    def by_helm(self, jobs: Sequence[Job]) -> list[str]:
        """A key that the data lacks gives `<no value>`."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        texts = {text: str(number) for number, text in enumerate(dict.fromkeys(text for text, _ in jobs))}
        data = {id(each): each for _, each in jobs}
        numbers = {key: str(number) for number, key in enumerate(data)}
        helpers: dict[str, str] = {}
        files = {f"_{number}.tpl": _for_helm(text, helpers) for text, number in texts.items()}
        (folder / "templates").mkdir()
        (folder / "Chart.yaml").write_text("{apiVersion: v2, name: filled, version: 1.0.0}")
        for name, text in (files | {"main.yaml": _MAIN, "_helpers.tpl": "".join(helpers.values())}).items():
            (folder / "templates" / name).write_text(text, "utf-8", "replace")
        listed = [{"text": texts[text], "data": numbers[id(each)]} for text, each in jobs]
        values = ValuesFile.inline({"jobs": listed, "data": list(data.values())})
        install = Install(folder, Edge(folder), "filled", "", Inputs((values,)))
        try:
            filled = self._helm.render(install).objects[0][0]
        except NotInspected as problem:
            cause = re.sub(r"\S*filled/templates/\S*", "", str(problem))
            cause = cause.replace("helm cannot render its chart:", "Its template fails:")
            raise NotInspected(" ".join(cause.replace("Its chart", "Its template").split())) from None
        return [each.text() for each in filled.each("texts")]


def _stepwise(chain: re.Match[str]) -> str:
    """`.a.b.c` as `((.a).b).c`."""
    if not chain["fields"]:
        return chain[0]
    fields = chain["fields"].split(".")[1:]
    return f"{'(' * (len(fields) - 1)}{chain['start'] or ''}.{').'.join(fields)}"


def _plainly(text: str, data: dict[str, Any]) -> str | None:
    if "{{" in _FIELD.sub("", text):
        return None
    values = [_value_of(field, data) for field in _FIELD.finditer(text)]
    # Go has its own way to print anything else.
    if not all(
        isinstance(v, str) and (not isinstance(v, Unquoted) or re.fullmatch(r"true|false|0|[1-9]\d{0,5}", v))
        for v in values
    ):
        return None
    each = iter(values)
    return _FIELD.sub(lambda _: str(next(each)), text)


def _value_of(field: re.Match[str], data: dict[str, Any]) -> Any:
    found, key = Tree(data).at(*(field["a"] or field["b"]).split(".")[1:]), field["key"]
    if key and key.isdigit():
        return next((item.data for item in found.each()[int(key) :]), None)
    return found.get(key.strip('"')) if key else found.data


def _for_helm(text: str, helpers: dict[str, str]) -> str:
    """Argo CD and the Flux operator add a few functions. An `include` can stand wherever one of those does."""

    def call(found: re.Match[str]) -> str:
        if found[0][0] in '"`':
            return found[0]
        size, smart = found["size"] or "50", found["smart"] or "true"
        name = found["plain"] or f"slugify-{size}-{smart}"
        if not found["plain"]:
            helpers[name] = _SLUGIFY.replace("NAME", name).replace("SIZE", size).replace("SMART", smart)
        return f'include "{name}"'

    return _ACTION.sub(lambda action: _OWN_FUNCTION.sub(call, action[0]), text)
