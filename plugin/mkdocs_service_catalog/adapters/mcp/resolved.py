"""Takes the alerts that are over out of a notification, so that they choose no runbook and no service."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

_JSON_TOKEN = re.compile(
    r"""["']([\w./-]{1,100})["']\s{0,9}:\s{0,99}("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[{\[])|[{}\[\]]"""
)
_MARK = re.compile(
    r"\[(?P<title>FIRING|RESOLVED)[^\]\n]{0,30}\](?=(?P<subject>[^\n\[\"]{0,400}))"
    r"|Alerts (?:Firing|Resolved):|\[\d+\] (?:Firing|Resolved)|\*\*(?:Firing|Resolved)\*\*"
    r"|\b(?:firing|resolved)\W{1,9}(?=Labels\b|Value:)"
    r"|^[^a-zA-Z\n]{0,30}(?i:(?:alerts? |status\W{1,5})?"
    r"(?:firing|resolved)(?: alerts?| instances?)?)[^a-zA-Z\n]{0,30}$",
    re.MULTILINE,
)
_PARAGRAPH = re.compile(r"^[^\w\n]*(?:$|Alert\b)", re.MULTILINE)
_LIST = re.compile(r"\balertname\W{0,3}[=:]")


@dataclass
class _Node:
    """An object or a list."""

    start: int
    is_over: bool = False
    has_labels: bool = False


def without_resolved(text: str) -> tuple[str, int]:
    """The text of the firing alerts, which is empty if there are none, and the number of the others."""
    # A chat curls the quotes, and a log line holds the JSON in a string.
    alerts = _json_alerts(text) or _json_alerts(re.sub(r'[“”]|\\"', '"', text))
    # Pods have labels too, and a log line may have a status.
    if "alertname" in text and (over := sum(is_over for _, is_over in alerts)):
        return "\n".join(alert for alert, is_over in alerts if not is_over), over
    return (text, 0) if alerts else _in_sections(text.replace("\\n", "\n"))


def _json_alerts(text: str) -> list[tuple[str, bool]]:
    """It may have chat around it and be cut short, which no JSON parser takes."""
    stack, alerts = [_Node(0)], []
    for token in _JSON_TOKEN.finditer(text):
        key, value = token[1], token[2] or token[0]
        if value in ("{", "["):
            stack[-1].has_labels |= key == "labels"
            stack.append(_Node(token.start(), is_over=key == "resolved" or stack[-1].is_over))
        elif key == "status" and value[1:-1] in ("firing", "resolved"):
            stack[-1].is_over = value[1:-1] == "resolved"
        elif not key:
            node = stack.pop()
            stack = stack or [_Node(token.end())]
            if node.has_labels:
                alerts.append((text[node.start : token.end()], node.is_over))
    return alerts + [(text[node.start :], node.is_over) for node in stack if node.has_labels][-1:]


def _in_sections(text: str) -> tuple[str, int]:
    marks = list(_MARK.finditer(text))
    starts = [_start(mark, marks[at - 1].end() if at else 0) for at, mark in enumerate(marks)]
    # A channel may hold an alert several times, and its last word counts.
    latest = {mark["subject"].strip(): mark["title"] for mark in marks if mark["title"]}
    firing, over, title = [], Counter[str](), ""
    for mark, (start, end) in zip(marks, pairwise([*starts, len(text)]), strict=True):
        section = text[start:end]
        title = mark["subject"].strip() if mark["title"] else title
        if "resolved" in (mark["title"] or mark[0]).lower():
            # A template may write the heading although nothing is under it.
            if mark["title"] or re.search(r"[=:]\W{0,4}\w", section.replace(mark[0], "", 1)):
                over[title] += len(_LIST.findall(section))
        elif latest.get(title) != "RESOLVED":
            firing.append(section)
    # A line of a log may say "resolved" too.
    if not over or not (latest or _LIST.search(text)):
        return text, 0
    # What stands before the first mark is chat or a summary, unless it is an alert whose heading was cut off.
    before = text[: starts[0]]
    firing.insert(0, before if "Labels" in before else "")
    return "".join(firing), sum(max(count, 1) for count in over.values())


def _start(mark: re.Match[str], earliest: int) -> int:
    """A heading speaks of what follows it, and a line such as `Status: resolved` of its whole paragraph."""
    if "status" not in mark[0].lower():
        return mark.start()
    found = [each.start() for each in _PARAGRAPH.finditer(mark.string, earliest, max(mark.start() - 1, earliest))]
    return found[-1] if found else mark.start() if earliest else 0
