// A range at a decision: its grid, its kinds of hand, and one cell's combinations.
// The page needs the elements #grid, #readout, #legend, #kinds and #combos.
import { byId, cards, make, percent, row, signed, verb } from "./common.js";

const ACTIONS = ["fold", "call", "raise"];
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const flat = (colour) => `linear-gradient(${colour}, ${colour})`;
const blend = (colour, share) => `color-mix(in srgb, var(--${colour}) ${percent(Math.min(1, share))}, var(--panel))`;
const shade = (lean) => blend(lean < 0 ? "low" : "high", Math.abs(lean));
const known = (value, format) => (value == null ? "–" : format(value));

/** The decimal places for an EV: one, or more at stakes of under a chip. */
export const chipPlaces = ({ small_bet: bet }) => 1 + Math.max(0, Math.ceil(-Math.log10(bet || 1)));

/** The mean of a figure over the hands that have it, by weight; null if there is none. */
function mean(hands, figure) {
  const counted = hands.filter((hand) => hand.weight > 0 && figure(hand) != null);
  const weight = sum(counted.map((hand) => hand.weight));
  return weight ? sum(counted.map((hand) => hand.weight * figure(hand))) / weight : null;
}

export class RangeView {
  mode = "strategy";
  opened = null; // a cell's name
  kind = null; // only hands of this kind are in the grid

  constructor() {
    byId("grid").onkeydown = (event) => this.#move(event);
  }

  /** `marked` is a hand to point out. */
  show(spot, marked) {
    if (marked && marked !== this.marked) this.opened = spot.hands[marked].class;
    if (!spot.kinds.some(({ name }) => name === this.kind)) this.kind = null;
    Object.assign(this, { spot, marked });
    this.draw();
  }

  draw() {
    const { spot } = this;
    const focused = byId("grid").contains(document.activeElement);
    const hands = Object.entries(spot.hands).map(([name, hand]) => ({ name, ...hand }));
    this.classes = Map.groupBy(hands, (hand) => hand.class);
    const evs = hands.filter((hand) => hand.weight > 0 && hand.ev_chips != null).map((hand) => hand.ev_chips);
    const scale = 10 ** (chipPlaces(spot) - 1);
    this.widest = Math.ceil(Math.max(1, ...evs.map((ev) => Math.abs(ev) * scale))) / scale;
    byId("grid").style.setProperty("--columns", spot.grid[0].length);
    byId("grid").replaceChildren(...spot.grid.flat().map((name) => this.#cell(name)));
    this.#select(focused);
    byId("legend").replaceChildren(...this.#legend());
    this.#drawKinds();
  }

  /** A bar split between the actions, with every share in figures. */
  bar(strategy) {
    const parts = this.spot.choices.filter(({ action }) => strategy[action] >= 0.005).map(({ action, label }) => {
      const share = percent(strategy[action]);
      const part = make("span", { className: action }, strategy[action] > 0.6 ? `${verb(label)} ${share}` : share);
      part.style.flexGrow = strategy[action];
      return part;
    });
    return make("div", { className: "mix" }, ...parts);
  }

  #chips = (value) => signed(value, chipPlaces(this.spot));

  #change(hand) {
    const before = this.spot.before?.hands[hand.name];
    return before && sum(ACTIONS.map((action) => Math.abs(hand.strategy[action] - before[action]))) / 2;
  }

  #figures(name) {
    const all = this.classes.get(name) ?? [];
    const hands = all.filter((hand) => !this.kind || hand.kinds.includes(this.kind));
    const key = this.mode === "opponent_weight" ? this.mode : "weight";
    return {
      hands,
      share: all.length && sum(hands.map((hand) => hand[key])) / all.length,
      strategy: Object.fromEntries(ACTIONS.map((action) => [action, mean(hands, (hand) => hand.strategy[action])])),
      ev: mean(hands, (hand) => hand.ev_chips),
      equity: mean(hands, (hand) => hand.equity),
      change: mean(hands, (hand) => this.#change(hand)),
    };
  }

  #cell(name) {
    const { share, strategy, ev, equity, change } = this.#figures(name);
    const [folds, stays] = [percent(strategy.fold, 1), percent(strategy.fold + strategy.call, 1)];
    const bands = `linear-gradient(90deg, var(--fold) ${folds}, var(--call) 0 ${stays}, var(--raise) 0)`;
    const inRange = [flat("var(--range)"), share, percent(share)];
    const [fill, height, text] = {
      strategy: [bands, share, ""],
      weight: inRange,
      opponent_weight: inRange,
      ev: [flat(shade(ev / this.widest)), 1, known(ev, (value) => signed(value, Math.abs(value) < 9.95 ? Math.min(2, chipPlaces(this.spot)) : 0))],
      equity: [flat(shade(2 * (equity ?? 0.5) - 1)), 1, known(equity, percent)],
      change: [flat(blend("range", change)), 1, known(change, percent)],
    }[this.mode];
    const onclick = () => this.#open(name);
    const button = make("button", { className: share ? "" : "absent", ariaLabel: this.#words(name), onclick }, name);
    if (share && text) button.append(make("small", {}, text));
    button.dataset.name = name;
    button.style.setProperty("--fill", fill);
    button.style.setProperty("--height", percent(share ? height : 0, 1));
    return button;
  }

  #words(name) {
    const { share, strategy, ev, equity, change } = this.#figures(name);
    if (!share) return `${name}: not in the range.`;
    const words = [`${name}: ${percent(share)} in range`];
    if (this.mode !== "opponent_weight") {
      words.push(this.spot.choices.map(({ action, label }) => `${verb(label)} ${percent(strategy[action])}`).join(", "));
      if (ev != null) words.push(`EV ${this.#chips(ev)}`);
      if (equity != null) words.push(`Equity ${percent(equity)}`);
      if (change != null) words.push(`Change ${percent(change)}`);
    }
    return `${words.join(". ")}.`;
  }

  #legend() {
    const scale = (low, high, ...colours) => {
      const strip = make("span", { className: "scale" });
      strip.style.background = `linear-gradient(90deg, ${colours.map((name) => `var(--${name})`)})`;
      return [`${low} `, strip, ` ${high}`];
    };
    const height = "The filled height of a cell is the share of that hand in the range: full is 100%, half is 50%.";
    const keys = this.spot.choices.flatMap(({ action, label }) => [make("span", { className: `key ${action}` }, verb(label)), " "]);
    const margin = this.spot.margin_chips;
    const estimate = margin ? ` These are estimates, with 95% margins of up to ±${margin.toFixed(2)}.` : "";
    return {
      strategy: [...keys, "A band's width is how often the hand takes that action, of 100% across the cell. ", height],
      weight: [height],
      opponent_weight: [`The ${this.spot.opponent}'s range. `, height],
      ev: [...scale(-this.widest, `+${this.widest}`, "low", "panel", "high"), ` net chips for the whole hand.${estimate}`],
      equity: [...scale("0%", "100%", "low", "panel", "high"), " of the pot against the opponent's range, if all cards are dealt."],
      change: [...scale("0%", "100%", "panel", "range"), ` of a hand's play differs from ${this.spot.strategy}.`],
    }[this.mode];
  }

  /** One cell is in the order of Tab, and the arrow keys move it. */
  #select(focus) {
    const cells = [...byId("grid").children];
    const chosen = cells.find((cell) => cell.dataset.name === this.opened);
    for (const cell of cells) {
      cell.ariaPressed = cell === chosen;
      cell.tabIndex = cell === (chosen ?? cells[0]) ? 0 : -1;
    }
    if (focus) (chosen ?? cells[0]).focus();
    byId("readout").textContent = chosen?.ariaLabel ?? "Pick a cell to see its figures. The arrow keys move through the grid.";
    this.#drawCombinations(chosen ? this.#figures(this.opened).hands : []);
  }

