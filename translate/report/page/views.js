const index = embedded("index");
const intro = (title, ...lead) => [el("h1", {}, title), el("p", { class: "lead" }, lead)];

const loadColumn = { title: "Load", class: "name", text: (load) => load.id, cell: (load) => loadLink(load.id) };
const statusColumn = {
  title: "Status", text: (load) => load.status, rank: (load) => ["manual", "review", "ready"].indexOf(load.status),
  cell: (load) => [badge(load.status), load.confirmed && [" ", badge("confirmed")]],
};

const lastOf = (names) =>
  el("div", { class: "place", title: names.join("\n") }, clip(names.at(-1) ?? "", 36), names.length > 1 && ` +${names.length - 1}`);

const loadsById = new Map(index.loads.map((load) => [load.id, load]));
const questionsOf = new Map(index.loads.map((load) => [load.id, []]));
for (const { number, loads, jobs } of index.questions) {
  for (const id of [...loads, ...jobs]) questionsOf.get(id)?.push(String(number));
}

// codeOf is the finding by which the list is filtered, if it is.
const codeOf = ({ params }) => params.get("alone") ?? params.get("held") ?? params.get("finding") ?? index.questions[params.get("question") - 1]?.code;

const loadsView = (route) => [
  intro("Loads", "One row for each history table, and for each job that writes other tables; those that need a person first. “Open” counts the findings that hold it up."),
  dataTable({
    rows: index.loads, noun: "loads and jobs", order: "Status", above: () => describe(codeOf(route)),
    facets: [
      { name: "kind", values: (load) => [load.kind] },
      { name: "form", values: (load) => [load.form] },
      { name: "status", values: (load) => [load.status] },
      { name: "finding", values: (load) => load.codes },
      { name: "replay", values: (load) => [load.replay] },
      { name: "held", values: (load) => load.holds, label: (code) => `Held up by ${code}` },
      { name: "alone", values: (load) => (load.holds.length === 1 ? load.holds : []), label: (code) => `Held up by ${code} alone` },
      { name: "question", values: (load) => questionsOf.get(load.id), label: (n) => clip(index.questions[n - 1]?.question ?? `Question ${n}`, 70) },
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
        cell: (load) => [el("div", {}, clip(load.says[codeOf(route)] ?? load.hold, 140)), el("div", { class: "place" }, load.codes.join(", "))],
      },
    ],
  }, route),
];

const loadOf = (task) => loadsById.get(task) ?? loadsById.get(task.replace(/\/\d+$/, ""));
const taskLink = (task) => loadLink(loadOf(task).id, task);

const mostDrawn = 150;

// planGraph draws the scripts that the filter shows, with the arrows among them.
function planGraph(tasks) {
  if (tasks.length > mostDrawn) return el("p", { class: "muted" }, `Filter the scripts down to ${mostDrawn} to see them as a graph.`);
  // An arrow that others imply is left out.
  const ancestors = new Map();
  const links = tasks.toSorted((a, b) => a.step - b.step).flatMap(({ name, after }) => {
    const before = after.filter((other) => ancestors.has(other));
    const implied = new Set(before.flatMap((other) => [...ancestors.get(other)]));
    ancestors.set(name, new Set([...before, ...implied]));
    return before.filter((other) => !implied.has(other)).map((From) => ({ Name: "", From, To: name }));
  });
  const linked = new Set(links.flatMap(({ From, To }) => [From, To]));
  const stages = tasks.filter(({ name }) => linked.has(name)).map(({ name, id, kind, status }) => ({
    Name: name, Label: kind === "job" ? name : name.split(".").at(-1), Kind: `${kind === "job" ? "job" : "history load"}, ${status}`, Tone: status,
    Link: loadLink(id).hash,
  }));
  return [stages.length > 0 && graph({ Stages: stages, Links: links }, "graph plan", "The plan", wideBox),
    stages.length < tasks.length && el("p", { class: "muted" }, `Not drawn: ${tasks.length - stages.length} with no arrow to another of these.`)];
}

