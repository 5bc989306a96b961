import { byId, call, card, cards, make, mix, percent, restoreFocus, row, signed, splitCards, verb } from "./common.js";
import { isPausing, pressed, showNotices, wasRestarted } from "./guard.js";

const KEYS = { f: "fold", c: "call", x: "call", k: "call", r: "raise", b: "raise", " ": "next", n: "next", a: "advise" };
const ACTIONS = { fold: "Fold", call: "Call", raise: "Raise" };
const MOVED_ON = "The game had moved on in another tab, so nothing was played. This is how it stands now.";

let shown = null; // the state on the screen, which every request names
let waiting = false;
let reviewed = null; // the hand in the review panel
let remark = "";

/** Send a request, and then let the bot take its turns, showing each. */
async function send(name, given = {}) {
  if (waiting) return;
  waiting = true;
  remark = "";
  const counted = `${shown?.session} ${shown?.totals.hands}`;
  enableButtons();
  let state = await call(name, { ...given, state: shown?.id });
  if (state?.stale) remark = MOVED_ON;
  while (state) {
    draw(state);
    state = state.thinking && await call("think", { state: state.id });
  }
  waiting = false;
  enableButtons();
  if (state === null) drawFailure();
  else if (`${shown.session} ${shown.totals.hands}` !== counted) review(shown.recent[0]);
  keepFocus();
}

/** A new hand gives no action the focus, so that a second press of Next cannot play it. */
const keepFocus = () => restoreFocus("#retry", "#next", "#buttons");

function drawFailure() {
  byId("advice").replaceChildren();
  byId("them").classList.remove("thinking");
  const [saved, resume] = shown?.saved_to ? [`Your finished hands are in ${shown.saved_to}. `, "--resume and "] : ["", ""];
  const again = make("button", { id: "retry", onclick: () => send("state") }, "Try again");
  const remedy = `${saved}If hulhe has stopped, start it as before, with ${resume}--port ${location.port}. `;
  byId("notices").replaceChildren(make("p", {}, remedy, again));
}

function enableButtons() {
  const busy = waiting || isPausing() || !shown;
  for (const action of Object.keys(ACTIONS)) byId(action).disabled = busy || !shown.choices[action];
  byId("next").disabled = busy;
  byId("advise").disabled = busy || !shown.choices.call;
}

function onPress(id, work) {
  byId(id).onclick = pressed(({ detail }) => {
    if (detail) byId("buttons").focus({ preventScroll: true }); // so that Space still means the next hand
    work();
  }, enableButtons);
}

function drawNotices(state) {
  if (wasRestarted(state)) {
    const totals = state.totals.hands
      ? `The totals go on from ${state.saved_to}.`
      : "This is a new session. To continue the old one with its totals, start hulhe with --resume.";
    remark = `hulhe was restarted, so any hand that was under way does not count. ${totals}`;
    reviewed = null;
  }
  showNotices(remark, ...state.faults);
}

const tone = (chips) => (chips > 0 ? "good" : chips < 0 ? "bad" : "");

