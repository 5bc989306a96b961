// Solving a spot, locking its decisions, and saving and opening it.
import { address } from "./address.js";
import { byId, call, make, percent, showError, verb } from "./common.js";

export class Solver {
  #locks = [];
  #spot = null;
  #spotKey = null;
  #watching = false;

  /** `reload` shows the place in the address afresh, with an optional notice. */
  constructor(reload) {
    this.reload = reload;
    byId("resolve").onclick = () => this.#solve();
    byId("stop").onclick = () => call("stop", { keep: "yes" });
    byId("cancel").onclick = () => call("stop");
    byId("lock-form").onsubmit = (event) => {
      event.preventDefault();
      this.#addLock();
    };
    byId("save").onclick = async () => {
      const saved = await call("save");
      if (saved) reload(`Saved as ${saved.path}`);
    };
    byId("close").onclick = async () => (await call("close")) && reload();
    byId("files").ontoggle = () => byId("files").open && this.#listFiles();
  }

  show(spot) {
    this.#spot = spot;
    if (spot.solving) this.#watch();
    byId("solver").hidden = !spot.can_solve;
    if (!spot.can_solve) return;
    const entry = spot.history.slice(0, spot.history.lastIndexOf("/") + 1);
    const key = JSON.stringify(spot.shows_solution ? { ...spot.solution, file: "" } : [entry, spot.board.slice(0, 2 * spot.board_size)]);
    if (key !== this.#spotKey) {
      this.#locks = spot.shows_solution ? [...spot.solution.locks] : [];
      if (!spot.shows_solution) byId("target").value = spot.round === "flop" ? "0.5" : "0.1"; // a flop is far slower
    }
    this.#spotKey = key;
    byId("resolve").textContent = spot.shows_solution ? "Solve again" : `Solve this ${spot.round.startsWith("round") ? "round" : spot.round}`;
    byId("lock-kinds").replaceChildren(...["any", ...spot.kinds.map(({ name }) => name)].map((value) => make("option", { value })));
    const actions = spot.choices.map(({ label }) => verb(label)).join();
    if (byId("lock-play").dataset.actions !== actions) {
      byId("lock-play").dataset.actions = actions;
      byId("lock-play").replaceChildren(...spot.choices.map(({ action, label }) => make("label", {}, `${verb(label)} %`,
        make("input", { name: action, type: "number", min: 0, max: 100, step: "any", placeholder: 0 }))));
    }
    this.#drawLocks();
  }

  #drawLocks() {
    const solved = this.#spot.shows_solution ? this.#spot.solution.locks.map((lock) => JSON.stringify(lock)) : [];
    const items = this.#locks.map((lock) => {
      const play = ["fold", "call", "raise"].filter((action) => lock.play[action]).map((action) => `${action} ${percent(lock.play[action])}`);
      const waits = solved.includes(JSON.stringify(lock)) ? "" : " (not solved yet)";
      const onclick = () => {
        this.#locks = this.#locks.filter((other) => other !== lock);
        this.#drawLocks();
        byId("resolve").focus();
      };
      const words = make("span", {}, `After ${lock.history}, ${lock.hands}: ${play.join(", ")}${waits}`);
      return make("li", {}, words, make("button", { onclick }, "Remove"));
    });
    if (solved.some((lock) => !this.#locks.some((kept) => JSON.stringify(kept) === lock))) {
      items.push(make("li", { className: "note" }, "A removed lock holds until you solve again."));
    }
    byId("locks").replaceChildren(...items);
  }

  #addLock() {
    const inputs = [...byId("lock-play").querySelectorAll("input")];
    const total = inputs.reduce((sum, input) => sum + Number(input.value), 0);
    if (Math.abs(total - 100) > 0.5) {
      showError(`A lock's percentages must add up to 100, but these make ${total}.`);
      return;
    }
    showError("");
    const play = Object.fromEntries(inputs.map((input) => [input.name, input.value / total]));
    this.#locks.push({ history: this.#spot.history, hands: byId("lock-hands").value.trim(), play });
    byId("lock-form").reset();
    this.#drawLocks();
  }

  async #solve() {
    const { board, history, shows_solution: isSolved } = this.#spot; // the address may be ahead of the page
    const show = isSolved ? "" : "strategy";
    const given = { board, history, show, locks: JSON.stringify(this.#locks), target: byId("target").value };
    if (!this.#watching && (await call("solve", given))) this.#watch();
  }

  async #watch() {
    if (this.#watching) return;
    this.#watching = byId("resolve").ariaDisabled = true;
    let answer;
    while ((answer = await call("progress", {}, true))?.progress) this.#drawProgress(answer.progress);
    const hadFocus = byId("working").contains(document.activeElement);
    this.#watching = byId("resolve").ariaDisabled = false;
    byId("working").hidden = true;
    if (hadFocus) byId("resolve").focus();
    if (answer?.solved) history.replaceState(null, "", address({ show: "" }));
    if (answer) this.reload(answer.solved ? "" : "The solving was cancelled.");
  }

  #drawProgress({ stage, fraction, note, seconds, stopping }) {
    const bar = byId("working").querySelector("progress");
    if (fraction == null) bar.removeAttribute("value");
    else bar.value = fraction;
    byId("working").hidden = false;
    byId("progress").textContent = `${stopping ? "Stopping" : stage}${note && `: ${note}`} (${seconds.toFixed(0)} s)`;
  }

  async #listFiles() {
    const files = await call("files");
    if (!files) return;
    byId("folder").textContent = `${files.names.length ? "In" : "There is none in"} ${files.folder}`;
    byId("names").replaceChildren(...files.names.map((name) => make("button", { onclick: () => this.#open(name) }, name)));
  }

  async #open(name) {
    const solution = await call("open", { name });
    if (!solution) return;
    byId("files").open = false;
    history.pushState(null, "", address({ board: solution.board, history: solution.start, show: "", hand: "" }));
    this.reload();
    scrollTo(0, 0);
  }
}
