"""What a forger who knows the format can do to an export's rows.

Each trick changes the rows in place, and returns the row that it changed, or None if it found none to change.
"""

from contextlib import suppress
from copy import deepcopy

from support.duels import hash_of, sealed

NOTE = {"type": "Hidden", "owner": "referee", "cover": "makes a private note"}
TIME = "2025-01-01T00:00:00.000000Z"
TRICKS = []
#: What comes nearest to passing, and so is not left to luck: tricks, and which rows to hash again.
PLANS = [
    ("splice", "none"),
    ("lie_behind_a_seal", "none"),
    ("seal", "roll_the_impossible", "all"),
    ("seal", "miscount", "all"),
    ("seal", "fudge_a_seeded_die", "all"),
    ("fudge_a_seeded_die", "all"),
    ("fudge_a_seeded_die", "drop_the_seeds", "all"),
    ("add_a_note", "all"),
    ("put_words_in_a_mouth", "none"),
]


def flat(rows):
    return [each for row in rows for each in (*row.get("variations", ()), row)]


def is_fork(row):
    return (row["input"] or {}).get("type") == "fork"


def last_export(rows):
    """Of files that were joined."""
    starts = [at for at, row in enumerate(rows) if (row["step"], row["prev"]) == (0, "0" * 64)]
    return rows[max(starts, default=0) :]


def line_of(rows):
    """The main duel's line as a reader would find it: by ids and step numbers, and by no hash."""
    rows, line = flat(last_export(rows)), []
    duel, reach = [rows[-1], *(row for row in rows if row.get("main"))][-1]["duel_id"], float("inf")
    while own := [row for row in rows if row["duel_id"] == duel and row["step"] <= reach]:
        line[:0], rows = own, [row for row in rows if row["duel_id"] != duel]
        duel, reach = is_fork(own[0]) and own[0]["input"].get("parent"), own[0]["step"]
    return line


def rolls_in(row):
    return [event for event in row["events"] if event.get("type") == "DiceRolled"]


def forge(rows, head, other, random):
    """Plays a trick or a few, and returns their names. `other` is another export."""
    forger, done, changed = _Forger(rows, head, other, random), [], []
    if careful := random.random() < 0.4:
        *plan, how = random.choice(PLANS)
    else:
        plan = random.choices(TRICKS, k=random.choice([1, 1, 2, 2, 3]))
        how = random.choice(
            ["none", "one", "all", "all", "all", "all, renumbered", "all, but claim the head"]
        )
    for left, trick in zip(range(len(plan), 0, -1), plan, strict=True):
        forger.careful = careful and left == 1
        if rows and (row := getattr(forger, trick)()):
            done.append(f"{trick} {row['duel_id']} {row['step']}")
            changed.append(row)
    if how == "one":
        for row in changed:
            _hash(row)
    elif how != "none":
        claims = [row for row in flat(rows) if row["hash"] == head and "claim" in how]
        _relink(flat(rows), claims, renumber="renumbered" in how)
    return (*done, f"hash {how}")


def _hash(row):
    """A sealed row of format 1 can claim any hash, so it keeps the true one."""
    if row["input"] is not None or row["format"] != 1:
        with suppress(IndexError):  # a cover of no event
            row["hash"] = hash_of(row)


def _relink(rows, claims=(), renumber=False):
    ends, at = {}, {}
    for row in rows:
        if is_fork(row):
            before = at.get((row["input"].get("parent"), row["step"]))
        else:
            before = ends.get(row["duel_id"]) if row["input"] != {"type": "open"} else None
            row["step"] = before["step"] + 1 if before and renumber else row["step"]
        row["prev"] = before["hash"] if before else row["prev"]
        if not any(row is each for each in claims):
            _hash(row)
        ends[row["duel_id"]] = at[row["duel_id"], row["step"]] = row


