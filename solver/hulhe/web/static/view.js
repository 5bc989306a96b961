import { address, go, place } from "./address.js";
import { assumedNote, byId, call, card, make, percent, restoreFocus, signed, splitCards } from "./common.js";
import "./guard.js"; // a held Enter presses one button
import { chipPlaces, RangeView } from "./range.js";
import { rakeWords, Solver } from "./solving.js";

const DECK_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const STOPS = {
  interrupt: "It was stopped early.",
  iterations: "It reached its limit of iterations.",
  seconds: "It ran out of time.",
  memory: "There was not enough memory to go further.",
};

const WAITING = "Working out this decision. A player that searches must solve the spot first.";

const range = new RangeView();
const solver = new Solver((notice) => load([notice]));
let spot = null;
let requests = 0;

/** Shows the place in the address, with any `earlier` notices. A poll asks only for values that are on their way. */
async function load(earlier = [], isPoll = false) {
  const request = ++requests;
  const given = place();
  const wantsValues = ["ev", "equity"].includes(range.mode) || given.hand;
  const waiting = setTimeout(() => request === requests && showNotice(WAITING), 1500);
  const answer = await call("spot", { ...given, values: wantsValues ? "yes" : "" }, isPoll);
  clearTimeout(waiting);
  if (request !== requests || JSON.stringify(given) !== JSON.stringify(place())) return;
  if (!answer) {
    document.title = "hulhe view: no such spot";
    for (const id of ["decision", "picker", "over", "source", "notice"]) byId(id).hidden = true;
    byId("path").replaceChildren();
    spot = null;
    restoreFocus("#start");
    return;
  }
  const notices = [...new Set([...earlier, ...warnings(given, answer)])].filter(Boolean);
  history.replaceState(null, "", address({ history: answer.history, board: answer.board }));
  spot = answer;
  showNotice(notices.join(" "));
  if (!isPoll || !spot.valuing) draw();
  drawValuing();
  if (spot.valuing) setTimeout(() => request === requests && load(notices, true), 300);
}

function warnings(given, answer) {
  return [
    given.history && given.history !== answer.history
      && `The history ${given.history} is read as ${answer.history}: a slash ends each round.`,
    given.strategy && answer.strategy && given.strategy !== answer.strategy
      && `This link was made for ${given.strategy}, but the viewer has ${answer.strategy}.`,
    answer.assumed?.length && assumedNote(answer.assumed),
    answer.hand_fault,
  ];
}

function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
}

function draw() {
  const name = spot.strategy ?? spot.solution.file;
  const board = spot.board.slice(0, 2 * spot.board_size);
  const source = spot.shows_solution ? "solved" : name;
  byId("title").textContent = name || "A solved spot";
  const rake = spot.shows_solution && rakeWords(spot.solution.rake, spot.solution.rake_cap);
  byId("subtitle").textContent = [spot.game, `bets ${spot.stakes}`, rake, spot.round, `pot ${Number(spot.pot.toPrecision(12))}`].filter(Boolean).join(" · ");
  document.title = [board, spot.history || "start", source].filter(Boolean).join(" · ");
  byId("over").hidden = !spot.over;
  byId("decision").hidden = !spot.hands;
  byId("picker").hidden = spot.over || Boolean(spot.hands);
  drawPath();
  drawSource();
  solver.show(spot);
  if (spot.hands) drawDecision();
  else if (!spot.over) drawPicker();
  restoreFocus("#choices .call", "#random", "#path > :last-child");
}

function drawPath() {
  const board = splitCards(spot.board);
  const { first } = spot; // before this solved spot there is no strategy to show, or no real betting
  const steps = [];
  let shown = 0;
  for (const step of [...spot.path, { board_size: spot.board_size, history: spot.history }]) {
    for (; shown < Math.min(step.board_size, board.length); shown++) {
      const changes = { board: board.slice(0, shown).join(""), history: step.history, hand: "" };
      const picks = { onclick: () => go(changes), ariaLabel: `${board[shown]}: pick another card` };
      const isKept = first && 2 * shown < first.board.length;
      steps.push(isKept ? card(board[shown]) : Object.assign(card(board[shown], "button"), picks));
    }
    const isEarlier = first && !step.history.startsWith(first.history);
    if (step.action && !(isEarlier && first.is_typed)) {
      const link = isEarlier ? {} : { href: address({ history: step.history }) };
      steps.push(make("a", { className: `step ${step.action}`, ...link }, make("small", {}, step.actor), step.label));
    }
  }
  byId("path").replaceChildren(...steps);
}

