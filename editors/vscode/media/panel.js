// Draws the server's answer. Text reaches the page only as text nodes, never as markup.
const vscode = acquireVsCodeApi();
const [input, file, error, result] = ["sentence", "file", "error", "result"].map((id) => document.getElementById(id));
const ROW = 36;
const GAP = 14;
const ruler = document.createElement("canvas").getContext("2d");

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Makes the element open a rule, by mouse or keyboard. */
function linked(element, location) {
  if (!location) return element;
  const open = () => vscode.postMessage({ type: "open", location });
  element.addEventListener("click", open);
  element.addEventListener("keydown", (event) => event.key === "Enter" && open());
  return filled(element, { role: "link", tabindex: 0 }, []);
}

/** The nodes and, under each, the words that none of its children covers. Parents come first. */
function boxesOf(nodes, words) {
  const boxes = nodes.map((node) => ({ ...node, children: [] }));
  for (const box of boxes) boxes[box.parent]?.children.push(box);
  for (const box of [...boxes]) {
    const leaves = (texts) => texts.map((label) => ({ label, isWord: true, children: [] }));
    let next = box.start;
    box.children = box.children
      .flatMap((child) => {
        const before = leaves(words.slice(next, child.start));
        next = child.end;
        return [...before, child];
      })
      .concat(leaves(words.slice(next, box.end)));
    if (!box.children.length) box.children = leaves(["ε"]);
    for (const child of box.children) if (child.isWord) boxes.push(child);
  }
  return boxes;
}

function drawTree(nodes, words) {
  const boxes = boxesOf(nodes, words);
  const upwards = [...boxes].reverse();
  for (const box of upwards) {
    box.inner = box.children.reduce((sum, child) => sum + child.width, 0);
    box.width = Math.max(box.inner, ruler.measureText(box.label).width + GAP);
    box.height = box.children.reduce((most, child) => Math.max(most, child.height + 1), 0);
  }
  const [root] = boxes;
  root.left = 0;
  for (const box of boxes) {
    let left = box.left + (box.width - box.inner) / 2;
    for (const child of box.children) {
      child.left = left;
      left += child.width;
    }
  }
  const parts = [];
  for (const box of upwards) {
    box.x = box.isWord ? box.left + box.width / 2 : (box.children[0].x + box.children.at(-1).x) / 2;
    box.y = (root.height - box.height) * ROW + 14;
    const edges = box.children.map((child) => `M${box.x} ${box.y + 6}L${child.x} ${box.y + ROW - 14}V${child.y - 14}`);
    const label = svg("text", { x: box.x, y: box.y, class: box.isWord ? "word" : "node" }, box.label);
    parts.push(svg("path", { d: edges.join("") }), linked(label, box.location));
  }
  return svg("svg", { width: root.width, height: root.height * ROW + 20 }, parts.reverse());
}

/** Probabilities below the range of a float are still shown. */
function probability(logprob) {
  if (logprob > -700) return String(Number(Math.exp(logprob).toPrecision(3)));
  const exponent = Math.floor(logprob / Math.LN10);
  return `${(10 ** (logprob / Math.LN10 - exponent)).toFixed(2)}e${exponent}`;
}

function drawGrammar({ section, count, failure, trees }, words) {
  const shown = trees.length && String(trees.length) !== count ? `, the first ${trees.length} shown` : "";
  const summary = failure ? "no parse" : `${count} ${count === "1" ? "parse" : "parses"}${shown}`;
  const figures = trees.map(({ logprob, nodes }) =>
    html(
      "figure",
      {},
      drawTree(nodes, words),
      logprob === null ? [] : html("figcaption", {}, `p = ${probability(logprob)}`),
    ),
  );
  return html(
    "section",
    {},
    html("h2", {}, section, html("small", {}, summary)),
    failure ? html("p", { class: "failure" }, failure) : [],
    html("div", { class: "trees" }, figures),
  );
}

/** One section's spans as table rows. A span goes in the first row that has room for it. */
function spanRows(section, spans) {
  const rows = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    let row = rows.find(({ end }) => end <= span.start);
    if (!row) rows.push((row = { end: 0, element: html("tr", {}, html("th", {}, rows.length ? "" : section)) }));
    if (span.start > row.end) row.element.append(html("td", { colspan: span.start - row.end }));
    const label = linked(html("div", { class: "span" }, span.label), span.location);
    row.element.append(html("td", { colspan: span.end - span.start }, label));
    row.end = span.end;
  }
  return rows.map(({ element }) => element);
}

function drawTokens({ words, columns, spans }) {
  const row = (name, cells, kind) =>
    html("tr", { class: kind }, html("th", {}, name), cells.map((cell) => html("td", {}, cell)));
  const sections = new Set(spans.map((span) => span.section));
  // Spans and fields are drawn as such, so their IOB columns would say it twice.
  const labelled = Object.entries(columns).filter(
    ([name]) => name !== "word" && !sections.has(name) && !name.endsWith(".fields"),
  );
  if (!labelled.length && !spans.length) return [];
  const table = html(
    "table",
    {},
    row("word", words, "words"),
    labelled.map(([name, labels]) => row(name, labels, "labels")),
    [...sections].flatMap((name) => spanRows(name, spans.filter((span) => span.section === name))),
  );
  const fields = spans.flatMap(({ label, fields }) =>
    Object.entries(fields ?? {}).map(([name, value]) =>
      html("div", {}, html("dt", {}, `${label}.${name}`), html("dd", {}, [value].flat().join(", "))),
    ),
  );
  return html("section", {}, html("div", { class: "tokens" }, table), html("dl", {}, fields));
}

function draw(answer) {
  error.textContent = answer.error ?? "";
  // While a rule is half typed, the last good picture stays, faded.
  result.classList.toggle("stale", Boolean(answer.error) && !answer.words?.length);
  if (answer.words?.length) {
    const { fontSize, fontFamily } = getComputedStyle(input);
    ruler.font = `${fontSize} ${fontFamily}`;
    const parts = [drawTokens(answer), answer.grammars.map((grammar) => drawGrammar(grammar, answer.words))].flat();
    result.replaceChildren(...(parts.length ? parts : [html("p", {}, "No section found anything in this sentence.")]));
  } else if (!answer.error) {
    result.replaceChildren();
  }
}

const sendSentence = () => vscode.postMessage({ type: "sentence", sentence: input.value });

window.addEventListener("message", ({ data }) => {
  if ("sentence" in data) {
    input.value ||= data.sentence; // what was typed before this script ran comes first
    sendSentence();
  }
  if (!data.answer) return;
  file.textContent = data.file;
  draw(data.answer);
});
input.addEventListener("input", sendSentence);
window.addEventListener("focus", () => document.activeElement === document.body && input.focus());
input.focus();
vscode.postMessage({ type: "ready" });
