"""The clipboard holds the author's command, for the environment that is shown, and the notes say so truly."""

import pytest
from playwright.sync_api import expect

from tests.browser.shop import FENCE, QUOTED, RUNBOOKS

pytestmark = pytest.mark.browser

INSTANT = ("navigation.instant",)


@pytest.fixture
def visit(page, shop):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 375, "height": 700})

    def go(path, features=(), tab=page):
        tab.goto(shop(*features) + path, wait_until="networkidle" if features else "load")

    yield go
    assert page.errors == page.outside == []


def step(page, number):
    return page.locator(f"#mend--{number}")


def choose(page, name):
    page.locator(".sc-environment").first.select_option(name)


def press(page, button):
    page.evaluate("navigator.clipboard.writeText('')")
    button.click()
    return page.evaluate("navigator.clipboard.readText()")


def copy(page, number):
    return press(page, step(page, number).locator("button"))


def action(page, index):
    return page.locator(".sc-actions").first.locator("button").nth(index)


def notes(page):
    return press(page, action(page, -2))


@pytest.mark.parametrize("query", ["quo", "amp+lt+gt+39", "t"])
def test_a_search_changes_no_text(page, visit, query):
    visit("services/cart/")
    before = page.locator(".sc").text_content()
    visit(f"services/cart/?h={query}+over")
    expect(step(page, 5).locator("mark", has_text="over")).to_be_visible()
    assert page.locator(".sc").text_content() == before
    assert copy(page, 5) == QUOTED
    assert press(page, page.locator(".sc [data-clipboard-target]")) == FENCE


def test_a_search_changes_no_text_under_instant_navigation(page, visit):
    visit("", INSTANT)
    # The scripts wait until the route is removed.
    page.route("**/service-catalog/*.js", lambda route: None)
    page.get_by_role("link", name="Found").click()
    expect(step(page, 5).locator("mark")).to_have_text(["quo"])
    assert "&quot;" not in page.locator(".sc").text_content()
    page.unroute("**/service-catalog/*.js")
    expect(step(page, 5).locator("button")).to_be_visible()
    assert copy(page, 5) == step(page, 5).locator("code").text_content() == QUOTED


@pytest.mark.parametrize(("number", "word"), [(5, "over quota"), (4, "db-2")])
def test_a_command_that_was_altered_before_the_scripts_ran_is_put_right(page, visit, number, word):
    def alter(route):
        response = route.fetch()
        before, after = response.text().rsplit(word, 1)
        route.fulfill(response=response, body=f"{before}<mark>&amp;quot;</mark>{after}")

    page.route("**/cart/", alter)
    visit("services/cart/")
    assert copy(page, number) == step(page, number).locator("code").text_content() == RUNBOOKS["cart"][number - 1]


def test_copy_does_not_read_the_page(page, visit):
    visit("services/cart/")
    step(page, 1).locator("code").evaluate("code => code.append(' --all')")
    assert copy(page, 1) == RUNBOOKS["cart"][0]


@pytest.mark.parametrize("features", [(), INSTANT])
def test_box_text_and_clipboard_agree_after_back_and_reload(page, visit, features):
    visit("services/cart/", features)
    choose(page, "staging")
    page.locator(".sc-step-text a", has_text="mail").first.click()
    expect(page.locator("h1")).to_have_text("mail")
    choose(page, "production")
    for move in (page.go_back, page.reload):
        move(wait_until="networkidle")
        expect(page.locator("h1")).to_have_text("cart")
        expect(page.locator(".sc-environment").first).to_have_value("production")
        expected = "kubectl --context shop-production -n shop get pods"
        assert copy(page, 1) == step(page, 1).locator("code").text_content() == expected


def test_a_change_in_production_says_so_on_its_button(page, visit):
    visit("services/cart/")
    buttons = page.locator(".sc-runbook").first.locator(".sc-command button")
    choose(page, "production")
    grave = "Copy for production"
    expect(buttons).to_have_text(["Copy", "Copy", grave, "Copy without the production context", grave])
    expect(step(page, 4)).to_contain_text("Could not add the production context")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    choose(page, "staging")
    expect(buttons).to_have_text(["Copy"] * 5)


def test_a_service_that_is_not_deployed_says_so(page, visit):
    warning = page.get_by_text("mail is not deployed in production.")
    visit("services/mail/")
    choose(page, "staging")
    expect(warning).to_have_count(0)
    choose(page, "production")
    expect(warning.first).to_be_visible()
    copy(page, 1)
    expect(step(page, 1)).to_contain_text("not deployed in production")
    visit("services/cart/")
    check = page.locator(".sc-step", has_text="Is this upstream ready? mail")
    expect(check).to_be_hidden()
    choose(page, "staging")
    expect(check).to_be_visible()
    expect(page.locator(".sc-runbook").first).not_to_contain_text("not deployed")