const projectFiles = async (wanted) => (await unpack("files")).filter(({ Path }) => wanted(Path)).map(fileBlock);

const orderView = async (route) => [
  intro("Plan", "Every nightly script, in an order in which they can run. Those that do not wait for each other can run side by side. These follow it:"),
  await projectFiles((path) => path !== "sources.hql"),
  dataTable({
    rows: index.plan.map((task, i) => ({ ...loadOf(task.name), ...task, step: i + 1 })), noun: "scripts", order: "Step", above: planGraph,
    facets: [{ name: "kind", values: (task) => [task.kind] }, { name: "status", values: (task) => [task.status] }],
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

const sourcesView = async (route) => [
  intro("Source tables", "The loads and jobs read these and do not fill them, so they must be in Hive before each run. ",
    "Where the input has no DDL, the columns are inferred from their use."),
  await projectFiles((path) => path === "sources.hql"),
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

// statusOf is the worst of all that a job has a part in.
function statusOf(job) {
  const statuses = [job.status, ...job.loads.map((id) => loadsById.get(id).status)];
  return job.kind === "error" ? "unreadable" : ["manual", "review", "ready"].find((status) => statuses.includes(status)) ?? "none";
}

const jobsView = (route) => [
  intro("Jobs", "Every script, procedure and DataStage job in the input, and why it has its kind."),
  dataTable({
    rows: index.jobs, noun: "jobs", facets: [{ name: "kind", values: (job) => [job.kind] }, { name: "status", values: (job) => [statusOf(job)] }],
    columns: [
      { title: "Kind", text: (job) => job.kind, cell: (job) => badge(job.kind) },
      { title: "Job", class: "name", text: (job) => job.name, cell: (job) => (job.id ? loadLink(job.id, job.name) : job.name) },
      { title: "Status", text: statusOf, cell: (job) => statusOf(job) !== "none" && [badge(statusOf(job)), job.scheduled === false && muted(" not scheduled")] },
      { title: "File", class: "name muted", text: (job) => job.file },
      {
        title: "Why", text: (job) => `${job.reason} ${job.loads.join(" ")}`,
        cell: (job) => [job.loads.length ? ["part of ", loadLinks(job.loads)] : job.reason,
          job.findings.length > 0 && el("details", {}, el("summary", {}, `Findings: ${job.findings.length}`), job.findings.map((finding, i) => findingCard(finding, i, job.findings))),
          job.harmless.length > 0 && el("details", {}, el("summary", {}, `Harmless steps: ${job.harmless.length}`),
            job.harmless.map((step) => el("div", {}, step.reason, " ", muted(placeOf(step)))))],
      },
    ],
  }, route),
];

const omissionsView = (route) => [
  intro("Not translated", "All that has no HQL: loads and jobs that are manual, what could not be read, steps that are in no script, and files that were passed over. ",
    "Harmless steps, such as commits and logging, are listed with their jobs."),
  dataTable({
    rows: index.gaps, noun: "items", facets: [{ name: "kind", values: (gap) => [gap.kind] }],
    columns: [
      { title: "What", text: (gap) => gap.kind, cell: (gap) => badge(gap.kind) },
      {
        title: "Job", class: "name", text: (gap) => `${gap.job} ${gap.load ?? ""} ${placeOf(gap)}`,
        cell: (gap) => [gap.load && el("div", {}, loadLink(gap.load)), gap.job !== gap.load && gap.job, el("div", { class: "place" }, placeOf(gap))],
      },
      { title: "Why", class: "wide", text: (gap) => gap.reason, cell: (gap) => [gap.reason, gap.excerpt && folded("", "The statement", () => sql(gap.excerpt))] },
      { title: "Next step", text: (gap) => gap.next },
    ],
  }, route),
];

