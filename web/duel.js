// One duel on the server: its replay, kept live, with play, forks and analysis.

import { call } from "./api.js";
import { exportDialog, forkDialog, linksDialog, nameDialog } from "./dialogs.js";
import { copy, fill, h, icon, iconButton, toast } from "./dom.js";
import { button, reconnected, select } from "./forms.js";
import { keyFor } from "./keyring.js";
import { chip } from "./pieces.js";
import { playPanel } from "./play.js";
import { heading, masthead, replay } from "./replay.js";
import { address, href, note, open, visit } from "./route.js";
import { ticker } from "./sight.js";
import { familyOf, labelOf, tree } from "./tree.js";

// Duels a step: about 7 points either way.
const REVIEW = 200;
const REVIEWED_UNASKED = 200;
const [PACE, PACED_STEPS] = [1000, 8];

export async function duelPage(asked, signal) {
  const { duel, line } = await open(asked.duel, asked.as);
  const start = Math.max(
    0,
    Math.min(asked.step ? Number.parseInt(asked.step) || 0 : Infinity, line.head.step),
  );
  const [rules] = await Promise.all([
    call(duel.key.token, `rules/${encodeURIComponent(line.head.ruleset)}`),
    line.at(start),
  ]);
  const refereeing = duel.seat === "referee";
  let [family, review, moment, audited, charting] = [[], null, null, null, false];

  // Whether the view keeps up with play, the step that it is bound for, and the timer that takes it on.
  let [following, bound, pacing] = [false, null, null];

  // Only a spectator's token stays in the address, so that copying that gives no seat away.
  const here = (step) => ({
    duel: duel.id,
    token: duel.seat === "spectator" ? duel.key.token : null,
    as: asked.as,
    step,
  });
  const report = (error) => signal.aborted || toast(error.message);
  const fork = async (step, instead) => forkDialog(duel, rules, await line.at(step), instead);

  function share() {
    const token = keyFor(duel.id, "spectator")?.token;
    copy(
      address({ duel: duel.id, token, step: view.step }),
      token
        ? "Copied a spectator's link to this step."
        : "Copied. It opens for those who have a link to this duel.",
    );
  }

  function aside(step) {
    const { mistake } = review?.steps[step.step] ?? {};
    const branches = family.filter(
      (each) => each.parent === (step.forks.at(-1)?.duel ?? step.duel) && each.forked_at === step.step,
    );
    const taken = (each) => step.forks.some((record) => record.duel === each.id);
    return [
      review?.turning_points.includes(step.step) && h("p.aside", chip("turning point", "gold")),
      mistake &&
        h(
          "p.aside",
          h(
            "span",
            `Better was “${mistake.better}”, by ${Math.round(mistake.gap.value * 100)} points. `,
            mayFork() &&
              button("Try it", () => fork(step.step - 1, `${step.fighter}: ${mistake.better}`), "link"),
          ),
        ),
      branches.map(
        (each) =>
          !taken(each) &&
          h(
            "p.aside",
            icon("fork"),
            h("a", { href: href({ duel: each.id, step: step.step + 1 }) }, labelOf(each)),
          ),
      ),
    ];
  }

  async function chart(wanted) {
    charting = true;
    fill(offer, "Playing it out…").disabled = true;
    try {
      review = await duel.get("review", { n: REVIEW }, signal);
      view.chart(review);
    } catch (error) {
      if (wanted) report(error);
    }
    charting = false;
    offerChart();
  }

  function offerChart() {
    const current = review?.steps.length > line.head.step;
    fill(
      offer,
      current
        ? `${review.bot} bot, up to ${review.n} duels a step`
        : review
          ? "Update the chart"
          : "Chart the chances",
    ).disabled = current;
  }

  async function loadFamily() {
    family = await familyOf(duel);
    const me = family.find((each) => each.id === duel.id);
    fill(variations, tree(family, duel.id));
    fill(
      title,
      heading(
        line.title,
        me.name !== line.title && (me.parent || me.name) && labelOf(me),
        rules.title,
        line.head.known_dice && "played with known dice",
        state,
      ),
    );
    view.refresh();
  }

  async function loadAudit() {
    if (audited === line.head.step) return;
    const found = await duel.get("audit");
    audited = found.step;
    view.audit(found);
  }

  async function takeStock() {
    await Promise.all([loadFamily(), loadAudit()]).catch(report);
    if (line.head.outcome && line.head.step <= REVIEWED_UNASKED && !charting && !signal.aborted) chart(false);
  }

  /** One move often brings several steps. They are shown in turn, or the blow would be missed for the next deal. */
  function advance() {
    pacing = null;
    if (!following || signal.aborted) return;
    const jump =
      line.head.step - view.step > PACED_STEPS || matchMedia("(prefers-reduced-motion: reduce)").matches;
    bound = jump ? line.head.step : Math.min(view.step + 1, line.head.step);
    view.refresh(bound);
    if (bound < line.head.step) pacing = setTimeout(advance, PACE);
  }

  function onsteps(steps) {
    const wasOver = line.head.outcome;
    steps.forEach((step) => line.add(step));
    if (following && !pacing) advance();
    else view.refresh();
    if (!charting) offerChart();
    if (!line.head.outcome !== !wasOver) takeStock();
  }

  function onstate(now, error) {
    fill(state, { live: "live", lost: "reconnecting…", refused: "disconnected" }[now]).dataset.state = now;
    if (error) fill(notice, error.message);
    if (now === "live") (reconnected(), play.loadOrders());
  }

  function onstep(shown) {
    moment = shown;
    following = shown.step.step === line.head.step || (following && shown.step.step === bound);
    bound = shown.step.step;
    latest.show(following && !line.head.outcome ? shown.step : null);
    play.show(!following);
    forker.hidden = !mayFork();
    state.classList.toggle("over", Boolean(line.head.outcome));
    note(here(line.head.outcome || !following ? view.step : null), signal);
  }

  const mayFork = () => refereeing || Boolean(line.head.outcome);
  const [variations, title, state] = [
    h("div"),
    h(".titled", heading(line.title, rules.title)),
    h("span.connection"),
  ];
  const notice = h("p.notice", { role: "alert" }, asked.notice);
  const offer = button("", () => chart(true), "link");
  const forker = button("Fork here", () => fork(moment.step.step), "primary", "fork");
  const play = playPanel(duel, line, rules, () => view.go(line.head.step));
  const view = replay(line, {
    href: (step) => href(here(step)),
    actions: [iconButton("link", "Copy a link to this step", share), forker],
    panes: { Variations: variations },
    play: play.element,
    onopen: (tab) => ({ Audit: loadAudit, Variations: loadFamily })[tab]?.().catch(report),
    ...{ onstep, signal, offer, aside },
  });
  const latest = ticker(view.element.querySelector(".told"), signal);

  const looking = select(
    ["referee", ...line.names, "spectator"].map((seat) => [seat, `as ${seat}`]),
    {
      value: duel.looking,
      "aria-label": "Whose view",
      onchange: () => visit({ ...here(following ? null : view.step), as: looking.value }),
    },
  );
  const rename = () =>
    nameDialog(duel, family.find((each) => each.id === duel.id) ?? line.head, () =>
      loadFamily().catch(report),
    );
  const tools = h(
    ".tools",
    view.badge,
    refereeing ? looking : chip(`as ${duel.seat}`, `seat ${line.colour(duel.seat)}`),
    refereeing && [
      iconButton("people", "Links", () => linksDialog(duel, line)),
      iconButton("pen", "Name and archive", rename),
    ],
    iconButton("down", "Export", () => exportDialog(duel, line)),
  );

  return {
    elements: [masthead("#", title, tools), notice, view.element, latest.element],
    async shown() {
      offerChart();
      await view.go(start);
      duel.follow(line.head.step, { onsteps, onstate, signal });
      if (asked.links && refereeing) linksDialog(duel, line);
      takeStock();
    },
  };
}
