const index = embedded("index");
const intro = (title, ...lead) => [el("h1", {}, title), el("p", { class: "lead" }, lead)];

const loadColumn = { title: "Load", class: "name", text: (load) => load.id, cell: (load) => loadLink(load.id) };
const statusColumn = {
  title: "Status", text: (load) => load.status, rank: (load) => ["manual", "review", "ready"].indexOf(load.status),
  cell: (load) => [badge(load.status), load.confirmed && [" ", badge("confirmed")]],
};

const lastOf = (names) =>
  el("div", { class: "place", title: names.join("\n") }, clip(names.at(-1) ?? "", 36), names.length > 1 && ` +${names.length - 1}`);

const loadsView = (route) => [
  intro("Loads", "One row for each history table, and for each job that writes other tables; those that need a person first. “Open” counts the findings that hold it up."),
  dataTable({
    rows: index.loads, noun: "loads", order: "Status",
    facets: [
      { name: "kind", values: (load) => [load.kind] },
      { name: "form", values: (load) => [load.form] },
      { name: "status", values: (load) => [load.status] },
      { name: "finding", values: (load) => load.codes },
      { name: "replay", values: (load) => [load.replay] },
    ],
    columns: [
      statusColumn,
      {
        ...loadColumn, text: (load) => [load.id, ...load.jobs, ...load.writes].join(" "),
        cell: (load) => [loadLink(load.id), lastOf(load.kind === "job" ? load.writes : load.jobs)],
      },
      { title: "Form", text: (load) => (load.kind === "job" ? "job" : load.form) },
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

const loadsById = new Map(index.loads.map((load) => [load.id, load]));
const loadOf = (task) => loadsById.get(task) ?? loadsById.get(task.replace(/\/\d+$/, ""));
const taskLink = (task) => loadLink(loadOf(task).id, task);

const orderView = (route) => [
  intro("Plan", "Every nightly script, in an order in which they can run. Those that do not wait for each other can run side by side. ",
    fileLink("run.sh"), ", ", fileLink("airflow_dag.py"), " and ", fileLink("dolphinscheduler_workflow.py"), " follow it."),
  dataTable({
    rows: index.plan.map((task, i) => ({ ...loadOf(task.name), ...task, step: i + 1 })), noun: "scripts", order: "Step",
    facets: [{ name: "status", values: (task) => [task.status] }],
    columns: [
      { title: "Step", class: "number", text: (task) => task.step, rank: (task) => task.step },
      { title: "Script", class: "name", text: (task) => task.name, cell: (task) => [taskLink(task.name), el("div", { class: "place" }, task.script)] },
      statusColumn,
      { title: "Hivevars", text: (task) => task.params.join(", ") },
      { title: "Runs after", text: (task) => task.after.join(", "), cell: (task) => commas(task.after.map(taskLink)) },
    ],
  }, route),
];

const definitionOf = (source) => (source.inferred ? "inferred" : "defined");

const readersOf = (source) => [...source.loads, ...source.jobs];

const sourcesView = (route) => [
  intro("Source tables", "The loads and jobs read these and do not fill them, so they must be in Hive before each run. ", fileLink("sources.hql"),
    " creates them all. Where the input has no DDL, the columns are inferred from their use."),
  dataTable({
    rows: index.sources, noun: "tables", facets: [{ name: "definition", values: (source) => [definitionOf(source)] }],
    columns: [
      { title: "In Hive", class: "name", text: (source) => source.hive_table },
      { title: "Legacy source", class: "name", text: (source) => source.stands_for ?? source.table },
      { title: "Read by", class: "name", text: (source) => readersOf(source).join(", "), cell: (source) => loadLinks(readersOf(source)) },
      { title: "DDL", text: definitionOf, cell: (source) => el("details", {}, el("summary", {}, definitionOf(source)), sql(source.ddl)) },
    ],
  }, route),
];

const jobsView = (route) => [
  intro("Jobs", "Every script, procedure and DataStage job in the input, and why it has its kind."),
  dataTable({
    rows: index.jobs, noun: "jobs", facets: [{ name: "kind", values: (job) => [job.kind] }, { name: "status", values: (job) => [job.status ?? "none"] }],
    columns: [
      { title: "Kind", text: (job) => job.kind, cell: (job) => badge(job.kind) },
      { title: "Job", class: "name", text: (job) => job.name, cell: (job) => (job.id ? loadLink(job.id, job.name) : job.name) },
      { title: "Own writes", text: (job) => job.status ?? "", cell: (job) => job.status && [badge(job.status), !job.scheduled && muted(" not scheduled")] },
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
  intro("Not translated", "Steps that are in no script: set-up, log tables, other versions of a load, and what could not be read. ",
    "Harmless steps, such as commits and logging, are listed with their jobs. What is missing from a load is among that load's findings."),
  dataTable({
    rows: index.omissions, noun: "steps",
    columns: [
      { title: "Where", class: "name", text: placeOf },
      { title: "Why", text: (omission) => omission.reason + (omission.repeats ? ` (and ${omission.repeats} more)` : "") },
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
