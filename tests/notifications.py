"""Notifications as Alertmanager writes them, made by its own `amtool`."""

import json
import re
import subprocess
from html import unescape
from pathlib import Path

DEBIAN_TEMPLATES = Path("/usr/share/prometheus/alertmanager")
LISTING = ["opsgenie.default.description", "victorops.default.state_message", "discord.default.message"]
LISTING += [f"{name}.default.message" for name in ("wechat", "pushover", "sns", "telegram", "webex")]


def _default(name, of="."):
    return f'{{{{ template "{name}" {of} }}}}'


def _list(status):
    return _default("pagerduty.default.instances", f".Alerts.{status}")


TITLE = _default("slack.default.title")
TEMPLATES = {name.partition(".")[0]: _default(name) for name in LISTING} | {
    "pagerduty": f"{TITLE}\nfiring\t{_list('Firing')}\nnum_firing\t2\nnum_resolved\t1\nresolved\t{_list('Resolved')}",
    "resolved first": f"{TITLE}\n*Resolved:*\n{_list('Resolved')}\n*Firing:*\n{_list('Firing')}",
    "grafana": TITLE
    + "".join(
        f"\n{{{{ if .Alerts.{status} }}}}**{status}**\n{{{{ end }}}}{{{{ range .Alerts.{status} }}}}\nValue: A=3, B=1\n"
        "Labels:\n{{ range .Labels.SortedPairs }} - {{ .Name }} = {{ .Value }}\n{{ end }}Annotations:\n"
        " - summary = x\nSource: https://g.example.com/alerting/grafana/u1/view?orgId=1\n"
        "Silence: https://g.example.com/alerting/silence/new?matcher=pod%3Dother\n{{ end }}"
        for status in ("Firing", "Resolved")
    ),
    "slack with bullets": TITLE
    + "{{ range .Alerts }}\n*Alert:* {{ .Annotations.summary }}\n*Status:* {{ .Status }}\n*Details:*\n"
    "{{ range .Labels.SortedPairs }} • *{{ .Name }}:* `{{ .Value }}`\n{{ end }}{{ end }}",
    "status last": "{{ range .Alerts }}{{ range .Labels.SortedPairs }}{{ .Name }}: {{ .Value }}\n{{ end }}"
    "Status: {{ .Status }}\n\n{{ end }}",
    "a line each": "{{ range .Alerts }}[{{ .Status | toUpper }}] "
    "{{ range .Labels.SortedPairs }}{{ .Name }}={{ .Value }} {{ end }}\n{{ end }}",
}
FORMS = [*TEMPLATES, "email", "one line", "quoted", "pagerduty event", "webhook", "fence", "sorted", "curled", "logged"]


def alert(status, **labels):
    return {
        "status": status,
        "labels": labels,
        "annotations": {"summary": "It keeps restarting", "node": "only-an-annotation"},
        "startsAt": "2026-02-03T04:05:06Z",
        "endsAt": "0001-01-01T00:00:00Z" if status == "firing" else "2026-02-03T04:15:06Z",
        "generatorURL": "http://prometheus.example.com/graph?g0.expr=up&job=other",
    }


CART = {"alertname": "PodCrashes", "cluster": "west", "namespace": "shop", "pod": "cart-1"}
MAIL = {"alertname": "PodCrashes", "cluster": "west", "container": "smtp", "namespace": "post", "pod": "mail-12"}
OVER = {"alertname": "PodCrashes", "cluster": "west", "app": "old", "namespace": "attic", "pod": "db-0"}
ALERTS = [alert("resolved", **OVER), alert("firing", **CART), alert("firing", **MAIL)]


def webhook(alerts):
    common = {k: v for k, v in alerts[0]["labels"].items() if all(a["labels"].get(k) == v for a in alerts)}
    return {
        "receiver": "pager",
        "status": "firing" if any(each["status"] == "firing" for each in alerts) else "resolved",
        "alerts": alerts,
        "groupLabels": {k: v for k, v in common.items() if k == "alertname"},
        "commonLabels": common,
        "commonAnnotations": {},
        "externalURL": "http://alertmanager.example.com",
        "groupKey": f'{{}}:{{alertname="{common["alertname"]}"}}' if "alertname" in common else "{}:{}",
    }


class Notifications:
    def __init__(self, amtool, folder):
        self._amtool, self._folder = amtool, folder
        # Debian keeps the default templates in files, where other builds have them inside.
        (folder / "defaults.tmpl").write_text("".join(map(Path.read_text, DEBIAN_TEMPLATES.glob("*.tmpl"))))

    def render(self, template, alerts):
        """`amtool` only reads and writes files for this."""
        data = self._folder / "data.json"
        data.write_text(json.dumps(webhook(alerts)))
        options = {"glob": self._folder / "defaults.tmpl", "data": data, "text": template}
        command = [self._amtool, "template", "render", *(f"--template.{k}={v}" for k, v in options.items())]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def text(self, form, alerts):
        sent = webhook(alerts)
        match form:
            case "email":
                body = self.render(_default("email.default.html"), alerts).partition("</head>")[2]
                return unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br[^>]*>|</td>", "\n", " ".join(body.split()))))
            case "one line":
                return self.text("wechat", alerts).replace("\n", " ")
            case "quoted":
                return "".join(f"> {line}\r\n" for line in self.text("opsgenie", alerts).splitlines())
            case "pagerduty event":
                details = {status.lower(): self.render(_list(status), alerts) for status in ("Resolved", "Firing")}
                return json.dumps({"payload": {"summary": self.render(TITLE, alerts), "custom_details": details}})
            case "webhook":
                return json.dumps(sent)
            case "fence":
                return (
                    f'ana 03:12\nit\'s "back" :-[ pod=guess?\n```json\n{json.dumps(sent, indent=2)}\n```\nbo: on it }}'
                )
            case "sorted":
                return json.dumps(sent, sort_keys=True, indent=1)
            case "curled":
                return re.sub(r'"((?:[^"\\]|\\.)*)"', r"“\1”", json.dumps(sent))
            case "logged":
                return json.dumps({"level": "info", "body": json.dumps(sent)})
        return self.render(TEMPLATES[form], alerts)
