// The addresses that get word of each turn. Only the owner sees this, and a URL is never shown again.

import { act } from "./actions.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, dialog, field, form, refuse, select, sure, text } from "./forms.js";
import { ownersKey } from "./keyring.js";
import { remote } from "./remote.js";

/** For one duel and its fighters' `names`, or else for the whole store. */
function notifyDialog(duel, names) {
  const ask = (path, options) => call(ownersKey().token, path, options);
  const [list, error] = [h("ul.addresses"), h("p.error", { role: "alert" })];
  const pause = h("div");
  const url = text({ type: "password", required: true });
  const seat = select([["", "Every turn"], ...names.map((name) => [name, `${name}'s turns`])]);

  /** The routes take no key, so they refuse a repeat with the status `already`. No URL is kept in the tab. */
  async function change(saying, path, body, already) {
    let sent = 0;
    fill(error);
    await act(saying, { path, duel }, (_, signal) => {
      const repeat = sent++ > 0;
      const landed = (refusal) => repeat && already && refusal.status === already;
      return ask(path, { body, signal }).catch((refusal) => landed(refusal) || Promise.reject(refusal));
    }).finally(addresses.load);
  }

  function row(each) {
    async function remove() {
      if (!(await sure("Remove this address?", "Remove it", "Its URL cannot be shown or brought back.")))
        return;
      await change("the removal", `notify/${each.id}/remove`, {}, 404).catch((refusal) =>
        refuse(error, refusal),
      );
    }
    const state = each.paused ? "paused" : each.failures > 0 && "failing";
    const facts = [each.seat ? `${each.seat}'s turns` : "every turn", state];
    const about = h("span", h("b", `${each.service}://…`), " ", facts.filter(Boolean).join(", "));
    return h("li", about, button("Remove", remove));
  }

  async function add() {
    await change("the new address", "notify", { url: url.value, duel, seat: seat.value || null }, 409);
    url.value = "";
  }

  async function resume() {
    const warning = "If the original is still played, this copy's turns could give away its coming dice.";
    if (!(await sure("Resume every address in the store?", "Resume them", warning))) return;
    await change("the resumption", "notify/resume", {}).catch((refusal) => refuse(error, refusal));
  }

  function show(found) {
    fill(list, found.filter((each) => each.duel === duel).map(row));
    if (!found.some((each) => each.paused)) return fill(pause);
    const why = h("p", "This store is a copy, so the addresses that came with it are paused.");
    fill(pause, h(".notice.paused", why, button("Resume", resume)));
  }

  const addresses = remote("the addresses", (signal) => ask("notify", { query: { duel }, signal }), {
    show,
    quiet: true,
  });
  const scope = duel ? "this duel" : "every duel but forks, imports and simulated ones";
  const hint = "A Discord or Slack webhook, ntfys://…, mailto://… or any other Apprise URL.";
  dialog(
    "Notifications",
    h("p.hint", `Each address gets the new steps of ${scope}, as a spectator sees them.`),
    addresses.status,
    pause,
    list,
    error,
    form(".stack", add, field("Address", url, hint), duel && field("For", seat), h("button.primary", "Add")),
  );
  addresses.load();
}

export const notifyButton = (duel = null, names = []) =>
  ownersKey() && button("Notifications", () => notifyDialog(duel, names), "link");
