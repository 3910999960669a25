import pytest

from mkdocs_service_catalog.model.knowledge import Hidden, gap_in, known_in_part, partly_known
from tests.importers.repository import subject_of

SERVICES = {
    "whole": {"workloads": [{"kind": "Deployment", "name": "whole"}]},
    "secretive": {"workloads": [{"kind": "Deployment", "name": "a", "secrets": ["db"]}]},
    "valued": {"caveats": ["It also takes values from the Secret a, which were not read."]},
    "charted": {"chart": "web", "workloads": [{"from_values": True, "replicas": "2"}]},
    "bare": {"chart": "web", "offers": [{"name": "bare", "prefix": True}]},
    "closed": {
        "environments": {"dev": {"deployed": False}, "test": {}, "prod": {"values": {}, "not_inspected": "Elsewhere."}}
    },
}


@pytest.fixture
def platform(project):
    return subject_of(project.catalog(SERVICES)).platform


@pytest.mark.parametrize(
    ("hides", "clause"),
    [
        (Hidden.SERVICES, "closed is known only in part"),
        (Hidden.OBJECTS, "bare, charted and closed are known only in part"),
        (Hidden.SETTINGS, "4 services are known only in part"),
        (Hidden.ADDRESSES, "5 services are known only in part"),
    ],
)
def test_a_wider_gap_hides_all_that_a_narrower_one_does(platform, hides, clause):
    assert known_in_part(partly_known(platform, hides)) == clause


def test_a_gap_belongs_to_its_environment(platform):
    closed = platform.services["closed"]
    assert gap_in(closed, ["dev", "test"], Hidden.ADDRESSES) is None
    assert gap_in(closed, ["test", "prod"], Hidden.ADDRESSES).why == "it was not inspected"
    assert known_in_part(partly_known(platform, Hidden.SERVICES, ["test"])) == ""


@pytest.mark.parametrize(
    ("caveat", "version", "hidden"),
    [
        ({"text": "A base.", "hides": "objects"}, 2, Hidden.SERVICES),
        ({"text": "It has a profile.", "hides": "nothing"}, 2, None),
        ({"text": "Its remote base or file https://example.com/a was not read."}, 1, Hidden.SERVICES),
    ],
)
def test_a_caveat_says_what_it_hides(project, caveat, version, hidden):
    data = {"_meta": {"importer": "flux", "schema_version": version}, "services": {"a": {"caveats": [caveat]}}}
    service = subject_of(project.write("service-catalog.json", data)).platform.services["a"]
    gap = gap_in(service, [], Hidden.ADDRESSES)
    assert (gap and gap.hides) == hidden
