// Shows any two versions of a source side by side. It only marks the lines and words that differ. What a change means,
// such as which price moved, is on that change's own page, to which this one links.
"use strict";

const context = 2; // unchanged lines around a change
const mostEdits = 2000; // past which two passages count as wholly different
const mostPairs = 10_000; // of lines that are tried against each other

let id;

const choose = start(async (choice) => {
  const { source, texts: { versions, lines } } = await openSource(choice, "comparison");
  id = source.id;
  const to = versionIn(choice, "to", versions) ?? versions.length - 1;
  const from = versionIn(choice, "from", versions) ?? Math.max(0, to - 1);
  listVersions(byId("from"), versions, from);
  listVersions(byId("to"), versions, to);
  const whole = byId("whole").checked = choice.has("whole");

  const [before, after] = [from, to].map((v) => new Map(versions[v].pages.map((page) => [page.path, page])));
  const textOf = (page) => page ? linesOf(page).map((i) => lines[i]) : [];
  let added = 0, removed = 0;
  const tables = [...new Set([...before.keys(), ...after.keys()])].sort().map((path) => {
    const rows = rowsOf(textOf(before.get(path)), textOf(after.get(path))), moved = rows.filter(differs);
    added += moved.filter(([, line]) => line !== undefined).length;
    removed += moved.filter(([line]) => line !== undefined).length;
    const status = !before.has(path) ? { Tone: "good", Label: "New page" } : !after.has(path) && { Tone: "bad", Label: "Removed page" };
    return (whole || moved.length > 0) && [
      path && element("h3", {}, isolated((after.get(path) ?? before.get(path)).name), status && [" ", badge(status)]),
      table(rows, whole, [from, to].map((v) => link(address("text.html", { source: id, version: v + 1, page: path }), moment(versions[v].seen)))),
    ];
  });
  fill(byId("comparison"), tables);

  const between = versions.slice(Math.min(from, to) + 1, Math.max(from, to) + 1).filter((v) => v.change);
  fill(byId("finding"),
    element("p", { className: "lede" }, added + removed ? `${count(added, "line")} added, ${removed.toLocaleString("en")} removed.` :
      versions.length === 1 ? "This source has only one version so far." : "The text is the same."),
    between.length > 0 && element("details", { open: between.length === 1 }, element("summary", {}, `${count(between.length, "change")} in this time`),
      element("ul", {}, between.map((v) => element("li", {}, link(source.folder + v.change, day(v.seen)), v.summary.map((line) => element("small", {}, line)))))));
});

// common returns the pairs of places at which two lists have the same items in the same order, by Myers's method.
function common(left, right) {
  // What only one side has cannot be common, and without it few edits remain.
  const [a, b] = [[left, new Set(right)], [right, new Set(left)]].map(([items, other]) => [...items.keys()].filter((i) => other.has(items[i])));
  const rounds = [];
  const cameDown = (reach, d, k) => k === -d || k !== d && reach[k - 1 + d - 1] < reach[k + 1 + d - 1];
  const startOf = (d, k) => d === 0 ? 0 : cameDown(rounds[d - 1], d, k) ? rounds[d - 1][k + d] : rounds[d - 1][k + d - 2] + 1;
  for (let d = 0; d <= mostEdits; d++) {
    const reach = rounds[d] = new Int32Array(2 * d + 1); // how far into a each diagonal k gets, at k + d
    for (let k = -d; k <= d; k += 2) {
      let x = startOf(d, k);
      while (x < a.length && x - k < b.length && left[a[x]] === right[b[x - k]]) x++;
      reach[k + d] = x;
      if (x < a.length || x - k < b.length) continue;
      const pairs = [];
      for (; d >= 0; d--) {
        for (x = rounds[d][k + d] - 1; x >= startOf(d, k); x--) pairs.push([a[x], b[x - k]]);
        if (d > 0) k += cameDown(rounds[d - 1], d, k) ? 1 : -1;
      }
      return pairs.reverse();
    }
  }
  return [];
}

