"""Why kustomize or helm failed, in words that may be published.

Both quote what they choke on, which may be a password. So only the phrases that are listed here are kept of an error,
and none of them can hold a value.
"""

import re
from collections.abc import Callable

_FILE = r"[\w@+./-]+\.(?:ya?ml|json|tpl|txt)"
_OBJECT = r"[A-Z]\w+\.v\w+\.[\w.\[\]-]+/[\w.:\[\]-]*[\w\]]"
_YAML = (
    r"(?<=yaml: )line \d+|did not find expected (?:key|node content|'-' indicator|',' or '[\]}]'|<document start>)"
    r"|could not find expected ':'|mapping values are not allowed in this context|found unexpected end of stream"
    r"|found character that cannot start any token|found a tab character|block sequence entries are not allowed"
    r"|unknown anchor|invalid map key|already defined at line \d+|control characters are not allowed"
    r"|cannot unmarshal (?:!!\w+|string|number|bool|array|object)|(?<= into )Go struct field [\w.]+ of type [\w.\[\]]+"
)
_KUSTOMIZE = re.compile(
    rf"{_YAML}|invalid Kustomization|(?<=json: )unknown field \"[A-Za-z]+\""
    rf"|missing (?:Resource metadata|kind|metadata\.name)|may not add resource with an already registered id: {_OBJECT}"
    rf"|no (?:resource )?matches (?:for Id|strategic merge patch) \"?{_OBJECT}\"?|nothing selected by {_OBJECT}"
    r"|failed to find unique target for patch|unable to parse SM or JSON patch|must specify a target for JSON patch"
    r"|(?:add|remove|replace|move|copy|test) operation does not apply|doc is missing (?:path|key)|testing value"
    r"|Unable to remove nonexistent key|does not exist; cannot merge or replace|behavior must be merge or replace"
    r"|unable to find (?:field|one of 'kustomization.yaml')|is missing for replacement source|ID conflict"
    r"|Found multiple kustomization files|kustomization.yaml is empty|cycle detected|cannot be absolute"
    r"|expected kind (?:!= )?'Component'|(?:kind|apiVersion for \w+) should be [\w./]+(?: or Component)?"
    r"|external plugins disabled|must specify --enable-helm|not a valid key name|invalid literal source"
    r"|illegally repeats the key|wrong node kind"
)
_WRONG_PATH = re.compile("must resolve to a file|must be a directory")
"""Also said on the way to any other fault, as a resource is tried as both."""
_HELM = re.compile(
    rf"{_YAML}|[\w./-]+/templates/[\w./-]*\w(?::\d+)?|(?<=at )<[$\w.]+>|nil pointer evaluating|error converting YAML"
    r"|can't evaluate field \w+|wrong type for value|wrong number of args for \w+|function \"\w+\" not defined"
    r"|no template \"[\w./-]+\"|undefined variable|unexpected (?:EOF|\{\{end\}\}|\{\{else\}\})|unclosed action"
    r"|unterminated quoted string|bad character|missing value for \w+|range can't iterate|index out of range"
    r"|index of (?:untyped )?nil|incompatible types for comparison|nested reference name|error calling (?!include)\w+"
    r"|invalid release name|chart\.metadata\.\w+ is required|library charts are not installable"
    r"|cannot load values\.yaml|type mismatch|missing in charts/ directory|not found|connection refused"
    r"|not a valid chart repository or cannot be reached|no such host|\b40[13] (?:Unauthorized|Forbidden)|certificate"
)
_SAID_BY_CHART = re.compile(r"execution error at \([^)]*\): (.*?)\s*(?:Use --debug|\Z)", re.DOTALL)


def of_kustomize(errors: str, name_of: Callable[[str], str]) -> str:
    """`name_of` gives the name in the repository of a file that the build reads, and nothing for other text."""
    text = " ".join(line for line in errors.splitlines() if not line.startswith("# Warning"))
    # The innermost of its nested errors.
    text = text.rpartition("recursed accumulation of path")[2]
    files = [name for quoted in re.findall(rf"from '({_FILE})'", text) if (name := name_of(quoted))][-1:]
    phrases = _KUSTOMIZE.findall(text) or _WRONG_PATH.findall(text)
    return _sentence([*files, *phrases], "" if phrases else "run kustomize build on the folder to see why")


def of_helm(errors: str, is_in_template: Callable[[str], bool]) -> str:
    """What a chart says with `fail` or `required` is kept where it stands in the chart word for word."""
    text = errors.partition("Error: ")[2]
    if said := _SAID_BY_CHART.search(text):
        words = " ".join(said[1].split())[:200].rstrip(".") if is_in_template(said[1]) else "it refuses its values"
        return _sentence(_HELM.findall(text[: said.start(1)])[:1], words)
    phrases = _HELM.findall(text.partition("Use --debug")[0])
    # A template is named with its line, and then again without.
    phrases = [phrase for phrase in phrases if not any(other.startswith(f"{phrase}:") for other in phrases)]
    return _sentence(phrases, "" if phrases else "run it to see why")


def _sentence(phrases: list[str], end: str) -> str:
    return ": ".join(filter(None, [*list(dict.fromkeys(phrases))[-6:], end])) + "."
