const pageSize = 100;
const collator = new Intl.Collator("en", { numeric: true });

// dataTable shows rows a page at a time, and keeps its filter and order in the address, so that Back returns to them.
// A column has a title and text(row), and may have cell(row), rank(row) and a class. A facet is a name and values(row); one
// with label(value) has no menu, and shows only while a link has set it. above(found) draws what goes with the matching rows.
function dataTable({ rows, columns, facets = [], noun, order, above = () => [] }, route) {
  const state = route.params;
  const head = el("tr", {});
  const body = el("tbody", {});
  const total = el("span", { class: "muted total" });
  const menus = el("span", { class: "controls" });
  const lead = el("div", {});
  const pager = el("div", { class: "pager" });
  const searchable = new Map(rows.map((row) => [row, columns.map((column) => column.text(row)).join("\n").toLowerCase()]));

  function change(name, value) {
    state.delete("page");
    if (value) state.set(name, value);
    else state.delete(name);
    history.replaceState(history.state, "", `#${route.name}?${state}`);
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

  // The headings and menus are made once, so that they keep the focus.
  function heading({ title, class: className }) {
    const click = () => change("sort", (state.get("sort") ?? order) === title ? `-${title}` : title);
    return el("th", { class: className }, el("button", { click }, title));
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
    columns.forEach(({ title }, i) => { head.children[i].ariaSort = { [title]: "ascending", [`-${title}`]: "descending" }[sort] ?? null; });
    for (const menu of menus.querySelectorAll("select")) menu.classList.toggle("active", menu.value !== "");
    lead.replaceChildren(el("div", {}, above(found)));
    body.replaceChildren(...found.slice((page - 1) * pageSize, page * pageSize).map((row) =>
      el("tr", {}, columns.map((column) => el("td", { class: column.class }, (column.cell ?? column.text)(row))))));
    if (!found.length) body.append(el("tr", {}, el("td", { colspan: columns.length, class: "muted" }, rows.length ? "Nothing matches the filter." : "None.")));
    total.textContent = `${found.length} of ${rows.length} ${noun}`;
    drawPager(page, pages);
  }

  function facetControl({ name, values, label }) {
    if (label) {
      const click = ({ target }) => {
        target.remove();
        change(name, "");
      };
      return state.has(name) && el("button", { class: "chip", title: "Remove this filter", click }, `${label(state.get(name))} ✕`);
    }
    const choices = [...new Set([...rows.flatMap(values), ...state.getAll(name)])].sort(collator.compare);
    return el("select", { "aria-label": name, change: (event) => change(name, event.target.value) }, el("option", { value: "" }, `Any ${name}`),
      choices.map((choice) => el("option", { value: choice, selected: choice === state.get(name) }, `${name}: ${choice}`)));
  }

  fill(head, {}, columns.map(heading));
  fill(menus, {}, facets.map(facetControl));
  draw();
  const search = el("input", {
    type: "search", placeholder: `Filter ${noun}`, "aria-label": `Filter ${noun}`, value: state.get("q") ?? "",
    input: (event) => change("q", event.target.value),
  });
  return [el("div", { class: "controls" }, search, menus, total), lead,
    el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), body)), pager];
}

function staticTable(titles, rows) {
  return el("div", { class: "scroll" }, el("table", {},
    el("thead", {}, el("tr", {}, titles.map((title) => el("th", {}, title)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))))));
}

