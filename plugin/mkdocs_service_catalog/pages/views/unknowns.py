"""What pages say in place of a denial, where the catalog knows too little for one."""

from ...checks.subject import Subject
from ...model.knowledge import Hidden, partly_known


def may_need_more(subject: Subject) -> set[str]:
    """The services whose dependencies, or those of one that they need, are known only in part."""
    slugs = {service.slug for service in partly_known(subject.platform, Hidden.ADDRESSES)}
    return slugs | subject.graph.downstream.beyond(slugs) | subject.graph.used_by.beyond(slugs)
