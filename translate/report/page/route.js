const views = new Map(Object.entries({
  loads: loadsView, load: loadView, order: orderView, sources: sourcesView, jobs: jobsView, omissions: omissionsView,
  questions: questionsView, question: questionView,
}));
const reportTitle = document.title;

// places holds how far each entry of the browser's history was scrolled. The browser would restore that before the view is drawn.
const places = new Map();
let entry;
let drawings = 0;
history.scrollRestoration = "manual";

async function show() {
  places.set(entry, scrollY);
  entry = history.state ?? crypto.getRandomValues(new Uint32Array(1))[0];
  history.replaceState(entry, "");
  const drawing = ++drawings;
  const [, name, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const view = views.get(name);
  const content = view ? await view({ name, params: new URLSearchParams(query) }) : [];
  if (drawing !== drawings) return;
  const main = document.getElementById("view");
  main.replaceChildren(el("div", {}, content));
  main.hidden = !view;
  document.getElementById("summary").hidden = Boolean(view);
  const tab = view ? { load: "loads", question: "questions" }[name] ?? name : "overview";
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash.split("?")[0] === `#${tab}` ? "page" : null;
  document.title = view ? `${main.querySelector("h1").firstChild.textContent} · ${reportTitle}` : reportTitle;
  document.body.dataset.shown = location.hash;
  scrollTo(0, places.get(entry) ?? 0);
}

addEventListener("hashchange", show);
show();
