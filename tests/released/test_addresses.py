"""Links into a released site keep working."""

import re
from pathlib import Path


def test_the_example_loses_no_address_or_anchor(example_site):
    """Each line has a file that the release generated for the example, and then its anchors."""
    lost = []
    for path, *anchors in map(str.split, Path(__file__).with_name("addresses.txt").read_text("utf-8").splitlines()):
        present = set(re.findall(r' id="([^"]+)"', (example_site / path).read_text("utf-8")))
        lost += [f"{path}#{anchor}" for anchor in anchors if anchor not in present]
    assert lost == []
