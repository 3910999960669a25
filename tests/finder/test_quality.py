"""How often the lookup is right, on the queries of its benchmark."""

import pytest

from benchmarks.oncall import data_of, misses
from benchmarks.oncall_queries import line_cases, quoted_cases, reworded_cases, unanswerable_cases
from tests.finder.support import reports


@pytest.fixture(scope="module")
def example(example_site):
    return data_of(example_site / "oncall/bundle.js")


def share_right(catalog, cases, first=1):
    return 1 - len(misses(catalog, cases, first)) / len(cases)


@pytest.mark.parametrize("site", ["example_site", pytest.param("reference_site", marks=pytest.mark.shared_data)])
def test_quoted_errors_are_found_in_noise_and_other_text_is_not(request, site):
    catalog = data_of(request.getfixturevalue(site) / "oncall/bundle.js")
    for name, cases in quoted_cases(catalog["services"], seed=1).items():
        # An error that any program may give leads to the first response of the pod's own service first.
        share = share_right(catalog, cases, 3 if "any service" in name else 1)
        assert share >= (0.95 if name.startswith("errors") else 0.8), name
    for name, cases in unanswerable_cases(catalog["services"], seed=1).items():
        assert share_right(catalog, cases) >= (0.97 if name == "nonsense" else 0.9), name


def test_log_lines(example):
    for name, cases in line_cases().items():
        assert share_right(example, cases) >= 0.9, name
        assert share_right(example, cases, 3) >= 0.97, name


def test_reworded_errors(example):
    assert share_right(example, reworded_cases(example["services"])) >= 0.85


def test_alerts_names_and_pods_of_the_example(example_site):
    first = {
        "[FIRING:1] RedisMemoryFull (prod critical)": "Redis refuses writes",
        "redis": "Redis refuses writes",
        "kong-5d8f7c9b4-zx2vq": "Kong answers 502 or 503",
        "checkout-5d8f7c9b4-zx2vq context deadline exceeded": "Customers cannot complete a purchase",
        "monitoring-0 context deadline exceeded": "Prometheus cannot scrape a service",
    }
    assert [report["alerts"][0][0]["title"] for report in reports(example_site, first)] == list(first.values())