/** Only the cards that changed are replaced, so that only they are seen to be dealt. */
function lay(holder, names, { session, number }) {
  while (holder.children[names.length]) holder.lastChild.remove(); // another game may have had more
  names.forEach((name, i) => {
    const key = `${session} ${number} ${name}`;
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
  const thinking = index === 1 && state.thinking;
  seat.querySelector(".said").textContent = thinking ? "Thinking…" : state.result?.made[index] ?? state.said[index];
  seat.classList.toggle("thinking", thinking);
  seat.classList.toggle("folded", state.said[index] === "Fold");
  lay(seat.querySelector(".cards"), held, state);
}

function draw(state) {
  drawNotices(state);
  shown = state;
  const { result, choices, over } = state;
  const own = splitCards(state.hand);
  const board = splitCards(state.board);
  byId("title").textContent = document.title = `You against ${state.opponent}`;
  byId("subtitle").textContent = `Hand ${state.number + 1}`;
  drawSeat("you", state, 0, "You", state.position, own);
  const theirs = result?.shown ? splitCards(result.shown) : own.map(() => "back");
  drawSeat("them", state, 1, state.opponent, state.their_position, theirs);
  lay(byId("board"), Array.from({ length: state.board_size }, (_, i) => board[i] ?? "empty"), state);
  byId("pot").textContent = result ? outcome(result.chips) : over ? "No result" : `Pot ${state.pot}`;
  byId("pot").className = result?.chips > 0 ? "won" : "";
  for (const [action, usual] of Object.entries(ACTIONS)) {
    byId(action).hidden = over;
    byId(action).firstChild.textContent = choices[action] ?? usual;
  }
  byId("next").hidden = !over;
  byId("advising").hidden = !state.adviser;
  drawAdvice(state);
  byId("story").textContent = state.story.join(" · ");
  if (!reviewed) drawReview(null);
  drawTotals(state);
  drawHands(state);
}

function outcome(chips) {
  return chips > 0 ? `You win ${chips}` : chips < 0 ? `You lose ${-chips}` : "Split pot";
}

function drawAdvice({ adviser, advice }) {
  if (!advice) return byId("advice").replaceChildren();
  const word = ({ label }) => verb(label).toLowerCase();
  const chances = advice.options.map((option) => `${word(option)} ${percent(option.chance)}`);
  const values = advice.options.filter((option) => option.ev_chips !== null).map((option) => `${word(option)} ${signed(option.ev_chips, 1)}`);
  const worth = values.length ? make("span", { className: "note" }, `EV in chips: ${values.join(", ")}. ${advice.note}`) : "";
  byId("advice").replaceChildren(`${adviser} would ${chances.join(", ")}`, mix(advice.options), worth);
}

/** The result is shown at once, and the adviser's opinion when it comes. On a phone the panel is far from the list. */
async function review(hand, isAskedFor = false) {
  const show = (judged) => {
    drawReview(hand, judged);
    if (isAskedFor) byId("review").scrollIntoView({ block: "nearest" });
  };
  reviewed = hand;
  show();
  const answer = hand && shown.adviser && await call("review", { number: String(hand.number) });
  if (answer && reviewed === hand) show(answer.review);
}

function drawReview(hand, { steps = [], note = "" } = {}) {
  const { adviser } = shown;
  if (!hand) {
    const promise = adviser ? `After each hand, ${adviser} shows how it would have played your cards.` : "";
    byId("review").replaceChildren(make("h2", {}, "Review"), make("p", { className: "note" }, promise));
    return;
  }
  const rows = steps.map(({ round, played, options, mistake, loss_mbb: loss, verdict }) => {
    const [className, mark] = mistake === null ? ["", ""] : mistake ? ["bad", "✗ "] : ["good", "✓ "];
    const cost = mistake ? make("small", {}, `loses ${Math.round(loss).toLocaleString("en")} mbb`) : "";
    return row([round, make("span", { className, title: verdict }, `${mark}${verb(played)}`, cost), mix(options)]);
  });
  const heads = make("thead", {}, row(["Round", "You", `${adviser} would`], "th"));
  const luck = `${outcome(hand.chips)}. Without the luck of the cards: ${signed(hand.skill, 1)}.`;
  byId("review").replaceChildren(
    make("h2", {}, `Review of hand ${hand.number + 1}`),
    make("p", {}, cards(hand.hand), hand.board && " on ", cards(hand.board), hand.shown && " against ", cards(hand.shown)),
    rows.length ? make("table", {}, heads, make("tbody", {}, ...rows)) : "",
    make("p", { className: "note" }, luck),
    make("p", { className: "note" }, note),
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
  byId("saved").textContent = state.saved_to ? `Saved in ${state.saved_to}.` : state.totals.hands ? "" : "None played yet.";
  const key = `${state.session} ${state.totals.hands}`;
  if (byId("hands").dataset.key === key) return; // a button that has the focus keeps it
  byId("hands").dataset.key = key;
  byId("hands").replaceChildren(...state.recent.map((hand) => make(
    "button",
    { onclick: () => review(hand, true), title: `Review hand ${hand.number + 1}: ${hand.history}` },
    make("span", { className: "note" }, String(hand.number + 1)),
    cards(hand.hand),
    cards(hand.board),
    make("b", { className: tone(hand.chips) }, signed(hand.chips, 1)),
  )));
}

for (const action of Object.keys(ACTIONS)) onPress(action, () => send("act", { action }));
onPress("next", () => send("deal"));
onPress("advise", () => {
  byId("advice").textContent = `${shown.adviser} is thinking…`;
  send("advise");
});
addEventListener("keydown", (event) => {
  const button = byId(KEYS[event.key.toLowerCase()]);
  if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === " " && event.target.matches("button:enabled:not([hidden])")) return; // it presses that button
  event.preventDefault();
  if (button.offsetParent && !event.repeat) button.click();
});
send("state");
