import { byId, call, card, cards, make, mix, row, signed, splitCards, verb } from "./common.js";

const KEYS = { f: "fold", c: "call", x: "call", k: "call", r: "raise", b: "raise", " ": "next", n: "next" };
const ACTIONS = { fold: "Fold", call: "Call", raise: "Raise" };

let waiting = false;

async function send(name, given) {
  if (waiting) return;
  waiting = true;
  const state = await call(name, given);
  waiting = false;
  if (state) draw(state);
}

const tone = (chips) => (chips > 0 ? "good" : chips < 0 ? "bad" : "");

/** Only the cards that changed are replaced, so that only they are seen to be dealt. */
function lay(holder, names, number) {
  names.forEach((name, i) => {
    const key = `${number} ${name}`;
    if (holder.children[i]?.dataset.key === key) return;
    const node = name.length === 2 ? card(name) : make("span", { className: `card ${name}` });
    node.dataset.key = key;
    if (holder.children[i]) holder.children[i].replaceWith(node);
    else holder.append(node);
  });
}

function drawSeat(id, state, index, name, position, held) {
  const seat = byId(id);
  const detail = make("small", {}, position, make("br"), `in for ${state.paid[index]}`);
  seat.querySelector(".who").replaceChildren(name, detail);
  seat.querySelector(".said").textContent = state.result?.made[index] ?? state.said[index];
  seat.classList.toggle("folded", state.said[index] === "Fold");
  lay(seat.querySelector(".cards"), held, state.number);
}

function draw(state) {
  const { result, choices } = state;
  const own = splitCards(state.hand);
  const board = splitCards(state.board);
  byId("title").textContent = document.title = `You against ${state.opponent}`;
  byId("subtitle").textContent = `Hand ${state.number + 1}`;
  drawSeat("you", state, 0, "You", state.position, own);
  const theirs = result?.shown ? splitCards(result.shown) : own.map(() => "back");
  drawSeat("them", state, 1, state.opponent, state.their_position, theirs);
  lay(byId("board"), Array.from({ length: state.board_size }, (_, i) => board[i] ?? "empty"), state.number);
  byId("pot").textContent = result ? outcome(result.chips) : `Pot ${state.pot}`;
  byId("pot").className = result?.chips > 0 ? "won" : "";
  for (const [action, usual] of Object.entries(ACTIONS)) {
    Object.assign(byId(action), { hidden: Boolean(result), disabled: !choices[action] });
    byId(action).firstChild.textContent = choices[action] ?? usual;
  }
  byId("next").hidden = !result;
  byId("story").textContent = state.story.join(" · ");
  drawReview(state, state.recent[0]);
  drawTotals(state);
  drawHands(state);
}

function outcome(chips) {
  return chips > 0 ? `You win ${chips}` : chips < 0 ? `You lose ${-chips}` : "Split pot";
}

function drawReview({ adviser }, hand) {
  if (!hand) {
    const promise = adviser ? `After each hand, ${adviser} shows how it would have played your cards.` : "";
    byId("review").replaceChildren(make("h2", {}, "Review"), make("p", { className: "note" }, promise));
    return;
  }
  const rows = hand.advice.map(({ round, action, played, options }) => {
    const { chance } = options.find((option) => option.action === action);
    const verdict = chance < 0.05 ? ["bad", "✗"] : chance >= 0.3 ? ["good", "✓"] : ["", "~"];
    return row([round, make("span", { className: verdict[0] }, `${verdict[1]} ${verb(played)}`), mix(options)]);
  });
  const heads = make("thead", {}, row(["Round", "You", `${adviser} would`], "th"));
  const luck = `${outcome(hand.chips)}. Without the luck of the cards: ${signed(hand.skill, 1)}.`;
  byId("review").replaceChildren(
    make("h2", {}, `Review of hand ${hand.number + 1}`),
    make("p", {}, cards(hand.hand), hand.board && " on ", cards(hand.board), hand.shown && " against ", cards(hand.shown)),
    rows.length ? make("table", {}, heads, make("tbody", {}, ...rows)) : "",
    make("p", { className: "note" }, luck),
  );
}

function drawTotals({ totals, curve }) {
  const figure = (text, label, className = "") =>
    make("div", {}, make("b", { className }, text), make("span", { className: "note" }, label));
  byId("totals").replaceChildren(
    figure(String(totals.hands), "hands"),
    figure(signed(totals.chips), "chips"),
    figure(signed(totals.skill), "without the luck", "skill"),
  );
  const ends = totals.interval_mbb?.map((end) => signed(end));
  byId("rate").textContent = ends
    ? `Without the luck you make about ${signed(totals.mbb)} mbb/g (95% interval ${ends.join(" to ")}).`
    : "";
  const series = [0, 1].map((column) => {
    let total = 0;
    return [0, ...curve.map((hand) => (total += hand[column]))];
  });
  const [low, high] = [Math.min(-10, ...series.flat()), Math.max(10, ...series.flat())];
  const points = (values) => values
    .map((value, i) => `${(400 * i) / Math.max(1, values.length - 1)},${(90 * (high - value)) / (high - low)}`)
    .join(" ");
  byId("zero").setAttribute("points", points([0, 0]));
  byId("chips-line").setAttribute("points", points(series[0]));
  byId("skill-line").setAttribute("points", points(series[1]));
}

function drawHands(state) {
  byId("hands").replaceChildren(...state.recent.map((hand) => make(
    "button",
    { onclick: () => drawReview(state, hand), title: `Review hand ${hand.number + 1}: ${hand.history}` },
    make("span", { className: "note" }, String(hand.number + 1)),
    cards(hand.hand),
    cards(hand.board),
    make("b", { className: tone(hand.chips) }, signed(hand.chips, 1)),
  )));
  byId("saved").textContent = state.saved_to ? `Saved in ${state.saved_to}.` : "None played yet.";
}

for (const action of Object.keys(ACTIONS)) byId(action).onclick = () => send("act", { action });
byId("next").onclick = () => send("deal");
addEventListener("keydown", (event) => {
  const button = byId(KEYS[event.key.toLowerCase()]);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!button.hidden && !event.repeat) button.click();
});
send("deal");
