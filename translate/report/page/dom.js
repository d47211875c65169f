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
function sql(text, className) {
  return el("pre", { class: className }, text.split(sqlTokens).map((part, i) => {
    const tokenClass = tokenClasses[i % tokenClasses.length];
    return part && tokenClass ? el("span", { class: tokenClass }, part) : part;
  }));
}

