"""Reads Cepheus Engine and Traveller characters as they are printed, and the same spellings on a sheet."""

import re
from itertools import pairwise
from typing import Any

from msgspec import Struct

from ...commands.blocks import Draft, Reader, by_field
from ...commands.ruleset import Keys
from ...commands.settings import plain_word
from ...commands.swashbuckler.sheets import DIGITS
from ...errors import MalformedInput, quote
from ...events.swashbuckler import WEAPONS, ArmorRatings
from ..print_marks import heading_among, in_one_column, masked, mixed_columns, name_in, plain_text
from .gear import ARMORS, KINDS, armor_in, read_gear, weapon_in

_SCORES = {"str": "strength", "dex": "dexterity", "end": "endurance", "int": "intelligence"}
_UNUSED = {"edu": "education", "soc": "social standing", "psi": "psionic strength"}
_GIVES = {full: key for key, full in _SCORES.items()}
_GIVES |= {"damage": "weapon", "weapons": "weapon"}
_GIVES |= {"melee_combat": "melee", "protection": "armor", "shield": "off_hand"}
_GIVES |= dict.fromkeys(
    [
        *_UNUSED,
        *map(plain_word, _UNUSED.values()),
        "age",
        "skills",
        "equipment",
        "gear",
        "hp",
        "hits",
        "hit_points",
    ],
    "",
)
_TYPED = {key: key for key in (*_GIVES.values(), *_SCORES, "upp", "weapon_skill") if key}
_TYPED |= {label: key or label for label, key in _GIVES.items()}
_TYPED |= {"skills": "skills", "equipment": "equipment", "gear": "equipment", "weapons": "weapons"}

_NAMES = "|".join([*_UNUSED.values(), "social", *_SCORES.values(), *_SCORES, *_UNUSED])
_DM = r"(?: ?\( ?(?:dm ?)?[+-]? ?\d ?\))?"
_SCORE = re.compile(
    rf"\b({_NAMES})(?![a-z])\.? ?[:=]?\s?(\d{{1,3}}|[a-hj-np-z])(?![\w']|[/.-]\d){_DM}", re.IGNORECASE
)
# A table: the names in a row, and the scores under them.
_TABLE = re.compile(
    rf"\b((?:(?:{_NAMES})\s{{1,2}}){{4,7}})((?:(?:\d{{1,2}}|[a-h])\b{_DM}\s{{0,2}}){{4,7}})", re.IGNORECASE
)
_UPP = re.compile(
    r"(upp ?[:=]?\s?)?(?<![\w#$])(?<!\d[,.])([0-9a-hj-np-z]{6})(?:-[0-9a-z])?(?![\w-])(?=([ ,;]{0,3}age\b)?)",
    re.IGNORECASE,
)
# Each score before its name: "9 STR 10 DEX 8 END 7 INT".
_SCORE_FIRST = re.compile(
    rf"^(?:\d{{1,2}} (?:{_NAMES})\b[,;/ ]{{0,3}}){{4,7}}$", re.IGNORECASE | re.MULTILINE
)
_SPACED_UPP = re.compile(r"(?i)\bupp:? (?:[0-9a-h][ -]){5}[0-9a-h]\b")
_SUM_OF = re.compile(r"(?i)(?:\bcr\.?|cash|credits|funds|pension|debt) ?:? ?$")
_UNIT = re.compile(r"(?i) ?(?:cr|credits|kg)\b(?!\.? ?:? ?\d)")
_OF_MELEE = (
    r"(?<!armor[ -])(?<!armour[ -])"
    r"(?:natural|bludgeoning|piercing|slashing)(?:\s(?:weapons?|wpns?\.?)|(?=-\d))"
)
_LEVEL = r"\s?[-:+]?\s?(\d{1,2})(?!\w| ?d\b)"
# Classic Traveller has a skill for each weapon.
_SKILL = re.compile(
    r"\b(melee(?:\scombat)?"
    rf"(?:\s?[(\[][a-z\s,/]{{1,30}}[)\]]|[/:] ?(?:{_OF_MELEE}|[a-z]{{1,12}}))?"
    rf"|{_OF_MELEE}|brawling|unarmed\scombat|martial\sarts"
    rf"|blade\s(?:combat|cbt)(?:\s?\([a-z ]{{1,30}}\))?"
    rf"|(?:{'|'.join(WEAPONS)})(?=-\d| \d, [a-z ]+ \d\b)){_LEVEL}"
)
_UNREAD = re.compile(rf"\b(?:melee|{_OF_MELEE})[^,;\n]{{0,60}}")
_NO_NAME = re.compile(r"\bterms?\b|\bage\b|[- ]\d,|-\d$|^(?!name)\w+: |\b(?:fe)?male \d", re.IGNORECASE)
_ONCE = re.compile(r"\b(age(?= ?:? ?\d)|skills(?= ?:)|upp|str(?= ?:? ?\d))\b", re.IGNORECASE)
_SKILL_LIST = re.compile(r"\bskills\b.{0,2000}?(?=\b(?:equipment|gear|armou?r)\b|weapons? ?:|$)", re.DOTALL)
_FITS = {
    "blade": "blade|slashing|piercing",
    "polearm": "polearm|piercing",
    "bludgeon": "bludgeon",
    "natural": "natural|unarmed|brawling|martial",
}


