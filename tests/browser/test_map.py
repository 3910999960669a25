import re

import pytest
from playwright.sync_api import expect

from tests.browser.shop import build
from tests.support import Project

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(serve, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("map"), None)
    services = {
        "web": {"layer": "front", "owner": "a", "depends_on": ["db"], "uses": ["cache", "mail"]},
        "cache": {"layer": "data", "owner": "b", "depends_on": ["db"]},
        "db": {"layer": "data", "owner": "b"},
        "mail": {"layer": "front", "environments": {"test": {}, "live": False}},
    }
    project.catalog(services)
    project.configure(theme={"name": "material", "font": False})
    build(project)
    return serve(project.site) + "architecture/"


def boxes(page, style=""):
    return sorted(page.locator(f".sc-box{style} > title").all_text_contents())


def place(page):
    return [float(n) for n in re.findall(r"-?[\d.]+", page.locator(".sc-map-sheet").get_attribute("transform"))]


def test_choosing_and_filtering_survive_a_reload(page, site):
    page.goto(site)
    assert (page.locator(".sc-arrows path").count(), page.locator(".sc-arrows .sc-runtime").count()) == (4, 2)
    page.locator(".sc-box", has_text="cache").click()
    page.select_option('[name="env"]', "live")
    page.reload()
    assert (boxes(page), boxes(page, ".sc-needs"), boxes(page, ".sc-breaks")) == (
        ["cache", "db", "web"],
        ["db"],
        ["web"],
    )
    page.select_option('[name="edges"]', "start-up")
    assert boxes(page, ".sc-breaks") == []
    expect(page.locator(".sc-map-panel")).to_contain_text("No service is known to break without it, by the links")
    assert (page.errors, page.outside) == ([], [])


def test_groups_open_by_keyboard_and_close(page, site):
    page.goto(site + "?group=team")
    assert boxes(page) == ["No team, 1 service", "a, 1 service", "b, 2 services"]
    page.locator(".sc-box", has_text="2 services").press("Enter")
    assert "db, b" in boxes(page) and "open=b" in page.url
    page.get_by_role("button", name="Close b").click()
    assert len(boxes(page)) == 3


def test_mouse_keys_and_fingers_move_it(page, site):
    page.goto(site)
    frame = page.locator(".sc-map-frame")
    box, (x, y, zoom) = frame.bounding_box(), place(page)
    left, top = box["x"] + box["width"] / 2, box["y"] + box["height"] / 3
    page.mouse.move(left, top)
    page.mouse.down()
    page.mouse.move(left + 100, top, steps=2)
    page.mouse.up()
    frame.press("ArrowDown")
    assert place(page) == pytest.approx([x + 100, y - 60, zoom], abs=0.1)
    touch = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 50), ("touchMove", 100)):
        points = [{"x": left, "y": top, "id": 1}, {"x": left + apart, "y": top, "id": 2}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page).to_have_url(re.compile(rf"view=.*_{2 * zoom:.3f}"))
    moved = place(page)
    page.reload()
    assert place(page) == pytest.approx(moved, abs=2)


def test_the_wheel_scrolls_the_page_and_zooms_only_with_control(page, site):
    page.set_viewport_size({"width": 1280, "height": 600})
    page.goto(site)
    page.locator(".sc-map-frame").hover()
    before, top = place(page), page.evaluate("scrollY")
    page.mouse.wheel(0, 80)
    page.wait_for_function("top => scrollY >= top + 79", arg=top)
    assert place(page) == before
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(page).to_have_url(re.compile("view="))
    assert place(page)[2] > before[2]


def test_the_controls_and_the_frame_are_in_view_on_a_laptop(page, example_url):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(example_url + "architecture/")
    controls = page.locator(".sc-map :is(input, select, [data-zoom], .sc-map-frame)").all()
    assert len(controls) == 8
    for control in controls:
        expect(control).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("width", "height", "anchor"), [(360, 640, ""), (740, 360, "#map"), (1280, 800, "")])
def test_a_shared_address_shows_its_service(page, example_url, width, height, anchor):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(f"{example_url}architecture/?service=checkout&view=900_-400_1.500{anchor}")
    expect(page.locator(".sc-chosen")).to_be_in_viewport(ratio=0.99)
    # It is not under the theme's header either.
    assert page.locator(".sc-chosen").bounding_box()["y"] > page.locator(".md-header").bounding_box()["height"]


def test_without_scripts_it_is_a_picture(browser, site):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(site)
    expect(page.get_by_label("Map of the services").get_by_role("link")).to_have_count(4)
    expect(page.locator("#sc-map")).to_be_hidden()
    page.context.close()


def test_a_phone_shows_both_sides_and_every_column(page, example_url):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(example_url + "services/checkout/#dependencies")
    for side in page.locator(".sc-side:has(#upstream)"), page.locator(".sc-side:has(#downstream)"):
        expect(side).to_be_in_viewport(ratio=0.99)
    page.goto(example_url + "services/")
    expect(page.locator(".sc-folded")).to_have_count(1)
    assert page.locator(".sc-scroll").evaluate("e => e.scrollWidth <= e.clientWidth")
