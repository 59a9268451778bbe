// The overview of a group or of one segment: what to fix, what people ask for, and what is getting worse.

const MAX_ANSWER_ITEMS = 5;

function buildOverviewView(route) {
  const { scope, segment, group } = route;
  const otherSegments = group.segments.filter((candidate) => candidate !== segment);
  const scores = getFeatureScores(scope, group);
  const peers = findPeers(route);
  const comparisons = scores.map((score) => ({ ...score, peerSummary: peers?.summarise(score.feature) }));
  return {
    title: segment ? renderSegmentName(segment.name) : formatGroupTitle(route),
    lead: renderSubtitle(
      scope,
      !segment && group.segments.length > 1 && !route.filters.isActive && formatSegmentCount(group.segments.length),
    ),
    controls:
      segment &&
      otherSegments.length > 0 &&
      renderSearchBox("Compare with a rival", otherSegments, (rival) => buildHash(route, { rival })),
    body: [
      createElement(
        "div.answers",
        renderAnswer(route, "fix"),
        renderAnswer(route, "requests"),
        renderAnswer(route, "worse"),
      ),
      createElement("div.cards", renderVerdictCard(route, scores), renderPolarityCards(route, comparisons)),
      selectThemes(route, "praise").length > 0 && renderAnswer(route, "praise", 3),
      scores.length > 0 && renderFeaturePanel(route, comparisons, peers),
      !segment && renderExclusionPanel(),
    ],
    getRecords: () => [...getThemeFigures(scope, group).map(toThemeRecord), ...scores.map(toFeatureRecord)],
  };
}

/** Render the first items of the list that `view` has in full. */
function renderAnswer(route, view, maxItems = MAX_ANSWER_ITEMS) {
  const { title, className, rows, extra, emptyText, getDetail } = THEME_LISTS[view](route, maxItems);
  const href = buildHash(route, { view });
  const items = rows.slice(0, maxItems).map((row) => renderThemeItem(route, row, getDetail?.(row)));
  return createElement(
    `section.card.answer.${className}`,
    { id: view },
    createElement("h2", createElement("a", { href }, title)),
    items.length > 0 ? createElement("ol.themes", items) : !extra && createElement("p.note", emptyText),
    extra,
    rows.length > maxItems && createElement("a.see-all", { href }, `See all ${formatNumber(rows.length)}`),
  );
}

/** Render what says nothing specific: bare verdicts, and the features that name the entity as a whole. */
function renderVerdictCard(route, scores) {
  const { scope, group } = route;
  const renderVerdict = (list) => {
    const [count] = countReviews(list.reviews, scope);
    const label = list.is_complaint ? "Bad on the whole" : "Good on the whole";
    return renderCardItem(label, formatCount(count, "review"), `${formatPercent(count, scope.count)} of all`);
  };
  const verdicts = group.topics.filter(({ feature, topic }) => !feature && VALUES.topic[topic] === "overall");
  const entityItems = scores
    .filter(({ feature }) => feature.names_entity)
    .map(({ feature, summary }) =>
      renderCardItem(
        renderFeatureLink(route, feature),
        formatSigned(summary.polarity),
        `${formatNumber(summary.praises)} praise it, ${formatNumber(summary.complaints)} complain`,
      ),
    );
  return renderListCard("neutral", "Overall verdicts", [...verdicts.map(renderVerdict), ...entityItems.slice(0, 2)]);
}

function renderExclusionPanel() {
  const renderSection = ([heading, exclusions]) => [
    createElement("h3", heading),
    createElement(
      "dl.exclusions",
      exclusions.map(([count, description]) => [
        createElement("dt", formatNumber(count)),
        createElement("dd", description),
      ]),
    ),
  ];
  return renderPanel(
    GROUPS.length > 1 ? "What was left out, across all groups" : "What was left out",
    METADATA.exclusions.length
      ? "These counts are for the whole file, whatever the filters."
      : "Nothing: every review counts.",
    METADATA.exclusions.map(renderSection),
  );
}