class _Scores(Struct, frozen=True):
    """A UPP, or a run of named scores."""

    start: int
    end: int
    scores: dict[str, int]
    #: It cannot be anything else.
    sure: bool = True


def _value(digits: str) -> int:
    return int(digits) if digits.isdecimal() else DIGITS.index(digits.upper())


def _is_upp(found: re.Match[str], text: str) -> bool:
    """Six letters and digits are as often a word, a price or a weight."""
    upp = found[2].lower()
    is_sum = _SUM_OF.search(text[max(0, found.start() - 12) : found.start()]) or _UNIT.match(
        text, found.end()
    )
    if not upp.isascii() or (is_sum and upp.isdigit()):
        return bool(found[1]) and upp.isascii()
    digits, is_hex = sum(map(str.isdigit, upp)), not upp.strip("0123456789abcdef")
    if found[1] or (found[3] and (digits or is_hex)):
        return True
    # Nobody who fights has a STR, DEX or END of 0.
    other = re.fullmatch(r"\d{1,2}d6?x\d+|m?cr\d+|\d+(?:kg|km|cr|mm|m|g)|(?=\d{0,2}0)\d+", upp)
    return not other and digits >= (1 if is_hex else 3)


def _scores_in(text: str) -> list[_Scores]:
    found = [
        _Scores(
            *each.span(), dict(zip(_SCORES, map(_value, each[2]), strict=False)), bool(each[1] or each[3])
        )
        for each in _UPP.finditer(text)
        if _is_upp(each, text)
    ]
    runs: list[_Scores] = []
    for each in _SCORE.finditer(text):
        key = each[1].lower()[:3]
        if key not in _SCORES or not each[0].isascii():
            continue
        # In a table of two columns, the skills lie between the scores.
        reach = 300 if runs and "str" in runs[-1].scores else 3
        if runs and key not in runs[-1].scores and each.start() - runs[-1].end < reach:
            runs[-1] = _Scores(runs[-1].start, each.end(), runs[-1].scores | {key: _value(each[2])})
        else:
            runs.append(_Scores(*each.span(), {key: _value(each[2])}))
    whole = (run for run in runs if len(run.scores) > 1 and "str" in run.scores)
    return sorted([*found, *whole], key=lambda each: each.start)


def _untabled(found: re.Match[str]) -> str:
    names, values = re.findall(_NAMES, found[1], re.IGNORECASE), re.sub(r"\([^)]*\)", " ", found[2]).split()
    if len(names) != len(values):
        return "\n"
    return " ".join(map(" ".join, zip(names, values, strict=True))) + "\n"


