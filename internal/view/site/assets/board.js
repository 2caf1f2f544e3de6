// Filters the board. Without this script it shows every source.
"use strict";
(() => {
  const search = document.getElementById("search");
  const buttons = [...document.querySelectorAll(".filters button")];
  // Neither case nor accents count.
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const rows = [...document.querySelectorAll(".board tbody tr")].map((row) => ({
    row,
    groups: row.dataset.groups.split(" "),
    text: plain(row.dataset.words + " " + row.textContent),
  }));
  // The choice is kept in the address, so that it survives going back and can be sent to someone.
  const saved = new URLSearchParams(location.hash.slice(1));
  let group = buttons.find((button) => button.value === saved.get("show"))?.value ?? "";
  search.value = saved.get("words") ?? "";

  const apply = () => {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    let shown = 0;
    for (const { row, groups, text } of rows) {
      row.hidden = (group !== "" && !groups.includes(group)) || !words.every((word) => text.includes(word));
      if (!row.hidden) shown++;
    }
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === group);
    document.getElementById("shown").value = group || words.length ? `${shown} of ${rows.length} shown` : "";
  };
  const choose = () => {
    apply();
    history.replaceState(null, "", "#" + new URLSearchParams({ show: group, words: search.value }));
  };

  search.addEventListener("input", choose);
  for (const button of buttons) {
    button.addEventListener("click", () => {
      group = group === button.value ? "" : button.value;
      choose();
    });
  }
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      search.focus();
    }
  });
  search.parentElement.hidden = false;
  apply();
})();
