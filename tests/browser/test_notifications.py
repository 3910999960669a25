"""A notification is a list of alerts. Each keeps its own labels, and nothing else that was pasted leaves the box."""

import json
import re
from functools import cache
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.shop import build
from tests.notifications import FORMS, TITLE, Notifications, alert, webhook
from tests.support import ROOT, SHARED, Project

pytestmark = pytest.mark.browser

CART = {"alertname": "PodCrashes", "cluster": "west", "namespace": "shop", "pod": "cart-1"}
MAIL = {"alertname": "PodCrashes", "cluster": "west", "container": "smtp", "namespace": "post", "pod": "mail-12"}
OVER = {"alertname": "PodCrashes", "cluster": "west", "app": "old", "namespace": "attic", "pod": "db-0"}
ALERTS = [alert("resolved", **OVER), alert("firing", **CART), alert("firing", **MAIL)]
STEPS = [
    "kubectl -n <namespace> logs <pod>",
    "kubectl -n <namespace> delete pod <pod>",
    "kubectl -n <namespace> rollout restart deployment/<deployment>",
    "POD_NAME=<pod>",
    "kubectl delete pod $POD_NAME",
    "redis-cli <queue>",
]
SECRETS = ["madeup-horse", "Made7Up9Xq2Lp4Rw8Zk", "madeupword", "madeup battery"]
LOG = (
    f'cart-1 password authentication failed for user "till" password={SECRETS[0]} trace {SECRETS[1]} '
    f'postgres://till:{SECRETS[2]}@db/shop {{"api_key": "{SECRETS[3]}"}}'
)
STARTS = [("oncall/", ()), ("oncall/", ("navigation.instant",)), ("incident-pack.html", ()), ("file", ())]


@pytest.fixture(scope="module")
def notifications(need, tmp_path_factory):
    return Notifications(need("amtool"), tmp_path_factory.mktemp("amtool"))


@pytest.fixture(scope="module")
def sites(serve, tmp_path_factory):
    @cache
    def site(*features):
        project = Project(tmp_path_factory.mktemp("notifications"), None)
        url = serve(project.site)
        project.catalog({"cart": {"namespace": "shop"}, "mail": {"namespace": "post"}, "db": {"namespace": "attic"}})
        for slug in ("cart", "mail", "db"):
            crash = {"scenario": "Crashes", "alerts": ["PodCrashes"], "steps": STEPS}
            login = {"scenario": "Login", "symptoms": "`password authentication failed for user`", "steps": STEPS[:2]}
            project.insights(slug, {"operations": [crash, login]})
        theme = {"name": "material", "font": False, "features": ["search.highlight", *features]}
        project.configure(site_url=url, theme=theme)
        (project.folder / "docs/index.md").unlink()
        build(project)
        return url, project.site

    return site


@pytest.fixture
def visit(page, sites):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def go(path, features=()):
        url, folder = sites(*features)
        page.goto((folder / "incident-pack.html").as_uri() if path == "file" else url + path)

    yield go
    assert page.errors == page.outside == []


def paste(page, text):
    script = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')) }"
    page.locator("#lookup-text").evaluate(script, text)


def carried(page):
    """The different sets of labels in the links of the results, in their order."""
    links = page.locator("#lookup-results a").evaluate_all("links => links.map(a => a.getAttribute('href'))")
    queries = dict.fromkeys(urlsplit(link).query for link in links)
    return [dict(parse_qsl(query)) for query in queries]


def status(page):
    return page.locator("#lookup-results > [role=status]").inner_text()


def runbook(page, slug, name="crashes"):
    return page.locator(f".sc-runbooks[data-slug={slug}] .sc-runbook:has(> h3[id$={name}])")


def commands(section):
    return section.locator(".sc-command code")


def follow(page, number=0):
    page.locator("#lookup-results .sc-results").nth(number).locator("a").first.click()


def test_every_form_gives_each_firing_alert_its_own_labels(page, visit, notifications):
    visit("oncall/")
    for form in FORMS:
        paste(page, notifications.text(form, ALERTS))
        expected = (form, [CART, MAIL], "2 firing alerts. 1 resolved alert left out.")
        assert (form, carried(page), status(page)) == expected
        firsts = page.locator(".sc-alert .sc-results > li:first-child .sc-quiet > a").all_inner_texts()
        assert (form, firsts) == (form, ["cart", "mail"])
        page.reload()
        assert (form, carried(page), status(page)) == expected
        paste(page, notifications.text(form, ALERTS[:2]))
        assert (form, carried(page)) == (form, [CART])
        paste(page, notifications.text(form, ALERTS[:1]))
        assert (form, carried(page)) == (form, [{}])
        assert status(page).startswith("Nothing is firing: the text has only 1 resolved alert."), form