def _opening(text: str, floor: int, scores: _Scores) -> tuple[int, str] | None:
    """Where the block starts, and its heading. `floor` is the end of the last block's scores."""
    *above, prefix = text[floor : scores.start].split("\n")
    line_start, lines = scores.start - len(prefix), above[1:] if floor else above
    name = re.sub(r"(?i)\b(?:age ?:? ?\d{1,3}|characteristics|stats)\b", "", _SCORE.sub("", prefix))
    name = name.strip(" ,;:(-")
    if floor and not scores.sure and "," in name.rpartition(". ")[2] and "(" not in name and "" not in lines:
        return None  # It is in a list: a ship's number, perhaps.
    if floor and not above:
        # The first has no skills or gear here, so both have theirs in the lines below.
        if name_in(name) and not re.search(r"[.;,]|[- ]\d\b", name) and "\n" in text[scores.end :][:40]:
            raise mixed_columns()
        name = name.rpartition(". ")[2]
        return floor + prefix.rfind(name), name
    if name_in(name):
        return line_start, name
    # Careers and skills may stand between the name and the scores.
    at = heading_among(["." if _NO_NAME.search(line) else line for line in lines])
    return (line_start, "") if at is None else (line_start - sum(len(e) + 1 for e in lines[at:]), lines[at])


def _blocks(text: str) -> list[tuple[str, str, dict[str, int]]]:
    """Each block's text, heading and scores."""
    text = _SCORE_FIRST.sub(lambda found: re.sub(r"(\d+) (\w+)", r"\2 \1", found[0]), text)
    text = _SPACED_UPP.sub(lambda found: "UPP " + re.sub("[ :-]", "", found[0][3:]), text)
    text = _TABLE.sub(_untabled, text)
    openings: list[tuple[int, str, dict[str, int]]] = []
    floor = 0
    for each in _scores_in(text):
        opening = _opening(text, floor, each)
        # A UPP may be spelt out beside it.
        if opening and (opening[1] or not openings or openings[-1][2] != each.scores):
            openings.append((*opening, each.scores))
        floor = max(floor, each.end)
    ends = pairwise([*(start for start, _, _ in openings), len(text)])
    return [
        (text[a:b].strip(), name, scores) for (a, b), (_, name, scores) in zip(ends, openings, strict=True)
    ]


def _has_block(text: str) -> bool:
    return any(name_in(heading) for _, heading, _ in _blocks(text))


def _has_another(block: str, scores: dict[str, int]) -> bool:
    """A character whose scores were not found would lend this one their skills and gear."""
    once = [each.lower() for each in _ONCE.findall(block)]
    named = ((name.lower()[:3], value) for name, value in _SCORE.findall(block) if value.isascii())
    others = sum(key in scores and scores[key] != _value(value) for key, value in named)
    return len(set(once)) < len(once) or others > 1


def _weapon_skill(draft: Draft, skills: dict[str, int], printed: str) -> None:
    weapon = f"{draft.keys.get('weapon', 'unarmed')} {printed}".lower()
    fits = [_FITS[kind] for kind, words in KINDS.items() if re.search(words, weapon)][:1]
    if "halberd" in weapon:
        fits.append("slashing")
    fits += [rf"\b{name}\b" for name in WEAPONS if name in weapon.split()]
    fitting = {name: level for name, level in skills.items() if fits and re.search("|".join(fits), name)}
    if fitting:
        best = max(fitting, key=fitting.__getitem__)
        draft.take("weapon_skill", fitting[best], f"{quote(best)} fits the weapon")
    else:
        draft.take("weapon_skill", "melee", "no listed skill is for this weapon")


