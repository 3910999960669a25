"""What axe finds on a page, in both colour schemes."""

from axe_playwright_python.sync_playwright import Axe

# To measure the contrast of every text takes four fifths of axe's time, and most texts look like an earlier one.
ONE_OF_EACH_LOOK = """() => {
  const looks = new Map([[document.documentElement, ""]]);
  const samples = new Map();
  for (const element of document.querySelectorAll("body, body *")) {
    const { color, backgroundColor, opacity, fontSize, fontWeight } = getComputedStyle(element);
    const own = [element.tagName, element.classList, color, backgroundColor, opacity, fontSize, fontWeight];
    const look = `${looks.get(element.parentElement)} > ${own}`;
    looks.set(element, look);
    // Axe does not judge a lone letter or mark, so that cannot stand for others.
    const hasText = [...element.childNodes].some((node) => node instanceof Text && /\\w\\w/.test(node.data));
    const isSample = hasText || element.matches("input, select, textarea");
    if (isSample && element.checkVisibility() && !samples.has(look)) samples.set(look, element);
  }
  return [...samples.values()];
}"""
SERIOUS = """async ([context, options]) => {
  const { violations } = await axe.run(context ?? document, { resultTypes: ["violations"], ...options });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => [id, nodes[0].html]);
}"""


def serious_findings(page):
    """Leaves the page in the dark scheme."""

    def of_colours():
        contrast = page.evaluate(SERIOUS, [page.evaluate_handle(ONE_OF_EACH_LOOK), {"runOnly": ["color-contrast"]}])
        return contrast + page.evaluate(SERIOUS, [None, {"runOnly": ["link-in-text-block"]}])

    page.evaluate(Axe().axe_script)
    others = {"rules": {rule: {"enabled": False} for rule in ("color-contrast", "link-in-text-block")}}
    found = page.evaluate(SERIOUS, [None, others]) + of_colours()
    # Colours fade from one scheme to the other, and axe would measure them halfway.
    page.add_style_tag(content="*, ::before, ::after { transition: none !important }")
    page.evaluate("document.body.dataset.mdColorScheme = 'slate'")
    return found + of_colours()
