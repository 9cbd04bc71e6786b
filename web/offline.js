// The replay of a duel that is built into the file, with its variations if it has any.

import { fill, h } from "./dom.js";
import { Line } from "./line.js";
import { heading, masthead, replay } from "./replay.js";
import { href, place } from "./route.js";
import { PRIVATE, branches, labelOf, labels, tree } from "./tree.js";

const ONLY_DICE = ["Forked", "Committed", "DiceChanged", "DiceKnown"];

const file = JSON.parse(document.getElementById("duel").textContent);
const main = file.steps.at(-1).position.id;
const lines = new Map([[main, file], ...Object.entries(file.lines)]);
const listingOf = (id) => file.family.find((each) => each.id === id);

/** A fork leaves out the first steps, where they are its parent's. */
function stepsOf(id) {
  let steps = lines.get(id).steps;
  while (steps[0].step > 0) {
    id = listingOf(id).parent;
    steps = [...lines.get(id).steps.filter((each) => each.step < steps[0].step), ...steps];
  }
  return steps;
}

/** Each line was reviewed by itself. A step that several share takes its figures from the first of them. */
function agreed() {
  const [reviews, figures] = [new Map(), new Map()];
  const changes = (fork) => fork.events.some(({ type }) => !ONLY_DICE.includes(type));
  for (const [id, { review, seat }] of lines) {
    if (!review) continue;
    const steps = stepsOf(id).map((step, index) => {
      const [own, key] = [review.steps[index], `${(step.forks.findLast(changes) ?? step).hash} ${seat}`];
      if (!figures.has(key)) figures.set(key, own);
      return { ...figures.get(key), undone: own.undone };
    });
    const stillTurns = (step) => !steps[step].mistake === !review.steps[step].mistake;
    reviews.set(id, { ...review, steps, turning_points: review.turning_points.filter(stillTurns) });
  }
  return reviews;
}
const reviews = agreed();

async function open(id, signal) {
  const [duel, steps, me] = [lines.get(id), stepsOf(id), listingOf(id)];
  const source = {
    steps: async (from, to) => steps.slice(from, to + 1),
    sheets: async (at) => duel.sheets[Object.keys(duel.sheets).findLast((step) => step <= at)],
  };
  const line = new Line(source, steps.at(-1).position);
  await line.at(0);
  const here = (step) => href({ duel: id === main ? null : id, step });
  const view = replay(line, {
    href: here,
    onstep: ({ step }) => signal.aborted || history.replaceState(null, "", here(step.step)),
    aside: (step) => branches(file.family, step),
    panes: me && { Variations: tree(file.family, id, { offline: true }) },
    signal,
  });
  const details = [me?.parent && labelOf(me), line.head.ruleset, id, `as ${duel.seat}`, ...labels(line.head)];
  fill(
    document.body,
    masthead(null, heading(line.title, ...details), view.badge),
    line.head.private && h("p.notice", PRIVATE, " Do not pass this file to that duel's players."),
    view.element,
  );
  const status = h(
    "p.freshness",
    "This verdict dates from the export. The file does not check itself again.",
  );
  view.audit({ state: "current", value: duel.audit, status });
  if (reviews.has(id)) view.chart(reviews.get(id));
  return view;
}

let shown;
async function route() {
  const { duel, step } = place();
  const id = lines.has(duel) ? duel : main;
  if (shown?.id !== id) {
    shown?.leave.abort();
    const leave = new AbortController();
    shown = { id, leave, view: open(id, leave.signal) };
  }
  // A variation opens where it leaves its parent.
  (await shown.view).go(Number.parseInt(step ?? (duel && listingOf(id)?.forked_at)) || 0);
}
route();
addEventListener("hashchange", route);
