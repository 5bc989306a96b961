const body = document.querySelector("#flops tbody");
const rows = [...body.rows];
const heads = [...document.querySelectorAll("#flops thead th")];
const value = (row, column) => parseFloat(row.cells[column].dataset.value);

function sortBy(head) {
  const order = head.ariaSort === "descending" ? "ascending" : "descending";
  const sign = order === "ascending" ? 1 : -1;
  const key = (row) => {
    const figure = value(row, head.cellIndex);
    return Number.isNaN(figure) ? Number.MAX_VALUE : sign * figure; // what is not known goes last
  };
  for (const other of heads) other.ariaSort = other === head ? order : null;
  body.replaceChildren();
  body.append(...rows.toSorted((a, b) => key(a) - key(b)));
}

function hasRanks(board, ranks) {
  return ranks.every((rank) => board.split(rank).length > ranks.filter((other) => other === rank).length);
}

function filter() {
  const ranks = document.getElementById("ranks").value.toUpperCase().replaceAll("10", "T").match(/[2-9TJQKA]/g) ?? [];
  const wanted = [...document.querySelectorAll("#filters select")].map((select) => select.value);
  for (const row of rows) {
    const textures = row.dataset.textures.split("|");
    row.hidden = !hasRanks(row.dataset.board, ranks) || wanted.some((name, i) => name && name !== textures[i]);
  }
  const shown = rows.filter((row) => !row.hidden);
  const weightOf = (some) => some.reduce((sum, row) => sum + value(row, 1), 0);
  const means = heads.slice(2).flatMap((head) => {
    const known = shown.filter((row) => !Number.isNaN(value(row, head.cellIndex)));
    const mean = known.reduce((sum, row) => sum + value(row, 1) * value(row, head.cellIndex), 0) / weightOf(known);
    const figure = head.classList.contains("ev_chips-column") ? mean.toFixed(2) : `${(100 * mean).toFixed(1)}%`;
    return known.length ? [`${head.textContent} ${figure}`] : [];
  });
  const count = `${shown.length.toLocaleString("en")} flop${shown.length === 1 ? "" : "s"}`;
  document.getElementById("matched").textContent =
    [`${count}, ${(100 * weightOf(shown)).toFixed(1)}% of deals`, ...means].join(" · ");
}

for (const head of heads) head.firstChild.onclick = () => sortBy(head);
Object.assign(document.getElementById("filters"), { oninput: filter, onsubmit: () => false });
addEventListener("pageshow", filter); // after Back, the browser has by then put the earlier choices in the menus
