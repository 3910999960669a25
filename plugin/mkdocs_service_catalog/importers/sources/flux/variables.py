"""Flux's post-build substitution, for what Git shows of the variables."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ....diagnostics import Suggester
from ...imported import Origin
from ...manifest import Manifest

_NESTED = r"(?:[^{}\n]|\{" * 4 + r"[^{}\n]*+" + r"\})*+" * 4
_VARIABLE = re.compile(rf"\$\$|\$\{{(?P<length>#)?(?P<name>[A-Za-z_]\w*)(?P<operation>{_NESTED})\}}", re.ASCII)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_DEFAULT = re.compile(r":?[-=]")
_CASES: dict[str, Callable[[str], str]] = {
    "^^": str.upper,
    ",,": str.lower,
    "^": lambda v: v[:1].upper() + v[1:],
    ",": lambda v: v[:1].lower() + v[1:],
}


@dataclass
class Variables:
    values: dict[str, str] = field(default_factory=dict)
    secret: set[str] = field(default_factory=set)
    """Names whose values come from a Secret."""
    incomplete: bool = False
    """A source is not in Git, so any other name may be set too."""
    always: bool = False
    keeps_unset: bool = True
    """Flux refuses a variable that nothing sets, so to leave it empty would show what no cluster gets."""
    refusals: list[str] = field(default_factory=list)
    assumed: set[str] = field(default_factory=set)
    """Names that took their default, although a source that is not in Git may set them."""

    @classmethod
    def of(cls, kustomization: Manifest, objects: Mapping[Origin, Manifest]) -> "Variables":
        post_build = kustomization.spec.at("postBuild")
        variables = cls(always=post_build.text("substituteStrategy") == "Always")
        for reference in post_build.each("substituteFrom"):
            source = objects.get(kustomization.reference(reference))
            if source is None:
                variables.incomplete = True
            elif source.is_secret:
                variables.secret.update(source.mapping("data"), source.mapping("stringData"))
            else:
                variables._set(source.mapping("data"))
        variables._set(post_build.mapping("substitute"))
        return variables

    def _set(self, values: dict[str, str]) -> None:
        self.values.update({name: value.replace("\n", "") for name, value in values.items()})
        self.secret.difference_update(values)
        self.refusals += [
            f'Flux refuses the variable "{name}", as a name takes only letters, digits and "_". Rename it.'
            for name in values
            if not _NAME.fullmatch(name)
        ]

    @property
    def apply(self) -> bool:
        return bool(self.values or self.secret or self.incomplete or self.always)

    def substitute(self, text: str, used: dict[str, str]) -> str:
        """Notes in `used` each variable whose value is known. One that is not stays as `${NAME}`."""

        def replace(match: re.Match[str]) -> str:
            name, operation = match["name"], match["operation"]
            if name is None:
                return "$"
            default = _DEFAULT.match(operation)
            if operation and operation[0] not in ":-=^,/#%+?":
                self.refusals.append(
                    f"Flux refuses ${{{name}{operation[0]}…}} as a bad substitution. Write $$ for its $."
                )
                if self.keeps_unset:
                    return match[0]
            is_set = name in self.values or name in self.secret or self.incomplete or default
            if not is_set:
                self.refusals.append(
                    f"Nothing sets the variable {name}. Flux refuses that from kustomize-controller 1.9 on, and "
                    f"before that left it empty.{Suggester(self.values)(name)}"
                )
                if self.keeps_unset:
                    return f"${{{name}}}"
            is_unknown = name not in self.values and self.incomplete
            if name in self.secret or (is_unknown and not default):
                return f"${{{name}}}"
            if is_unknown:
                self.assumed.add(name)
            value = self.values.get(name, "")
            if default and not value:
                value = self.substitute(operation[default.end() :], used)
            if not is_unknown and (name in self.values or default):
                used.setdefault(name, _unquoted(value) if name not in self.values else value)
            if match["length"] or default:
                return str(len(value)) if match["length"] else value
            return _operate(value, self.substitute(operation, used))

        return _VARIABLE.sub(replace, text)


def _unquoted(default: str) -> str:
    """A default is written inside YAML, whose quotes are no part of it."""
    return re.sub(r"""^\\?(["'])(.*?)\\?\1$""", r"\2", default)


def _operate(value: str, operation: str) -> str:
    """Bash's string operations, as far as Flux has them."""
    if operation in _CASES:
        return _CASES[operation](value)
    if span := re.fullmatch(r":(\d{1,9})(?::(\d{1,9}))?", operation):
        return value[int(span[1]) :][: int(span[2]) if span[2] else None]
    if swap := re.fullmatch(r"/([/#%]?)([^/]+)(?:/(.*))?", operation):
        where, old, new = swap[1], swap[2], swap[3] or ""
        pattern = {"#": "^{}", "%": "{}$"}.get(where, "{}").format(re.escape(old))
        return re.sub(pattern, lambda _: new, value, count=0 if where == "/" else 1)
    if trim := re.fullmatch(r"(##?|%%?)(.*)", operation):
        sizes = range(len(value) + 1)
        for size in reversed(sizes) if len(trim[1]) == 2 else sizes:
            cut = len(value) - size
            gone, rest = (value[:size], value[size:]) if trim[1][0] == "#" else (value[cut:], value[:cut])
            if fnmatchcase(gone, trim[2]):
                return rest
    return value
