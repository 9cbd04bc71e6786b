"""What is public by the rules in docs/dice.md, worked out from a store's records alone.

It shares no code with the product's own answer, and knows no clock.
"""

import json
from hashlib import sha256

from msgspec import Struct, field

_SECRET = ("CardsDrawn", "CardsKept", "BreakChosen", "PushChosen")
#: An undo does not take these back, so a fork that follows may copy them even from a stretch that was undone.
_LASTING = ("commit", "word", "bot")


def commitment(seed):
    return sha256(f"duellog seed\n{seed}".encode()).hexdigest()


class Seed(Struct, eq=False):
    owner: "Duel"
    public: bool = False


class Row(Struct, eq=False):
    """One record. If it has a hand or a choice, it is a secret of its `owner`."""

    owner: "Duel"
    step: int
    hash: str
    author: str
    input: dict
    events: list[dict]
    #: The row that play went on from. For an undo, that is the one that it returns to.
    before: "Row | None"
    #: The commitment in force after it.
    commitment: str
    #: The later rows in which the rules showed what it hid.
    shown_by: list["Row"] = field(default_factory=list)

    def has(self, *types):
        return any(event["type"] in types for event in self.events)

    def path(self):
        row = self
        while row:
            yield row
            row = row.before

    @property
    def published(self):
        return self.step <= self.owner.public_until

    @property
    def public(self):
        return self.published or any(each.owner is self.owner for each in self.shown_by)

    def is_kept_from(self, seat):
        if self.has("SecretNoted"):
            return True
        return self.has(*_SECRET) and self.input["fighter"] != seat and not self.public

    def is_owed_to(self, seat, duel):
        """A push that only another line of play has revealed is public, but need not be shown in this one."""
        here = self.published or not self.shown_by or any(each in duel.rows for each in self.shown_by)
        return not self.is_kept_from(seat) and (here or self.input["fighter"] == seat)


class Duel(Struct, eq=False):
    id: str
    parent: "Duel | None" = None
    #: Its ancestors' up to the fork, and then its own.
    rows: list[Row] = field(default_factory=list)
    public_until: int = -1
    #: Other duels' rows and seeds, which were secret when it took them.
    holds: set[Row | Seed] = field(default_factory=set)

    @property
    def head(self):
        return self.rows[-1]

    def at(self, step):
        return next(row for row in reversed(self.rows) if row.step <= step)

    @property
    def over(self):
        return any(row.has("DuelEnded") for row in self.head.path())

    @property
    def line(self):
        """Itself and its ancestors."""
        return [self, *(self.parent.line if self.parent else ())]

    @property
    def private(self):
        """The duels whose secrets make it so."""
        return {each.owner for each in self.holds if not each.public}

    def is_refereed_from(self, other):
        """A referee's link also opens the forks that a referee made."""
        if self is other or not self.parent:
            return self is other
        made = next(row for row in self.rows if row.owner is self)
        return made.author == "referee" and self.parent.is_refereed_from(other)

    def hold(self, secrets):
        self.holds |= {each for each in secrets if each.owner is not self and not each.public}


class Onlooker:
    def __init__(self):
        self.duels, self.seeds = {}, {}

    def is_public(self, commitment):
        return commitment in self.seeds and self.seeds[commitment].public

    def take(self, records, brought=None):
        """One request's records. An import publishes only the seeds, by commitment, that it has `brought`."""
        rows = [self._add(record) for record in records]
        for row in rows if brought is not None else ():
            self._take_for_a_copy(row, rows)
        for row in rows:
            duel = row.owner
            if row.has("Revealed") or (row is duel.head and duel.over):
                duel.public_until = row.step
                for each in {earlier.commitment for earlier in duel.rows if earlier.step <= row.step}:
                    if self.seeds[each].owner is duel and (brought is None or each in brought):
                        self.seeds[each].public = True

    def _add(self, record):
        given, events = json.loads(record.input), json.loads(record.events)
        if (duel := self.duels.get(record.duel_id)) is None:
            duel = self.duels[record.duel_id] = Duel(record.duel_id, self.duels.get(record.parent))
            if duel.parent:
                duel.rows = [row for row in duel.parent.rows if row.step <= record.step]
                duel.hold([*duel.parent.holds, *(row for row in duel.rows if row.has(*_SECRET))])
        last = duel.head if duel.rows else None
        before = duel.at(given["step"]) if given["type"] == "undo" else last
        in_force = next((e["commitment"] for e in events if "commitment" in e), last and last.commitment)
        row = Row(duel, record.step, record.hash, record.author, given, events, before, in_force)
        duel.rows.append(row)
        duel.hold([self.seeds.setdefault(in_force, Seed(duel))])
        for earlier in row.path() if row.has("PushesRevealed") else ():
            if earlier.has(*_SECRET):
                earlier.shown_by.append(row)
        return row

    @staticmethod
    def _take_for_a_copy(row, rows):
        """A file need not say that a fork followed. So a secret that an ancestor has in it too is a copy."""
        fork = row.owner
        left = next(each.step for each in fork.rows if each.owner is fork)
        later = [
            each for duel in fork.line[1:] for each in duel.rows if each.owner is duel and each.step > left
        ]
        alike = [each for each in later if each in rows and each.input == row.input and row.has(*_SECRET)]
        if not any(each.published for each in alike):
            fork.hold([*alike, *(held for each in alike for held in each.owner.holds)])

    def followed(self, fork, source, at, stopped_at, fresh):
        """No record says that a fork has followed. It holds what it copied, and what that duel holds."""
        fork, source = self.duels[fork], self.duels[source]
        last = next(row for row in reversed(source.rows) if source.at(at) in row.path())
        path, own = set(last.path()), [row.input for row in fork.rows if row.owner is fork]
        for row in source.rows:
            kind = row.input["type"]
            reached = at < row.step <= last.step and row.step < (stopped_at or last.step + 1)
            copied = (row in path or kind in _LASTING) and not (fresh and kind in ("roll", "draw"))
            if reached and copied and row.input in own:
                fork.hold([*row.owner.holds, *[row] * row.has(*_SECRET)])

    def view(self, id, seat):
        """All that the seat may know of a duel. Any answer to it must follow from this."""
        duel = self.duels[id]
        if duel.private:
            return sorted(each.id for each in duel.private)
        hidden = (*_SECRET, "SecretNoted")
        return [
            [row.input.get("fighter"), [each for each in row.events if each["type"] not in hidden]]
            if row.is_kept_from(seat)
            else [row.input, row.events, self.is_public(row.commitment)]
            for row in duel.rows
        ]
