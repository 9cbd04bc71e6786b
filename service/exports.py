"""What a download is called."""

import re
import unicodedata
from urllib.parse import quote

from ..api import Listing

_LONGEST_NAME = 60


def title_of(duel: Listing) -> str:
    title = duel.title or duel.name or " against ".join(duel.fighters)
    # A fork has its parent's title.
    return f"{title} - {duel.name or duel.id}" if duel.parent and title != duel.name else title


def disposition(title: str, duel: str, ending: str) -> str:
    """A `Content-Disposition` that names the file by the title's letters and digits, and by nothing else."""
    kept = "".join(each if unicodedata.category(each)[0] in "LMN" or each in "-'" else " " for each in title)
    name = " ".join(kept.split())[:_LONGEST_NAME].strip("- ") or duel
    plain = " ".join(re.sub(r"[^\w -]", "", unicodedata.normalize("NFKD", name), flags=re.ASCII).split())
    header = f'attachment; filename="{plain or duel}.{ending}"'
    return header if plain == name else f"{header}; filename*=UTF-8''{quote(name, safe='')}.{ending}"
