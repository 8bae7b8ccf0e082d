"""How the stages of a program find one another's declarations, where the API does not settle it."""

from bindlens.layout.model import Fact


class LinkedByName(Fact):
    """The source goes to a driver, which pairs the stages' varyings and uniforms by their names."""

    __slots__ = ()
