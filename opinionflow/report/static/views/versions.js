// What is new in one version against another. versions.py puts the versions in their natural order.

const VERSIONS = VALUES.version.map((name, index) => ({ name, index })).slice(1);
const ARE_SEGMENTS_VERSIONS =
  VERSIONS.length > 0 &&
  REVIEWS.version.every(
    (version, review) => (VALUES.version[version] ?? "") === VALUES.segment[REVIEWS.segment[review]],
  );
const VERSION_PAGE_SIZE = 12;

const renderVersionLink = (route, { name }) =>
  createElement("a", { href: buildHash(route, { view: "versions", version: name }) }, name);

/** Return the two versions in the link. Each defaults to the latest that has enough reviews to test. */
function selectVersions({ parameters }, versions) {
  const findLatest = (candidates) => candidates.findLast(({ count }) => count >= MIN_SAMPLE_SIZE) ?? candidates.at(-1);
  const current = versions.find(({ name }) => name === parameters.get("version")) ?? findLatest(versions.slice(1));
  const previous = versions.find((version) => version !== current && version.name === parameters.get("previous"));
  return [current, previous ?? findLatest(versions.filter(({ index }) => index < current.index))];
}

function buildVersionsView(route) {
  const { scope, parameters } = route;
  const counts = countReviews(scope.reviews, scope, BY_VERSION);
  const versions = VERSIONS.map((version) => ({ ...version, count: counts[version.index] })).filter(
    ({ count }) => count,
  );
  if (versions.length < 2)
    return { title: "Versions", lead: "The reviews in view do not have two versions to compare." };
  if (parameters.has("version") && !versions.some(({ name }) => name === parameters.get("version"))) {
    return buildNotFoundView({ missingName: parameters.get("version") });
  }
  const [current, previous] = selectVersions(route, versions);
  const listOptions = (candidates) => candidates.toReversed().map(({ name }) => [name]);
  const menu = renderParameterMenu("version", "Version", listOptions(versions), current.name, { previous: null });
  const versionPanel = renderVersionPanel(route, versions);
  if (!previous)
    return {
      title: `Version ${current.name}`,
      lead: "No earlier version has reviews in view.",
      controls: menu,
      body: versionPanel,
    };

  const [currentScope, previousScope] = [current, previous].map(({ index }) => createVersionScope(route, index));
  const rows = compareVersions(route, current, previous);
  const isTested = Math.min(current.count, previous.count) >= MIN_SAMPLE_SIZE;
  const describeShares = ({ rise }) =>
    `${rise.earlier ? formatPercent(rise.earlierShare) : "None"} in ${previous.name}, ${rise.recent ? formatPercent(rise.recentShare) : "none"} in ${current.name}`;
  const renderChanges = (key, title, changedRows, itemScope) =>
    renderPanel(
      title,
      !changedRows.length &&
        (isTested ? "No difference is clear." : `Not tested: a version has fewer than ${MIN_SAMPLE_SIZE} reviews.`),
      changedRows.length > 0 &&
        renderThemeList(
          key,
          { ...route, scope: itemScope },
          changedRows.map((row) => ({ ...row, ...measureTheme(row.theme, itemScope) })),
          5,
          describeShares,
        ),
    );
  const selectChanges = (key) =>
    rows
      .filter((row) => row[key].isRising)
      .sort((left, right) => countExcessReviews(right[key]) - countExcessReviews(left[key]));
  const renderVersionCard = ({ name }, versionScope) =>
    createElement(
      "section.card.neutral",
      createElement("h2", `Version ${name}`),
      createElement("p", renderSubtitle(versionScope)),
    );
  const renderRow = ({ theme, rise }) =>
    createElement(
      "tr",
      renderRowHeading(renderThemeLink(route, theme)),
      [
        [rise.earlier, previous],
        [rise.recent, current],
      ].map(([count, version]) =>
        createElement("td", `${formatNumber(count)} (${formatPercent(count, version.count)})`),
      ),
    );
  return {
    title: `What is new in ${current.name}`,
    lead: `Complaints and requests in the reviews of version ${current.name}, against those of ${previous.name}.`,
    controls: createElement(
      "div.menus",
      menu,
      renderParameterMenu(
        "previous",
        "against",
        listOptions(versions.filter((version) => version !== current)),
        previous.name,
      ),
    ),
    body: [
      createElement("div.cards", renderVersionCard(current, currentScope), renderVersionCard(previous, previousScope)),
      createElement(
        "div.columns",
        renderChanges("risen", `New or commoner in ${current.name}`, selectChanges("rise"), currentScope),
        renderChanges("fallen", `Gone or rarer since ${previous.name}`, selectChanges("fall"), previousScope),
      ),
      createElement(
        "div.columns",
        rows.length > 0 &&
          renderPanel(
            "Side by side",
            "Reviews with each complaint or request.",
            renderPaginatedTable(
              "themes",
              "numeric.version-themes",
              ["Theme", previous.name, current.name],
              rows,
              VERSION_PAGE_SIZE,
              renderRow,
            ),
          ),
        versionPanel,
      ),
    ],
    getRecords: () =>
      rows.map(({ theme, rise, fall }) => ({
        kind: theme.kind,
        theme: theme.name,
        version: current.name,
        reviews: rise.recent,
        share: rise.recentShare,
        previous_version: previous.name,
        previous_reviews: rise.earlier,
        previous_share: rise.earlierShare,
        rising: rise.isRising,
        falling: fall.isRising,
      })),
  };
}

/** Restrict the route's scope, including its unanalysed records, to one version. */
function createVersionScope(route, versionIndex) {
  const unanalysed = new Set(route.scope.unanalysed);
  return createScope(
    route,
    (review) => REVIEWS.version[review] === versionIndex && (route.scope.mask[review] || unanalysed.has(review)),
  );
}

/** Test each complaint and request for a `rise` and a `fall` between two versions, most reviewed first. */
function compareVersions({ group, scope }, current, previous) {
  const rows = listThemes(group)
    .filter(({ kind }) => kind !== "praise")
    .map((theme) => {
      const counts = countReviews(theme.reviews, scope, BY_VERSION);
      return { theme, counts: [counts[previous.index], counts[current.index]] };
    })
    .filter(({ counts }) => sumNumbers(counts));
  const rises = compareShares(
    rows.map(({ counts }) => [counts]),
    [[previous.count, current.count]],
  );
  const falls = compareShares(
    rows.map(({ counts }) => [counts.toReversed()]),
    [[current.count, previous.count]],
  );
  return rows
    .map(({ theme }, index) => ({ theme, rise: rises[index], fall: falls[index] }))
    .sort((left, right) => right.rise.recent - left.rise.recent || right.rise.earlier - left.rise.earlier);
}

function renderVersionPanel(route, versions) {
  const meanRatings = computeMeanRatings(route.scope, BY_VERSION);
  const renderRow = (version) =>
    createElement(
      "tr",
      renderRowHeading(renderVersionLink(route, version)),
      createElement("td", formatNumber(version.count)),
      createElement("td", meanRatings[version.index]?.toFixed(2) ?? "–"),
    );
  const headings = ["Version", "Reviews", "Average rating"];
  return renderPanel(
    "All versions",
    "The latest first.",
    renderPaginatedTable("versions", "numeric.versions", headings, versions.toReversed(), VERSION_PAGE_SIZE, renderRow),
  );
}