def _leaves(value):
    """Each place in a JSON value that holds no other, as its container and key."""
    for key in value if isinstance(value, dict) else range(len(value)):
        if value[key] and isinstance(value[key], dict | list):
            yield from _leaves(value[key])
        else:
            yield value, key


def _become(row, new):
    row.clear()
    row.update(new)
    return row


def trick(weight):
    return lambda function: TRICKS.extend([function.__name__] * weight) or function


class _Forger:
    def __init__(self, rows, head, other, random):
        self.rows, self.head, self.other, self.random = rows, head, other, random
        self.careful = False
        opened = last_export(rows)[0]["events"][0]
        self.names = [sheet["name"] for sheet in opened["sheets"]]

    def pick(self, fits=lambda row: True):
        """A careful forger takes the last, since nothing after it can contradict it."""
        some = [row for row in flat(self.rows) if fits(row)]
        return some and (some[-1] if self.careful else self.random.choice(some))

    def place(self, row):
        lists = [self.rows, *(each.get("variations", ()) for each in self.rows)]
        return next((rows, at) for rows in lists for at, each in enumerate(rows) if each is row)

    def hex(self, digits):
        return self.random.randbytes(digits // 2).hex()

    def another(self, value):
        if isinstance(value, bool):
            return not value
        if isinstance(value, int):
            return value + self.random.choice([-1, 1, 1, 10])
        if value in self.names:
            return self.random.choice([name for name in (*self.names, "referee") if name != value])
        if isinstance(value, str) and value:
            return value[:-1] + self.random.choice([each for each in "012" if each != value[-1]])
        return [["luck", 1]] if value == [] else self.random.choice([0, "x"])

    # Dice

    def _set_die(self, choose, fits=lambda row: True):
        """The input and the total are made to agree with it."""
        if row := self.pick(lambda row: fits(row) and rolls_in(row)):
            roll = rolls_in(row)[0]
            at = self.random.randrange(len(roll["dice"]))
            die = choose(roll["dice"][at], roll["sides"])
            roll["total"] += die - roll["dice"][at]
            roll["dice"][at] = die
            if row["input"] and "dice" in row["input"]:
                row["input"]["dice"] = [*roll["dice"]]
        return row

    @trick(3)
    def fudge_a_seeded_die(self):
        return self._set_die(lambda die, sides: die % sides + 1, lambda row: row["origin"] == "seeded")

    @trick(1)
    def fudge_any_die(self):
        return self._set_die(lambda die, sides: die % sides + 1)

    @trick(3)
    def roll_the_impossible(self):
        return self._set_die(lambda _, sides: self.random.choice([0, -1, sides + 1, 99 * sides]))

    @trick(3)
    def miscount(self):
        if row := self.pick(rolls_in):
            roll = rolls_in(row)[0]
            kind = self.random.randrange(4)
            roll["total"] += 3 * (kind != 2)
            roll["modifiers"] += [["luck", 3]] * (kind >= 2)
        return row

    @trick(1)
    def slip_in_a_roll(self):
        if (source := self.pick(rolls_in)) and (row := self.pick()):
            row["events"].append(deepcopy(rolls_in(source)[0]) | self.random.choice([{}, {"dice": [99]}]))
        return source and row

    # Other hashed fields

    @trick(4)
    def change_a_value(self):
        """In the input, in the events, or alike in both."""
        row = self.pick()
        leaves = [*_leaves([row["input"] or {}, row["events"]])]
        holder, key = self.random.choice(leaves)
        old, new, alike = holder[key], self.another(holder[key]), self.random.random() < 0.5
        for each, at in leaves:
            if (each is holder and at == key) or (alike and at == key and each[at] == old):
                each[at] = new
        return row

    @trick(1)
    def reword_a_note(self):
        if row := self.pick(lambda row: row["events"] and "text" in (row["input"] or {})):
            row["input"]["text"] = row["events"][0]["text"] = "Nothing of the kind"
        return row

    @trick(1)
    def drop_an_event(self):
        if row := self.pick(lambda row: row["events"]):
            row["events"].pop(self.random.randrange(len(row["events"])))
        return row

    @trick(5)
    def relabel(self):
        row = self.pick()
        values = {
            "author": [*self.names, "referee", "spectator"],
            "origin": ["typed", "seeded", "seeded", "order", "bot"],
            "time": [TIME, "yesterday"],
            "format": [0, 1, 1, 2, 3],
            "rules_version": [0, 1, 2],
            "duel_id": ["else", self.pick()["duel_id"]],
            "step": [row["step"] + 1, max(row["step"] - 1, 0)],
            "salt": [self.hex(32), None],
            "digest": [self.hex(64)],
            "prev": [self.pick()["hash"], "0" * 64],
            "hash": [self.head, self.hex(64)],
            "sealed": [not row.get("sealed")],
        }
        key = self.random.choice([*values, "author", "origin", "origin"])
        row[key] = self.random.choice(values[key])
        return row

    @trick(1)
    def call_every_roll_seeded(self):
        for row in (rolls := [row for row in flat(self.rows) if rolls_in(row)]):
            row["origin"] = "seeded"
        return rolls and rolls[0]

    @trick(1)
    def go_back_to_format_1(self):
        for row in flat(self.rows):
            _as_format_1(row)
        return self.rows[0]

    # Secrets

    @trick(4)
    def seal(self):
        """A secret that had been shown, or a step that never had one."""
        truly = self.random.random() < 0.6 and self.pick(lambda row: row.get("covers") and row["input"])
        if row := truly or self.pick(lambda row: row["input"] and row["events"] and row["salt"]):
            own = self.random.choice([row["author"], *self.names]), "chooses in secret"
            cover = self.random.choice([own, own, (NOTE["owner"], NOTE["cover"])])
            covers = row["covers"] if truly else [[self.random.randrange(len(row["events"])), *cover]]
            with suppress(IndexError):
                return _become(row, sealed(row | {"covers": covers}))
        return None

    @trick(3)
    def lie_behind_a_seal(self):
        """In the hope that a sealed step's hash is taken on trust."""
        if row := self.pick(lambda row: row.get("sealed")) or self.seal():
            row |= self.random.choice([{"time": TIME}, {"author": self.another(row["author"])}])
        return row

    @trick(2)
    def change_a_cover(self):
        if row := self.pick(lambda row: row.get("covers") or (row.get("sealed") and row["events"])):
            if row.get("sealed"):
                key = self.random.choice(["owner", "cover"])
                hidden = row["events"][0]
                hidden |= self.random.choice([NOTE, {key: self.another(hidden.get(key))}])
            elif (at := self.random.randrange(4)) < 3:
                row["covers"][0][at] = self.another(row["covers"][0][at])
            else:
                del row["covers"]
        return row

    @trick(1)
    def unseal(self):
        """With another step's secret, and the digest for a salt."""
        row, source = self.pick(lambda row: row.get("digest")), self.pick(lambda row: row.get("covers"))
        if row and source and row is not source:
            row |= deepcopy({key: source[key] for key in ("input", "events", "covers")})
            row["salt"] = row.pop("digest")
            row.pop("sealed", None)
        return source and row

    @trick(2)
    def splice(self):
        """Another story, up to a sealed step that claims a true hash. The true steps follow."""
        line = line_of(self.rows)
        true = self.random.choice([row for row in line if row["hash"] == self.head] * len(line) + line)
        story = deepcopy(self.random.choice([line, line, line_of(self.other)]))
        story = [row for row in story if row["step"] < true["step"] and not is_fork(row)]
        if not story or is_fork(true):
            return None
        format = self.random.choice([1, 1, 1, 2])
        while len(story) < true["step"]:
            story.append(_note(story[-1], self.hex(32)))
        for row in story:
            row |= {"duel_id": true["duel_id"], "time": TIME}
            row.pop("variations", None)
            if format == 1:
                _as_format_1(row)
        hidden = self.random.choice([NOTE, NOTE | {"owner": self.names[0]}])
        joint = _note(story[-1], None) | {"input": None, "events": [dict(hidden)], "sealed": True}
        joint |= {"format": format, "hash": true["hash"]} | ({"digest": self.hex(64)} if format > 1 else {})
        _relink([*story, joint], [joint])
        self.rows[:] = [*story, joint, *line[line.index(true) + 1 :]]
        return joint

    # Whole rows

    @trick(2)
    def drop(self):
        rows, at = self.place(self.pick())
        return rows.pop(at)

    @trick(1)
    def cut_short(self):
        at = self.random.randrange(len(self.rows))
        row, self.rows[at:] = self.rows[at], []
        return row

    @trick(2)
    def reorder(self):
        rows, at = self.place(self.pick())
        row = rows.pop(at)
        rows.insert(self.random.choice([max(at - 1, 0), self.random.randint(0, len(rows))]), row)
        return row

    @trick(1)
    def duplicate(self):
        rows, at = self.place(self.pick())
        rows.insert(self.random.choice([at + 1, len(rows)]), row := deepcopy(rows[at]))
        return row

    @trick(2)
    def add_a_note(self):
        rows, at = self.place(before := self.pick())
        rows.insert(at + 1, row := _note(before, self.hex(32)))
        return row

    @trick(1)
    def join_another_export(self):
        at = self.random.choice([0, len(self.rows)])
        self.rows[at:at] = deepcopy(self.other)
        return self.rows[at]

    # Keys that are not hashed

    @trick(1)
    def drop_the_seeds(self):
        dropped = [row for row in flat(self.rows) if row.pop("seed", None)]
        return dropped and dropped[0]

    @trick(2)
    def meddle_with_a_seed(self):
        if row := self.pick(lambda row: "seed" in row):
            seed, kind = row.pop("seed"), self.random.randrange(3)
            if kind == 0:
                self.pick()["seed"] = seed
            elif kind == 1:
                row["seed"] = self.hex(64)
        return row

    @trick(2)
    def move_main(self):
        for each in flat(self.rows):
            each.pop("main", None)
        row = self.pick(lambda row: row["step"] == 0 or is_fork(row) or self.random.random() < 0.05)
        for each in [row, self.pick()][: self.random.choice([0, 1, 1, 1, 2])] if row else ():
            each["main"] = True
        return row

    @trick(2)
    def change_what_is_public(self):
        row = self.pick(lambda row: row["step"] == 0 or is_fork(row) or self.random.random() < 0.05)
        if row and (row.pop("public", None) is None or self.random.random() < 0.3):
            row["public"] = self.random.choice([0, 5, 1000])
        return row

    @trick(2)
    def put_words_in_a_mouth(self):
        row, name = self.pick(lambda row: row.get("comments")) or self.pick(), self.random.choice(self.names)
        said = row.setdefault("comments", [])
        if said and self.random.random() < 0.4:
            said[-1] |= self.random.choice([{"text": "I cheated"}, {"author": name}])
        else:
            new = {"id": self.hex(8), "duel": row["duel_id"], "author": name, "time": TIME}
            new |= {"kind": "speech", "fighter": self.random.choice([name, *self.names]), "text": "I cheated"}
            said.append(new | ({"replaces": said[0]["id"]} if said and not self.careful else {}))
        return row


def _as_format_1(row):
    row["format"] = 1
    row.pop("covers", None)
    row.pop("digest", None)


def _note(before, salt):
    row = {key: before[key] for key in ("format", "duel_id", "rules_version", "time")}
    row |= {"step": before["step"] + 1, "prev": before["hash"], "author": "referee", "origin": "typed"}
    text = {"text": "The duel is void"}
    row |= {"input": {"type": "note"} | text, "events": [{"type": "Noted"} | text], "salt": salt}
    return row | {"hash": hash_of(row)}
