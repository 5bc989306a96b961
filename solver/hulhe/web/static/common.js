const SUIT_SIGNS = { c: "♣", d: "♦", h: "♥", s: "♠" };

export const byId = (id) => document.getElementById(id);
export const percent = (share, places = 0) => `${(100 * share).toFixed(places)}%`;
export const verb = (label) => label.split(" ")[0];
export const splitCards = (text) => text.match(/../g) ?? [];
export const assumedNote = (lines) =>
  `The strategy never takes the line ${lines.join(" or ")}, so that player is assumed to keep the range that they had.`;

export function signed(number, places = 0) {
  return number.toLocaleString("en", { maximumFractionDigits: places, signDisplay: "exceptZero" });
}

/** Children are nodes or plain text, so a name can never become markup. */
export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function card(name, tag = "span") {
  const face = [make("span", {}, name[0]), make("span", {}, `${SUIT_SIGNS[name[1]]}\ufe0e`)];
  return make(tag, { className: `card ${name[1]}`, title: name }, ...face);
}

export function cards(text) {
  return make("span", { className: "cards" }, ...splitCards(text).map((name) => card(name)));
}

export function row(cells, tag = "td") {
  return make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
}

/** A bar split between actions, from [{action, label, chance}]. */
export function mix(options) {
  const parts = options.filter(({ chance }) => chance >= 0.005).map(({ action, label, chance }) => {
    const title = `${verb(label)} ${percent(chance)}`;
    const text = chance > 0.45 ? title : chance > 0.14 ? percent(chance) : "";
    const part = make("span", { className: action, title }, text);
    part.style.width = percent(chance, 1);
    return part;
  });
  return make("div", { className: "mix" }, ...parts);
}

/** An empty message hides the last one. */
export function showError(message) {
  Object.assign(byId("error"), { textContent: message, hidden: !message });
}

/** The server's answer, or null after showing why there is none. A poll leaves other errors up. */
export async function call(name, given = {}, isPoll = false) {
  let answer;
  try {
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(given) });
    answer = reply.status === 413 ? { error: "That is too long for hulhe to take. Shorten it." } : await reply.json();
  } catch {
    answer = { error: "hulhe does not answer. Is it still running?" };
  }
  if (answer.error || !isPoll) showError(answer.error ?? "");
  return answer.error ? null : answer;
}

let lastFocused = null; // the control that had the focus, and the id of the part of the page that held it

const canFocus = (node) => node?.isConnected && !node.disabled && node.checkVisibility();

/**
 * Call this after drawing. If the control that had the focus was replaced, hidden or disabled, the focus
 * goes to the first usable one of: that control, its replacement, and those that the selectors match.
 */
export function restoreFocus(...selectors) {
  const active = document.activeElement;
  if (!lastFocused || (active !== document.body && canFocus(active))) return;
  const { node, holder } = lastFocused;
  const isTwin = (other) => other.className === node.className && other.firstChild?.textContent === node.firstChild?.textContent;
  const twins = [...(byId(holder)?.querySelectorAll(node.tagName) ?? [])].filter(isTwin);
  const others = selectors.flatMap((selector) => [...document.querySelectorAll(selector)]);
  [node, ...twins, ...others].find(canFocus)?.focus({ preventScroll: true });
}

addEventListener("focusin", ({ target }) => (lastFocused = { node: target, holder: target.parentElement?.closest("[id]")?.id }));
addEventListener("pointerdown", ({ target }) => {
  if (!lastFocused?.node.contains(target)) lastFocused = null; // whoever points elsewhere has let go of it
}, true);
