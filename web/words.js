// Words for the dice. A fighter's own page gives one by itself, and checks those that stand in their name.

import { act, steady } from "./actions.js";
import { fill, h, listed, own, randomHex } from "./dom.js";
import { button, sure } from "./forms.js";
import { isOwn, sit } from "./seats.js";
import { device } from "./storage.js";

const newWord = () => randomHex(8);

/** Those who are yet to give a word. A bot gives its own. */
export const wordless = ({ waiting, bots }) =>
  Object.keys(waiting).filter((name) => waiting[name].word && !own(bots, name));

/** The commitment that is in force after a step. */
async function commitmentAt(line, number) {
  for (; ; number--) {
    const { events, forks } = line.steps[number] ?? (await line.at(number)).step;
    const all = [...events, ...forks.flatMap((fork) => fork.events)];
    const found = all.findLast((event) => ["Opened", "Committed"].includes(event.type));
    if (found) return found.commitment;
  }
}

/** It is no error if another tab or person was first, or the seed has changed: the feed will tell. */
function give(duel, name, word, expect, seat = duel.seat) {
  const body = { lines: [`${name}: word ${word}`], expect };
  const send = (key, signal) => duel.call("inputs", { query: { as: seat }, body: { ...body, key }, signal });
  return act(`${name}'s word for the dice`, { duel: duel.id, body }, send).catch(
    (refusal) => refusal.status === 409 || Promise.reject(refusal),
  );
}

/** Gives the missing words as the referee, which the story and the audit say. Only for when the user asks. */
export async function giveForAll(host, head) {
  for (const name of wordless(head)) await give(host, name, newWord(), head.step, "referee");
}

/** A word is good for one commitment only: whoever knows it could pick the next seed to suit. */
function wordFor(commitment, name) {
  const word = device.get(`word ${commitment} ${name}`) ?? newWord();
  device.set(`word ${commitment} ${name}`, word);
  // Two tabs may each make one at the same moment, so each word has a key of its own too.
  device.set(`word ${commitment} ${name} ${word}`, "made");
  return word;
}

function doubt({ step, author, fighter }, word) {
  const cause =
    author === fighter
      ? `The word for the dice in your name at step ${step}, “${word}”, was not made by this browser for these dice. That is fine if you gave it elsewhere, such as on another device. If not,`
      : `The ${author} gave the word for the dice in your name at step ${step}, “${word}”, perhaps to go on without you. So`;
  return `${cause} you had no say in the dice that follow it. You can ask the referee to commit to a new seed.`;
}

/** The play panel's part. Call `show()` whenever steps have come or been loaded. `onchange` is told of a warning. */
export function wordsPanel(duel, line, onchange, signal) {
  const name = duel.seat;
  const mine = () => line.names.includes(name) && isOwn(duel.id, name);
  const [offer, warnings, checked] = [h(".words.acts"), h(".words", { role: "alert" }), h("p.hint")];
  // The step for which a word was last sent, whether that is on its way, and why it failed.
  let [tried, sending, failure] = [null, false, null];
  let [offered, warned, checks] = [null, "[]", 0];

  async function attempt(work) {
    [sending, failure] = [true, null];
    drawOffer();
    await work().catch((error) => (failure = error));
    sending = false;
    show();
  }

  const giveMine = (step) =>
    attempt(async () => give(duel, name, wordFor(await commitmentAt(line, step), name), step));

  async function goOn() {
    const head = line.head;
    const consequence = `You give the word for ${listed(wordless(head))}. They will be told, and the audit may say that the referee could have chosen the dice.`;
    if (await sure("Go on without them?", "Go on", consequence)) attempt(() => giveForAll(duel, head));
  }

  function choices() {
    if (name === "referee")
      return [
        h("p.hint", "Each player's page mixes a random word into the dice, so that nobody can choose them."),
        button("Go on without them", goOn),
      ];
    if (!wordless(line.head).includes(name)) return [];
    if (mine()) return failure && button("Send my word again", () => giveMine(line.head.step));
    return [
      h("p.hint", `This browser gives no word for the dice in ${name}'s name, unless you play ${name}.`),
      button("This is my seat", () => (sit(duel.id, name), onchange())),
    ];
  }

  function drawOffer() {
    const due = wordless(line.head).length > 0 && !sending;
    const now = JSON.stringify(due && [wordless(line.head).includes(name), mine(), failure?.message]);
    if (now === offered) return;
    offered = now;
    fill(offer, due && [failure && h("p.error", { role: "alert" }, failure.message), choices()]);
    if (offer.firstChild) steady(offer.parentNode);
  }

  async function check() {
    const turn = ++checks;
    const given = line.steps.filter((step) => step.fighter === name && step.events[0]?.type === "WordGiven");
    const found = [];
    for (const step of given) {
      const word = step.events[0].text;
      const key = `word ${await commitmentAt(line, step.step - 1)} ${name} ${word}`;
      found.push({ step, word, key, known: device.get(key) });
    }
    if (turn !== checks) return;
    const last = found.at(-1);
    fill(
      checked,
      last?.known === "made" &&
        `This browser made your word for the dice, “${last.word}”, at step ${last.step.step}.`,
    );
    const strange = found.filter((each) => !each.known);
    const now = JSON.stringify(strange.map((each) => each.key));
    if (now === warned) return;
    warned = now;
    const warning = ({ step, word, key }) =>
      h(
        "p.notice",
        doubt(step, word),
        " ",
        button("Dismiss", () => (device.set(key, "seen"), show()), "link"),
      );
    fill(warnings, strange.map(warning));
    onchange();
  }

  function show() {
    if (signal.aborted) return;
    // A ruling may come between, and then the word is refused although it is still awaited.
    if (mine() && wordless(line.head).includes(name) && !sending && tried !== line.head.step)
      giveMine((tried = line.head.step));
    drawOffer();
    // If steps cannot be loaded, the replay says so, and the next step to be shown tries again.
    if (mine()) check().catch((error) => error.status === undefined && Promise.reject(error));
  }

  function headline() {
    const absent = wordless(line.head);
    if (absent.includes(name) && mine()) return "Mixing your word into the dice…";
    if (!absent.length) return null;
    if (line.head.private) return "Waiting for words for the dice";
    return `Waiting for ${listed(absent)} to open their ${absent.length > 1 ? "links" : "link"}`;
  }

  // Another tab may have made the word, or dismissed a warning.
  addEventListener("storage", show, { signal });
  return { offer, warnings, checked, show, headline };
}