def test_a_value_raises_the_risk_and_lowers_it_again(page, visit):
    visit("services/cart/")
    marks = page.locator("#mend > .sc-badge, #mend--3 .sc-badge")
    page.get_by_label("count").fill(" 0 ")
    expect(marks).to_have_text(["Destructive", "destructive"])
    assert copy(page, 3) == ""
    page.once("dialog", lambda dialog: dialog.accept())
    assert copy(page, 3).endswith("--replicas=0")
    page.get_by_label("count").fill("10")
    expect(marks).to_have_text(["Makes changes", "change"])
    assert copy(page, 3).endswith("--replicas=10")


def test_a_raised_step_is_no_longer_read_only(page, visit):
    def raise_the_logs(route):
        response = route.fetch()
        raising = """id="mend--2" data-raising='[["pod", "a|all", "change"]]'"""
        route.fulfill(response=response, body=response.text().replace('id="mend--2"', raising))

    page.route("**/cart/", raise_the_logs)
    visit("services/cart/")
    choose(page, "production")
    page.get_by_label("pod", exact=True).first.fill("api")
    assert "logs api" in press(page, action(page, 0))
    page.get_by_label("pod", exact=True).first.fill("ALL")
    assert "logs" not in press(page, action(page, 0))
    expect(step(page, 2).locator("button")).to_have_text("Copy for production")


def test_notes_hold_each_command_as_it_was_copied(page, visit):
    visit("services/cart/")
    field = page.get_by_label("pod", exact=True).first
    choose(page, "staging")
    copied = []
    for pod in ("first", "second"):
        field.fill(pod)
        copied.append(copy(page, 2))
    field.fill("never-copied")
    step(page, 2).get_by_role("checkbox").check()
    choose(page, "production")
    unticked = copy(page, 1)
    done, others = notes(page).split("Copied, but not ticked")
    assert "step 2 (staging)" in done
    assert [line.strip() for line in done.splitlines() if "kubectl" in line] == copied
    assert "step 1 (production)" in others
    assert unticked in others


def test_a_tick_belongs_to_its_environment_and_reaches_other_tabs(page, visit):
    other = page.context.new_page()
    for tab in (page, other):
        visit("services/cart/", tab=tab)
        choose(tab, "production")
    step(other, 4).get_by_role("checkbox").check()
    page.bring_to_front()
    box = step(page, 4).get_by_role("checkbox")
    expect(box).to_be_checked()
    choose(page, "staging")
    expect(box).not_to_be_checked()
    assert "step 4 (production chosen, but its context was not added)" in notes(page)


def test_a_masked_value_is_a_field_to_fill(page, visit):
    visit("services/mail/")
    assert copy(page, 2) == "redis-cli -a <secret> ping"
    expect(step(page, 2)).to_contain_text("<secret> still to fill in")
    page.get_by_label("secret", exact=True).fill("Made Up")
    assert copy(page, 2) == "redis-cli -a 'Made Up' ping"
    assert "Made" not in notes(page)


def test_secrets_reach_the_clipboard_and_nothing_else(page, visit):
    visit("services/vault/")
    for name in "pwd jwt auth db-dsn secret secret-2 userPin word".split():
        page.get_by_label(name, exact=True).fill("MadeUp")
    page.get_by_label("url", exact=True).fill("postgres://app:MadeUp@db/shop")
    page.get_by_label("author").fill("ana")
    page.get_by_label("secret-name").fill("tls")
    assert copy(page, 1).count("MadeUp") == 9
    step(page, 1).get_by_role("checkbox").check()
    kept = page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, history.state, location.href])")
    assert "MadeUp" not in kept + notes(page)
    assert "--password <word> ana tls" in notes(page)


@pytest.mark.parametrize("width", [375, 1360])
def test_a_second_tap_meets_the_same_button(page, visit, width):
    page.set_viewport_size({"width": width, "height": 700})
    visit("services/cart/")
    choose(page, "production")
    for button in (action(page, 0), action(page, 1), step(page, 1).locator("button"), step(page, 3).locator("button")):
        button.scroll_into_view_if_needed()
        place = "b => [b.getBoundingClientRect().top + scrollY, b.offsetLeft, b.offsetWidth, b.offsetHeight]"
        before = button.evaluate(place)
        button.click()
        expect(button).to_have_text("Copied")
        assert button.evaluate(place) == pytest.approx(before, abs=1)


def test_a_change_warns_of_having_no_context_and_asks_before_it_drops_a_value(page, visit):
    visit("services/db/")
    choose(page, "production")
    expect(step(page, 1)).to_contain_text("the same in every environment")
    page.get_by_label("new", exact=True).fill("it's")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    step(page, 1).locator("button").click()
    assert ["lacks a value that you gave" in message for message in asked] == [True]


def test_a_value_after_a_clients_password_option_stays_out_of_the_notes(page, visit):
    visit("services/db/")
    for name in ("x", "y", "name"):
        page.get_by_label(name, exact=True).fill("shop")
    step(page, 2).get_by_role("checkbox").check()
    assert "redis-cli -a <x> ping && mysql -p<y> shop\n" in notes(page)
