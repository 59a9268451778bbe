// Routing by URL fragment. A fragment contains names and no indices, so it stays valid in later reports.

const FILTER_KEYS = ["since", "until", "rating"];
const MILLISECONDS_PER_DAY = 86_400_000;

const toDate = (day) => new Date(day * MILLISECONDS_PER_DAY);
const formatIsoDay = (day) => toDate(day).toISOString().slice(0, 10);
const readParameters = () => new URLSearchParams(location.hash.slice(1));

function parseIsoDay(text) {
  const day = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) / MILLISECONDS_PER_DAY : NaN;
  return Number.isNaN(day) ? null : day;
}

/** Parse `since`, `until` and `rating`, such as "1-2" or "5". A missing or malformed limit is null. */
function parseFilters(parameters) {
  const [, minRating, maxRating = minRating] =
    /^(\d+(?:\.\d+)?)(?:-(\d+(?:\.\d+)?))?$/.exec(parameters.get("rating")) ?? [];
  const filters = {
    since: parseIsoDay(parameters.get("since")),
    until: parseIsoDay(parameters.get("until")),
    minRating: minRating ? Number(minRating) : null,
    maxRating: maxRating ? Number(maxRating) : null,
  };
  return { ...filters, isActive: Object.values(filters).some((limit) => limit != null) };
}

/** Serialise `entries`, omitting null values. The result is never "#", which would scroll to the top. */
const formatHash = (entries) =>
  `#${String(new URLSearchParams(entries.filter(([, value]) => value != null))) || "view=overview"}`;

/** Build a link that retains the group, segment and filters of `route`, unless `target` overrides them. */
function buildHash(route, target = {}) {
  const { view, group = route.group, segment = route.segment, rival, ...others } = target;
  return formatHash([
    ["view", view],
    ["group", GROUPS.length > 1 ? group.name : null],
    ["entity", segment?.name],
    ["rival", rival?.name],
    ...Object.entries(others),
    ...FILTER_KEYS.map((key) => [key, route.parameters.get(key)]),
  ]);
}

/** Return the current fragment with the parameters in `changes` replaced, or removed if null. */
const updateHash = (changes) => formatHash(Object.entries({ ...Object.fromEntries(readParameters()), ...changes }));

/** Return the item with `name`, preferring an exact match to one that ignores case. */
const findByName = (items, name) =>
  items.find((item) => item.name === name) ?? items.find((item) => item.name.toLowerCase() === name.toLowerCase());

/** Parse the current fragment. `missingName` is the first name in it that the report lacks. */
function resolveRoute() {
  const parameters = readParameters();
  const route = { parameters, view: parameters.get("view"), filters: parseFilters(parameters) };
  const resolveName = (key, items) => {
    const item = parameters.has(key) ? findByName(items, parameters.get(key)) : null;
    if (item === undefined) route.missingName ??= parameters.get(key);
    return item ?? null;
  };
  route.group = resolveName("group", GROUPS) ?? GROUPS[0];
  const { segments, features, themes } = route.group;
  // A single-entity report has no segments, and its entity resolves to the group total.
  const isWholeReport = !SEGMENTS.length && parameters.get("entity")?.toLowerCase() === METADATA.title.toLowerCase();
  route.segment = isWholeReport || route.view === "compare" ? null : resolveName("entity", segments);
  const rival = resolveName("rival", segments);
  route.rival = route.segment && rival;
  route.feature = resolveName("feature", features);
  route.theme = resolveName("theme", themes);
  route.scope = createSegmentScope(route, route.segment);
  return route;
}
