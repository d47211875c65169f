// detailOf puts the parts of a load's page together. The report of a large project holds no HQL.
async function detailOf(position) {
  const heading = (await unpack(`chunk-${Math.floor(position / index.chunkSize)}`))[position % index.chunkSize];
  const detail = await unpack(`detail-${position}`);
  const hql = document.getElementById(`hql-${position}`) && await unpack(`hql-${position}`);
  return {
    ...heading, ...detail, holdsHQL: Boolean(hql),
    files: detail.paths.map((Path, i) => ({ Path, Text: hql?.files[i] })),
    stages: detail.stages.map((stage, i) => ({ ...stage, hql: hql?.stages[i] })),
  };
}

const fileLinks = (files) => [
  el("p", { class: "muted" }, "There is too much HQL for the report to hold. The scripts are in the output folder:"),
  files.map(({ Path }) => el("div", {}, el("a", { href: `./${Path.split("/").map(encodeURIComponent).join("/")}` }, Path))),
];

const standingOf = (finding) => (finding.accepted ? "accepted" : finding.holds ?? finding.severity);

// findingCard folds an excerpt away if an earlier finding has shown it. It ends with its advice, or with the given footer.
function findingCard(finding, position, all, footer) {
  const isRepeat = all.findIndex(({ excerpt }) => excerpt === finding.excerpt) < position;
  const quote = () => sql(finding.excerpt, "excerpt", [finding.word, ...(finding.columns ?? [])].filter(Boolean));
  const isAdvised = all.findIndex(({ code }) => code === finding.code) < position;
  return el("div", { class: `finding ${standingOf(finding)}` },
    badge(standingOf(finding)), " ", el("b", {}, finding.code), " ", muted(placeOf(finding)), el("p", {}, finding.message),
    finding.note && el("p", {}, "Note: ", finding.note),
    finding.excerpt && (isRepeat ? folded("", "The same excerpt as above", quote) : quote()),
    el("p", { class: "muted" }, footer ?? (!isAdvised && index.catalogue[finding.code]?.Advice)));
}

// rowsTable puts the column that differs first, where it cannot be scrolled out of sight.
function rowsTable(title, { columns, rows }, markedRow, markedColumn) {
  const isMarked = (r, c) => r === markedRow && (!markedColumn || columns[c] === markedColumn);
  const order = [...(columns ?? []).keys()].sort((a, b) => (columns[b] === markedColumn) - (columns[a] === markedColumn));
  return [el("h3", {}, title), staticTable(order.map((c) => columns[c]),
    (rows ?? []).map((row, r) => order.map((c) => el("code", { class: isMarked(r, c) ? "nowrap mismatch" : "nowrap" }, row[c]))))];
}

function replayTables(example, leftTitle) {
  const nights = (example.days ?? []).flatMap((day) => (day.sources ?? []).map((source) =>
    rowsTable([`${source.table} at ${day.clock}`, ...(day.params ?? [])].join(", "), source)));
  return [el("p", {}, `${example.story}: ${example.difference}`),
    el("details", {}, el("summary", {}, "The input rows"), example.before && rowsTable("The table before", example.before), nights),
    rowsTable(leftTitle, example.legacy, example.cell.legacy_row, example.cell.column),
    rowsTable("The HQL", example.ours, example.cell.our_row, example.cell.column)];
}

// stageSections show a statement once, though several stages come from it.
function stageSections(stages) {
  const firstIn = new Map();
  return stages.map(({ title, legacy, hql, subjects }, position) => {
    const steps = legacy.map(({ place, text }) => {
      const earlier = firstIn.get(text);
      const quote = () => sql(text, "", subjects ?? []);
      firstIn.set(text, earlier ?? title);
      return () => [muted(place), earlier ? folded("", `The same statement as under “${earlier}”`, quote) : quote()];
    });
    return folded("stage", el("b", {}, title[0].toUpperCase() + title.slice(1)), () => el("div", { class: "pair" },
      el("div", {}, steps.length ? steps.map((step) => step()) : muted("The job has no step of its own for this.")),
      el("div", {}, hql && [muted("Hive"), el("div", { class: "copyable" }, sql(hql), copyButton(hql))])), position === 0 || stages.length <= 3);
  });
}

