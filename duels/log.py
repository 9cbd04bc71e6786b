"""The log of duels in one store: all that the layers above build on."""

from .exporting import Exporting
from .handlers.create import Writing


class Log(Exporting, Writing):
    pass
