"""Following a runbook, offline and from file://."""

import shutil
import subprocess

import pytest

from tests.browser.shop import build
from tests.support import Project

pytestmark = pytest.mark.browser

STEPS = [
    "# Find the pod",
    "kubectl -n shop get pods",
    "kubectl -n shop logs <pod-name> | grep -e '<text>' -e \"<text>\"",
    "sh -c 'helm status <pod-name>'",
    "kubectl -n shop delete pod <pod-name>",
    "printf '%s\\0' <text> 'a<text>' \"b<text>\" <api-token>",
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("runbook"), None)
    project.catalog({"cart": {}})
    runbook = {
        "scenario": "Pods crash",
        "symptoms": "`panic: ledger is out of balance`",
        "steps": STEPS,
        "alerts": "CartDown",
    }
    project.insights("cart", {"operations": [runbook]})
    environments = {"staging": "shop-staging", "production": "shop prod"}
    project.configure(
        {"environments": environments}, use_directory_urls=False, theme={"name": "material", "font": False}
    )
    build(project, "--strict")
    return project.site


@pytest.fixture(autouse=True)
def offline(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.context.set_offline(True)


@pytest.fixture
def runbook(site, page):
    page.goto((site / "services/cart/index.html").as_uri())
    return page


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def copy(page, number):
    step = page.locator(".sc-step").nth(number - 1)
    step.get_by_role("button").click()
    return clipboard(page)


@pytest.mark.parametrize("start", ["oncall/index.html", "incident-pack.html"])
def test_from_a_pasted_error_to_a_copied_command(site, page, tmp_path, start):
    file = site / start
    if start == "incident-pack.html":
        file = shutil.copyfile(file, tmp_path / "saved.html")
    page.goto(file.as_uri())
    page.locator(".sc textarea").fill(
        "2026-03-01T03:02:11Z cart-7d9f8-x2x4z panic: ledger is out of balance [recovered]"
    )
    page.locator("#lookup-results a").first.click()
    page.wait_for_url("**pods-crash")
    page.get_by_label("Environment", exact=False).last.select_option("staging")
    assert copy(page, 1) == "kubectl --context shop-staging -n shop get pods"
    assert page.outside == []
    assert start != "incident-pack.html" or page.errors == []


def test_an_alert_leads_to_its_runbook(site, page):
    page.goto((site / "alerts/CartDown/index.html").as_uri(), wait_until="commit")
    page.wait_for_url("**/services/cart/index.html#pods-crash")
    assert page.locator(":target").inner_text().startswith("Pods crash")


def test_a_destructive_step_asks_first_and_no_button_copies_it_unasked(runbook):
    runbook.get_by_role("button", name="Copy the read-only steps").click()
    reads = clipboard(runbook)
    assert reads.splitlines() == [STEPS[1], STEPS[2], STEPS[5]]
    runbook.once("dialog", lambda dialog: dialog.dismiss())
    assert copy(runbook, 4) == reads
    runbook.once("dialog", lambda dialog: dialog.accept())
    assert copy(runbook, 4) == STEPS[4]
    assert "still to fill in" in runbook.locator(".sc-step").nth(3).inner_text()


def test_a_value_stays_a_value_in_every_kind_of_quotes(runbook):
    runbook.get_by_label("api-token").fill("t")
    value = 'it\'s "q" \\ !! $HOME *'
    runbook.get_by_label("text", exact=True).fill(value)
    printed = subprocess.run(["bash", "-c", copy(runbook, 5)], capture_output=True, text=True, check=True).stdout
    assert printed.split("\0") == [value, f"a{value}", f"b{value}", "t", ""]


def test_a_value_that_cannot_be_quoted_is_left_out_and_said_so(runbook):
    runbook.get_by_label("pod-name").fill("a; b")
    assert copy(runbook, 2).startswith("kubectl -n shop logs 'a; b' |")
    assert copy(runbook, 3) == STEPS[3]
    runbook.get_by_label("pod-name").fill("--all")
    step = runbook.locator(".sc-step").nth(3)
    assert step.locator("code").text_content() == STEPS[4]
    assert "taken for code or an option" in step.inner_text()


def test_the_environment_switch_shows_what_is_copied_and_where_it_failed(runbook):
    def border():
        return runbook.locator(".sc-runbook").evaluate("element => getComputedStyle(element).borderColor")

    before = border()
    runbook.locator(".sc-environment").select_option("production")
    expected = "kubectl --context 'shop prod' -n shop get pods"
    assert copy(runbook, 1) == runbook.locator(".sc-step code").first.text_content() == expected
    assert "Could not add the production context" in runbook.locator(".sc-step").nth(2).inner_text()
    assert border() != before


def test_ticks_survive_a_reload_and_become_notes_without_secrets(runbook):
    runbook.clock.set_fixed_time("2026-03-01T03:04:05Z")
    runbook.get_by_label("api-token").fill("hunter2")
    runbook.get_by_label("Step 1 done").check()
    runbook.get_by_label("Step 5 done").check()
    runbook.reload()
    assert [box.is_checked() for box in runbook.locator(".sc-tick input").all()] == [True, False, False, False, True]
    runbook.get_by_role("button", name="Copy incident notes").click()
    notes = clipboard(runbook)
    assert (
        "- 2026-03-01 03:04:05 UTC: Pods crash, step 1: Find the pod\n\n  ```sh\n  kubectl -n shop get pods\n" in notes
    )
    assert "hunter2" not in notes
    assert notes.strip().endswith(runbook.locator(".sc-stamp").inner_text())
    runbook.once("dialog", lambda dialog: dialog.accept())
    runbook.get_by_role("button", name="Clear ticks").click()
    assert not runbook.get_by_label("Step 1 done").is_checked()
