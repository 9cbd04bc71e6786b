"""Finds the weapon, armour and off-hand item in a list of a character's possessions."""

import re

from msgspec import Struct

from ...commands.blocks import Draft
from ...errors import MalformedInput, quote
from ...events.dice import Dice, read_dice
from ...events.swashbuckler import WEAPONS, ArmorRatings, WeaponDice
from ..print_marks import masked, parts

#: The Cepheus Engine SRD's table.
ARMORS = {name: getattr(ArmorRatings(), name) for name in ArmorRatings.__struct_fields__} | {
    "ablat": 3,
    "reflec": 0,
    "vacc suit": 6,
    "hostile environment vacc suit": 8,
    "hev suit": 8,
    "combat armor": 11,
    "battle dress": 18,
}
_WEAPONS = {name: name for name in WEAPONS} | {"unarmed strike": "unarmed", "broad sword": "broadsword"}
_OFF_HAND = {"shield": "medium shield", "main-gauche": "main gauche"} | {
    name: name for name in ("buckler", "small shield", "main gauche", "medium shield", "large shield")
}
_MADE_OF = "(?:wooden|wood|steel|metal|iron|bronze|round|kite|riot|boarding)"
#: Words for each kind of weapon, by which a skill is chosen.
KINDS = {
    "blade": "blade|sword|cutlass|foil|dagger|bayonet|knife|rapier|sabre|saber|katana|machete|stiletto|axe",
    "polearm": "spear|pike|halberd|lance|trident|polearm",
    "bludgeon": "cudgel|club|mace|staff|hammer|baton|stunstick|flail|whip",
    "natural": "unarmed|fist|claw|teeth|bite|horn|hooves|stinger|thrasher|tusk",
}
_WEAPON_LIKE = re.compile(rf"(?:{'|'.join(KINDS.values())}|weapon)s?\b")
_ARMOR_LIKE = re.compile(
    r"\b(?:armor|protection|flak|mail|carapace|breastplate|hide|fur|scales|shell|feathers|skin|jack|mesh|cloth"
    r"|ablat|reflec|vacc|battle ?dress|environment suit)\b"
)
_RATED = re.compile(r"(?:suit|jacket|vest|coat|leathers?) \((?:ar ?)?\+?\d{1,2}\)")
_RANGED = re.compile(
    r"(?:pistol|rifle|carbine|gun|revolver|laser|bow|grenade|launcher|stunner|smg|acr|[pf]gmp|musket"
    r"|thrower|flamer|cannon|blaster|sling|^snub|^gauss)s?\b"
)
# A line of the character's own, or a mustering-out benefit: neither is a weapon.
_HARMLESS = re.compile(
    r"\b(?:terms?|age|passage|society|shares?|comm|communicator|computer|medkit|medikit|kit|toolkit|speed|none"
    r"|psionics|pension|credits|cash|rank|homeworld|walker|flyer|swimmer|amphibian|triphibian|male|female"
    r"|human|species|career)\b|\bcr ?\d|^\+?\d|^\W*$"
)
_KNOWN = {*ARMORS, *_WEAPONS, *_OFF_HAND}
_NEVER_SKILLS = {*_KNOWN, "protection"} - {"vacc suit", "battle dress"}
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3})|[;&\n]|\band\b|\.(?=\s|$)")
_SECTION = re.compile(r"(skills?|weapons?|attacks?|armor|equipment|gear|possessions|benefits)\b ?(:?) ?")
_DICE = re.compile(r"(?<![\w.])\d{1,3} ?d(?:\d{1,3})?(?: ?[+-] ?\d{1,3})?(?![\w])")
_RATING = re.compile(r"[(,;] ?(?:(?:ar|armor|protection) ?:? ?)?\+?(\d{1,2}) ?[),;/]|[ :]\+?(\d{1,2})$")
_WRAPPED = re.compile(
    "|".join(name.replace(" ", r"\s") for name in sorted(_KNOWN, key=len, reverse=True) if " " in name)
    + r"|\n\("
)
_WRAPPED_SKILL = re.compile(r"(?<=-\d, )([a-z ]{1,30})\n(?=[a-z ]{1,30}-\d)")


class Weapon(Struct, frozen=True):
    item: str
    #: The sheet's value.
    weapon: str
    dice: Dice

    @property
    def average(self) -> float:
        return self.dice.count * (self.dice.sides + 1) / 2 + self.dice.bonus


def _bare(item: str) -> str:
    """Without its brackets, figures and count."""
    bare = re.sub(
        r"\0|\btl ?-?\d{1,2}\b|\bx ?\d{1,2}\b|^(?:an?|\d{1,2} ?x?) ", " ", _DICE.sub(" ", masked(item))
    )
    return " ".join(re.sub(r"[ :]\+?\d{1,2}$", "", bare.strip()).split()).strip(' :-"')


