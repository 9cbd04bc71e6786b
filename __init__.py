"""An event-sourced log of tabletop duels. The public API is what this, `testing` and `events` export."""

import lazy_loader

# Each name in __init__.pyi is imported on first use, so that `duellog --help` loads no database library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
