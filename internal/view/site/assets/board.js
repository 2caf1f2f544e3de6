// Filters the board.
"use strict";

if (byId("search")) {
  const buttons = [...document.querySelectorAll("button[aria-pressed]")];
  // Neither case nor accents count.
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const texts = new Map();
  const textOf = (row) => texts.get(row) ?? texts.set(row, plain(row.dataset.words + " " + row.textContent)).get(row);

  // A long board comes without its last rows.
  const complete = async () => {
    const rows = byId("more") && await load("rows.js");
    if (!byId("more")) return;
    byId("more").remove();
    byId("rows").insertAdjacentHTML("beforeend", rows);
  };

  let group = "";
  const choose = start(async (choice) => {
    const typed = choice.get("words") ?? "", words = plain(typed).split(/\s+/).filter(Boolean);
    group = buttons.find((button) => button.value === choice.get("show"))?.value ?? "";
    if (byId("search").value !== typed) byId("search").value = typed;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === group);
    if (byId("more") && (group || words.length)) {
      await complete();
      return choose(Object.fromEntries(chosen())); // which may have changed meanwhile
    }
    const rows = [...byId("rows").children];
    for (const row of rows) row.hidden = (group !== "" && !row.dataset.groups.split(" ").includes(group)) || !words.every((word) => textOf(row).includes(word));
    fill(byId("finding"), (group || words.length > 0) && `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown. `,
      words.length > 0 && link(address("search.html", { words: typed }), "Search all texts for these words"));
  });

  byId("search").oninput = () => choose({ show: group, words: byId("search").value });
  for (const button of buttons) button.onclick = () => choose({ show: group === button.value ? "" : button.value, words: byId("search").value });
  byId("more")?.addEventListener("click", async () => {
    const last = byId("rows").lastElementChild;
    await complete();
    last.nextElementSibling.querySelector("a").focus();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== byId("search") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      byId("search").focus();
    }
  });
  byId("controls").hidden = false;
}
