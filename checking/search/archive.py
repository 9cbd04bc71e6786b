"""The shortest line to every cell that has been seen, and the choice of where to go on from."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from math import log, sqrt
from random import Random

from msgspec import Struct

from ..aims import Aim
from .features import RARITY, Cell, FieldProfile, Group
from .plan import Findings, PackedDuel, Start
from .rarity import Mark

#: A value with more forms than this is noisy.
_FORMS = 300
#: A value is lasting if it changes on fewer steps than this share.
_SELDOM = 0.2
_CELLS_A_GROUP, _MOST_CELLS, _MOST_BYTES = 2_000, 200_000, 60_000_000
_CANDIDATES = 24
#: A mark that is gained once in so many steps is hardly rare.
_COMMON = 30
#: The share of the starts that are chosen for a claim, and of those, for its target or a goal.
_PURSUIT, _CLIMBING = 0.8, 0.7
_GOALS, _STEPS_A_GOAL = 3, 15_000
_FOCUS = {"exactly": 1.0, "roughly": 1.0}
#: Of a group's weight, by its kind.
_SHARE = {"both": 4.0, "marks": 4.0, "step": 4.0, "own": 1.0, "across": 0.5, "one": 1.0, "when": 1.0}


class _Entry(Struct, gc=False):
    cell: Cell
    line: PackedDuel
    step: int
    #: In how many tasks it was seen, or started from.
    met: int = 1
    tries: int = 0


def _gist(aims: Sequence[Aim]) -> list[object]:
    return [(aim.fighter, aim.key, aim.last) for aim in aims]


class Archive:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._steps, self._changes = 0, Counter[str]()
        self._gains = Counter[Mark]()
        self._noisy: set[str] = set()
        self.goals: dict[Group, Sequence[Aim]] = {}
        self._empty()

    def _empty(self) -> None:
        self._entries: dict[Cell, _Entry] = {}
        self._groups: dict[Group, list[_Entry]] = {}
        #: For each group, roughly how many of its cells are still rare.
        self._rare = defaultdict[Group, float](float)
        self._bytes = 0

    def add(self, found: Findings) -> None:
        # To begin again bounds the memory, and takes a long search down other paths.
        if self._bytes > _MOST_BYTES or len(self._entries) > _MOST_CELLS:
            self._empty()
        self._steps += found.steps
        self._changes.update(found.changes)
        self._gains.update(found.gains)
        if found.goal:
            self._aim_for(*found.goal)
        used = set()
        for cell, (step, line) in found.cells.items():
            if entry := self._entries.get(cell):
                self._meet(entry)
                if step >= entry.step:
                    continue
                entry.line, entry.step = found.lines[line], step
            else:
                self._admit(_Entry(cell, found.lines[line], step))
            used.add(line)
        self._bytes += sum(len(found.lines[line]) for line in used)

    def _meet(self, entry: _Entry) -> None:
        self._rare[entry.cell[0]] -= 1 / entry.met - 1 / (entry.met + 1)
        entry.met += 1

    def _admit(self, entry: _Entry) -> None:
        group = entry.cell[0]
        entries = self._groups.setdefault(group, [])
        self._entries[entry.cell] = entry
        self._rare[group] += 1
        if len(entries) < _CELLS_A_GROUP:
            entries.append(entry)
        else:
            place = self._random.randrange(len(entries))
            self._rare[group] -= 1 / self._entries.pop(entries[place].cell).met
            entries[place] = entry
        if group[0] == "one" and len(entries) > _FORMS:
            self._noisy.add(group[1])

    def _rate(self, key: str) -> float:
        return self._changes[key] / max(self._steps, 1)

    def profile(self) -> FieldProfile:
        lasting = (key for key in self._changes if self._rate(key) < _SELDOM and key[0] != "/")
        unseen = {key: self._rarity(key, 0) for key in lasting if key not in self._noisy}
        rarity = {mark: self._rarity(mark[0], n) for mark, n in self._gains.items() if mark[0] in unseen}
        return FieldProfile(frozenset(self._noisy), frozenset(unseen), rarity, unseen)

    def _rarity(self, key: str, gains: int) -> float:
        """A value counts for less if it soon changes again."""
        return log(1 + self._steps / (_COMMON * (gains + 1))) / (0.05 + self._rate(key)) ** 2

    def _weight(self, group: Group) -> float:
        kind, *keys = group
        if kind not in _SHARE or self._noisy.intersection(keys):
            return 0
        fastest = max(map(self._rate, keys), default=0.05)
        return _SHARE[kind] * sqrt(max(self._rare[group], 0)) / (0.05 + fastest) ** 2

    def starts(self, count: int, claims: Mapping[int, Set[str]]) -> list[Start]:
        """`claims` has those that are being pursued, each with the words that it mentions."""
        weights = {group: weight for group in self._groups if (weight := self._weight(group))}
        return [self._start(weights, claims) for _ in range(count if weights else 0)]

    def _start(self, weights: Mapping[Group, float], claims: Mapping[int, Set[str]]) -> Start:
        random = self._random
        climbs: Group | None = RARITY
        if claims and random.random() < _PURSUIT:
            claim = random.choice(list(claims))
            target = "target", str(claim)
            tallies = [group for group in self._groups if group[:2] == ("often", str(claim))]
            goals = [group for group in self.goals if group[1] == str(claim) and group in self._groups]
            if target in self._groups and random.random() < _CLIMBING:
                return self._high_on(target)
            if goals and random.random() < _CLIMBING / (2 if tallies else 1):
                return self._high_on(random.choice(goals))
            if tallies and random.random() < _CLIMBING:
                # One that has run high with no breach is not the one that the claim counts.
                odds = [max(each.cell[1][0] for each in self._groups[group]) ** -3.0 for group in tallies]
                return self._high_on(random.choices(tallies, odds)[0])
            weights, climbs = self._about(claim, claims[claim], weights) or weights, None
        (group,) = random.choices(list(weights), list(weights.values()))
        # Half the time, a state counts for more if it is reached early.
        leeway = random.choice((10, 1_000))
        rivals = random.choices(self._groups[group], k=_CANDIDATES)
        self._meet(entry := min(rivals, key=lambda each: each.met * (each.step + leeway)))
        return Start(entry.line, entry.step, climbs)

    def _high_on(self, group: Group) -> Start:
        """The highest may be a dead end, so each try from a state lowers its rank."""
        ranked = sorted(self._groups[group], key=lambda each: (-each.cell[1][0], each.step))
        rank = min(range(len(ranked)), key=lambda at: (at + 1) * (ranked[at].tries + 1))
        (entry := ranked[rank]).tries += 1
        return Start(entry.line, entry.step, group, entry.cell[1][0])

    def _aim_for(self, claim: int, aims: Sequence[Aim]) -> None:
        """A goal may be out of reach, so in time the oldest gives way."""
        own = [group for group in self.goals if group[1] == str(claim)]
        if not aims or any(_gist(self.goals[group]) == _gist(aims) for group in own):
            return
        if len(own) >= _GOALS:
            if self._steps < int(own[-1][2]) + _STEPS_A_GOAL:
                return
            del self.goals[own[0]]
        self.goals["goal", str(claim), str(self._steps)] = aims

    def _about(self, claim: int, words: Set[str], weights: Mapping[Group, float]) -> dict[Group, float]:
        """The claim's own groups, and as one more, all those of the fields that it mentions."""
        own = {
            group: _FOCUS[group[0]] for group in self._groups if group[0] in _FOCUS and group[1] == str(claim)
        }
        near = {
            group: weight
            for group, weight in weights.items()
            if group[1:] and all(key.strip("/#").partition(".")[0] in words for key in group[1:])
        }
        return own | {group: weight / sum(near.values()) for group, weight in near.items()}
