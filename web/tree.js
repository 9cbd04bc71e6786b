// The tree of variations.

import { verdict } from "./board.js";
import { h, icon, listed } from "./dom.js";
import { chip } from "./pieces.js";
import { href } from "./route.js";

const DEEPEST = 8;

export const labelOf = (listing) => listing.name ?? (listing.parent ? `Fork ${listing.id}` : "Main line");
export const PRIVATE =
  "This duel is private: it holds another duel's secret dice, cards or choices, until that one ends or reveals them.";
export const privacy = (listing) => listing.private && h("span.chip.warn", { title: PRIVATE }, "private");
export const standing = (listing) => [
  listing.outcome ? chip(verdict(listing.outcome)) : chip("in play", "good"),
  privacy(listing),
];

/** What a heading says of a position's secrets. */
export function labels(position) {
  const known = ["dice", "cards"].filter((each) => position[`known_${each}`]);
  return [
    position.private && h("span", privacy(position)),
    known.length > 0 && `played with known ${listed(known)}`,
  ];
}

export async function familyOf(duel, signal) {
  const family = [];
  for (let after = null, page; !page || after; after = page.next) {
    page = await duel.across("tree", { limit: 1000, after }, signal);
    family.push(...page.duels);
  }
  return family;
}

/** A link to each line that leaves this one after the step. */
export function branches(family, step) {
  const leaves = (each) =>
    each.parent === (step.forks.at(-1)?.duel ?? step.duel) && each.forked_at === step.step;
  const link = (each) => h("a", { href: href({ duel: each.id, step: step.step + 1 }) }, labelOf(each));
  return family.filter(leaves).map((each) => h("p.aside", icon("fork"), link(each), privacy(each)));
}

export function tree(family, current, { offline = false } = {}) {
  const longest = Math.max(1, ...family.map((each) => each.step));
  const depths = new Map();
  const entry = (listing) => {
    depths.set(listing.id, (depths.get(listing.parent) ?? -1) + 1);
    const [here, label] = [listing.id === current, labelOf(listing)];
    const compare = h(
      "a.button.quiet",
      { href: href({ duel: current, compare: listing.id }), "aria-label": `Compare with ${label}` },
      icon("columns"),
      "Compare",
    );
    return h(
      "li",
      { "aria-current": here && "true", vars: { depth: Math.min(depths.get(listing.id), DEEPEST) } },
      h(
        ".about",
        listing.parent && icon("fork"),
        h("a", { href: href({ duel: listing.id }) }, label),
        h(".chips", standing(listing)),
        here ? h("small", "this line") : offline ? h("span") : compare,
      ),
      h("span.reach", { vars: { from: (listing.forked_at ?? 0) / longest, to: listing.step / longest } }),
      h(
        "small",
        listing.parent
          ? `leaves after step ${listing.forked_at}, and reaches ${listing.step}`
          : `steps 0 to ${listing.step}`,
      ),
    );
  };
  const alone =
    !offline &&
    family.length < 2 &&
    h(
      "p.hint",
      "There are no other lines that your links open. Go to a step and choose “Fork here” to try something else.",
    );
  return h(".report", h("ul.tree", family.map(entry)), alone);
}