const neighbour = (position, label) => index.loads[position] && loadLink(index.loads[position].id, label);

// findLoad takes an ID, or a name as the legacy side or Hive spells it: in any case, quoted, with or without its schema, or the job's.
function findLoad(name) {
  const plain = (text) => text.toLowerCase().replace(/["`\s]/g, "");
  const bare = (text) => plain(text).split(".").at(-1);
  const wanted = plain(name);
  const tests = [
    (load) => load.id === name, (load) => plain(load.id) === wanted, (load) => plain(load.hiveTable) === wanted,
    (load) => bare(load.id) === wanted || plain(load.id) === bare(name), (load) => [...load.jobs, ...load.writes].some((other) => plain(other) === wanted),
  ];
  return tests.map((test) => index.loads.filter(test)).find((found) => found.length > 0) ?? [];
}

function columnsTable(columns) {
  return staticTable(["Column", "Type", "Role", "In a new version", "Evidence"], columns.map((column) =>
    [el("b", {}, column.name), muted(column.type), el("span", { class: "nowrap" }, column.role), el("div", { class: "name" }, el("code", {}, clip(column.value, 200))),
      [clip(column.evidence, 300), el("div", { class: "place" }, column.place)]]));
}

// partsOf lists the parts of a load's page: a title, what it holds, and whether it starts open.
function partsOf(detail) {
  const open = detail.findings.filter((finding) => finding.holds);
  const others = detail.findings.filter((finding) => !finding.holds);
  const cards = (findings) => () => findings.map((finding, i) => findingCard(finding, i, findings));
  const diagrams = detail.diagrams ?? [];
  return [
    open.length > 0 && [`Open findings (${open.length})`, cards(open), true],
    others.length > 0 && [`Other findings (${others.length})`, cards(others), open.length === 0],
    detail.example && ["Replay differs", () => replayTables(detail.example, "The legacy job"), true],
    detail.choice && ["What the decisions change", () => replayTables(detail.choice, "Without the decisions"), true],
    ["Scripts", () => (detail.holdsHQL ? detail.files.map(fileBlock) : fileLinks(detail.files)), true],
    diagrams.length > 0 && ["How rows flow", () => diagrams.map((diagram) => [diagram.Job && el("h3", {}, diagram.Job), graph(diagram)]), diagrams.length <= 2],
    detail.columns.length > 0 && [`Columns (${detail.columns.length})`, () => columnsTable(detail.columns), detail.columns.length <= 12],
    detail.stages.length > 0 && [detail.holdsHQL ? "The job beside its translation" : "The job's steps", () => stageSections(detail.stages), true],
    detail.agreement && ["A story on which both agree", () => replayTables(detail.agreement, "The legacy job"), false],
  ].filter(Boolean);
}

async function loadView({ params }) {
  const found = findLoad(params.get("id") ?? "");
  if (found.length !== 1) {
    return [el("h1", {}, found.length ? "Several loads have this name" : "This report has no such load"), commas(found.map(({ id }) => loadLink(id)))];
  }
  const [load] = found;
  const position = index.loads.indexOf(load);
  const detail = await detailOf(position);
  const parts = partsOf(detail).map(([title, content, open]) => ({ title, node: folded("part", el("h2", {}, title), content, open) }));
  const reveal = (node) => {
    node.open = true;
    node.unfold();
    node.scrollIntoView();
  };
  return [
    el("div", { class: "neighbours" }, neighbour(position - 1, "‹ Previous"), neighbour(position + 1, "Next ›")),
    el("h1", {}, load.id, " ", badge(load.status), " ", load.confirmed && badge("confirmed")),
    el("nav", { class: "contents", "aria-label": "Contents" }, parts.map(({ title, node }) => el("button", { click: () => reveal(node) }, title))),
    el("dl", {}, detail.facts.map(([label, value]) => [el("dt", {}, label), el("dd", {}, value)])),
    parts.map(({ node }) => node),
  ];
}