def weapon_in(item: str) -> Weapon | None:
    """Printed dice win over the table's."""
    if printed := list(_DICE.finditer(item)):
        if len(printed) > 1 or re.match(r" ?[+x-] ?\d", item[printed[0].end() :]):
            return None
        try:
            dice = read_dice(printed[0][0])
        except MalformedInput:
            return None
        return Weapon(item, str(dice), dice)
    name = _WEAPONS.get(_bare(item)) or _WEAPONS.get(_bare(item).removesuffix("s"))
    if not name or re.search(r"[(+] ?\d{1,3} ?(?:\)|$)|\d ?d", item):
        return None
    return Weapon(item, name, Dice(getattr(WeaponDice(), name), 6))


def armor_in(item: str) -> int | None:
    """A printed rating wins over the table's."""
    bare = _bare(item).replace("battledress", "battle dress")
    rating = _RATING.search(re.sub(r" (?:tl|x) \d{1,2}\b", "", f" {item}"))
    if rating:
        return int(rating[1] or rating[2])
    return ARMORS.get(bare, ARMORS.get(bare.removesuffix(" armor")))


def _items(text: str) -> list[tuple[str, str]]:
    """Each with the heading that it is under."""
    text = _WRAPPED.sub(lambda found: found[0].replace("\n", " "), text.replace("[", "(").replace("]", ")"))
    text = _WRAPPED_SKILL.sub(
        lambda found: found[0] if found[1] in _KNOWN or _WEAPON_LIKE.search(found[1]) else f"{found[1]} ",
        text,
    )
    items = []
    for line in parts(text, re.compile(r"(?<!,)\n|\s(?=(?:weapons?|armor|equipment|gear|skills) ?:)")):
        section = ""
        for item in parts(line, _SEPARATOR):
            if (heading := _SECTION.match(item)) and (heading[2] or item != "weapon"):
                section, item = heading[1].removesuffix("s"), item[heading.end() :]
            items.append((section, item))
    return items


def read_gear(draft: Draft, text: str) -> str:
    """Returns the printed name of the weapon that is taken. `text` is in lower case."""
    weapons, armors, unknown_weapons, unknown_armors, unknown = [], {}, [], [], []
    for section, item in _items(text.replace("armour", "armor")):
        bare = _bare(item)
        # Vacc Suit and Battle Dress are skills too.
        level = re.search(r"[a-z)] ?- ?\d{1,2}$" if section else r"[a-z)] ?[- ] ?\d{1,2}$", item)
        level = level or re.fullmatch(r"(?:vacc suit|battle dress)(?:: | \()[0-3]\)?", item)
        is_skill = level or (section == "skill" and not _DICE.search(item))
        if is_skill and bare not in _NEVER_SKILLS:
            continue
        held = _OFF_HAND.get(bare) or _OFF_HAND.get(re.sub(rf"\b{_MADE_OF} ", "", bare))
        if held and "off_hand" not in draft.keys:
            draft.take("off_hand", held, f"from {quote(item)}")
        elif _RANGED.search(bare) or re.match("#?app|number appearing", item):
            draft.aside.append(item)
        elif weapon := weapon_in(item):
            weapons.append(weapon)
        elif bare in ("none", "no armor", "") and not item[-1:].isdigit() and "(" not in item:
            continue
        elif section == "armor" or bare in ARMORS or _ARMOR_LIKE.search(bare) or _RATED.search(item):
            if (rating := armor_in(item)) is None:
                unknown_armors.append(item)
                if _WEAPON_LIKE.search(bare):
                    unknown_weapons.append(item)
            else:
                armors[item] = rating
        elif section in ("weapon", "attack") or _WEAPON_LIKE.search(bare) or _DICE.search(item):
            unknown_weapons.append(item)
        else:
            draft.aside.append(item)
            unknown += [] if _HARMLESS.search(item) else [item]
    if unknown_armors:
        draft.ask(
            "armor", f"{quote(unknown_armors[0])} is no known armour, and has no rating.", armors.values()
        )
    elif armors:
        worn = max(armors, key=armors.__getitem__)
        why, name = f"the rating of {quote(worn)}", _bare(worn).removesuffix(" armor")
        if name in ArmorRatings.__struct_fields__:
            why += f". The house rule armor_rating.{name} changes it only if you give armor={name}"
        draft.take("armor", armors.pop(worn), why)
        draft.aside += armors
    if "weapon" in draft.keys:
        draft.aside += [each.item for each in weapons]
        return next(iter(unknown_weapons), "")
    if doubtful := unknown_weapons or ([] if weapons else unknown):
        offered = dict.fromkeys([*(each.weapon for each in weapons), "unarmed"])
        draft.ask("weapon", f"{quote(', '.join(doubtful))} has no known weapon, and no plain dice.", offered)
    elif weapons:
        best = max(weapons, key=lambda each: each.average)
        which = "the best weapon is" if len(weapons) > 1 else "from"
        draft.take("weapon", best.weapon, f"{which} {quote(best.item)}")
        draft.aside += [each.item for each in weapons if each is not best]
        return best.item
    return ""
