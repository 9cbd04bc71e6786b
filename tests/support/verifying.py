"""The format's independent verifier, run in this process."""

import runpy
from pathlib import Path

_VERIFIER = runpy.run_path(str(Path(__file__).parents[1] / "store" / "verifier.py"))
#: Each gives a verdict, and the lines that say why.
verify_export, verify_store = _VERIFIER["verify_export"], _VERIFIER["verify_store"]
