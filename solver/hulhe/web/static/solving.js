// Solving a spot, locking its decisions, and saving and opening it.
import { address } from "./address.js";
import { byId, call, make, percent, restoreFocus, showError, verb } from "./common.js";

const TERMS = ["stakes", "rake", "rake_cap"];

const roundOf = (history) => history.split("/").length - 1;

/** Nothing, if there is no rake. */
export const rakeWords = (rake, cap) => (parseFloat(rake) ? `${parseFloat(rake)}% rake${cap || cap === 0 ? ` up to ${cap}` : ""}` : "");

/** As `call`, but what would discard an unsaved solution is done only if the user agrees. */
async function callWithConsent(name, given) {
  const answer = await call(name, given);
  if (!answer?.unsaved) return answer;
  return confirm(answer.unsaved) ? call(name, { ...given, discard: "yes" }) : null;
}

/** Shows that the server is at work, and ignores a button meanwhile. */
async function whileBusy(button, words, work) {
  if (button.ariaDisabled === "true") return null;
  const label = button.textContent;
  Object.assign(button, { ariaDisabled: true, textContent: words });
  button.append(make("progress", { ariaLabel: words }));
  const answer = await work();
  Object.assign(button, { ariaDisabled: false, textContent: label });
  return answer;
}

export class Solver {
  #spot = null;
  #watching = false;
  #presets = {}; // what each control was last set for, so that a user's own choice stays

  /** `reload` shows the place in the address afresh, with an optional notice. */
  constructor(reload) {
    this.reload = reload;
    byId("resolve").onclick = () => this.#solve();
    byId("from").onchange = () => this.#drawStart();
    byId("terms").oninput = () => this.#drawTerms();
    byId("stop").onclick = () => call("stop", { keep: "yes" });
    byId("cancel").onclick = () => call("stop");
    byId("lock-form").onsubmit = (event) => {
      event.preventDefault();
      this.#addLock();
    };
    byId("save").onclick = async () => {
      const saved = await whileBusy(byId("save"), "Saving…", () => call("save", { id: this.#spot.solution.id }));
      if (saved) reload(`Saved as ${saved.path}`);
    };
    byId("close").onclick = async () => (await callWithConsent("close", { id: this.#spot.solution.id })) && reload();
    byId("files").ontoggle = () => byId("files").open && this.#listFiles();
  }

  show(spot) {
    this.#spot = spot;
    if (spot.solving) this.#watch();
    byId("solver").hidden = !spot.starts?.length;
    byId(spot.hands ? "act" : spot.over ? "over" : "picker").append(byId("locks"));
    if (byId("solver").hidden) {
      this.#drawLocks();
      return;
    }
    // A solve starts at this round, unless a lock in an earlier one waits for it.
    const waits = ({ entry }) => spot.locks.some((lock) => lock.state !== "solved" && lock.entry === entry);
    const usual = spot.starts.find(waits) ?? spot.starts.at(-1);
    this.#preset("from", [spot.starts.map(({ entry }) => entry), usual.entry], () => {
      byId("from").replaceChildren(...spot.starts.map(({ round, entry }) => new Option(round, entry)));
      byId("from").value = usual.entry;
    });
    byId("from").parentElement.hidden = spot.starts.length === 1;
    this.#preset("terms", spot.shows_solution && spot.solution.id, () => {
      if (spot.shows_solution) for (const name of TERMS) byId(name).value = spot.solution[name] ?? "";
    });
    byId("lock-kinds").replaceChildren(...["any", ...spot.kinds.map(({ name }) => name)].map((value) => make("option", { value })));
    this.#preset("play", spot.choices.map(({ label }) => verb(label)), () => {
      byId("lock-play").replaceChildren(...spot.choices.map(({ action, label }) => make("label", {}, `${verb(label)} %`,
        make("input", { name: action, type: "number", min: 0, max: 100, step: "any", placeholder: 0 }))));
    });
    this.#drawTerms();
    this.#drawStart();
  }

  #preset(name, madeFor, set) {
    if (this.#presets[name] !== JSON.stringify(madeFor)) set();
    this.#presets[name] = JSON.stringify(madeFor);
  }

