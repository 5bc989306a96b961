// The place in the game is kept in the address, so that Back and bookmarks work.

export const place = () => ({ history: "", board: "", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });

export function address(changes) {
  const kept = Object.entries({ ...place(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(kept)}`.replaceAll("%2F", "/");
}

export const go = (changes) => location.assign(address(changes));
