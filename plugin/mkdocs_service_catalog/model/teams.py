"""Teams, from the catalog or from `teams.yaml`."""

from .fields import NO_ITEMS, Links, Many, Prose, Record, Text

APPROVERS_OF = "Approvers of "
"""Starts the name of the people whom an OWNERS file lists without an alias."""


class Team(Record):
    """Those who own services. Its key is what `owner` says."""

    name: Text = ""
    """The display name. Defaults to the key."""
    description: Prose = ""
    """What it looks after. Markdown."""
    contacts: Many[Text] = NO_ITEMS
    """Mail addresses, people and the like."""
    pager: Text = ""
    """How to page it."""
    chat: Text = ""
    """Its channel."""
    parent: Text = ""
    """The key of the team that it is part of."""
    aliases: Many[Text] = NO_ITEMS
    """What else it is called, as in CODEOWNERS."""
    links: Links = NO_ITEMS
    """Its board, its rota and the like."""

    @property
    def contact(self) -> str:
        """The quickest way to reach it."""
        return self.pager or self.chat or next(iter(self.contacts), "")


class System(Record):
    """A layer that its source calls a system."""

    description: Prose = ""
    """What it is for. Markdown."""
    owner: Text = ""
    """The team that answers for it as a whole."""
