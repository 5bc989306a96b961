// Keeps a page from acting on a state that its reader has not seen. The server's half is in guard.py.

import { byId, make } from "./common.js";

/** The second half of a double-click must not land on a choice that the first has just brought up. */
const MS_AFTER_A_CLICK = 350;

let pausing = false;

export const isPausing = () => pausing;

/** A click handler that ignores the rest of a double-click. `resume` is called once clicks count again. */
export function pressed(work, resume = () => {}) {
  return (event) => {
    if (event.detail > 1 || (event.detail && pausing)) return;
    if (event.detail) {
      pausing = true;
      setTimeout(() => { pausing = false; resume(); }, MS_AFTER_A_CLICK);
    }
    work(event);
  };
}

/** Whether another run of hulhe gave this tab its last state, even before a reload. */
export function wasRestarted({ session }) {
  const earlier = sessionStorage.getItem("session");
  sessionStorage.setItem("session", session);
  return Boolean(earlier) && earlier !== session;
}

export function showNotices(...texts) {
  byId("notices").replaceChildren(...texts.filter(Boolean).map((text) => make("p", {}, text)));
}

// The focus moves from one step's button to the next, so a key that is held down would press them all.
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});
