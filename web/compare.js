// Two lines side by side, stepped through together.

import { board, verdict } from "./board.js";
import { h, icon, table, words, written } from "./dom.js";
import { chip } from "./pieces.js";
import { remote } from "./remote.js";
import { heading, masthead } from "./replay.js";
import { href, note } from "./route.js";
import { open } from "./seats.js";
import { sentence, story } from "./story.js";
import { transport } from "./timeline.js";
import { standing } from "./tree.js";

const REFEREES_ONLY =
  "A private duel is compared only from the referee's seat.\nTake that seat in both lines first.";

const labelOf = (line) =>
  line.head.name ?? (line.steps[0]?.duel === line.head.id ? "Main line" : `Line ${line.head.id}`);

function differences(diff, lines) {
  const row =
    (name) =>
    ([key, pair]) => [`${name}: ${words(key).replace(".", ", ")}`, ...pair.map(written)];
  const rows = Object.entries(diff.fighters).flatMap(([name, keys]) => Object.entries(keys).map(row(name)));
  const both = (label, tell) => [label, tell(diff.a), tell(diff.b)];
  const overall = [
    both("Forks", ({ changes }) => (changes.length ? changes.map((text) => [sentence(text), " "]) : "–")),
    both("Outcome", ({ end }) =>
      end.outcome ? `${verdict(end.outcome)}: ${end.outcome.reason}` : "still in play",
    ),
    both("Last step", ({ end }) => end.step),
  ];
  return h(
    "section.panel.parting",
    h("h2", "How they differ"),
    table(["", ...lines.map(labelOf)], [...overall, ...rows]),
  );
}

function parting(diff, lines, ahead) {
  if (diff.shared === null) return "two duels that are not related";
  if (diff.parts_at === null) return "the two lines have the same steps";
  const own = lines.map((line, index) =>
    ahead[index] ? `, which is step ${diff.parts_at + ahead[index]} of ${labelOf(line)}` : "",
  );
  return `the two lines part at step ${diff.parts_at}${own.join("")}`;
}

export async function comparePage(asked, signal) {
  const opened = await Promise.all([open(asked.duel, asked.seat), open(asked.compare)]);
  const lines = opened.map((each) => each.line);
  // A private duel comes from the referee's seat even where that has not been taken.
  const seats = opened.map(({ duel, ask }) => (ask ? "spectator" : duel.seat));
  const seat = seats[0] === seats[1] ? seats[0] : "spectator";
  if (lines.some((line) => line.head.private) && seat !== "referee") throw new Error(REFEREES_ONLY);
  const [diff] = await Promise.all([
    opened[0].duel.across(`diff/${lines[1].head.id}`, { as: seat }, signal),
    ...lines.map((line) => line.at(0)),
  ]);
  // After an undo, a line has a higher number for the step where they part. It is kept that far ahead.
  const ahead = [diff.a, diff.b].map((side) => (side.parting ? side.parting.step - diff.parts_at : 0));
  const own = (step, index) => (step < diff.parts_at ? step : step + ahead[index]);
  const paired = (step, index) =>
    step < diff.parts_at ? step : Math.max(diff.parts_at, step - ahead[index]);
  const last = Math.max(...lines.map((line, index) => line.head.step - ahead[index]));
  const here = (step) => ({
    duel: lines[0].head.id,
    compare: lines[1].head.id,
    seat: opened[0].duel.seat,
    step,
  });
  const controls = transport({ go, last: () => last, signal });
  const from = Math.max(0, (diff.parts_at ?? 0) - 1);
  const parts = lines.map((line, index) => ({
    board: board(line),
    story: story(line, {
      href: (step) => href(here(paired(step, index))),
      go: (step) => go(paired(step, index)),
      from,
    }),
    ended: chip("", "warn"),
  }));
  let [step, shown] = [0, 0];
  const both = (_, afresh) =>
    Promise.all(lines.map((line, index) => line.at(Math.min(own(step, index), line.head.step), afresh)));
  const onstate = ({ state }) => state === "failed" && controls.show(shown);
  const loading = remote(() => `step ${step}`, both, { show, onstate, signal, quiet: true });

  function go(wanted) {
    controls.aim((step = Math.max(0, Math.min(wanted, last))));
    loading.load();
  }

  function show(moments) {
    controls.show((shown = step));
    parts.forEach((part, index) => {
      part.board.show(moments[index]);
      part.story.show(moments[index].step.step);
      part.ended.textContent = `stops at step ${lines[index].head.step}`;
      part.ended.hidden = own(step, index) <= lines[index].head.step;
    });
    note(here(step), signal);
  }

  const column = (line, index) =>
    h(
      "section.column",
      { "aria-label": labelOf(line) },
      h(
        "header",
        h("h2", h("a", { href: href({ duel: line.head.id }) }, labelOf(line))),
        standing(line.head),
        parts[index].ended,
      ),
      parts[index].board.element,
      h(".panel", parts[index].story.element),
    );
  document.title = `${lines.map(labelOf).join(" and ")} · duellog`;
  const back = h("a.button", { href: href({ duel: lines[0].head.id }) }, icon("back"), "Back");
  return {
    elements: [
      masthead("#", heading(lines[0].title, parting(diff, lines, ahead)), h(".tools", back)),
      h(
        "main.compare",
        loading.status,
        h(".columns", lines.map(column)),
        differences(diff, lines),
        h(".transport", controls.buttons, controls.slider, controls.count),
      ),
    ],
    shown: () => go(asked.step ? Number.parseInt(asked.step) || 0 : (diff.parts_at ?? last)),
  };
}
