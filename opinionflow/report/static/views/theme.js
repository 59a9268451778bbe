// A theme's view: its figures, trend, wordings, where it is commonest, and its quotes.

const MIN_THEME_REVIEWS_PER_PERIOD = 4; // on average

const renderStatisticCard = (className, title, value, ...details) =>
  createElement(
    `section.card.${className}`,
    createElement("h2", title),
    createElement("p.value", value),
    createElement("small", details),
  );

function buildThemeView(route) {
  const { theme, scope, group } = route;
  const row = getThemeFigures(scope, group).find((candidate) => candidate.theme === theme);
  const title = createElement("span.name", theme.name);
  if (!row) return { title, lead: "None of the reviews in view has this theme." };
  const feature = group.features.find(({ name }) => name === theme.feature);
  const partition = partitionTrend(route, row.reviews / MIN_THEME_REVIEWS_PER_PERIOD);
  const counts = countReviews(theme.reviews, scope, partition);
  const points = partition.points.map((point) => ({ ...point, count: counts[point.bucket] }));
  const wordingCounts = countWordings(theme, scope);
  const breakdowns = listThemeBreakdowns(route);
  return {
    title,
    lead: joinItems([
      createElement(`span.tag.${theme.kind}`, KIND_LABELS[theme.kind]),
      route.segment && renderSegmentName(route.segment.name),
      feature && createElement("span", "feature: ", renderFeatureLink(route, feature)),
      theme.topic && `topic: ${theme.topic}`,
    ]),
    body: [
      renderThemeCards(route, row),
      renderThemeTrend(route, row, partition.period, points),
      createElement(
        `div.columns.${theme.kind}`,
        renderPanel(
          "In their own words",
          TYPICAL_QUOTES_NOTE,
          renderTypicalQuotes("quotes", route, findThemeQuotes(scope, theme), row.rating, { theme: theme.name }, 6),
        ),
        renderPanel(
          "How they put it",
          "The commonest wordings. A review counts once, under the commonest that it uses.",
          renderWordings(row, wordingCounts),
        ),
      ),
      breakdowns.length > 0 && createElement(`div.columns.${theme.kind}`, breakdowns.map(renderBreakdownPanel)),
    ],
    getRecords: () => [
      { breakdown: "all", value: theme.name, reviews: row.reviews, out_of: scope.count, rating_gap: row.ratingGap },
      ...points.map(({ start, count, total }) => ({
        breakdown: partition.period.name,
        value: formatIsoDay(start),
        reviews: count,
        out_of: total,
      })),
      ...wordingCounts.map(([value, reviews]) => ({ breakdown: "wording", value, reviews })),
      ...breakdowns.flatMap(({ label, rows }) =>
        rows.map(({ name, count, total }) => ({
          breakdown: label.toLowerCase(),
          value: name,
          reviews: count,
          out_of: total,
        })),
      ),
    ],
  };
}

function renderThemeCards(route, row) {
  const { trend } = row;
  const isTested = trend?.isTested;
  return createElement(
    "div.cards.compact",
    renderStatisticCard(
      row.theme.kind,
      "Reviews",
      formatNumber(row.reviews),
      `${formatPercent(row.share)} of ${formatCount(route.scope.count, "review")}`,
    ),
    row.ratingGap != null &&
      renderStatisticCard(
        row.theme.kind,
        `Rating gap, in ${RATING_UNIT}`,
        formatSigned(row.ratingGap, 1),
        describeRatingGap(row),
      ),
    renderStatisticCard(
      trend?.isRising ? `wide.${row.theme.kind}` : "wide.neutral",
      "Lately",
      trend?.isRising ? "▲ Rising" : isTested ? "No clear rise" : "Not tested",
      isTested ? describeRise(trend) : "a test needs enough reviews, on at least two dates",
    ),
  );
}

