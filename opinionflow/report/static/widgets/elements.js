// DOM helpers. Strings become only text nodes and attribute values, so review text cannot inject markup.

/** Flatten `items`, and remove every falsy item except 0. */
const compactItems = (items) => items.flat(Infinity).filter((item) => item || item === 0);

/** Create an element, as in `createElement("a.tab", { href }, "text", child)`. The attributes object is optional. */
function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...compactItems(children));
  return element;
}

const renderPanel = (title, note, ...children) =>
  createElement("section.panel", createElement("h2", title), note && createElement("p.note", note), children);

const renderTable = (className, headings, rows) =>
  createElement(
    `table.${className}`,
    createElement(
      "thead",
      createElement(
        "tr",
        headings.map((heading) => createElement("th", { scope: "col" }, heading)),
      ),
    ),
    createElement("tbody", rows),
  );

const renderRowHeading = (...children) => createElement("th", { scope: "row" }, children);

const renderScreenReaderText = (text) => createElement("span.sr-only", text);

const joinItems = (items, separator = " · ") =>
  compactItems(items).map((item, index) => [index > 0 && separator, item]);

/** What the reader has expanded in the current history entry, by key. main.js restores it on Back. */
let expansionState = {};

/** Render the first `pageSize` of the iterable `items` into `container`, and return a button for the next page. */
function paginateItems(key, container, items, pageSize, renderItem, buttonLabel = "Show more") {
  const [state, iterator] = [expansionState, items[Symbol.iterator]()];
  let [next, itemCount] = [iterator.next(), 0];
  function appendItems(targetCount) {
    const elements = [];
    for (; itemCount < targetCount && !next.done; next = iterator.next())
      elements.push(renderItem(next.value, itemCount++));
    container.append(...elements);
    button.hidden = next.done;
    return elements[0];
  }
  function handleClick() {
    const firstElement = appendItems((state[key] = itemCount + pageSize));
    firstElement.tabIndex = -1;
    firstElement.focus();
  }
  const button = createElement("button.show-more", { type: "button", onclick: handleClick }, buttonLabel);
  appendItems(state[key] ?? pageSize);
  return button;
}

function renderPaginatedTable(key, className, headings, items, pageSize, renderRow) {
  const table = renderTable(className, headings, []);
  return [table, paginateItems(key, table.tBodies[0], items, pageSize, renderRow)];
}

function renderDetails(key, label, ...children) {
  const state = expansionState;
  const attributes = { open: state[key] ? "" : null, ontoggle: (event) => (state[key] = event.target.open) };
  return createElement("details", attributes, createElement("summary", label), children);
}

/** Wrap a wide `table` so that it scrolls sideways, with a hint if some of its columns are out of view. */
function renderScrollContainer(label, table) {
  const hint = createElement("p.note.scroll-hint", { hidden: "" });
  const container = createElement("div.scroll-container", { tabindex: 0, role: "region", "aria-label": label }, table);
  new ResizeObserver(() => {
    hint.hidden = container.scrollWidth <= container.clientWidth + 1;
    hint.textContent = `Scroll sideways for all ${table.rows[0].cells.length - 1} columns →`;
  }).observe(container);
  return [hint, container];
}

/** Render a menu of `[value, label]` options that sets the fragment's parameter `key`, and `otherChanges`. */
const renderParameterMenu = (key, label, options, selectedValue, otherChanges) =>
  createElement(
    "label.menu",
    `${label} `,
    createElement(
      "select",
      { id: `${key}-menu`, onchange: (event) => changeParameters({ [key]: event.target.value, ...otherChanges }) },
      options.map(([value, text = value]) =>
        createElement("option", { value, selected: value === selectedValue ? "" : null }, text),
      ),
    ),
  );