// weave returns rows of [left item, right item]: the pairs, and what between returns for the items that they skip.
function weave(left, right, pairs, between) {
  let x = 0, y = 0;
  return [...pairs, [left.length, right.length]].flatMap(([i, j]) => {
    const rows = i > x || j > y ? between(left.slice(x, i), right.slice(y, j)) : [];
    [x, y] = [i + 1, j + 1];
    return i < left.length ? [...rows, [left[i], right[j]]] : rows;
  });
}

const differs = ([old, now]) => old !== now;
const apart = (left, right) => [...left.map((item) => [item, undefined]), ...right.map((item) => [undefined, item])];
const rowsOf = (left, right) => weave(left, right, common(left, right), (gone, come) => weave(gone, come, edited(gone, come), apart));

// An amount is one word, and so is each character of a script without spaces.
const unspaced = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
const word = new RegExp(`${unspaced}\\p{M}*|\\p{N}+(?:[.,]\\p{N}+)*|(?:(?!${unspaced})[\\p{L}\\p{M}])+|.`, "gsu");
const wordsOf = (line) => line.match(word) ?? [];

// edited pairs the lines that are each other's likest, by their words and not their numbers. So a row of prices is set
// against the row of the same name, never against the one that stood in its place.
function edited(gone, come) {
  if (gone.length * come.length > mostPairs) return [];
  const [a, b] = [gone, come].map((lines) => lines.map((line) => new Set(wordsOf(line).filter((word) => /\p{L}/u.test(word)))));
  const likeness = a.map((x) => b.map((y) => 2 * [...x].filter((word) => y.has(word)).length / (x.size + y.size) || 0));
  const pairs = [];
  likeness.forEach((row, i) => {
    const best = Math.max(...row), j = row.indexOf(best);
    const alone = row.lastIndexOf(best) === j && likeness.every((other, k) => k === i || other[j] < best);
    if (best > 0.5 && alone && j > (pairs.at(-1)?.[1] ?? -1)) pairs.push([i, j]);
  });
  return pairs;
}

function table(rows, whole, headings) {
  const bodies = [];
  let last = -2;
  rows.forEach((row, i) => {
    if (!whole && !rows.slice(Math.max(0, i - context), i + context + 1).some(differs)) return;
    if (i !== last + 1) bodies.push(element("tbody"));
    last = i;
    bodies.at(-1).append(element("tr", { className: differs(row) ? "" : "same" }, cells(...row)));
  });
  const head = element("thead", {}, element("tr", {}, headings.map((heading) => element("th", { scope: "col" }, heading))));
  return element("table", { className: "diff" }, head, bodies);
}

function cells(old, now) {
  const cell = (className, ...content) => element("td", { className, dir: "auto" }, content);
  if (old === now) return [cell("", old), cell("", now)];
  if (old === undefined) return [cell("none"), cell("new", element("ins", {}, now))];
  if (now === undefined) return [cell("old", element("del", {}, old)), cell("none")];
  const [a, b] = [old, now].map(wordsOf);
  // A space alone between two edits joins them.
  const pairs = common(a, b).filter(([i, j], n, all) => a[i] !== " " || [-1, 1].some((step) => all[n + step]?.[0] === i + step && all[n + step][1] === j + step));
  const spans = weave(a, b, pairs, (gone, come) => [[gone, come]]);
  const side = (n, tag) => spans.map((span) => typeof span[n] === "string" ? span[n] : span[n].length > 0 && element(tag, {}, span[n].join("")));
  const both = [cell("old", side(0, "del")), cell("new", side(1, "ins"))];
  for (const td of both) td.normalize();
  return both;
}

byId("controls").onchange = () => choose({ source: id, from: byId("from").value, to: byId("to").value, whole: byId("whole").checked && "yes" });