/** Return `[wording, count]` rows, commonest first. */
function countWordings({ reviews, wording, wordings }, { mask }) {
  const counts = new Int32Array(wordings.length + 1);
  reviews.forEach((review, index) => (counts[wording[index]] += mask[review]));
  const rows = wordings.map((text, index) => [text, counts[index]]).sort((left, right) => right[1] - left[1]);
  return rows.filter(([, count]) => count);
}

function renderWordings({ reviews }, wordingCounts) {
  const otherCount = reviews - sumNumbers(wordingCounts.map(([, count]) => count));
  return [
    wordingCounts.length > 0 && renderCountTable("wordings", ["Wording", "Reviews"], wordingCounts),
    otherCount > 0 && createElement("p.note", `In rarer wordings: ${formatCount(otherCount, "review")}.`),
  ];
}

function renderThemeTrend(route, { theme }, period, countedPoints) {
  const points = countedPoints.map((point) => ({
    ...point,
    value: point.count / point.total,
    hasSmallSample: point.total < MIN_SAMPLE_SIZE,
    tooltip: `${point.label}: ${formatPercent(point.count, point.total)}\n${formatNumber(point.count)} of ${formatCount(point.total, "review")}`,
  }));
  const smallSampleNote =
    points.some(({ hasSmallSample }) => hasSmallSample) &&
    ` A hollow dot rests on fewer than ${MIN_SAMPLE_SIZE} reviews.`;
  return renderTrendPanel(route, "Share of reviews", period, {
    points,
    legend: ["The reviews with this theme, out of all.", smallSampleNote],
    colorName: theme.kind,
    formatValue: (share) => `${Number((100 * share).toFixed(2))}%`,
    headings: ["With this theme", "All reviews", "Share"],
    getCells: ({ count, total }) => [formatNumber(count), formatNumber(total), formatPercent(count, total)],
  });
}

/** Count the theme's reviews by segment and by version, where there are several. */
function listThemeBreakdowns(route) {
  const { theme, group, segment } = route;
  const countItems = (label, scope, partition, items) => {
    const [counts, totals] = [theme, scope].map(({ reviews }) => countReviews(reviews, scope, partition));
    const rows = items.map((item) => ({ ...item, count: counts[item.index], total: totals[item.index] }));
    // Pseudo-reviews at the overall share keep a small sample from ranking first.
    const [priorCount, priorShare] = [2 * MIN_SAMPLE_SIZE, sumNumbers(counts) / scope.count];
    const smooth = ({ count, total }) => (count + priorCount * priorShare) / (total + priorCount);
    return { label, rows: rows.filter(({ count }) => count).sort((left, right) => smooth(right) - smooth(left)) };
  };
  const linkSegment = (item) => ({ ...item, render: () => renderSegmentLink(route, item, { theme: theme.name }) });
  const linkVersion = (item) => ({ ...item, render: () => renderVersionLink(route, item) });
  return compactItems([
    !segment &&
      group.segments.length > 1 &&
      !ARE_SEGMENTS_VERSIONS &&
      countItems(SEGMENT_LABEL, createAllSegmentsScope(route), BY_SEGMENT, group.segments.map(linkSegment)),
    VERSIONS.length > 1 && countItems("Version", route.scope, BY_VERSION, VERSIONS.map(linkVersion)),
  ]).filter(({ rows }) => rows.length);
}

function renderBreakdownPanel({ label, rows }) {
  const maxShare = rows.reduce((max, { count, total }) => Math.max(max, count / total), 0);
  const renderRow = ({ render, count, total }) =>
    createElement(
      "tr",
      renderRowHeading(render()),
      createElement("td", renderLabelledBar(formatPercent(count, total), count / total / maxShare)),
      createElement("td", `${formatNumber(count)} of ${formatNumber(total)}`),
    );
  return renderPanel(
    `Where it is commonest, by ${label.toLowerCase()}`,
    "The order allows for doubt, so it takes many reviews as well as a high share to come first.",
    renderPaginatedTable(`by-${label}`, "counts.breakdown", [label, "Share", "Reviews"], rows, 8, renderRow),
  );
}
