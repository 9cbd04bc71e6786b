"""What `make test` does not install. A test that needs one of these calls `need`, and skips without it."""

from importlib.util import find_spec

_EXTRAS = {
    "apprise": "notify",
    "axe_playwright_python": "dev",
    "distributed": "dask",
    "playwright": "dev",
    "psycopg": "postgres",
    "schemathesis": "dev",
}


def absent(module):
    """Why it cannot be imported, or None."""
    return None if find_spec(module) else f'{module} is not installed: pip install ".[{_EXTRAS[module]}]"'


def need(module):
    if reason := absent(module):
        import pytest  # the benchmarks use these helpers too

        pytest.skip(reason)
