import { assumedNote, byId, call, cards, make, percent, signed } from "./common.js";
import { pressed, showNotices, wasRestarted } from "./guard.js";
import { RangeView } from "./range.js";

const KEYS = { f: "fold", c: "call", x: "call", k: "call", r: "raise", b: "raise" };
const RESTARTED = "hulhe was restarted, and has dealt a new question. An answer to the old one does not count.";
const MOVED_ON = "The drill had moved on in another tab, so nothing was done. This is how it stands now.";

const range = new RangeView();
const fields = byId("filter").elements;
let state = null;
let waiting = false;

const mbb = (figure) => Math.round(figure).toLocaleString("en");

async function send(name, given) {
  if (waiting) return;
  waiting = true;
  const reply = await call(name, { ...given, state: state?.id });
  waiting = false;
  if (!reply) return;
  showNotices(wasRestarted(reply) ? RESTARTED : reply.stale && MOVED_ON);
  const isNewFilter = JSON.stringify(reply.filter) !== JSON.stringify(state?.filter);
  state = reply;
  if (isNewFilter) drawFilter();
  draw();
}

function answer(action) {
  if (!state.graded && state.spot.choices.some((choice) => choice.action === action)) {
    send("answer", { action });
  }
}

const next = () => state.graded && send("deal", state.filter);

function draw() {
  const { spot, graded } = state;
  byId("subtitle").textContent = `${state.strategy} · ${spot.game} · ${spot.round}`;
  document.title = `Drill · ${state.strategy} · ${state.score.answers} answered`;
  byId("hand").replaceChildren(cards(state.hand));
  byId("you").textContent = `You are the ${spot.actor}. Pot\u00a0${spot.pot}.`;
  drawSteps(spot);
  byId("choices").replaceChildren(...spot.choices.map(choice));
  for (const id of ["answered", "range", "tables"]) byId(id).hidden = !graded;
  drawScore(state.score);
  byId("rule").textContent = state.rule;
  if (graded) {
    byId("verdict").replaceChildren(...verdict(state));
    range.marked = range.kind = null;
    range.show(spot, state.hand);
  }
  // The question takes the focus and no answer does, so that a second Enter cannot answer it.
  (graded ? byId("next") : byId("you")).focus({ preventScroll: true });
  if (!graded || state.stale) scrollTo(0, 0);
}

function drawSteps(spot) {
  const steps = [];
  let shown = 0;
  for (const step of [...spot.path, { board_size: spot.board_size }]) {
    if (step.board_size > shown) steps.push(cards(spot.board.slice(2 * shown, 2 * step.board_size)));
    shown = step.board_size;
    const who = step.actor === spot.actor ? "you" : step.actor;
    if (step.action) steps.push(make("span", { className: `step ${step.action}` }, make("small", {}, who), step.label));
  }
  byId("steps").replaceChildren(...(steps.length ? steps : [make("span", { className: "note" }, "You are first to act.")]));
}

function choice({ action, label }) {
  const { graded } = state;
  const button = make("button", { className: action, disabled: Boolean(graded), onclick: pressed(() => answer(action)) }, label);
  if (graded) {
    button.classList.toggle("chosen", action === graded.action && !state.stale);
    button.append(
      make("small", {}, `EV ${signed(graded.action_ev_chips[action], 1)}`),
      make("small", {}, `advised ${percent(graded.strategy[action])}`),
    );
  } else {
    button.append(" ", make("kbd", {}, action[0].toUpperCase()));
  }
  return button;
}

function verdict({ graded, stale, note, verdict: why }) {
  if (stale) return ["This question was answered in another tab."];
  const assumed = graded.assumed.length ? `${assumedNote(graded.assumed)} ` : "";
  const [className, word] = graded.mistake ? ["bad", "A mistake."] : ["good", "Right."];
  return [make("b", { className }, word), ` ${why} `, make("span", { className: "note" }, assumed + note)];
}

function drawScore({ answers, right, loss_mbb: loss, recent, runs, due, path }) {
  byId("totals").textContent = answers
    ? `${right} of ${answers} right (${percent(right / answers)}), losing ${mbb(loss)} mbb an answer.`
    : "No answers yet.";
  const most = Math.max(1, ...runs.map((run) => run.loss_mbb));
  byId("runs").hidden = byId("trend").hidden = runs.length < 2;
  byId("runs").ariaLabel = `The loss an answer in each run, in mbb: ${runs.map((run) => mbb(run.loss_mbb)).join(", ")}`;
  byId("runs").replaceChildren(...runs.map((run) => {
    const bar = make("div");
    bar.style.height = `${(3 * run.loss_mbb) / most}rem`;
    return bar;
  }));
  byId("trend").textContent = `A bar is the loss an answer over ${runs[0]?.answers} answers, oldest first; the tallest is ${mbb(most)} mbb. `
    + `In your last ${recent.answers} you got ${recent.right} right, losing ${mbb(recent.loss_mbb)} mbb an answer.`;
  byId("due").replaceChildren(...(due.length
    ? [make("p", { className: "note" }, "Coming back more often:"), make("ul", {}, ...due.map((name) => make("li", {}, name)))]
    : []));
  byId("saved").textContent = `Kept in ${path}`;
}

function drawFilter() {
  for (const [name, options] of [["round", state.rounds], ["position", state.positions]]) {
    fields[name].replaceChildren(new Option("any", ""), ...options.map((text) => new Option(text)));
  }
  for (const [name, value] of Object.entries(state.filter)) fields[name].value = value;
}

byId("next").onclick = pressed(next);
byId("filter").onsubmit = (event) => {
  event.preventDefault();
  send("deal", Object.fromEntries(new FormData(event.target)));
};
addEventListener("keydown", (event) => {
  if (!state || event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select")) return;
  const key = event.key.toLowerCase();
  if (key === "n") next();
  else answer(KEYS[key]);
});
send("state");
