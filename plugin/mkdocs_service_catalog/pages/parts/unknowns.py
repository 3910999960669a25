"""Former names, until their users have moved."""

from ..service.dependencies import may_need_more

__all__ = ["may_need_more"]
