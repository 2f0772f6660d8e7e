// The list, the search, the keyboard, and which page the address names.

const MOST_LISTED = 300;
const [home, search, count, list, theme] = ["home", "search", "count", "list", "theme"].map((id) =>
  document.getElementById(id),
);
const main = document.querySelector("main");
let current;

async function route() {
  const hash = location.hash;
  const asked = new URLSearchParams(hash.slice(1));
  const entity = byName.get(asked.get("name"));
  const content = entity ? await entityPage(entity) : overviewPage();
  if (hash !== location.hash) return; // A later address has overtaken this one.
  current = entity;
  document.title = [entity?.name, project.name, "smelt"].filter(Boolean).join(" · ");
  main.replaceChildren(h("div", {}, content));
  main.scrollTop = 0;
  main.focus();
  filter();
  centreGraph();
  for (const part of ["line", "column"].filter((name) => asked.has(name))) {
    const target = main.querySelector(
      `[data-${part}="${CSS.escape(asked.get(part).toLowerCase())}"]`,
    );
    target?.closest(".line, tr").classList.add("target");
    target?.scrollIntoView({ block: "center" });
  }
}

/** Every word must be in the name, the role or the state. */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = ({ name, role, state }) => {
    const text = `${name} ${role} ${state}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = entities.filter(matches);
  const cut = found.length > MOST_LISTED ? `, the first ${MOST_LISTED} listed` : "";
  count.textContent = `${found.length} of ${entities.length}${cut}`;
  list.replaceChildren(...found.slice(0, MOST_LISTED).map(drawEntry));
  (list.querySelector("[aria-current]") ?? list.firstChild)?.setAttribute("tabindex", 0);
  for (const node of main.querySelectorAll(".node")) {
    node.classList.toggle("dimmed", !matches(byName.get(node.dataset.name)));
  }
}

function drawEntry(entity) {
  const { name, state, role } = entity;
  const attributes = { href: address(name), title: name, tabindex: -1 };
  if (entity === current) attributes["aria-current"] = "page";
  return h("a", attributes, h("span", {}, h("bdi", {}, name)), badge(state) || muted(role));
}

function onKey(event) {
  const { key, target } = event;
  const inSearch = target === search;
  const inList = target.parentElement === list;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if ((key === "/" && !inSearch) || (key === "Escape" && inList)) search.select();
  else if (key === "Enter" && inSearch) list.firstChild?.click();
  else if (key === "ArrowDown" && inSearch) list.firstChild?.focus();
  else if (key === "ArrowDown" && inList) target.nextSibling?.focus();
  else if (key === "ArrowUp" && inList) (target.previousSibling ?? search).focus();
  else return;
  event.preventDefault();
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

home.textContent = project.name;
search.addEventListener("input", filter);
theme.addEventListener("click", switchTheme);
addEventListener("keydown", onKey);
addEventListener("hashchange", route);
route();