@pytest.mark.parametrize("form", ["webhook", "fence", "sorted", "opsgenie", "pagerduty", "resolved first"])
def test_a_text_that_is_cut_short_gives_no_wrong_label(page, visit, notifications, form):
    visit("oncall/")
    text = notifications.text(form, ALERTS)
    script = """(text) => Array.from(text, (_, end) => scNotification.read(text.slice(0, end) + "\u2026"))
      .filter(({ isSure }) => isSure).flatMap(({ firing }) => firing).map(({ labels }) => labels)"""
    found = page.evaluate(script, text)
    assert MAIL in found
    assert [one for one in found if not (one.items() <= CART.items() or one.items() <= MAIL.items())] == []


def test_a_text_whose_start_is_cut_off(page, visit, notifications):
    visit("oncall/")
    text = notifications.text("opsgenie", ALERTS)
    paste(page, text[text.index("namespace = shop") :])
    assert carried(page) == [{"namespace": "shop", "pod": "cart-1"}, MAIL]


def test_a_log_line_with_labels_and_a_status_is_no_notification(page, visit):
    visit("oncall/")
    line = {"status": "resolved", "pod": {"labels": {"app": "cart"}}, "msg": "password authentication failed for user"}
    paste(page, json.dumps(line))
    assert "quote" in status(page)
    assert "resolved" not in status(page)
    assert carried(page) == [{}]


def test_titles_alone(page, visit, notifications):
    visit("oncall/")
    fallback = '{{ template "slack.default.fallback" . }}'
    paste(page, notifications.render(fallback, ALERTS))
    assert carried(page) == [{}]
    assert "The title counts 2 firing alerts" in status(page)
    pods = [f"{name}-5f6d8c7b9-qq4zt" for name in ("cart", "mail")]
    history = [("firing", pods[0]), ("firing", pods[1]), ("resolved", pods[0])]
    titles = (notifications.render(TITLE, [alert(word, alertname="PodCrashes", pod=pod)]) for word, pod in history)
    paste(page, "\n".join(f"Alertmanager APP 3:12 AM\n{title}" for title in titles))
    assert carried(page) == [{"pod": pods[1]}]
    assert "1 resolved alert left out" in status(page)


def test_common_labels_belong_to_every_alert(page, visit):
    visit("oncall/")
    paste(page, "[FIRING:2] PodCrashes\nCommon labels:\n• namespace: shop\n\n• pod: cart-1\n\n• pod: cart-2")
    assert carried(page) == [{"namespace": "shop", "pod": f"cart-{n}"} for n in (1, 2)]


def test_the_manuals_template_links_only_firing_alerts(page, visit, notifications):
    visit("oncall/")
    template = re.search(r"- text: >-\n(.*?)```", (ROOT / "docs/on-call.md").read_text(), re.DOTALL)[1]
    text = notifications.render(" ".join(template.split()), ALERTS)
    paste(page, text)
    assert carried(page) == [CART, MAIL]
    visit(re.search(r"oncall/[^|]*", text)[0])
    assert carried(page) == [CART]


@pytest.mark.shared_data
def test_pastes_of_another_alertmanager(page, visit):
    file = SHARED.parent / "cases/alertmanager-pastes/pastes.json"
    visit("oncall/")
    for name, text in json.loads(file.read_text()).items():
        found = [each["labels"] for each in page.evaluate("text => scNotification.read(text).firing", text)]
        places = [(labels.get("namespace"), labels.get("pod"), labels.get("container")) for labels in found]
        # Links do not say whether their alert is over.
        others = {"docs": [("old", "web-0", "sidecar"), ("shop", "web-1", None)], "title": [(None, None, None)]}
        assert (name, places) == (name, others.get(name, [("shop", "web-1", None)]))


