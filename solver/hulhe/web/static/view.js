// The place in the game is kept in the address, so that Back and bookmarks work.
import { byId, call, card, cards, make, mix, percent, row, signed, splitCards, verb } from "./common.js";

let spot = null;
let mode = "strategy";
let opened = null;

function place() {
  const given = new URLSearchParams(location.hash.slice(1));
  return { history: given.get("history") ?? "", board: given.get("board") ?? "" };
}

const address = (changes) => `#${new URLSearchParams({ ...place(), ...changes })}`;
const go = (changes) => location.assign(address(changes));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

async function load(name) {
  const asked = location.hash;
  const answer = await call(name, place());
  if (asked !== location.hash) return;
  if (answer) spot = answer;
  if (answer || name === "resolve") draw();
}

function draw() {
  const board = splitCards(place().board);
  byId("title").textContent = document.title = spot.strategy;
  byId("subtitle").textContent = `${spot.game} · ${spot.round} · pot ${spot.pot}`;
  byId("over").hidden = !spot.over;
  byId("decision").hidden = !spot.hands;
  byId("picker").hidden = spot.over || Boolean(spot.hands);
  drawPath(board);
  if (spot.hands) drawDecision();
  else drawPicker(board);
}

function drawPath(board) {
  const steps = [];
  let shown = 0;
  for (const step of [...spot.path, { board_size: spot.board_size }]) {
    for (; shown < Math.min(step.board_size, board.length); shown++) {
      const kept = board.slice(0, shown).join("");
      const history = step.history ?? place().history;
      const onclick = () => go({ board: kept, history });
      steps.push(Object.assign(card(board[shown], "button"), { onclick, title: "Pick another card" }));
    }
    if (step.action) {
      const link = { className: step.action, href: address({ history: step.history }) };
      steps.push(make("a", link, make("small", {}, step.actor), step.label));
    }
  }
  byId("path").replaceChildren(...steps);
}

function drawPicker(board) {
  const wanted = spot.board_size - board.length;
  const pick = (names) => go({ board: [...board, ...names].join("") });
  byId("pick-title").textContent = `Pick ${wanted} card${wanted > 1 ? "s" : ""} for the board`;
  byId("deck").style.setProperty("--suits", new Set(spot.deck.map((name) => name[1])).size);
  byId("deck").replaceChildren(...spot.deck.toReversed().map((name) =>
    Object.assign(card(name, "button"), { disabled: board.includes(name), onclick: () => pick([name]) })));
  byId("random").onclick = () => {
    const left = spot.deck.filter((name) => !board.includes(name));
    const drawOne = () => left.splice(Math.floor(Math.random() * left.length), 1)[0];
    pick(Array.from({ length: wanted }, drawOne));
  };
}

function drawDecision() {
  const { solved, frequencies } = spot;
  if (solved && mode === "rival_weight") mode = "strategy";
  byId("actor").textContent = `The ${spot.actor} is to act`;
  byId("choices").replaceChildren(...spot.choices.map(({ action, label, history }) => {
    const often = frequencies ? percent(frequencies[action], 1) : "not reached";
    return make("button", { className: action, onclick: () => go({ history }) }, label, make("small", {}, often));
  }));
  Object.assign(byId("resolve"), { hidden: !spot.can_resolve || Boolean(solved), disabled: false });
  byId("solved").textContent = solved
    ? `Re-solved with no abstraction, from the strategy's ranges at the start of the round: exploitable for `
      + `${percent(solved.gap, 2)} of the pot after ${solved.iterations} iterations and ${solved.seconds.toFixed(1)} s.`
    : "";
  for (const button of byId("modes").children) {
    button.ariaPressed = button.dataset.mode === mode;
    button.hidden = Boolean(solved) && button.dataset.mode === "rival_weight";
  }
  const classes = Map.groupBy(Object.entries(spot.hands), ([, hand]) => hand.class);
  byId("grid").className = mode === "strategy" ? "" : "range";
  byId("grid").style.setProperty("--columns", spot.grid[0].length);
  byId("grid").replaceChildren(...spot.grid.flat().map((name) => cell(name, classes.get(name) ?? [])));
  drawCombinations(classes.get(opened) ?? []);
}

function cell(name, members) {
  const hands = members.map(([, hand]) => hand);
  const key = mode === "strategy" ? "weight" : mode;
  const weight = sum(hands.map((hand) => hand[key]));
  const share = weight && weight / hands.length;
  const often = (action) => weight && sum(hands.map((hand) => hand[key] * hand.strategy[action])) / weight;
  const plays = spot.choices.map(({ action, label }) => `${verb(label)} ${percent(often(action))}`);
  const button = make("button", {
    className: weight ? "" : "absent",
    disabled: !hands.length,
    title: `${name}: ${percent(share)} in range${weight && mode === "strategy" ? `. ${plays.join(", ")}` : ""}`,
    ariaPressed: name === opened,
    onclick: () => open(name),
  }, name);
  if (weight && mode !== "strategy") button.append(make("small", {}, percent(share)));
  button.dataset.name = name;
  button.style.setProperty("--height", percent(weight ? Math.max(share, 0.06) : 0, 1));
  button.style.setProperty("--r", percent(often("raise"), 1));
  button.style.setProperty("--c", percent(often("raise") + often("call"), 1));
  return button;
}

function open(name) {
  opened = name;
  drawDecision();
  byId("grid").querySelector("[aria-pressed=true]").focus({ preventScroll: true });
  byId("combos").scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function drawCombinations(members) {
  if (!members.length) {
    byId("combos").replaceChildren(make("p", { className: "note" }, "Pick a cell to see its combinations."));
    return;
  }
  const theirs = mode === "rival_weight";
  const heads = ["Hand", "In range", ...(spot.solved ? ["Equity", "EV"] : []), ...(theirs ? [] : ["Plays"])];
  const rows = members.map(([name, hand]) => {
    const cells = [cards(name), percent(theirs ? hand.rival_weight : hand.weight)];
    if (spot.solved) {
      cells.push(...(hand.ev_chips == null ? ["", ""] : [percent(hand.equity), signed(hand.ev_chips, 1)]));
    }
    const options = spot.choices.map((choice) => ({ ...choice, chance: hand.strategy[choice.action] }));
    return row(theirs ? cells : [...cells, hand.weight ? mix(options) : ""]);
  });
  const table = make("table", {}, make("thead", {}, row(heads, "th")), make("tbody", {}, ...rows));
  byId("combos").replaceChildren(make("h2", {}, `${opened}, for the ${theirs ? spot.rival : spot.actor}`), table);
}

for (const button of byId("modes").children) {
  button.onclick = () => {
    mode = button.dataset.mode;
    drawDecision();
  };
}
byId("resolve").onclick = () => {
  byId("resolve").disabled = true;
  byId("solved").textContent = "Solving. A river takes a moment, and a flop up to a minute.";
  load("resolve");
};
addEventListener("hashchange", () => load("spot"));
load("spot");
