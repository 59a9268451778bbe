// The comparison views: all segments on the most discussed features, and two segments on all features.

const MAX_GRID_FEATURES = 10;
const GRID_PAGE_SIZE = 25;

/** Return the `segments` that have reviews in `counts`: the latest version first, or else the most reviewed. */
function orderSegments(segments, counts) {
  const getKey = ARE_SEGMENTS_VERSIONS ? ({ name }) => VALUES.version.indexOf(name) : ({ index }) => counts[index];
  return segments.filter(({ index }) => counts[index]).sort((left, right) => getKey(right) - getKey(left));
}

function renderScoreCell(summary) {
  if (!summary) return createElement("td.muted", { title: "Not mentioned" }, "–");
  const { polarity } = summary;
  const title = describeInterval(summary);
  if (isSmallSample(summary)) return createElement("td.muted", { title }, `(${formatSigned(polarity)})`);
  const style = `--intensity: ${Math.abs(polarity)}`;
  return createElement(`td.heatmap-cell.${getPolarityClass(polarity)}`, { title, style }, formatSigned(polarity));
}

function buildGridView(route) {
  const scores = getFeatureScores(route.scope, route.group);
  const columns = scores.slice(0, MAX_GRID_FEATURES);
  const scope = createAllSegmentsScope(route);
  const [counts, meanRatings] = [countReviews(scope.reviews, scope, BY_SEGMENT), computeMeanRatings(scope, BY_SEGMENT)];
  const columnSums = columns.map(({ feature }) => sumVotes(feature, scope, BY_SEGMENT));
  const segments = orderSegments(route.group.segments, counts);
  const renderRow = (heading, count, meanRating, summaries) => {
    const details = createElement(
      "small",
      formatCount(count, "review"),
      meanRating != null && ` · rated ${meanRating.toFixed(2)}`,
    );
    return createElement("tr", renderRowHeading(heading, " ", details), summaries.map(renderScoreCell));
  };
  const renderSegmentRow = (segment) =>
    renderRow(
      renderSegmentLink(route, segment),
      counts[segment.index],
      meanRatings[segment.index],
      columnSums.map((sums) => summariseVotes(sums[segment.index])),
    );
  const headings = [SEGMENT_LABEL, ...columns.map(({ feature }) => renderFeatureLink(route, feature))];
  const [grid, nextPageButton] = renderPaginatedTable(
    "rows",
    "grid",
    headings,
    segments,
    GRID_PAGE_SIZE,
    renderSegmentRow,
  );
  grid.tHead.append(
    renderRow(
      "Together",
      route.scope.count,
      computeMeanRatings(route.scope)[0],
      columns.map(({ summary }) => summary),
    ),
  );
  return {
    title: METADATA.segment_column ? `Compare by ${METADATA.segment_column}` : "Compare listings",
    lead: `${formatSegmentCount(segments.length)}, ${ARE_SEGMENTS_VERSIONS ? "latest" : "most reviewed"} first. Choose one to see its themes, or to set it beside a rival.`,
    body: renderPanel(
      "Scores on the most discussed features",
      `From −1 (all strong complaints) to +1 (all strong praise). A score in brackets rests on fewer than ${MIN_SAMPLE_SIZE} reviews.`,
      renderScrollContainer("Scores", grid),
      nextPageButton,
    ),
    getRecords: () =>
      segments
        .flatMap((segment) =>
          columns.map(({ feature }, index) =>
            toSegmentRecord(segment, feature, summariseVotes(columnSums[index][segment.index])),
          ),
        )
        .filter(Boolean),
  };
}

const toSegmentRecord = (segment, feature, summary) =>
  summary && { [METADATA.segment_column ?? "entity"]: segment.name, feature: feature.name, ...summary };

function buildRivalView(route) {
  const sides = [
    { segment: route.segment, rival: route.rival, scope: route.scope },
    { segment: route.rival, rival: route.segment, scope: createSegmentScope(route, route.rival) },
  ];
  const getMinSampleSize = ({ summaries }) => Math.min(...summaries.map((summary) => summary?.reviews ?? 0));
  const rows = route.group.features
    .map((feature) => ({ feature, summaries: sides.map(({ scope }) => summariseFeature(feature, scope)) }))
    .filter(({ summaries }) => summaries.some(Boolean))
    .sort((left, right) => getMinSampleSize(right) - getMinSampleSize(left));
  const isAhead = ({ summaries }, index) => comparePolarities(summaries[index], summaries[1 - index]) > 0;
  const renderCell = (row, { segment, rival }, index) => {
    const [summary, href] = [row.summaries[index], buildHash(route, { segment, rival, feature: row.feature.name })];
    return createElement(
      "td",
      renderScoreMark(summary),
      summary && createElement("a.source", { href }, formatCount(summary.reviews, "review")),
      isAhead(row, index) && [" ", renderComparisonTag(summary, row.summaries[1 - index])],
    );
  };
  const renderRow = (row) => {
    const { segment, rival } = sides[row.summaries.findIndex(Boolean)];
    return createElement(
      "tr",
      renderRowHeading(renderFeatureLink(route, row.feature, { segment, rival })),
      sides.map((side, index) => renderCell(row, side, index)),
    );
  };
  const renderCard = ({ segment, scope }, index) => {
    const names = rows.filter((row) => isAhead(row, index)).map(({ feature }) => feature.name);
    const isTested = rows.some(({ summaries }) => areComparable(...summaries));
    const verdict = isTested ? "Not clearly ahead on any feature." : "Too few reviews to compare.";
    return createElement(
      "section.card.neutral",
      createElement("h2", renderSegmentLink(route, segment)),
      createElement("small", renderSubtitle(scope)),
      createElement("p", names.length ? [createElement("b", "Clearly ahead on "), names.join(", "), "."] : verdict),
    );
  };
  const otherSegments = route.group.segments.filter(
    (candidate) => candidate !== route.segment && candidate !== route.rival,
  );
  const headings = ["Feature", ...sides.map(({ segment }) => renderScoreHeading(renderSegmentName(segment.name)))];
  return {
    title: "Side by side",
    lead: "One is called ahead only where the gap is too wide to be chance.",
    controls:
      otherSegments.length > 0 &&
      renderSearchBox("Choose another rival", otherSegments, (rival) => buildHash(route, { rival })),
    body: [
      createElement("div.cards", sides.map(renderCard)),
      rows.length > 0 &&
        renderPanel(
          "Feature by feature",
          [SCORE_NOTE, getSmallSampleNote(rows.flatMap(({ summaries }) => summaries))],
          renderTable("scores.rivals", headings, rows.map(renderRow)),
        ),
    ],
    getRecords: () =>
      compactItems(
        rows.map(({ feature, summaries }) =>
          sides.map(({ segment }, index) => toSegmentRecord(segment, feature, summaries[index])),
        ),
      ),
  };
}
