"use strict";

// Everything from the input enters the page as a text node, through these two functions.
const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const badge = (word) => el("span", { class: `badge ${word}` }, word);
const muted = (...children) => el("span", { class: "muted" }, children);
const commas = (nodes) => nodes.map((node, i) => [i > 0 && ", ", node]);
const loadLink = (id, label = id) => el("a", { href: `#load?${new URLSearchParams({ id })}` }, label);

function loadLinks(ids) {
  const shown = 5;
  return [commas(ids.slice(0, shown).map((id) => loadLink(id))), ids.length > shown && muted(` and ${ids.length - shown} more`)];
}

function placeOf({ file, line, job, stage, link }) {
  return [line ? `${file}:${line}` : file, stage && `job ${job}`, stage && `stage ${stage}`, link && `link ${link}`].filter(Boolean).join(", ");
}

const keywords = "select|from|where|and|or|not|as|on|in|is|null|join|left|right|full|outer|inner|union|all|with|case|when|then|else|end|" +
  "insert|overwrite|into|table|update|set|delete|merge|using|matched|values|create|drop|temporary|if|exists|group|order|by|having|over|partition";
const sqlTokens = new RegExp(`(--.*)|('[^'\\n]*')|(\`[^\`\\n]*\`)|\\b(${keywords})\\b`, "i");
const tokenClasses = ["", "comment", "string", "", "keyword"];

// split leaves each group of sqlTokens at a fixed distance from the plain text before it.
const coloured = (text) => text.split(sqlTokens).map((part, i) => {
  const tokenClass = tokenClasses[i % tokenClasses.length];
  return part && tokenClass ? el("span", { class: tokenClass }, part) : part;
}).filter(Boolean);

// sql marks the lines that hold any of the names.
function sql(text, className, names = []) {
  const matters = (line) => line.toLowerCase().split(/[^\p{L}\p{N}_$#]+/u).some((word) => names.includes(word));
  const lines = names.length ? text.split("\n") : [text];
  return el("pre", { class: className }, lines.map((line, i) => [i > 0 && "\n", matters(line) ? el("span", { class: "matters" }, coloured(line)) : coloured(line)]));
}

// folded makes its content when it is first opened.
function folded(className, summary, content, open = false) {
  const details = el("details", { class: className, open: open && "" }, el("summary", {}, summary));
  details.unfold = () => {
    if (details.children.length > 1) return;
    details.append(el("div", {}, content()));
    requestAnimationFrame(() => details.querySelectorAll("pre").forEach((pre) => { pre.scrollTop = (pre.querySelector(".matters")?.offsetTop ?? 0) - 60; }));
  };
  details.addEventListener("toggle", details.unfold);
  if (open) details.unfold();
  return details;
}

// A page that is served without TLS has no clipboard, so there the text is selected instead.
function copyButton(text, ...others) {
  const click = async ({ target }) => {
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(target.closest(".copyable").querySelector("pre"));
      target.textContent = "Selected: press Ctrl+C";
    }
  };
  return el("div", { class: "tools" }, el("button", { click }, "Copy"), others);
}

async function unpack(id) {
  const packed = Uint8Array.from(atob(embedded(id)), (c) => c.charCodeAt(0));
  return new Response(new Response(packed).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

// fileBlock shows a file from the report's own copy, so that the report can be sent alone.
function fileBlock({ Path, Text }) {
  const name = Path.split("/").at(-1);
  const save = () => el("a", { href: URL.createObjectURL(new Blob([Text])), download: name }, "Download");
  return folded("file", [name, " ", muted(`${Text.split("\n").length - 1} lines${name === Path ? "" : `, in ${Path}`}`)],
    () => el("div", { class: "copyable" }, sql(Text, "long"), copyButton(Text, save())));
}

function describe(code) {
  const entry = index.catalogue[code];
  return entry && el("div", { class: "finding" }, el("b", {}, code), el("p", {}, entry.Meaning), el("p", {}, el("b", {}, "What to do: "), entry.Advice));
}