def _skills_and_gear(draft: Draft, text: str, printed: str, in_block: bool) -> None:
    # A line may end within a skill.
    text = re.sub(r"(?i)\n(?=\d\b(?:[,;\n]|$)|of[ -]all\b|weapons-)", " ", text.replace("\n\n", "\n"))
    text = re.sub(r"melee \((?:close quarters|extended reach)\)", "", text.lower())
    text = _SKILL_LIST.sub(lambda found: re.sub(r"(?<=[a-z]) (?=\d\b)", "-", found[0]), text, count=1)
    skills: dict[str, int] = {}
    for name, level in _SKILL.findall(text):
        name = " ".join(name.split())
        skills[name] = max(int(level), skills.get(name, 0))
    rest = _SKILL.sub(",", text)
    if odd := _UNREAD.search(masked(rest)):
        draft.ask("melee", f"The level in {quote(rest[odd.start() : odd.end()])} cannot be read.")
    elif skills:
        best = max(skills, key=skills.__getitem__)
        draft.take("melee", skills[best], f"the best melee skill is {quote(best)}")
    elif in_block:
        draft.take("melee", "unskilled", "no melee skill is listed")
    printed = read_gear(draft, rest[: odd.start()] + rest[odd.end() :] if odd else rest) or printed
    if all(doubt.key != "weapon" for doubt in draft.doubts):
        if in_block:
            draft.take("weapon", "unarmed", "no melee weapon is listed")
        if skills:
            _weapon_skill(draft, skills, printed)
    if skills or in_block:
        draft.aside.append("any other skills")


def _text(value: Any) -> str:
    return plain_text(", ".join(map(str, value)) if isinstance(value, list) else str(value)).lower()


def _as_typed(key: str, value: Any) -> Any:
    """A weapon or an armour by its printed name. Whatever is not known is left for the sheet to refuse."""
    if not isinstance(value, str) or key not in ("weapon", "armor"):
        return value
    text = _text(value).replace("armour", "armor")
    if key == "weapon":
        weapon = weapon_in(text) if re.match("[a-z]{3}", text) else None
        return weapon.weapon if weapon else value
    known = text in ARMORS or re.match("[a-z]{3}", text)
    rating = armor_in(text) if known and text not in ArmorRatings.__struct_fields__ else None
    return value if rating is None else rating


def read(text: str, given: Keys) -> Draft:
    known, others = by_field(given, _TYPED)
    draft, lists = Draft(others), []
    for key, value in known.items():
        if key in ("skills", "equipment", "weapons"):
            lists.append(f"{key}: {_text(value)}")
        elif _GIVES.get(key) == "":
            draft.aside.append(f"{key} {value}")
        else:
            draft.keys[key] = _as_typed(key, value)
    if text:
        block, heading, scores = _blocks(text)[0]
        if _has_another(block, scores):
            cause = f"After {quote(name_in(heading))} is a second character, whose scores cannot be read."
            raise MalformedInput(cause, "A UPP has six digits: 0 to 9, then A to Z without I and O.")
        if not any(plain_word(key) == "name" for key in others):
            draft.keys["name"] = name_in(heading)
        for key in _SCORES if "upp" not in known else ():
            if key not in scores:
                draft.ask(key, f"It has no {key.upper()}.")
            elif not scores[key] and key != "int":
                draft.ask(key, f"{key.upper()} is 0, and a fighter needs at least 1.", [1])
            else:
                draft.keys.setdefault(key, scores[key])
        draft.aside.append("EDU and SOC")
        body = _UPP.sub(
            lambda found: "\n" if _is_upp(found, found.string) else found[0], block.replace(heading, "", 1)
        )
        lists.insert(0, re.sub(r"(?i)\b(?:characteristics|stats) ?:", "", _SCORE.sub("\n", body)))
    if lists:
        _skills_and_gear(draft, "\n".join(lists), _text(known.get("weapon", "")), bool(text))
    return draft


READER = Reader(
    split=lambda text: [block for block, _, _ in _blocks(in_one_column(text, _has_block))],
    read=read,
    labels=_GIVES,
    needs='one has a UPP, as in "Ilse Varga 9A8765", or scores, as in "STR 7 DEX 11 END 8 INT 9"',
    hints=dict.fromkeys(("hp", "hits", "hit_points"), "In these rules, end, str and dex take the damage."),
)
