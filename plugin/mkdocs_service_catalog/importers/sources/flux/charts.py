"""The chart that a HelmRelease installs."""

from collections.abc import Mapping

from ....model.secrets import public_url
from ...imported import Origin
from ...manifest import Manifest


def chart_of(release: Manifest, objects: Mapping[Origin, Manifest]) -> dict[str, str]:
    """As it may be published."""
    facts = whereabouts(release, objects)
    return facts | {"repo_url": public_url(facts["repo_url"])} if facts else {}


def whereabouts(release: Manifest, objects: Mapping[Origin, Manifest]) -> dict[str, str]:
    """With the address whole, which a download needs."""
    holder, spec = release, release.spec.at("chart", "spec")
    if release.spec.get("chartRef"):
        reference = release.reference(release.spec.at("chartRef"))
        source = _public(objects.get(reference))
        if source is None:
            return {}
        if reference.kind == "OCIRepository":
            repository, _, chart = source.spec.text("url").partition("?")[0].rstrip("/").rpartition("/")
            versions = (source.spec.text("ref", key) for key in ("digest", "semver", "tag"))
            version, tag = next(filter(None, versions), "latest"), source.spec.text("ref", "tag")
            if tag and source.spec.text("ref", "digest"):
                version = f"{tag}@{version}"
            return {"chart": chart, "chart_version": version, "repo_url": repository}
        holder, spec = source, source.spec
    reference = holder.reference(spec.at("sourceRef"))
    source = _public(objects.get(reference))
    return {
        "chart": spec.text("chart"),
        # A chart in Git or a bucket is whatever is there.
        "chart_version": "" if reference.kind in ("GitRepository", "Bucket") else spec.text("version"),
        "repo_url": source.spec.text("url") if source else "",
    }


def _public(source: Manifest | None) -> Manifest | None:
    return None if source is None or source.is_secret else source
