// Live play: a button for each legal move, typed dice and cards, and the referee's rulings.

import { fill, h, keepingFocus, listed, own, percent } from "./dom.js";
import { ask, button, field, form, refuse, text } from "./forms.js";
import { moveButtons } from "./moves.js";
import { standingOrders } from "./orders.js";
import { rulingDialog } from "./rulings.js";
import { sight } from "./sight.js";

const ODDS = 200;
const QUITS = ["break", "flee"];

export function playPanel(duel, line, rules, toHead) {
  const [status, questions, error, working, notice] = [
    h("h2", { tabindex: -1 }),
    h(".questions", { role: "group" }),
    h("p.error", { role: "alert" }),
    h("p.working", { role: "status" }),
    h("p.notice", { role: "alert" }),
  ];
  const help = h("p.hint.help");
  const back = button("Back to now", toHead, "primary");
  const explainer = button("Explain", () => explain(!questions.matches(".explained")), "quiet explainer");
  const refereeing = duel.seat === "referee";
  const fighting = line.names.includes(duel.seat);
  const mine = (name) => duel.looking === name || duel.looking === "referee";
  const send = (typed) => submit(typed, line.head.step);
  const orders = standingOrders(duel, line, rules, submit, (change) => view.growing(change));
  let [asked, busy, past] = [new Map(), false, false];
  // The last step that was drawn, and the one that this page's own input led to, until that is drawn too.
  let [drawn, reached] = [null, null];

  /** The answer to an input may come before or after the feed's steps. */
  function landed(position) {
    fill(notice, position.notice);
    reached = position.step;
    orders.load();
    attend(false);
  }

  async function submit(typed, expect) {
    landed(await duel.submit(typed, expect));
  }

  function attend(changed) {
    const arrived = reached !== null && drawn >= reached;
    if (arrived) reached = null;
    if (!notice.matches(":empty") && arrived) view.bring(notice);
    else if (!past && (arrived || changed))
      view.bring(!line.head.outcome && (asked.size ? questions : status));
  }

  function setBusy(saying) {
    busy = Boolean(saying);
    fill(working, saying);
    questions.setAttribute("aria-disabled", busy);
  }

  async function act(saying, work) {
    if (busy) return;
    fill(error);
    setBusy(saying);
    await work().catch((refusal) => refuse(error, refusal));
    setBusy(null);
  }

  /** A finger cannot point without pressing, so this puts each move's help on its button. */
  function explain(wanted) {
    questions.classList.toggle("explained", wanted);
    explainer.setAttribute("aria-pressed", wanted);
  }

  function moves(name, listedMoves, step, weighing) {
    function choose(move) {
      const play = () => act(`Sending “${move}”…`, () => submit(`${name}: ${move}`, step()));
      if (busy || !QUITS.includes(move)) return play();
      ask("Leave the fight?", `Yes, ${move}`, play, h("p", `If it works, ${name} is out of the duel.`));
    }
    const buttons = moveButtons(line, listedMoves, choose, (said) => fill(help, said));
    // The buttons work without their costs.
    duel.get("choices", { at: step() }).then(
      (choices) => view.growing(() => own(choices, name)?.forEach(buttons.explain)),
      () => {},
    );
    const weigh = button(
      "Show each move's odds",
      async () => {
        fill(weigh, "Playing it out…").disabled = true;
        try {
          const odds = await duel.get("odds", { at: step(), moves: true, n: ODDS }, weighing.signal);
          for (const each of odds.moves)
            if (each.fighter === name) buttons.rate(each.move, percent(each.win[name]));
          fill(weigh, `Wins in ${ODDS} duels by the ${odds.bot} bot`);
        } catch (refusal) {
          if (!weighing.signal.aborted) refuse(error, refusal);
          fill(weigh, "Show each move's odds").disabled = false;
        }
      },
      "link",
    );
    const botMove = async () => landed(await duel.call("bot", { body: { fighter: name } }));
    const bot = button("Let a bot choose", () => act(`A bot is choosing for ${name}…`, botMove), "link");
    return [buttons.elements, h(".aids", weigh, refereeing && bot)];
  }

  function typing(name, verb, label, props, step) {
    const input = text({ required: true, ...props });
    const enter = () => submit(`${name}: ${verb} ${input.value}`, step());
    return form(".inline", enter, field(label, input), h("button.primary", "Enter"));
  }

  function question(name, wanted, step, weighing) {
    if (wanted.moves) return moves(name, wanted.moves, step, weighing);
    if (wanted.draw)
      return typing(name, "draw", `Draw ${wanted.draw} and type them`, { placeholder: "As 4h 6d" }, step);
    if (wanted.word) return typing(name, "word", "Give any word, to be mixed into the dice", {}, step);
    const single = wanted.roll.startsWith("1d");
    const props = single ? { inputmode: "numeric" } : { placeholder: "a number for each die" };
    const chance = h("p.hint");
    const tell = (found) =>
      own(found, name) !== undefined && fill(chance, `It succeeds ${percent(found[name])} of the time.`);
    duel.get("chance", { at: step() }).then(
      (found) => view.growing(() => tell(found)),
      () => {},
    );
    return [typing(name, "roll", `Roll ${wanted.roll} for ${wanted.for}`, props, step), chance];
  }

  /** A question that is still open keeps its controls, and whatever has been typed into them. */
  function section(name, wanted) {
    const [key, old] = [JSON.stringify(wanted), asked.get(name)];
    const since = old ? line.steps.slice(old.step + 1, line.head.step + 1) : [];
    if (old?.key === key && since.every((step) => step.fighter && step.fighter !== name))
      return Object.assign(old, { step: line.head.step });
    const made = { key, step: line.head.step, weighing: new AbortController() };
    const title = refereeing && h("h3", name);
    made.element = h(
      "section.question",
      { class: line.colour(name), "aria-label": `${name} to act` },
      title,
      question(name, wanted, () => made.step, made.weighing),
    );
    return made;
  }

  const extras = h(".extras", fighting && fightersExtras(duel.seat, line, orders.give, submit, send));
  const ruling = refereeing && button("Ruling", () => rulingDialog(line, rules, send), "", "gavel");
  const element = h(
    "section.play.panel",
    { "aria-label": "Play" },
    h("header", status, back, explainer, ruling),
    notice,
    orders.element,
    questions,
    h(".pinned", help, working, error),
    extras,
  );
  const view = sight(element);
  explain(false);

  function draw() {
    const awaited = line.names.filter((name) => own(line.head.waiting, name));
    const open = awaited.filter(mine);
    const next = new Map(open.map((name) => [name, section(name, line.head.waiting[name])]));
    for (const [name, old] of asked) if (next.get(name) !== old) (old.element.remove(), old.weighing.abort());
    [...next.values()].forEach(
      (each, index) =>
        each.element.parentNode ||
        (fill(error), questions.insertBefore(each.element, questions.children[index])),
    );
    const newlyAsked = [...next].some(([name, each]) => asked.get(name) !== each);
    if (newlyAsked) fill(help, "Point at a move to see what it does.");
    const changed =
      newlyAsked || next.size < asked.size || (drawn !== null && drawn < line.head.step && line.head.outcome);
    asked = next;
    help.hidden = explainer.hidden = past || !questions.querySelector(".move");
    const yours = open.length > 0 && !refereeing;
    fill(
      status,
      line.head.outcome
        ? "The duel is over"
        : past
          ? `Play is at step ${line.head.step}`
          : yours
            ? "Your move"
            : `Waiting for ${listed(awaited)}`,
    );
    element.className = `play panel ${yours ? `yours ${line.colour(duel.seat)}` : ""}`;
    element.hidden = Boolean(line.head.outcome) && !refereeing;
    [questions.hidden, back.hidden] = [past, !past || Boolean(line.head.outcome)];
    document.title = `${yours ? "● " : ""}${line.title} · duellog`;
    if (drawn !== line.head.step) orders.load();
    drawn = line.head.step;
    // A referee is asked at every step, and may be reading something else.
    attend(changed && fighting);
  }

  return {
    element,
    loadOrders: orders.load,
    show(inThePast) {
      past = inThePast;
      keepingFocus(element, draw, () => questions.querySelector("input") ?? status);
    },
  };
}

function fightersExtras(seat, line, orders, submit, send) {
  const giveUp = () =>
    ask(
      "Yield?",
      "Yield",
      () => submit(`${seat}: yield`),
      h("p", "You leave the fight. Only the referee can undo that."),
    );
  const type = () => {
    const input = text({ required: true, placeholder: own(line.head.waiting, seat)?.moves?.[0] });
    ask("Type a line", "Submit", () => send(input.value), field("A line of the notation", input));
  };
  return h(
    ".actions",
    button("Standing orders", orders, "quiet"),
    button("Type a line", type, "quiet"),
    button("Yield", giveUp, "quiet"),
  );
}
