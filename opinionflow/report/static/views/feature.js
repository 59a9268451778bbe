// A feature's view: what is wrong with it, its trend, opinions, quotes and ranking.

const SIDES = [
  { kind: "complaint", title: "Complaints", countKey: "complaints", flag: 1 },
  { kind: "praise", title: "Praise", countKey: "praises", flag: 2 },
];
const MAX_SEGMENTS_PER_END = 8;

function buildFeatureView(route) {
  const { feature, scope, group, segment } = route;
  const score = scoreFeature(feature, scope);
  const title = createElement("span.name", feature.name);
  if (!score.summary) return { title, lead: "None of the reviews in view gives an opinion of it." };
  const { summary } = score;
  const reference = findReference(route);
  const ranking = group.segments.length > 1 ? rankSegments(route, feature) : [];
  const partition = partitionTrend(route, summary.reviews / MIN_REVIEWS_PER_PERIOD);
  const points = listScorePoints(feature, scope, partition);
  const themes = getThemeFigures(scope, group).filter(
    ({ theme }) => theme.feature === feature.name && theme.kind !== "praise",
  );
  const topics = countTopicComplaints(route, feature.feature);
  return {
    title,
    lead: [
      `${formatNumber(summary.reviews)} of ${formatCount(scope.count, "review")}`,
      segment && [" of ", renderSegmentName(segment.name)],
      ` ${summary.reviews === 1 ? "gives" : "give"} an opinion of it.`,
    ],
    body: [
      renderFeatureCards(route, score, reference, ranking),
      (themes.length > 0 || topics.length > 0) &&
        createElement(
          "div.columns.complaint",
          themes.length > 0 &&
            renderPanel(
              "What is wrong with it",
              "Its complaints and requests, by theme.",
              renderThemeList("themes", route, themes, 4),
            ),
          topics.length > 0 &&
            renderPanel(
              "Complaints by topic",
              "A review counts under each topic that it complains of.",
              renderCountTable("topics", ["Topic", "Reviews"], topics),
            ),
        ),
      renderFeatureQuotes(route, summary),
      renderScoreTrend(route, score.change, partition, points, reference),
      renderPairPanel(route),
      !segment && ranking.length > 1 && renderRankingPanel(route, ranking),
    ],
    getRecords: () => [
      { breakdown: "all", value: feature.name, ...summary },
      ...themes.map(({ theme, reviews }) => ({ breakdown: "theme", value: theme.name, reviews })),
      ...topics.map(([value, complaints]) => ({ breakdown: "topic", value, complaints })),
      ...points.map((point) => ({
        breakdown: partition.period.name,
        value: formatIsoDay(point.start),
        ...point.summary,
      })),
      ...(segment ? [] : ranking).map((row) => ({
        breakdown: SEGMENT_LABEL.toLowerCase(),
        value: row.segment.name,
        ...row.summary,
      })),
    ],
  };
}

/** Return the `name`, `summary` and, if it can be divided, the `scope` of the rival or else the peers. */
function findReference(route) {
  const { feature, rival } = route;
  if (rival) {
    const scope = createSegmentScope(route, rival);
    return { name: rival.name, scope, summary: summariseFeature(feature, scope) };
  }
  const peers = findPeers(route);
  return peers && { name: "its peers", scope: peers.scope, summary: peers.summarise(feature) };
}

function renderFeatureCards(route, { summary, change }, reference, ranking) {
  const rank = ranking.find(({ segment }) => segment === route.segment)?.rank;
  const rankedCount = ranking.filter((row) => row.rank).length;
  return createElement(
    "div.cards.compact",
    SIDES.map(({ kind, title, countKey }) =>
      renderStatisticCard(
        kind,
        title,
        formatNumber(summary[countKey]),
        `${formatPercent(summary[countKey], summary.reviews)} of those with an opinion`,
      ),
    ),
    renderStatisticCard(
      "wide.neutral",
      "Score, from −1 to +1",
      [formatSigned(summary.polarity), " ", renderPolarityTag(summary), " ", renderChangeTag(change)],
      `likely ${formatInterval(summary.polarity_low, summary.polarity_high)}`,
    ),
    reference?.summary &&
      renderStatisticCard(
        "wide.neutral",
        ["Against ", renderSegmentName(reference.name)],
        renderComparisonTag(summary, reference.summary),
        `their score is ${formatSigned(reference.summary.polarity)}`,
        rank && rankedCount > 1 && ` · this ranks ${formatNumber(rank)} of ${formatNumber(rankedCount)}`,
      ),
  );
}