  #drawTerms() {
    const [stakes, rake, cap] = TERMS.map((name) => byId(name).value.trim());
    byId("stakes").placeholder = this.#spot.stakes;
    byId("terms").firstElementChild.textContent = `For bets of ${stakes || this.#spot.stakes}, with ${rakeWords(rake, cap) || "no rake"}`;
  }

  #drawStart() {
    const { starts, round } = this.#spot;
    const start = starts.find(({ entry }) => entry === byId("from").value);
    const name = start.round.startsWith("round") ? "round" : start.round;
    const words = start.round === round ? `Solve this ${name}` : `Solve from ${name === "round" ? start.round : `the ${name}`}`;
    byId("resolve").textContent = start.is_solved ? (start.round === round ? "Solve again" : `${words} again`) : words;
    const isFlop = start.round === "flop"; // it is far slower and larger
    this.#preset("target", isFlop, () => (byId("target").value = isFlop ? "0.5" : "0.1"));
    byId("target").lastElementChild.textContent = isFlop ? "0.1% (up to 7.5 GB)" : "0.1%";
    byId("lock-scope").textContent = start.round === round ? "" : `The lock will hold on every ${round}, not only on this one.`;
    this.#drawLocks();
  }

  #drawLocks() {
    const from = byId("solver").hidden ? null : byId("from").value;
    byId("locks").replaceChildren(...this.#spot.locks.map((lock) => {
      const { history, hands, state } = lock;
      const start = lock.solved_from ?? from ?? history;
      const isUsed = history.startsWith(start);
      const scope = isUsed && roundOf(history) > roundOf(start) ? `, on every ${lock.round}` : "";
      const play = Object.entries(lock.play).map(([word, share]) => `${word} ${percent(share)}`).join(", ");
      const remark = {
        solved: "",
        added: isUsed ? " (not solved yet)" : " (not solved yet, and outside the spot to solve)",
        removed: " (removed, but it holds until you solve again)",
      }[state];
      const onclick = async () => (await call("unlock", { ...this.#place(), at: history, hands })) && this.reload();
      const words = make("span", {}, `${this.#lineOf(history)}${scope}, ${hands}: ${play}${remark}`);
      return make("li", {}, words, state === "removed" ? "" : make("button", { onclick }, "Remove"));
    }));
  }

  /** Typed ranges have no betting before their spot. */
  #lineOf(history) {
    const { first } = this.#spot;
    const line = first?.is_typed && history.startsWith(first.history) ? history.slice(first.history.length) : history;
    return line ? `After ${line}` : "At the start";
  }

  /** The place on the page, which the address may be ahead of. */
  #place() {
    const { board, history, shows_solution: isSolved } = this.#spot;
    return { board, history, show: isSolved ? "" : "strategy" };
  }

  async #addLock() {
    const inputs = [...byId("lock-play").querySelectorAll("input")];
    const total = inputs.reduce((sum, input) => sum + Number(input.value), 0);
    if (Math.abs(total - 100) > 0.5) {
      showError(`A lock's percentages must add up to 100, but these make ${total}.`);
      return;
    }
    const play = Object.fromEntries(inputs.map((input) => [input.name, String(input.value / total)]));
    const lock = { hands: byId("lock-hands").value.trim(), from: byId("from").value, ...play };
    if (!(await call("lock", { ...this.#place(), ...lock }))) return;
    byId("lock-form").reset();
    this.reload();
  }

  async #solve() {
    const settings = Object.fromEntries(["from", "target", ...TERMS].map((name) => [name, byId(name).value]));
    settings.stakes = settings.stakes.trim() || this.#spot.stakes;
    if (!this.#watching && (await callWithConsent("solve", { ...this.#place(), ...settings }))) this.#watch();
  }

  async #watch() {
    if (this.#watching) return;
    this.#watching = byId("resolve").ariaDisabled = true;
    let answer;
    while ((answer = await call("progress", {}, true))?.progress) this.#drawProgress(answer.progress);
    this.#watching = byId("resolve").ariaDisabled = false;
    byId("working").hidden = true;
    restoreFocus("#resolve");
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
    byId("names").replaceChildren(...files.names.map((name) => make("button", { onclick: (event) => this.#open(event.currentTarget, name) }, name)));
  }

  async #open(button, name) {
    const solution = await whileBusy(button, "Opening…", () => callWithConsent("open", { name }));
    if (!solution) return;
    byId("files").open = false;
    history.pushState(null, "", address({ board: solution.board, history: solution.start, show: "", hand: "" }));
    this.reload();
    scrollTo(0, 0);
  }
}
