const stageBox = { width: 156, height: 54, gapX: 74, gapY: 18, characters: 21 };
const wideBox = { width: 250, height: 40, gapX: 36, gapY: 10, characters: 34 };

// layOut puts each stage to the right of all that feed it, and near its neighbours. A link that skips a column gets
// a waypoint there, so that it passes between the boxes.
function layOut({ Stages, Links }, box) {
  const nodes = new Map((Stages ?? []).map((stage) => [stage.Name, { stage, column: 0, before: [] }]));
  const links = (Links ?? []).map((link) => ({ link, from: nodes.get(link.From), to: nodes.get(link.To) })).filter(({ from, to }) => from && to);
  for (let pass = 0; pass < nodes.size; pass++) {
    for (const { from, to } of links) to.column = Math.min(nodes.size, Math.max(to.column, from.column + 1));
  }
  for (const node of nodes.values()) {
    const next = links.filter(({ from }) => from === node).map(({ to }) => to.column);
    if (next.length && !links.some(({ to }) => to === node)) node.column = Math.min(...next) - 1;
  }
  const columns = [];
  const place = (node) => (columns[node.column] ??= []).push(node);
  nodes.forEach(place);
  for (const link of links) {
    link.path = [link.from];
    for (let column = link.from.column + 1; column < link.to.column; column++) {
      link.path.push({ column, before: [link.path.at(-1)] });
      place(link.path.at(-1));
    }
    link.to.before.push(link.path.at(-1));
    link.path.push(link.to);
  }
  return { nodes: [...nodes.values()], links, ...position(columns.filter(Boolean), box) };
}

function position(columns, box) {
  const room = (node) => (node.stage ? box.height : 0) + box.gapY;
  const heightOf = (column) => column.reduce((sum, node) => sum + room(node), 0);
  const height = Math.max(0, ...columns.map(heightOf));
  const pull = (node) => node.before.reduce((sum, { y }) => sum + (y ?? 0), 0) / node.before.length || 0;
  columns.forEach((column, i) => {
    let top = (height - heightOf(column)) / 2;
    for (const node of column.sort((a, b) => pull(a) - pull(b))) {
      [node.x, node.y] = [1 + i * (box.width + box.gapX), top + room(node) / 2];
      top += room(node);
    }
  });
  return { width: Math.max(0, columns.length * (box.width + box.gapX) - box.gapX + 2), height };
}

// widthOf is in narrow characters, of which a capital takes more than one and a CJK character two.
const widthOf = (character) => (character.codePointAt(0) > 0x2e7f ? 2 : /\p{Lu}/u.test(character) ? 1.2 : 1);

function clip(text, room) {
  let kept = "";
  for (const character of text) {
    room -= widthOf(character);
    if (room < 0) return `${kept.slice(0, -1)}…`;
    kept += character;
  }
  return kept;
}

function drawLink({ link, path }, box) {
  let d = `M${path[0].x + box.width},${path[0].y}`;
  path.slice(1).forEach((node, i) => {
    const middle = node.x - box.gapX / 2;
    d += ` C${middle},${path[i].y} ${middle},${node.y} ${node.x},${node.y}${node.stage ? "" : ` h${box.width}`}`;
  });
  const first = path[1];
  const labelY = first.before.length > 1 ? (path[0].y + first.y) / 2 : first.y;
  return svg("g", {}, svg("title", {}, link.Name), svg("path", { d, class: link.Reference ? "link reference" : "link" }),
    svg("text", { x: first.x - 6, y: labelY - 6, class: "small label" }, clip(link.Name, 12)));
}

function drawStage({ stage, x, y }, box) {
  const lines = [["stage", stage.Label ?? stage.Name, box.characters - 3], ["small", stage.Kind, box.characters + 3], ["small", stage.Detail, box.characters + 3]]
    .filter(([, text]) => text);
  return svg(stage.Link ? "a" : "g", { href: stage.Link, class: stage.Tone }, svg("title", {}, lines.map(([, text]) => text).join("\n")),
    svg("rect", { x, y: y - box.height / 2, width: box.width, height: box.height, rx: 7 }),
    lines.map(([className, text, room], i) =>
      svg("text", { x: x + box.width / 2, y: y + 4 + 14 * (i - (lines.length - 1) / 2), class: className }, clip(text, room))));
}

function graph(diagram, className = "graph", label = "Stage graph", box = stageBox) {
  const { nodes, links, width, height } = layOut(diagram, box);
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" },
    svg("path", { d: "M0,0 L8,4 L0,8 z" }));
  const style = `width: 100%; max-width: ${width}px; min-width: ${Math.round(width * 0.75)}px`;
  return el("div", { class: className }, svg("svg", { viewBox: `0 0 ${width} ${height}`, style, role: "group", "aria-label": label },
    arrow, links.map((link) => drawLink(link, box)), nodes.map((node) => drawStage(node, box))));
}

