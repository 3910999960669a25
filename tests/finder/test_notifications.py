"""A notification is a list of alerts, and each keeps its own labels."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from benchmarks.oncall import run_script
from tests.browser.shop import build
from tests.finder.support import reports
from tests.notifications import ALERTS, CART, FORMS, MAIL, TITLE, Notifications, alert, webhook
from tests.support import SHARED, Project

BOTH = "2 firing alerts. 1 resolved alert left out."
READ = 'import { readNotification } from "./oncall/notification.js";'


@pytest.fixture(scope="module")
def notifications(need, tmp_path_factory):
    return Notifications(need("amtool"), tmp_path_factory.mktemp("amtool"))


@pytest.fixture(scope="module")
def paste(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("notifications"), None)
    project.catalog({"cart": {"namespace": "shop"}, "mail": {"namespace": "post"}, "db": {"namespace": "attic"}})
    crash = {"scenario": "Crashes", "alerts": ["PodCrashes"], "steps": ["ls"]}
    login = {"scenario": "Login", "symptoms": "`password authentication failed for user`", "steps": ["ls"]}
    for slug in ("cart", "mail", "db"):
        project.insights(slug, {"operations": [crash, login]})
    build(project)
    return lambda *texts: reports(project.site, texts)


def read(*texts):
    return run_script(f"{READ} const output = input.map(readNotification)", texts)


@pytest.mark.parametrize("form", FORMS)
def test_each_firing_alert_has_its_own_labels(paste, notifications, form):
    two, one, none = paste(*(notifications.text(form, ALERTS[:count]) for count in (3, 2, 1)))
    assert (two["labels"], two["status"]) == ([CART, MAIL], BOTH)
    assert [matches[0]["slug"] for matches in two["alerts"]] == ["cart", "mail"]
    assert (one["labels"], none["labels"]) == ([CART], [{}])
    assert none["status"].startswith("Nothing is firing: the text has only 1 resolved alert.")


@pytest.mark.parametrize("form", ["webhook", "fence", "sorted", "opsgenie", "pagerduty", "resolved first"])
def test_a_text_that_is_cut_short_gives_no_wrong_label(notifications, form):
    text = notifications.text(form, ALERTS)
    sure = (each for each in read(*(f"{text[:end]}…" for end in range(len(text)))) if each["isSure"])
    found = [firing["labels"] for each in sure for firing in each["firing"]]
    assert MAIL in found
    assert [one for one in found if not (one.items() <= CART.items() or one.items() <= MAIL.items())] == []


def test_a_text_whose_start_is_cut_off(paste, notifications):
    text = notifications.text("opsgenie", ALERTS)
    [report] = paste(text[text.index("namespace = shop") :])
    assert report["labels"] == [{"namespace": "shop", "pod": "cart-1"}, MAIL]


def test_a_log_line_with_labels_and_a_status_is_no_notification(paste):
    line = {"status": "resolved", "pod": {"labels": {"app": "cart"}}, "msg": "password authentication failed for user"}
    [report] = paste(json.dumps(line))
    assert "quote" in report["status"]
    assert "resolved" not in report["status"]
    assert report["labels"] == [{}]


def test_titles_alone(paste, notifications):
    pods = [f"{name}-5f6d8c7b9-qq4zt" for name in ("cart", "mail")]
    history = [("firing", pods[0]), ("firing", pods[1]), ("resolved", pods[0])]
    titles = (notifications.render(TITLE, [alert(word, alertname="PodCrashes", pod=pod)]) for word, pod in history)
    fallback, channel = paste(
        notifications.render('{{ template "slack.default.fallback" . }}', ALERTS),
        "\n".join(f"Alertmanager APP 3:12 AM\n{title}" for title in titles),
    )
    assert fallback["labels"] == [{}]
    assert "The title counts 2 firing alerts" in fallback["status"]
    assert channel["labels"] == [{"pod": pods[1]}]
    assert "1 resolved alert left out" in channel["status"]


def test_common_labels_belong_to_every_alert(paste):
    [report] = paste("[FIRING:2] PodCrashes\nCommon labels:\n• namespace: shop\n\n• pod: cart-1\n\n• pod: cart-2")
    assert report["labels"] == [{"namespace": "shop", "pod": f"cart-{n}"} for n in (1, 2)]


@pytest.mark.shared_data
def test_pastes_of_another_alertmanager():
    pastes = json.loads((SHARED.parent / "cases/alertmanager-pastes/pastes.json").read_text())
    # Links do not say whether their alert is over.
    others = {"docs": [("old", "web-0", "sidecar"), ("shop", "web-1", None)], "title": [(None, None, None)]}
    for name, notification in zip(pastes, read(*pastes.values()), strict=True):
        places = [tuple(map(each["labels"].get, ("namespace", "pod", "container"))) for each in notification["firing"]]
        assert (name, places) == (name, others.get(name, [("shop", "web-1", None)]))


def test_a_status_in_passing_counts_where_each_alert_has_one(paste, notifications):
    labels = "{{ range .Labels.SortedPairs }}{{ .Name }}: {{ .Value }}\n{{ end }}\n{{ end }}"
    for lead in (":bell: {{ .Status | title }}: it restarts", "*It restarts* ({{ .Status }})", "State: {{ .Status }}"):
        [report] = paste(notifications.render(f"{{{{ range .Alerts }}}}{lead}\n{labels}", ALERTS))
        assert (lead, report["labels"], report["status"]) == (lead, [CART, MAIL], BOTH)
    # Neither a remark nor a description says that an alert is over.
    text = notifications.render(f"{{{{ range .Alerts }}}}Its host could not be resolved\n{labels}", ALERTS[1:])
    [report] = paste(f"Resolved by a restart last time\n{text}")
    assert report["labels"] == [CART, MAIL]


def test_a_pod_is_read_at_the_start_of_a_description(paste, notifications):
    each = "{{ range .Alerts }}\n*Description:* Pod {{ .Labels.namespace }}/{{ .Labels.pod }} restarts{{ end }}"
    [report] = paste(notifications.render(TITLE + each, ALERTS[1:]))
    assert report["labels"] == [{"namespace": "shop", "pod": "cart-1"}, {"namespace": "post", "pod": "mail-12"}]


@pytest.mark.parametrize(
    ("value", "is_carried"),
    [
        *((name, True) for name in ("10.0.0.1:80", "[fd00::1]:9100", "https://shop.example.com/health", "/var/lib")),
        *((name, True) for name in ("external-secrets-5f6d8c7b9-qq4zt", "i-0a1b2c3d4e5f60718", "getty@tty1.service")),
        ("pvc-0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9", True),
        ("aks-pool1-31415926-vmss00000a", True),
        ("https://probe:madeup@shop.example.com", False),
        ("https://shop.example.com/?token=madeup", False),
        ("https://hooks.example.com/T01/B02/madeup", False),
        ("Made7Up9Xq2Lp4Rw8Zk", False),
        ("0a1b2c3d4e5f60718293a4b5c6d7e8f9", False),
    ],
)
def test_a_link_carries_no_label_that_looks_secret(value, is_carried):
    script = f"""{READ} import {{ withLabels }} from "./labels.js";
      const output = withLabels("page", readNotification(input).firing[0].labels)"""
    link = run_script(script, json.dumps(webhook([alert("firing", pod="a", instance=value, api_token="madeup")])))
    assert dict(parse_qsl(urlsplit(link).query)) == {"pod": "a"} | ({"instance": value} if is_carried else {})
