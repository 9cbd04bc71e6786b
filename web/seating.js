// Where a user says which seat they take.

import { h, own } from "./dom.js";
import { steady } from "./actions.js";
import { refuse, select, sure } from "./forms.js";
import { message } from "./home.js";
import { chip } from "./pieces.js";
import { masthead } from "./replay.js";
import { become } from "./route.js";
import { seatsOpen, sit, taken } from "./seats.js";
import { PRIVATE } from "./tree.js";
import { giveForAll, wordless } from "./words.js";

const MEANINGS = {
  referee: "sees every secret, and makes rulings",
  spectator: "watches, and sees no secrets",
};
export function meaning(line, seat) {
  if (own(line.head.bots, seat)) return `is played by a ${line.head.bots[seat]} bot`;
  return line.names.includes(seat) ? "plays, and sees only their own secrets" : MEANINGS[seat];
}

function take(duel, seat, asked, how) {
  sit(duel.id, seat, how);
  become({ ...asked, duel: duel.id, token: null, seat });
}

export function seatPage({ duel, line, lost }, asked) {
  const option = (seat) =>
    h(
      "button.panel",
      { type: "button", class: line.colour(seat), onclick: () => take(duel, seat, asked) },
      h("b", seat),
      " ",
      h("small", meaning(line, seat)),
    );
  // With no links there is nobody else to give the words.
  const error = h("p.error", { role: "alert" });
  const together = () =>
    giveForAll(duel.host, line.head).then(
      () => seats.isConnected && take(duel, "referee", { ...asked, links: null }),
      (refusal) => refuse(error, refusal),
    );
  const oneScreen =
    duel.host &&
    !line.head.private &&
    wordless(line.head).length > 1 &&
    h(
      "button.panel.nobody",
      { type: "button", onclick: together },
      h("b", "One screen"),
      " ",
      h("small", "we all play here, with no links and no secrets"),
    );
  document.title = `${line.title} · duellog`;
  const options = [seatsOpen(duel, line).map(option), oneScreen];
  const seats = h(".seats.acts", { role: "group", "aria-label": "Seats" }, options);
  const page = line.head.private
    ? message("Sit as referee?", h("p", line.title), h("p", PRIVATE, " Its referee sees them."), seats)
    : message("Which seat is yours?", h("p", lost || line.title), seats, error);
  return { elements: [masthead("#"), page], shown: steady };
}

/** `here()` is where the page is. A seat that shows more of a duel in play is taken only on purpose. */
export function seatPicker(duel, line, here) {
  const seats = seatsOpen(duel, line);
  if (line.head.private || (!duel.host && seats.every((seat) => [duel.seat, "spectator"].includes(seat))))
    return chip(`as ${duel.seat}`, `seat ${line.colour(duel.seat)}`);

  async function onchange() {
    const seat = picker.value;
    picker.value = duel.seat;
    const shown = seat === "referee" ? "every hand and secret" : `${seat}'s hand and secrets`;
    const harmless = line.head.outcome || duel.seat === "referee" || seat === "spectator";
    const warning = `You will see ${shown}, while the duel is still in play.`;
    if (harmless || (await sure(`Sit as ${seat}?`, "Change seat", warning)))
      take(duel, seat, here(), { looking: taken(duel.id).includes("referee") });
  }
  const options = seats.map((seat) => [seat, `as ${seat}`]);
  const picker = select(options, { value: duel.seat, "aria-label": "Your seat", onchange });
  return picker;
}