@pytest.mark.parametrize(("path", "features"), STARTS)
def test_back_after_a_long_text_and_back_to_an_earlier_alert(page, visit, path, features):
    visit(path, features)
    over = [alert("resolved", **OVER | {"pod": f"db-{n}"}) for n in range(900)]
    paste(page, json.dumps(webhook([*over, *ALERTS[1:]])))
    follow(page, 1)
    expect(commands(runbook(page, "mail")).first).to_have_text("kubectl -n post logs mail-12")
    expect(commands(runbook(page, "mail", "login")).first).to_have_text(STEPS[0])
    for move in (page.go_back, page.reload):
        move()
        expect(page.locator("#lookup-results")).to_contain_text("2 firing alerts. 900 resolved alerts left out.")
        assert carried(page) == [CART, MAIL]


@pytest.mark.parametrize("path", ["incident-pack.html", "file"])
def test_in_a_pack_labels_belong_to_the_runbook_that_they_led_to(page, visit, path):
    visit(path)
    page.evaluate("window.sameDocument = true")
    first = commands(runbook(page, "cart")).first
    for pod in ("cart-1", "cart-2"):
        paste(page, json.dumps(webhook([alert("firing", **CART | {"pod": pod})])))
        expect(page.locator(".sc-filled")).to_have_count(0 if pod == "cart-1" else 2)
        follow(page)
        expect(first).to_have_text(f"kubectl -n shop logs {pod}")
        expect(page.locator(":target")).to_contain_text("Crashes")
    assert page.evaluate("window.sameDocument")
    page.go_back()
    expect(first).to_have_text("kubectl -n shop logs cart-1")
    page.locator("#contents + ul").get_by_role("link", name="db").click()
    page.reload()
    expect(commands(runbook(page, "db")).first).to_have_text(STEPS[0])
    page.go_back()
    expect(first).to_have_text("kubectl -n shop logs cart-1")
    paste(page, "cart Crashes")
    follow(page)
    expect(first).to_have_text(STEPS[0])


@pytest.mark.parametrize("path", ["oncall/", "file"])
def test_a_label_fills_a_change_only_once_it_is_accepted(page, visit, path):
    visit(path)
    paste(page, json.dumps(webhook([alert("firing", **CART, deployment="cart-metrics", queue="FLUSHALL")])))
    follow(page)
    section = runbook(page, "cart")
    expect(commands(section)).to_have_text(["kubectl -n shop logs cart-1", *STEPS[1:]])
    restart = section.locator(".sc-step").nth(2)

    def copied():
        restart.locator(".sc-command button").click()
        return page.evaluate("navigator.clipboard.readText()")

    assert copied() == STEPS[2]
    expect(restart).to_contain_text("deployment = cart-metrics")
    section.get_by_label("deployment").fill("cart")
    assert copied() == "kubectl -n <namespace> rollout restart deployment/cart"
    restart.get_by_role("button", name="Accept").click()
    assert copied() == "kubectl -n shop rollout restart deployment/cart"
    expect(commands(section).nth(1)).to_have_text("kubectl -n shop delete pod <pod>")
    section.get_by_role("button", name="Accept them").click()
    expect(commands(section).nth(3)).to_have_text("POD_NAME=cart-1")
    expect(section.locator(".sc-question")).to_have_count(0)


def test_a_label_that_would_raise_a_step_waits_too(page, visit):
    def raise_the_logs(route):
        response = route.fetch()
        raising = """id="crashes--1" data-raising='[["pod", "all", "change"]]'"""
        route.fulfill(response=response, body=response.text().replace('id="crashes--1"', raising))

    page.route("**/cart/?*", raise_the_logs)
    for pod, expected in (("one", "kubectl -n shop logs one"), ("all", STEPS[0])):
        visit(f"services/cart/?namespace=shop&pod={pod}#crashes")
        expect(commands(runbook(page, "cart")).first).to_have_text(expected)


def kept(page):
    return page.evaluate(
        "JSON.stringify([{...localStorage}, {...sessionStorage}, history.state, location.href, document.referrer,"
        " navigation.entries().map(({ url }) => url), [...document.links].map(({ href }) => href)])"
    ).lower()


@pytest.mark.parametrize(("path", "features"), STARTS)
def test_a_pasted_line_reaches_no_address_and_its_secrets_no_storage(page, visit, path, features):
    sent = []
    page.on("request", lambda request: sent.append(f"{request.url} {request.headers.get('referer')}"))
    visit(path, features)
    page.fill("#lookup-text", LOG)
    page.fill("#triage-filter", f"cart, {LOG}")
    page.keyboard.press("Enter")
    titles = page.locator("#lookup-results .sc-result-title").all_inner_texts()
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Copy this").click()
    shared = page.evaluate("navigator.clipboard.readText()")
    assert shared == page.locator("#lookup-shared").inner_text()
    assert re.fullmatch(r"Login · cart\n[^\s?]+login", shared)
    follow(page)
    expect(runbook(page, "cart", "login")).to_be_in_viewport()
    assert "made" not in kept(page)
    for move in (page.go_back, page.reload):
        move()
        expect(page.locator("#lookup-results .sc-result-title")).to_have_text(titles)
    assert "made" not in kept(page)
    assert "till" not in page.evaluate("JSON.stringify([localStorage, location, history.state])") + " ".join(sent)


