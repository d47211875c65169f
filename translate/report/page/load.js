async function detailOf(position) {
  const packed = Uint8Array.from(atob(embedded(`chunk-${Math.floor(position / index.chunkSize)}`)), (c) => c.charCodeAt(0));
  const unpacked = new Response(packed).body.pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(unpacked).json())[position % index.chunkSize];
}

// findingCard folds an excerpt away if an earlier finding has shown it.
function findingCard(finding, position, all) {
  const isRepeat = all.findIndex(({ excerpt }) => excerpt === finding.excerpt) < position;
  const quote = (text) => (isRepeat ? el("details", {}, el("summary", {}, "The same excerpt as above"), sql(text)) : sql(text));
  const standing = finding.accepted ? "accepted" : finding.holds ?? finding.severity;
  const entry = index.catalogue[finding.code];
  return el("div", { class: `finding ${standing}` },
    badge(standing), " ", el("b", {}, finding.code), " ", muted(placeOf(finding)), el("p", {}, finding.message),
    finding.excerpt && quote(finding.excerpt), entry && el("p", { class: "muted" }, entry.Advice));
}

// rowsTable puts the column that differs first, where it cannot be scrolled out of sight.
function rowsTable(title, { columns, rows }, markedRow, markedColumn) {
  const isMarked = (r, c) => r === markedRow && (!markedColumn || columns[c] === markedColumn);
  const order = [...(columns ?? []).keys()].sort((a, b) => (columns[b] === markedColumn) - (columns[a] === markedColumn));
  return [el("h3", {}, title), staticTable(order.map((c) => columns[c]),
    (rows ?? []).map((row, r) => order.map((c) => el("code", { class: isMarked(r, c) ? "nowrap mismatch" : "nowrap" }, row[c]))))];
}

function replaySection(title, example, leftTitle) {
  if (!example) return [];
  const nights = (example.days ?? []).flatMap((day) => (day.sources ?? []).map((source) =>
    rowsTable([`${source.table} at ${day.clock}`, ...(day.params ?? [])].join(", "), source)));
  return [el("h2", {}, title), el("p", {}, `${example.story}: ${example.difference}`),
    el("details", {}, el("summary", {}, "The input rows"), example.before && rowsTable("The table before", example.before), nights),
    rowsTable(leftTitle, example.legacy, example.cell.legacy_row, example.cell.column),
    rowsTable("The HQL", example.ours, example.cell.our_row, example.cell.column)];
}

function stageSection({ title, legacy, hql }) {
  const left = legacy.length ? legacy.map(({ place, text }) => [muted(place), sql(text)]) : muted("The job has no step of its own for this.");
  return [el("h3", {}, title[0].toUpperCase() + title.slice(1)),
    el("div", { class: "pair" }, el("div", {}, left), el("div", {}, hql && [muted("Hive"), sql(hql)]))];
}

function fileLink(path) {
  return el("a", { href: `./${path.split("/").map(encodeURIComponent).join("/")}` }, path.split("/").at(-1));
}

const neighbour = (position, label) => index.loads[position] && loadLink(index.loads[position].id, label);
const diagramSection = (diagram) => [el("h2", {}, diagram.Job ? `Stages of ${diagram.Job}` : "How rows flow"), graph(diagram)];

async function loadView({ params }) {
  const position = index.loads.findIndex(({ id }) => id === params.get("id"));
  if (position < 0) return el("h1", {}, "This report has no such load");
  const load = index.loads[position];
  const detail = await detailOf(position);
  const diagrams = detail.diagrams ?? [];
  const columns = detail.columns.map((column) =>
    [el("b", {}, column.name), muted(column.type), el("span", { class: "nowrap" }, column.role), el("div", { class: "name" }, el("code", {}, column.value)),
      [column.evidence, el("div", { class: "place" }, column.place)]]);
  return [
    el("div", { class: "neighbours" }, neighbour(position - 1, "‹ Previous"), neighbour(position + 1, "Next ›")),
    el("h1", {}, load.id, " ", badge(load.status), " ", load.confirmed && badge("confirmed")),
    el("dl", {}, detail.facts.map(([label, value]) => [el("dt", {}, label), el("dd", {}, value)]),
      el("dt", {}, "files"), el("dd", {}, commas(detail.files.map(fileLink)))),
    diagrams.filter(({ Job }) => !Job).map(diagramSection),
    detail.findings.length > 0 && [el("h2", {}, "Findings"), detail.findings.map(findingCard)],
    replaySection("Replay: the job and the HQL differ", detail.example, "The legacy job"),
    replaySection("Replay: what the decisions change", detail.choice, "Without the decisions"),
    diagrams.filter(({ Job }) => Job).map(diagramSection),
    columns.length > 0 && [el("h2", {}, "Columns"), staticTable(["Column", "Type", "Role", "In a new version", "Evidence"], columns)],
    replaySection("Replay: one of the stories on which both agree", detail.agreement, "The legacy job"),
    detail.stages.length > 0 && [el("h2", {}, "The job beside its translation"), detail.stages.map(stageSection)],
    detail.scripts.map((script) => [el("h2", {}, script.Path.split("/").at(-1)), sql(script.Text, "long")]),
  ];
}

