const pageSize = 100;
const collator = new Intl.Collator("en", { numeric: true });

// dataTable shows rows a page at a time, and keeps its filter and order in the address, so that Back returns to them.
// A column has a title and text(row), and may have cell(row), rank(row) and a class. A facet is a name and values(row).
function dataTable({ rows, columns, facets = [], noun, order }, route) {
  const state = route.params;
  const head = el("tr", {});
  const body = el("tbody", {});
  const total = muted();
  const pager = el("div", { class: "pager" });
  const searchable = new Map(rows.map((row) => [row, columns.map((column) => column.text(row)).join("\n").toLowerCase()]));

  function change(name, value) {
    state.delete("page");
    if (value) state.set(name, value);
    else state.delete(name);
    history.replaceState(null, "", `#${route.name}?${state}`);
    draw();
  }

  function matching() {
    const words = (state.get("q") ?? "").toLowerCase().split(/\s+/);
    return rows.filter((row) => words.every((word) => searchable.get(row).includes(word)) &&
      facets.every((facet) => !state.has(facet.name) || facet.values(row).includes(state.get(facet.name))));
  }

  function sorted(found, sort) {
    const column = columns.find(({ title }) => title === sort.replace(/^-/, ""));
    if (!column) return found;
    const compare = column.rank ? (a, b) => column.rank(a) - column.rank(b) : (a, b) => collator.compare(column.text(a), column.text(b));
    return found.sort(sort.startsWith("-") ? (a, b) => compare(b, a) : compare);
  }

  function heading({ title, class: className }, sort) {
    const direction = { [title]: "ascending", [`-${title}`]: "descending" }[sort];
    const click = () => change("sort", sort === title ? `-${title}` : title);
    return el("th", { class: className, "aria-sort": direction }, el("button", { click }, title));
  }

  function drawPager(page, pages) {
    const step = (label, to) => el("button", { disabled: to < 1 || to > pages, click: () => change("page", to) }, label);
    pager.replaceChildren(...(pages > 1 ? [step("Previous", page - 1), `Page ${page} of ${pages}`, step("Next", page + 1)] : []));
  }

  function draw() {
    const sort = state.get("sort") ?? order ?? "";
    const found = sorted(matching(), sort);
    const pages = Math.ceil(found.length / pageSize);
    const page = Math.max(1, Math.min(pages, Number(state.get("page")) || 1));
    head.replaceChildren(...columns.map((column) => heading(column, sort)));
    body.replaceChildren(...found.slice((page - 1) * pageSize, page * pageSize).map((row) =>
      el("tr", {}, columns.map((column) => el("td", { class: column.class }, (column.cell ?? column.text)(row))))));
    if (!found.length) body.append(el("tr", {}, el("td", { colspan: columns.length, class: "muted" }, rows.length ? "Nothing matches the filter." : "None.")));
    total.textContent = `${found.length} of ${rows.length} ${noun}`;
    drawPager(page, pages);
  }

  function facetControl({ name, values }) {
    const choices = [...new Set(rows.flatMap(values))].sort(collator.compare);
    return el("select", { "aria-label": name, change: (event) => change(name, event.target.value) },
      el("option", { value: "" }, `Any ${name}`), choices.map((choice) => el("option", { selected: choice === state.get(name) }, choice)));
  }

  draw();
  const search = el("input", {
    type: "search", placeholder: `Filter ${noun}`, "aria-label": `Filter ${noun}`, value: state.get("q") ?? "",
    input: (event) => change("q", event.target.value),
  });
  return [el("div", { class: "controls" }, search, facets.map(facetControl), total),
    el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), body)), pager];
}

function staticTable(titles, rows) {
  return el("div", { class: "scroll" }, el("table", {},
    el("thead", {}, el("tr", {}, titles.map((title) => el("th", {}, title)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))))));
}

