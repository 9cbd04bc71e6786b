// Stat blocks in the form, and the keys of a sheet that follow others. The server does all the reading.

import { call } from "./api.js";
import { fill, h, words, written } from "./dom.js";
import { put } from "./drafts.js";
import { ask, button, field, text } from "./forms.js";
import { ownersKey } from "./keyring.js";
import { remote } from "./remote.js";

const PAUSE = 300;

const read = (rules, body, signal) =>
  call(ownersKey().token, `rules/${encodeURIComponent(rules.name)}/read`, { body, signal });
const inputOf = (fields, key) => fields.querySelector(`input[name="${CSS.escape(key)}"]`);

export function typedIn(fields) {
  const typed = [...fields.querySelectorAll("input[name]")].map((input) => [input.name, input.value.trim()]);
  return Object.fromEntries(typed.filter(([, value]) => value));
}

export const notesOf = (reading) =>
  h(
    "ul.notes",
    reading.notes.map((note) => h("li", note)),
  );

function question(doubt, answer) {
  const own = text({
    name: doubt.key,
    onchange: (event) => event.isTrusted && answer({ [doubt.key]: own.value }),
  });
  const choices = Object.entries(doubt.choices).map(([label, keys]) => button(label, () => answer(keys)));
  const label = choices.length ? `Or type the ${words(doubt.key)}` : `Type the ${words(doubt.key)}`;
  return h("fieldset.doubt", h("legend", doubt.cause), h(".row", choices), field(label, own));
}

/** One block's sheet and open questions. Its `reading` is the latest, after `finish()`. */
function card(rules, reading) {
  const [body, error] = [h("div"), h("p.error", { role: "alert" })];
  const self = { element: h("section.reading", body, error), reading, finish };
  let settled = Promise.resolve();
  const usual = Object.fromEntries(rules.sheet.map((info) => [info.key, info.default]));

  function answer(changes) {
    settled = settled.then(async () => {
      try {
        [self.reading] = await read(rules, { fighter: self.reading.fighter, changes });
        fill(error);
        draw();
      } catch (refusal) {
        fill(error, refusal.message);
      }
    });
  }

  /** An answer that was put back from a draft has not been sent. */
  async function finish() {
    await settled;
    if (Object.keys(typedIn(body)).length) answer(typedIn(body));
    await settled;
  }

  function draw() {
    const { name, keys, sheet, questions } = self.reading;
    const shown = Object.entries(sheet ?? keys).filter(
      ([key, value]) => key !== "name" && (key in keys || value !== usual[key]),
    );
    self.element.setAttribute("aria-label", (self.element.dataset.draft = name || "A stat block"));
    fill(
      body,
      h("h3", name || "No name"),
      h(
        "dl",
        shown.map(([key, value]) => h("div", h("dt", words(key)), h("dd", written(value)))),
      ),
      questions.map((doubt) => question(doubt, answer)),
      notesOf(self.reading),
    );
  }
  draw();
  return self;
}

/** `use(readings)` is given a reading for each block, once no question is open. */
export function pasteDialog(rules, room, use) {
  const box = h("textarea", { rows: 6, required: true, spellcheck: "false", oninput: later });
  const list = h(".readings", { "aria-live": "polite" });
  let [cards, readText, timer] = [[], null, null];

  async function readAll(signal) {
    const typed = box.value;
    if (!typed.trim()) return { typed, found: [] };
    try {
      // With a line break, it is never taken for a name.
      return { typed, found: await read(rules, { fighter: `${typed}\n` }, signal) };
    } catch (error) {
      if (error.status !== 400) throw error;
      return { typed, found: [], refusal: error.message };
    }
  }

  function show({ typed, found, refusal }) {
    [readText, cards] = [typed, found.map((each) => card(rules, each))];
    fill(list, refusal ? h("p.error", refusal) : cards.map((each) => each.element));
  }

  function later() {
    clearTimeout(timer);
    timer = setTimeout(sheets.load, PAUSE);
  }

  async function submit() {
    clearTimeout(timer);
    // Nobody takes a sheet that they have not been shown.
    if (readText !== box.value) return (await sheets.load(), false);
    await Promise.all(cards.map((each) => each.finish()));
    if (!cards.length) return false;
    if (cards.length > room)
      throw new Error(`That is ${cards.length} fighters, and there is room for ${room}.`);
    const open = cards.find((each) => each.reading.questions.length);
    if (open) throw new Error(`First answer this: ${open.reading.questions[0].cause}`);
    use(cards.map((each) => each.reading));
  }

  const sheets = remote("the sheets", readAll, { show, quiet: true });
  const hint = "From a book, a web page or a chat. There may be several.";
  ask("Paste stat blocks", "Use", submit, field("Stat blocks", box, hint), sheets.status, list);
}

/** Fills a blank sheet's fields in. */
export function fillSheet(fields, keys) {
  for (const input of fields.querySelectorAll("input[name]"))
    if (input.name in keys || input.value) put(input, written(keys[input.name] ?? ""));
}

/**
 * When a key is changed, those derived from it move too, unless they were typed. `settled()` waits for that,
 * and `reset()` is for when the fields are drawn anew.
 */
export function keepInStep(rules, fields, say) {
  let [last, typed, pending, asked] = [null, new Set(), Promise.resolve(), false];

  async function follow() {
    const [before, now] = [last, typedIn(fields)];
    const changes = Object.fromEntries(Object.entries(now).filter(([key, value]) => before?.[key] !== value));
    let reading;
    try {
      if (before) [reading] = await read(rules, { fighter: before, changes });
    } catch (error) {
      // A sheet that is refused is refused by Begin too, with the cause.
      if (error.status !== 400) say(`The derived keys have not followed. ${error.message}`);
      return;
    }
    if (before !== last) return;
    const [doubt] = reading?.questions ?? [];
    if (doubt) {
      asked = true;
      const ways = Object.values(doubt.choices).flatMap(Object.keys);
      return say(`${doubt.cause}${ways.length ? ` Give it as ${[...new Set(ways)].join(" or ")}.` : ""}`);
    }
    const moved = Object.entries(reading?.moved ?? {}).filter(([key]) => key in now && !typed.has(key));
    for (const [key, value] of moved) put(inputOf(fields, key), (now[key] = String(value)));
    const news = moved.map(([key, value]) => `${words(key)} ${value}`).join(", ");
    if (news || asked) say(news && `To keep in step: ${news}.`);
    asked = false;
    last = now;
  }

  fields.addEventListener("focusin", () => (last ??= typedIn(fields)));
  fields.addEventListener("change", (event) => event.isTrusted && (pending = pending.then(follow)));
  fields.addEventListener("input", ({ isTrusted, target: { name } }) => {
    if (!isTrusted) return;
    typed.add(name);
    // Of several ways to give one key, the last that was typed in counts.
    const given = (key) => rules.alternatives.find((each) => each.key === key)?.stands_for[0] ?? key;
    for (const other of fields.querySelectorAll("input[name]"))
      if (other.value && other.name !== name && given(other.name) === given(name)) put(other, "");
  });
  return { settled: () => pending, reset: () => void ([last, typed] = [null, new Set()]) };
}
