import importlib.util
import sys

import pytest

from support.duels import EXAMPLES


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def brawl():
    """The example plug-in's module, whether or not it is installed."""
    spec = importlib.util.spec_from_file_location(
        "brawl_under_test", EXAMPLES / "plugin" / "duellog_brawl.py"
    )
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
