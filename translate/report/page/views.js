const index = embedded("index");
const intro = (title, ...lead) => [el("h1", {}, title), el("p", { class: "lead" }, lead)];

const loadColumn = { title: "Load", class: "name", text: (load) => load.id, cell: (load) => loadLink(load.id) };
const statusColumn = {
  title: "Status", text: (load) => load.status, rank: (load) => ["manual", "review", "ready"].indexOf(load.status),
  cell: (load) => [badge(load.status), load.confirmed && [" ", badge("confirmed")]],
};

const loadsView = (route) => [
  intro("Loads", "One row for each history table, those that need a person first. “Open” counts the findings that hold it up."),
  dataTable({
    rows: index.loads, noun: "loads", order: "Status",
    facets: [
      { name: "status", values: (load) => [load.status] },
      { name: "finding", values: (load) => load.codes },
      { name: "replay", values: (load) => [load.replay] },
    ],
    columns: [
      statusColumn,
      {
        ...loadColumn, text: (load) => [load.id, ...load.jobs].join(" "),
        cell: ({ id, jobs }) => [loadLink(id),
          el("div", { class: "place", title: jobs.join("\n") }, clip(jobs.at(-1) ?? "", 36), jobs.length > 1 && ` +${jobs.length - 1}`)],
      },
      { title: "Keys", class: "name", text: (load) => load.keys.join(", ") },
      { title: "Tracked", class: "number", text: (load) => load.tracked, rank: (load) => load.tracked },
      { title: "Replay", text: (load) => load.replay, cell: (load) => badge(load.replay) },
      { title: "Open", class: "number", text: (load) => load.open, rank: (load) => load.open },
      {
        title: "Findings", class: "wide", text: (load) => `${load.codes.join(", ")} ${load.hold}`,
        cell: (load) => [load.hold && el("div", {}, clip(load.hold, 140)), el("div", { class: "place" }, load.codes.join(", "))],
      },
    ],
  }, route),
];

const waveOf = (load) => (load.wave ? String(load.wave) : "circular");

const orderView = (route) => [
  intro("Run order", "A load that reads another's table runs after it. Waves run one after another; the loads of one wave can run side by side. ",
    index.loads.some((load) => !load.wave) && "Those marked circular read each other, or wait for such loads: keep their legacy order."),
  dataTable({
    rows: index.loads, noun: "loads", order: "Wave", facets: [{ name: "wave", values: (load) => [waveOf(load)] }],
    columns: [
      { title: "Wave", text: waveOf }, loadColumn, statusColumn,
      { title: "Runs after", text: (load) => load.after.join(", "), cell: (load) => loadLinks(load.after) },
    ],
  }, route),
];

const definitionOf = (source) => (source.inferred ? "inferred" : "defined");

const sourcesView = (route) => [
  intro("Source tables", "The loads read these, so they must be in Hive before each run. ", fileLink("sources.hql"),
    " creates them all. Where the input has no DDL, the columns are inferred from their use."),
  dataTable({
    rows: index.sources, noun: "tables", facets: [{ name: "definition", values: (source) => [definitionOf(source)] }],
    columns: [
      { title: "In Hive", class: "name", text: (source) => source.hive_table },
      { title: "Legacy source", class: "name", text: (source) => source.stands_for ?? source.table },
      { title: "Read by", class: "name", text: (source) => source.loads.join(", "), cell: (source) => loadLinks(source.loads) },
      { title: "DDL", text: definitionOf, cell: (source) => el("details", {}, el("summary", {}, definitionOf(source)), sql(source.ddl)) },
    ],
  }, route),
];

const jobsView = (route) => [
  intro("Jobs", "Every script, procedure and DataStage job in the input, and why it has its kind."),
  dataTable({
    rows: index.jobs, noun: "jobs", facets: [{ name: "kind", values: (job) => [job.kind] }],
    columns: [
      { title: "Kind", text: (job) => job.kind, cell: (job) => badge(job.kind) },
      { title: "Job", class: "name", text: (job) => job.name },
      { title: "File", class: "name muted", text: (job) => job.file },
      {
        title: "Why", text: (job) => `${job.reason} ${job.loads.join(" ")}`,
        cell: (job) => [job.loads.length ? ["part of ", loadLinks(job.loads)] : job.reason,
          job.findings.length > 0 && el("details", {}, el("summary", {}, `Findings: ${job.findings.length}`), job.findings.map(findingCard)),
          job.harmless.length > 0 && el("details", {}, el("summary", {}, `Harmless steps: ${job.harmless.length}`),
            job.harmless.map((step) => el("div", {}, step.reason, " ", muted(placeOf(step)))))],
      },
    ],
  }, route),
];

const omissionsView = (route) => [
  intro("Not translated", "Steps that are part of no load: other kinds of write, set-up, and what could not be read. ",
    "Harmless steps, such as commits and logging, are listed with their jobs. What is missing from a load is among that load's findings."),
  dataTable({
    rows: index.omissions, noun: "steps",
    columns: [
      { title: "Where", class: "name", text: placeOf },
      { title: "Why", text: (omission) => omission.reason },
      { title: "Step", text: (omission) => omission.excerpt, cell: (omission) => omission.excerpt && sql(omission.excerpt) },
    ],
  }, route),
  index.passedOver.length > 0 && el("details", {}, el("summary", {}, `Files passed over as not being jobs: ${index.passedOver.length}`),
    el("pre", {}, index.passedOver.join("\n"))),
];

const views = new Map(Object.entries({
  loads: loadsView, load: loadView, order: orderView, sources: sourcesView, jobs: jobsView, omissions: omissionsView,
}));

async function show() {
  const [name, query] = location.hash.slice(1).split("?");
  const view = views.get(name);
  const content = view ? await view({ name, params: new URLSearchParams(query) }) : [];
  document.getElementById("view").replaceChildren(el("div", {}, content));
  document.getElementById("view").hidden = !view;
  document.getElementById("overview").hidden = Boolean(view);
  const tab = view ? name.replace(/^load$/, "loads") : "overview";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