/** Render a column for each of `SIDES`, omitting those for which `renderContent(side)` is falsy. */
function renderSidePanel(title, note, renderContent) {
  const renderColumn = (side) => {
    const content = renderContent(side);
    return content && createElement(`div.${side.kind}`, createElement("h3", side.title), content);
  };
  const columns = compactItems(SIDES.map(renderColumn));
  return columns.length > 0 && renderPanel(title, note, createElement("div.sign-columns", columns));
}

function renderFeatureQuotes(route, summary) {
  const { feature, scope } = route;
  return renderSidePanel("In their own words", TYPICAL_QUOTES_NOTE, ({ kind, countKey, flag }) => {
    const { mean } = sumRatings(selectFlaggedReviews(feature, flag), scope.mask);
    const quotes = findFeatureQuotes(scope, feature.feature, kind);
    return (
      summary[countKey] > 0 && renderTypicalQuotes(`${kind}-quotes`, route, quotes, mean, { feature: feature.name })
    );
  });
}

function renderPairPanel({ feature, scope, group }) {
  const note =
    "The commonest opinions, the most reliable first. An opinion is reliable where many reviews give it, and those " +
    "reviews agree with others on other points too. Rank 1 is the most reliable of any feature, whatever the filters.";
  return renderSidePanel("What they say of it", note, ({ kind }) => {
    const rows = group.pairs
      .filter((pair) => pair.feature === feature.feature && Boolean(pair.is_complaint) === (kind === "complaint"))
      .sort((left, right) => left.reliability_rank - right.reliability_rank)
      .map(({ term, opinion, negated, reviews, reliability_rank: rank }) => [
        [createElement("span.muted", `${term}: `), negated ? `not ${opinion}` : opinion],
        countReviews(reviews, scope)[0],
        formatNumber(rank),
      ])
      .filter(([, count]) => count);
    return rows.length > 0 && renderCountTable(`${kind}-pairs`, ["Opinion", "Reviews", "Reliability rank"], rows, 12);
  });
}

function renderRankingPanel(route, ranking) {
  const rankedCount = ranking.filter(({ rank }) => rank).length;
  const skippedCount = Math.max(0, rankedCount - 2 * MAX_SEGMENTS_PER_END);
  const rows = ranking.toSpliced(MAX_SEGMENTS_PER_END, skippedCount).slice(0, 2 * MAX_SEGMENTS_PER_END);
  const renderVoteBars = createVoteBarsRenderer(rows.map(({ summary }) => summary));
  const renderRow = ({ segment, summary, rank }, index) => [
    skippedCount > 0 &&
      index === MAX_SEGMENTS_PER_END &&
      createElement("tr.skipped", createElement("td", { colspan: 4 }, `${formatNumber(skippedCount)} more in between`)),
    createElement(
      "tr",
      renderRowHeading(
        createElement("span.rank", rank && formatNumber(rank)),
        renderSegmentLink(route, segment, { feature: route.feature.name }),
      ),
      [renderVoteBars(summary), renderScoreMark(summary), renderPolarityTag(summary)].map((cell) =>
        createElement("td", cell),
      ),
    ),
  ];
  return renderPanel(
    rankedCount > 1 ? "Who does best and worst" : "How they compare",
    "The order allows for doubt, so it takes many reviews as well as a high or low score to reach either end. " +
      `With fewer than ${MIN_SAMPLE_SIZE} reviews there is no rank.`,
    renderTable(
      "scores.ranking",
      [SEGMENT_LABEL, renderVoteBarsHeading(), renderScoreHeading(), "Verdict"],
      rows.map(renderRow),
    ),
  );
}
