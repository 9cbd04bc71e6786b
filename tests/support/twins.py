"""Two stores that differ only in their seeds, and in the secrets of every seat but one.

With unrelated dice they would part at the first roll. So the second twin stands for a seed that happens to
give what the seat has been shown of the first's dice. All else that it gives is its own: every roll and deal
that is not stored yet, and one card of each other fighter's hand. The first twin's dice are the real ones.
"""

import json
import re
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from msgspec import Struct
from msgspec.json import encode

from duellog import DuelLog, Refusal, get_ruleset
from duellog.duels.decider import dice

DECK = get_ruleset("gladiator").deck
HAND = 5
#: A seed names its twin, so it is recognised wherever it turns up.
SEED = re.compile(r"seed-[ab]-\d+-\d+-")
_HASH_OR_TIME = re.compile(r"\b[0-9a-f]{8,64}\b|\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?")
_ROLL, _SHUFFLE = dice.roll, dice.shuffle


def in_twin(text, twin):
    """The same text with that twin's seeds."""
    return re.sub("seed-[ab]-", f"seed-{'ab'[twin]}-", text)


class Duel(Struct, eq=False):
    ruleset: str
    #: Its id in each twin. It has only the first once their play has parted.
    ids: list[str]
    #: Itself and its relatives.
    family: list["Duel"]
    #: The seat is told the same steps in both.
    agrees: bool = False
    #: What is hidden from the seat is not the same in both.
    differs: bool = False


class Refused(Struct, frozen=True):
    kind: str
    message: str


class Twins(ExitStack):
    def __init__(self):
        super().__init__()
        folder = Path(self.enter_context(TemporaryDirectory()))
        self.logs = [self.enter_context(DuelLog(folder / f"{name}.db")) for name in "ab"]
        self.duels = []
        #: The first twin's seeds that the seat has been given. These give the same in both.
        self.published = set()
        #: The places in the deck of the cards that differ.
        self.unseen = ()
        self._requests, self._request, self._stored, self._drawn = count(), "", False, {}
        self._rows, self._positions = {}, {}
        self.enter_context(patch.multiple(dice, new_seed=self._seed, roll=self._roll, shuffle=self._shuffle))

    def _seed(self):
        return f"seed-{self._twin}{self._request}{next(self._seeds)}-"

    def _coupled(self, seed, key, like_the_first, own):
        if not seed.startswith("seed-b-"):
            return own()
        if self._stored and key not in self._drawn:
            self._drawn[key] = like_the_first()
        # A seed that is drawn for a refused fork is thrown away with it.
        no_secret = in_twin(seed, 0) in self.published or seed.startswith(f"seed-b{self._request}")
        return self._drawn.get(key) or (like_the_first() if no_secret else own())

    def _roll(self, seed, words, *rest):
        first = in_twin(seed, 0)
        key = seed, *words, *rest
        return self._coupled(seed, key, lambda: _ROLL(first, words, *rest), lambda: _ROLL(seed, words, *rest))

    def _shuffle(self, seed, words, round, cards):
        def like_the_first():
            order = _SHUFFLE(first := in_twin(seed, 0), words, round, DECK)
            for place in self.unseen if self._stored and first not in self.published else ():
                order[place], order[-place] = order[-place], order[place]
            return order

        key = seed, *words, round
        order = self._coupled(seed, key, like_the_first, lambda: _SHUFFLE(seed, words, round, DECK))
        return [card for card in order if card in cards]

    def send(self, request, twins, *, writes=False):
        """Each twin's answer to `request(log, twin)`."""
        self._request, self._stored, answers = f"-{next(self._requests)}-", False, []
        for twin in range(twins):
            self._twin, self._seeds = "ab"[twin], count()
            try:
                answers.append(request(self.logs[twin], twin))
            except Refusal as refusal:
                answers.append(Refused(type(refusal).__name__, str(refusal)))
            self._stored = writes and not isinstance(answers[0], Refused)
        if writes and not all(isinstance(each, Refused) for each in answers):
            self._rows, self._positions = {}, {}
        self._stored = False
        return answers

    def plain(self, answer):
        """As text, without ids, hashes and times."""
        text = in_twin(encode(answer).decode(), 0)
        for number, duel in enumerate(self.duels):
            for id in duel.ids:
                text = text.replace(id, f"duel {number}")
        return _HASH_OR_TIME.sub("", text.replace("\\n", " "))

    def rows(self, duel, twin, seat):
        key = duel, twin, seat
        if key not in self._rows:
            text = self.logs[twin].export(duel.ids[twin], "jsonl", seat=seat)
            self._rows[key] = [json.loads(line) for line in text.splitlines()]
        return self._rows[key]

    def position(self, duel, twin=0):
        """As the referee sees it."""
        if (duel, twin) not in self._positions:
            self._positions[duel, twin] = self.logs[twin].show(duel.ids[twin])
        return self._positions[duel, twin]

    def compare(self, duel, seat):
        """Note whether the seat's views agree. If play itself has parted, the family goes on in one twin."""
        if len(duel.ids) == 1:
            return
        ends = [self.position(duel, twin) for twin in (0, 1)]
        if len({(end.step, end.outcome, *end.waiting) for end in ends}) > 1:
            self.part(duel)
            return
        seen = [self.rows(duel, twin, seat) for twin in (0, 1)]
        # What stands for a secret is left out here: it is one of the answers that must be the same.
        told = [[[e for e in row["events"] if e["type"] != "Hidden"] for row in rows] for rows in seen]
        duel.agrees = self.plain(told[0]) == self.plain(told[1])
        duel.differs = ends[0].fighters != ends[1].fighters

    @staticmethod
    def part(duel):
        for each in duel.family:
            each.agrees = False
            del each.ids[1:]
