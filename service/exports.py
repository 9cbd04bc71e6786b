"""What a download is called, and the charts that it carries."""

import re
import unicodedata
from urllib.parse import quote

from ..api import DuelLog

_LONGEST_NAME = 60


def chart_of(db: str, duel: str, seat: str) -> object:
    """It runs in the analysis process."""
    with DuelLog(db) as opened:
        return opened.chart(duel, seat)


def disposition(title: str, duel: str, ending: str) -> str:
    """A `Content-Disposition` that names the file by the title's letters and digits, and by nothing else."""
    kept = "".join(each if unicodedata.category(each)[0] in "LMN" or each in "-'" else " " for each in title)
    name = " ".join(kept.split())[:_LONGEST_NAME].strip("- ") or duel
    plain = " ".join(re.sub(r"[^\w -]", "", unicodedata.normalize("NFKD", name), flags=re.ASCII).split())
    header = f'attachment; filename="{plain or duel}.{ending}"'
    return header if plain == name else f"{header}; filename*=UTF-8''{quote(name, safe='')}.{ending}"
