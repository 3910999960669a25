import pytest

from mkdocs_service_catalog.adapters.mcp.resolved import without_resolved
from tests.adapters.mcp.test_server import asking
from tests.notifications import FORMS, TITLE, Notifications, alert

OVER = alert("resolved", alertname="DiskFull", pod="db-0")
FIRING = alert("firing", alertname="PodCrashes", pod="cart-1")


@pytest.fixture(scope="module")
def notifications(need, tmp_path_factory):
    return Notifications(need("amtool"), tmp_path_factory.mktemp("amtool"))


@pytest.mark.parametrize("form", FORMS)
def test_only_firing_alerts_are_left(notifications, form):
    for alerts in ([OVER, FIRING], [FIRING, OVER]):
        text, count = without_resolved(notifications.text(form, alerts))
        assert ("PodCrashes" in text, "cart-1" in text, count) == (True, True, 1)
        assert "DiskFull" not in text
        assert "db-0" not in text
    assert without_resolved(notifications.text(form, [OVER])) == ("", 1)
    assert without_resolved(notifications.text(form, [FIRING]))[1] == 0


def test_the_last_word_on_an_alert_counts(notifications):
    titles = [notifications.render(TITLE, [each]) for each in (OVER | {"status": "firing"}, FIRING, OVER)]
    assert without_resolved("\n".join(titles)) == (f"{titles[1]}\n", 1)


@pytest.mark.parametrize("text", ["the name could not be resolved", "db: dial failed\nresolved\n", '{"status": 500}'])
def test_other_text_stays_whole(text):
    assert without_resolved(text) == (text, 0)


def test_a_resolved_alert_chooses_no_runbook(project, notifications):
    ask = asking(project.catalog({"db": {}, "cart": {}}))
    for slug, name in (("db", "DiskFull"), ("cart", "PodCrashes")):
        project.insights(slug, {"operations": [{"scenario": f"Mend {slug}", "alerts": [name], "steps": ["ls"]}]})
    answer = ask("find_runbooks", text=notifications.text("fence", [OVER] * 200 + [FIRING]))
    assert "200 resolved alerts left out" in answer
    assert "# Mend cart" in answer
    assert "Mend db" not in answer
    assert ask("find_runbooks", text=notifications.text("opsgenie", [OVER])).startswith("Nothing is firing")
