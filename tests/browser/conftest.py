import shutil
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.shop import build_shop


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def browser(need):
    # The same engine without the browser's windows, which opens pages sooner.
    chromium = shutil.which("chromium-headless-shell") or need("chromium")
    with sync_playwright() as playwright:
        # No other host resolves. That is far quicker than to pass each request through Python.
        nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        # To imitate a graphics card costs a fifth of a test's time.
        plain = ["--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=chromium, args=[nowhere, "--no-proxy-server", *plain])


@pytest.fixture(scope="session")
def origins():
    """The addresses of our own servers."""
    return []


@pytest.fixture(scope="session")
def serve(origins):
    """Serves a folder on the loopback interface, and returns its URL with a closing slash."""
    servers = []

    def start(folder):
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        origins.append(f"http://127.0.0.1:{server.server_port}/")
        return origins[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def example_url(serve, example_site):
    return serve(example_site)


@pytest.fixture(scope="session")
def shop(serve, tmp_path_factory):
    """Returns the URL of the shop's site with these features of the theme."""

    @cache
    def url_with(*features):
        folder = tmp_path_factory.mktemp("shop")
        url = serve(folder / "site")
        build_shop(folder, url, *features)
        return url

    return url_with


@pytest.fixture
def page(browser, origins):
    """A page with two lists: `errors` from its console, and the `outside` requests that it was refused."""
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    context.set_default_timeout(15_000)
    expect.set_options(timeout=15_000)
    page = context.new_page()
    page.errors, page.outside = [], []

    def note(request):
        if not request.url.startswith(("file://", "data:", "blob:", *origins)):
            page.outside.append(request.url)

    context.on("request", note)
    page.on("console", lambda message: page.errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: page.errors.append(str(error)))
    yield page
    context.close()
