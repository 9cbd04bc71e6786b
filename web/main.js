// Shows the page that the address names.

import { call } from "./api.js";
import { comparePage } from "./compare.js";
import { fill, h } from "./dom.js";
import { duelPage } from "./duel.js";
import { homePage, message } from "./home.js";
import { keep, sit } from "./keyring.js";
import { masthead } from "./replay.js";
import { href, place } from "./route.js";
import { setupPage } from "./setup.js";

let leaving = new AbortController();

/** A link's token goes onto the keyring, and out of the address. */
async function takeToken({ token, ...asked }, signal) {
  if (!token) return asked;
  const key = { ...(await call(token, "me")), token };
  keep(key);
  signal.throwIfAborted();
  sit(key.duel ? key : null);
  asked.duel ??= key.duel;
  history.replaceState(null, "", href(asked));
  return asked;
}

async function pageOf(signal) {
  const asked = await takeToken(place(), signal);
  if (asked.duel) return (asked.compare ? comparePage : duelPage)(asked, signal);
  return asked.new ? setupPage() : homePage();
}

function failure(error) {
  const [cause, ...advice] = error.message.split("\n");
  return {
    elements: [
      masthead("#"),
      message(cause, h("p", advice.join(" ")), h("a.button", { href: "#" }, "All duels")),
    ],
  };
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const page = await pageOf(signal).catch(failure);
  if (signal.aborted) return;
  fill(document.body, page.elements);
  scrollTo(0, 0);
  page.shown?.();
}

addEventListener("hashchange", route);
route();