function drawSource() {
  const { solution, strategy, shows_solution: isSolved } = spot;
  const link = byId("switch");
  let words = [make("b", {}, `Showing the strategy ${strategy}.`)];
  if (isSolved) {
    const { locks } = solution;
    const how = `${solution.file ? ` from ${solution.file}` : ""}${locks ? `, with ${locks} lock${locks > 1 ? "s" : ""}` : ""}`;
    words = [
      make("b", {}, solution.converged ? `Showing the solution${how}.` : `Showing a solution that has not converged${how}.`),
      ` Exploitable for ${percent(solution.gap, 2)} of the pot after ${solution.iterations.toLocaleString("en")} iterations`,
      ` and ${solution.seconds.toFixed(1)} s.${solution.converged ? "" : ` ${STOPS[solution.stopped_by]}`}`,
    ];
    Object.assign(link, { textContent: `Show ${strategy}`, href: address({ show: "strategy" }) });
  } else if (spot.can_compare) {
    Object.assign(link, { textContent: "Show the solution", href: address({ show: "" }) });
  } else if (solution) {
    words.push(` This is outside the spot that was solved on ${solution.board}.`);
    const start = { show: "", board: solution.board, history: solution.start };
    Object.assign(link, { textContent: "Go to the solution", href: address(start) });
  }
  byId("source").hidden = false;
  byId("source").classList.toggle("solved", isSolved);
  byId("source").classList.toggle("unconverged", isSolved && !solution.converged);
  byId("showing").replaceChildren(...words);
  const worth = isSolved && solution.values.map(({ seat, chips }) => `${seat} ${signed(chips, chipPlaces(spot) + 1)}`).join(", ");
  byId("worth").textContent = worth ? `Value in chips from the start of the ${solution.round}: ${worth}.` : "";
  link.hidden = !solution || (isSolved && !spot.can_compare);
  byId("save").hidden = !isSolved || Boolean(solution.file);
  byId("close").hidden = !spot.can_close;
}

/** Picks are added to the address as it is now, so none is lost while the server answers. */
function pick(choose) {
  const board = splitCards(place().board);
  const left = spot.deck.filter((name) => !board.includes(name));
  const picked = choose(left).slice(0, Math.max(0, spot.board_size - board.length));
  if (picked.length) go({ board: [...board, ...picked].join("") });
  markPicked();
}

function markPicked() {
  const board = splitCards(place().board);
  for (const button of byId("deck").children) button.ariaDisabled = board.includes(button.title);
}

function drawPicker() {
  const wanted = spot.board_size - spot.board.length / 2;
  byId("pick-title").textContent = `Pick ${wanted} card${wanted > 1 ? "s" : ""} for the board`;
  if (byId("deck").dataset.cards !== spot.deck.join()) { // so that no button is replaced under a finger
    byId("deck").dataset.cards = spot.deck.join();
    byId("deck").style.setProperty("--suits", new Set(spot.deck.map((name) => name[1])).size);
    byId("deck").replaceChildren(...spot.deck.toReversed().map((name, i) => Object.assign(card(name, "button"), {
      tabIndex: i ? -1 : 0,
      onclick: () => pick((left) => left.filter((other) => other === name)),
    })));
  }
  markPicked();
}

function moveInDeck(event) {
  if (!DECK_STEPS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = DECK_STEPS[event.key];
  const style = getComputedStyle(byId("deck"));
  const suits = Number(style.getPropertyValue("--suits"));
  const step = style.gridAutoFlow === "column" ? across * suits + down : down * suits + across;
  const buttons = [...byId("deck").children];
  const next = buttons[buttons.indexOf(event.target) + step];
  if (!next) return;
  for (const button of buttons) button.tabIndex = button === next ? 0 : -1;
  next.focus();
}

function drawDecision() {
  const { overall, before } = spot;
  const focused = byId("choices").querySelector(":focus")?.className;
  byId("actor").textContent = `The ${spot.actor} is to act`;
  byId("choices").replaceChildren(...spot.choices.map(({ action, label, history }) => {
    const lines = [overall ? percent(overall.strategy[action], 1) : "not reached"];
    if (before?.overall) lines.push(`was ${percent(before.overall.strategy[action], 1)}`);
    return make("button", { className: action, onclick: () => go({ history }) }, label, ...lines.map((line) => make("small", {}, line)));
  }));
  if (focused) byId("choices").querySelector(`.${focused}`)?.focus({ preventScroll: true });
  if (range.mode === "change" && !before) range.mode = "strategy";
  for (const button of byId("modes").children) {
    button.ariaPressed = button.dataset.mode === range.mode;
    button.hidden = button.dataset.mode === "change" && !before;
  }
  range.show(spot, spot.hand);
  byId("values-note").textContent = spot.values_note
    || (overall?.ev_chips == null ? "" : `The values come from ${spot.strategy}, playing itself to the end of the hand.`);
}

function drawValuing() {
  const { stage, fraction } = spot.valuing ?? {};
  Object.assign(byId("valuing"), { hidden: !stage, textContent: `${stage}${fraction == null ? "…" : `: ${percent(fraction)}`}` });
}

for (const button of byId("modes").children) {
  button.onclick = () => {
    range.mode = button.dataset.mode;
    drawDecision();
    if (["ev", "equity"].includes(range.mode) && spot.overall?.equity == null) load();
  };
}
// The second half of a double click must not land on what the first has just brought up.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("a, button")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
byId("deck").onkeydown = moveInDeck;
byId("random").onclick = () => pick((left) => left.map((name) => [Math.random(), name]).sort(([a], [b]) => a - b).map(([, name]) => name));
addEventListener("hashchange", () => load());
load();
