// The toolbar's filters. They only edit the URL fragment, and `sync` shows its values.

const DATE_PRESET_DAYS = [7, 30, 90, 365, 730];

function createDateFilter() {
  const [firstDay, lastDay] = [VALUES.day[1], VALUES.day.at(-1)];
  const createInput = (key, label) => {
    // A date input reports a change at each typed digit of the year, such as 0002 and 0020 before 2026.
    const onchange = ({ target }) => target.value.startsWith("0") || changeParameters({ [key]: target.value || null });
    return createElement("input", { type: "date", id: `${key}-filter`, "aria-label": label, onchange });
  };
  const [sinceInput, untilInput] = [createInput("since", "From date"), createInput("until", "To date")];
  // The presets count back from the latest review, because the report may be read long after it.
  const presets = DATE_PRESET_DAYS.filter((dayCount) => lastDay - dayCount >= firstDay);
  const menu = createElement(
    "select",
    {
      id: "dates-filter",
      "aria-label": "Dates",
      onchange: () => changeParameters({ since: menu.value || null, until: null }),
    },
    createElement("option", { value: "" }, "All dates"),
    presets.map((dayCount) =>
      createElement("option", { value: formatIsoDay(lastDay - dayCount + 1) }, `Latest ${dayCount} days`),
    ),
    createElement("option", { value: "custom", hidden: "" }, "These dates"),
  );
  function sync({ since, until }) {
    const [sinceText, untilText] = [since, until].map((day) => (day == null ? "" : formatIsoDay(day)));
    // Assigning an equal value would reset the field that is being typed in.
    if (sinceInput.value !== sinceText) sinceInput.value = sinceText;
    if (untilInput.value !== untilText) untilInput.value = untilText;
    menu.value = untilText ? "custom" : sinceText;
    if (menu.selectedIndex < 0) menu.value = "custom";
  }
  return { element: [menu, createElement("span.range", sinceInput, " to ", untilInput)], sync };
}

function createRatingFilter() {
  const scale = METADATA.rating_scale;
  const step = Math.ceil(scale / 10);
  const minimum = VALUES.rating[1] < step ? 0 : step;
  const limits = [...Array(Math.ceil((scale - minimum) / step)).keys()]
    .map((index) => minimum + index * step)
    .concat(scale);
  function handleChange({ target }) {
    // The limit that was not edited yields, so that the range is never empty.
    const [min, max] = menus.map((menu, index) => Math[index ? "max" : "min"](menu.value, target.value));
    changeParameters({ rating: min === minimum && max === scale ? null : `${min}-${max}` });
  }
  const menus = [
    ["min", "Lowest rating"],
    ["max", "Highest rating"],
  ].map(([key, label]) =>
    createElement("select", { id: `${key}-rating-filter`, "aria-label": label, onchange: handleChange }),
  );
  function sync({ minRating, maxRating }) {
    [minRating ?? minimum, maxRating ?? scale].forEach((limit, index) => {
      const values = [...new Set([...limits, limit])].sort((left, right) => left - right);
      menus[index].replaceChildren(...values.map((value) => createElement("option", value)));
      menus[index].value = limit;
    });
  }
  return { element: createElement("span.range", "Rating ", menus[0], " to ", menus[1]), sync };
}

const describeFilters = ({ since, until, minRating, maxRating }) =>
  compactItems([
    since != null && `from ${formatDay(since)}`,
    until != null && `up to ${formatDay(until)}`,
    minRating != null && `rated ${[...new Set([minRating, maxRating])].join(" to ")}`,
  ]).join(", ");

/** Return the filters that the data allows, with a button that expands them on a narrow screen. */
function createFilterBar() {
  const filters = compactItems([
    VALUES.day.length > 1 && createDateFilter(),
    VALUES.rating.length > 1 && createRatingFilter(),
  ]);
  const clearFilters = () => changeParameters(Object.fromEntries(FILTER_KEYS.map((key) => [key, null])));
  const clearButton = createElement("button", { type: "button", id: "clear-filters", onclick: clearFilters }, "Clear");
  const toggleButton = createElement(
    "button.filter-toggle",
    {
      type: "button",
      "aria-expanded": false,
      onclick: () => (toggleButton.ariaExpanded = toggleButton.ariaExpanded !== "true"),
    },
    "Filters",
  );
  const controls = createElement(
    "div.filters",
    { role: "group", "aria-label": "Filters" },
    filters.map(({ element }) => element),
    clearButton,
  );
  function sync(values) {
    for (const filter of filters) filter.sync(values);
    clearButton.hidden = !values.isActive;
  }
  return { element: [filters.length > 0 && toggleButton, controls], sync };
}