  #open(name) {
    this.opened = name;
    this.#select(true);
  }

  #move(event) {
    if (!STEPS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const { grid } = this.spot;
    const { name } = event.target.dataset;
    const down = grid.findIndex((names) => names.includes(name));
    this.#open(grid[down + STEPS[event.key][0]]?.[grid[down].indexOf(name) + STEPS[event.key][1]] ?? name);
  }

  #table(first, share, rows) {
    const theirs = this.mode === "opponent_weight";
    const valued = !theirs && this.spot.overall?.equity != null;
    const heads = [first, share, ...(valued ? ["Equity", "EV"] : []), ...(theirs ? [] : ["Plays"])];
    const across = (text) => make("tr", {}, make("td", { className: "across", colSpan: heads.length }, text));
    const groups = rows.map(({ label, weight, figures, below = [], marked }) => {
      if (!figures) return make("tbody", {}, across(label));
      const values = valued ? [known(figures.equity, percent), known(figures.ev_chips, this.#chips)] : [];
      const line = row([label, weight, ...values]);
      if (!theirs) line.append(make("td", { className: "plays" }, figures.strategy ? this.bar(figures.strategy) : ""));
      return make("tbody", { className: marked ? "marked" : "" }, line, ...below.map(across));
    });
    return make("table", { className: valued ? "figures valued" : "figures" }, make("thead", {}, row(heads, "th")), ...groups);
  }

  #drawKinds() {
    const theirs = this.mode === "opponent_weight";
    const key = theirs ? "opponent_share" : "share";
    const rows = (wantsDraws) => this.spot.kinds.filter((kind) => kind[key] && kind.is_draw === wantsDraws).map((kind) => {
      const onclick = () => {
        this.kind = this.kind === kind.name ? null : kind.name;
        this.draw();
        [...byId("kinds").querySelectorAll("button")].find((button) => button.textContent === kind.name).focus();
      };
      const label = make("button", { ariaPressed: this.kind === kind.name, onclick }, kind.name);
      return { label, weight: percent(kind[key], 1), figures: kind };
    });
    const draws = rows(true).length ? [{ label: "Draws, which overlap the kinds above" }, ...rows(true)] : [];
    byId("kinds").replaceChildren(
      make("h2", {}, `The ${theirs ? this.spot.opponent : this.spot.actor}'s range by kind of hand`),
      this.#table("Kind", "Share", [...rows(false), ...draws]),
      make("p", { className: "note" }, this.kind ? `The grid shows only: ${this.kind}. Pick it again to see all.` : "Pick a kind to see it alone in the grid."),
    );
  }

  #drawCombinations(hands) {
    byId("combos").hidden = !hands.length;
    const theirs = this.mode === "opponent_weight";
    const listed = (figures, format) => this.spot.choices
      .map(({ action, label }) => `${verb(label).toLowerCase()}\u00a0${known(figures[action], format)}`).join(", ");
    const rows = hands.map((hand) => {
      const before = this.spot.before?.hands[hand.name];
      const below = [
        ...(hand.ev_chips == null ? [] : [`EV of ${listed(hand.action_ev_chips, this.#chips)}`]),
        ...(before ? [`Was ${listed(before, percent)}`] : []),
      ];
      const weight = percent(theirs ? hand.opponent_weight : hand.weight);
      return { label: cards(hand.name), weight, figures: hand, below, marked: hand.name === this.marked };
    });
    const title = `${this.opened}, for the ${theirs ? this.spot.opponent : this.spot.actor}`;
    byId("combos").replaceChildren(make("h2", {}, title), this.#table("Hand", "In range", rows));
  }
}
