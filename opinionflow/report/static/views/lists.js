// The ranked lists of themes. The overview has the head of each, and each has a view.

const THEME_PAGE_SIZE = 15;

/** By view: a function of the route, and of the maximum number of `extra` items, that describes the list. */
const THEME_LISTS = {
  fix: (route) => ({
    title: "What to fix first",
    className: "complaint",
    lead: canRankByRating(route)
      ? "Complaints, ranked by how many reviews make them and how much lower those reviews rate."
      : "Complaints, the commonest first.",
    rows: rankComplaints(route, selectThemes(route, "complaint")),
    emptyText: "No specific complaint was found in these reviews.",
  }),
  requests: (route) => ({
    title: "What people ask for",
    className: "request",
    lead: "Requests and wishes, the commonest first.",
    rows: selectThemes(route, "request"),
    emptyText: METADATA.lists.topics.length
      ? "No request recurs in these reviews."
      : "This analysis did not look for requests. The default method of the current release does.",
  }),
  worse: describeWorseningList,
  praise: (route) => ({
    title: "What people like",
    className: "praise",
    lead: "Praise, the commonest first.",
    rows: selectThemes(route, "praise"),
    emptyText: "No specific praise recurs in these reviews.",
  }),
};

function describeWorseningList(route, maxItems = Infinity) {
  const { scope, group } = route;
  const rows = selectRisingComplaints(route);
  const scores = getFeatureScores(scope, group);
  const declines = scores
    .filter(({ change }) => change?.sign < 0)
    .sort((left, right) => right.change.separation - left.change.separation);
  const renderDecline = ({ feature, change }) =>
    renderCardItem(renderFeatureLink(route, feature), renderChangeTag(change), formatChange(change));
  const omittedCount = declines.length - maxItems;
  const dayCount = getActiveDays(scope).length;
  const untestedReason =
    dayCount > 1
      ? "there are too few dated reviews"
      : dayCount
        ? "these reviews are all from one day"
        : "these reviews have no dates";
  return {
    title: "What is getting worse",
    className: "worsening",
    lead: "Complaints that are clearly commoner in the latest reviews, and features whose score has fallen.",
    rows,
    getDetail: ({ trend }) => `▲ ${describeRise(trend)}`,
    extra: declines.length > 0 && [
      createElement("h3.subheading", "Falling scores"),
      createElement("ol.items", declines.slice(0, maxItems).map(renderDecline)),
      omittedCount > 0 &&
        createElement("a.see-all", { href: buildHash(route, { view: "worse" }) }, `And ${omittedCount} more`),
    ],
    extraRecords: declines.map(({ feature, change: { since, before, after } }) => ({
      kind: "score",
      feature: feature.name,
      recent_since: formatIsoDay(since),
      earlier_polarity: before,
      recent_polarity: after,
    })),
    emptyText: scores.some(({ change }) => change)
      ? "No complaint is clearly commoner in the latest reviews, and no score has clearly fallen."
      : `Not tested: ${untestedReason}.`,
  };
}

function buildListView(route) {
  const { title, lead, rows, extra, extraRecords = [], emptyText, getDetail } = THEME_LISTS[route.view](route);
  const isFixView = route.view === "fix";
  const featureRows =
    isFixView && hasComplaintThemes(route.group)
      ? rankComplaints(route, measureThemes(listFeatureComplaints(route.group), route.scope))
      : [];
  const hasRatingGaps = rows.some(({ ratingGap }) => ratingGap != null);
  return {
    title: [title, route.segment && [": ", renderSegmentName(route.segment.name)]],
    lead,
    body: [
      renderPanel(
        rows.length
          ? formatCount(rows.length, rows.some(({ theme }) => theme.theme) ? "theme" : "feature")
          : extra
            ? "No complaint is clearly rising"
            : "Nothing to list",
        rows.length
          ? [
              `Each has its reviews and their share of all ${formatNumber(route.scope.count)}`,
              hasRatingGaps
                ? ", and how they rate against the rest. That gap is association, not cause: a review often raises several points."
                : ".",
            ]
          : !extra && emptyText,
        rows.length > 0 && renderThemeList("themes", route, rows, THEME_PAGE_SIZE, getDetail),
        extra,
      ),
      featureRows.length > 0 &&
        renderPanel(
          "By feature",
          "All complaints of each feature together, in the same order.",
          renderThemeList("features", route, featureRows, 5),
        ),
    ],
    getRecords: () => [
      ...[...rows.filter(({ theme }) => theme.theme || !featureRows.length), ...featureRows].map(toThemeRecord),
      ...extraRecords,
    ],
  };
}