def test_a_query_is_a_way_in_and_leaves_the_address(page, visit):
    visit(f"oncall/?q={quote(LOG)}")
    page.reload()
    expect(page.locator("#lookup-results a").first).to_have_text("Login")
    assert "made" not in kept(page)


@pytest.mark.parametrize("button", ["Find a runbook", "Find a service"])
def test_the_home_pages_box_sends_nothing(page, visit, button):
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    visit("")
    page.fill(".sc-ask input", LOG)
    page.get_by_role("button", name=button).click()
    expect(page.locator("#lookup-text, #service-filters [name=text]")).to_have_value(LOG)
    assert "made" not in kept(page) + " ".join(sent).lower()


def test_the_themes_search_puts_only_the_sites_words_into_a_link(page, visit):
    visit("oncall/")
    page.locator(".md-search__input").press_sequentially("cart madeupword")
    expect(page.locator(".md-search-result__link", has_text="madeupword").first).to_be_visible()
    assert "?h=cart" in kept(page)
    assert "made" not in kept(page)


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
        (SECRETS[1], False),
        ("0a1b2c3d4e5f60718293a4b5c6d7e8f9", False),
    ],
)
def test_a_link_carries_no_label_that_looks_secret(browser, value, is_carried):
    with browser.new_context() as context:
        page = context.new_page()
        for name in ("secrets.js", "labels.js", "notification.js"):
            page.add_script_tag(path=ROOT / "templates" / "assets" / name)
        text = json.dumps(webhook([alert("firing", pod="a", instance=value, api_token="madeup")]))
        link = page.evaluate("text => scLabels.added('page', scLabels.inText(text))", text)
    assert dict(parse_qsl(urlsplit(link).query)) == {"pod": "a"} | ({"instance": value} if is_carried else {})


def test_a_status_in_passing_counts_where_each_alert_has_one(page, visit, notifications):
    visit("oncall/")
    labels = "{{ range .Labels.SortedPairs }}{{ .Name }}: {{ .Value }}\n{{ end }}\n{{ end }}"
    for lead in (":bell: {{ .Status | title }}: it restarts", "*It restarts* ({{ .Status }})", "State: {{ .Status }}"):
        paste(page, notifications.render(f"{{{{ range .Alerts }}}}{lead}\n{labels}", ALERTS))
        assert (lead, carried(page), status(page)) == (
            lead,
            [CART, MAIL],
            "2 firing alerts. 1 resolved alert left out.",
        )
    # Neither a remark nor a description says that an alert is over.
    text = notifications.render(f"{{{{ range .Alerts }}}}Its host could not be resolved\n{labels}", ALERTS[1:])
    paste(page, f"Resolved by a restart last time\n{text}")
    assert carried(page) == [CART, MAIL]


def test_a_pod_is_read_at_the_start_of_a_description(page, visit, notifications):
    visit("oncall/")
    each = "{{ range .Alerts }}\n*Description:* Pod {{ .Labels.namespace }}/{{ .Labels.pod }} restarts{{ end }}"
    paste(page, notifications.render(TITLE + each, ALERTS[1:]))
    assert carried(page) == [{"namespace": "shop", "pod": "cart-1"}, {"namespace": "post", "pod": "mail-12"}]


def test_the_tab_keeps_an_instance_but_no_secret_without_a_name(page, visit, notifications):
    visit("oncall/")
    paste(page, "mysql -u till -pmadeup1 shop\nAUTH madeup2\nCookie: lang=en; sid=madeup3\ntoken:12345\npin:54321")
    assert not re.search("madeup|12345|54321", page.evaluate("JSON.stringify({ ...sessionStorage })"))
    labels = CART | {"instance": "auth-api.shop:8080"}, CART | {"instance": "keycloak:9000"}
    for form in ("opsgenie", "webhook"):
        paste(page, notifications.text(form, [alert("firing", **each) for each in labels]))
        page.reload()
        assert carried(page) == list(labels)
