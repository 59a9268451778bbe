// The heat map of complaints by topic, with a row for each feature or segment.

const HEATMAP_PAGE_SIZE = 30;

/** Return the posting lists of specific complaints about the feature with `featureIndex`, or about any if 0. */
const listTopicComplaints = (group, featureIndex) =>
  group.topics.filter(({ feature, topic }) => feature === featureIndex && VALUES.topic[topic] !== "overall");

/** Return `[topic, count]` for each of `listTopicComplaints` that occurs in the route's scope, commonest first. */
const countTopicComplaints = ({ group, scope }, featureIndex) =>
  listTopicComplaints(group, featureIndex)
    .map(({ topic, reviews }) => [VALUES.topic[topic], countReviews(reviews, scope)[0]])
    .filter(([, count]) => count)
    .sort((left, right) => right[1] - left[1]);

/** A row has `name`, `render()`, `total` and `getCount(topic)`. */
function listFeatureRows(route) {
  return route.group.features
    .map((feature) => {
      const counts = new Map(countTopicComplaints(route, feature.feature));
      const render = () => renderFeatureLink(route, feature);
      return {
        name: feature.name,
        render,
        weight: sumNumbers([...counts.values()]),
        total: route.scope.count,
        getCount: (topic) => counts.get(topic) ?? 0,
      };
    })
    .filter(({ weight }) => weight)
    .sort((left, right) => right.weight - left.weight);
}

function listSegmentRows(route) {
  const scope = createAllSegmentsScope(route);
  const totals = countReviews(scope.reviews, scope, BY_SEGMENT);
  const counts = new Map(
    listTopicComplaints(route.group, 0).map(({ topic, reviews }) => [
      VALUES.topic[topic],
      countReviews(reviews, scope, BY_SEGMENT),
    ]),
  );
  return orderSegments(route.group.segments, totals).map((segment) => ({
    name: segment.name,
    render: () => [
      renderSegmentLink(route, segment, { view: "heatmap" }),
      " ",
      createElement("small", formatCount(totals[segment.index], "review")),
    ],
    total: totals[segment.index],
    getCount: (topic) => counts.get(topic)[segment.index],
  }));
}

function buildHeatmapView(route) {
  const title = ["Complaints by topic", route.segment && [": ", renderSegmentName(route.segment.name)]];
  const topics = countTopicComplaints(route, 0).map(([topic]) => topic);
  if (!topics.length) {
    return {
      title,
      lead: route.group.topics.length
        ? "No review in view complains of a topic."
        : "This analysis has no topics. The default method of the current release finds them.",
    };
  }
  const hasSegments = !route.segment && route.group.segments.length > 1;
  const isBySegment = hasSegments && route.parameters.get("rows") !== "features";
  const rows = isBySegment ? listSegmentRows(route) : listFeatureRows(route);
  const hasSmallSample = ({ total }) => isBySegment && total < MIN_SAMPLE_SIZE;
  const shares = rows
    .slice(0, HEATMAP_PAGE_SIZE)
    .filter((row) => !hasSmallSample(row))
    .flatMap((row) => topics.map((topic) => row.getCount(topic) / row.total));
  const maxShare = Math.max(...shares, 1e-9);
  const renderCell = (row, topic) => {
    const count = row.getCount(topic);
    const attributes = { title: `${topic}: ${formatNumber(count)} of ${formatCount(row.total, "review")}` };
    if (!count) return createElement("td.muted", attributes, "·");
    const text = isBySegment
      ? count < 0.005 * row.total
        ? "<1%"
        : `${Math.round((100 * count) / row.total)}%`
      : formatNumber(count);
    if (hasSmallSample(row)) return createElement("td.muted", attributes, `(${text})`);
    const intensity = Math.min(1, count / row.total / maxShare) ** 0.7;
    return createElement("td.heatmap-cell.complaint", { ...attributes, style: `--intensity: ${intensity}` }, text);
  };
  const renderRow = (row) =>
    createElement(
      "tr",
      renderRowHeading(row.render()),
      topics.map((topic) => renderCell(row, topic)),
    );
  const headings = [
    isBySegment ? SEGMENT_LABEL : "Feature",
    ...topics.map((topic) => createElement("span.name", topic)),
  ];
  const [table, nextPageButton] = renderPaginatedTable(
    "rows",
    "grid.heatmap",
    headings,
    rows,
    HEATMAP_PAGE_SIZE,
    renderRow,
  );
  const rowKey = isBySegment ? (METADATA.segment_column ?? "entity") : "feature";
  return {
    title,
    lead: "In what respect people complain. A darker cell has more complaints.",
    controls:
      hasSegments &&
      renderParameterMenu(
        "rows",
        "Rows",
        [
          ["entities", METADATA.segment_column ?? "Listings"],
          ["features", "Features"],
        ],
        isBySegment ? "entities" : "features",
      ),
    body: renderPanel(
      isBySegment ? "Share of reviews that complain" : "Reviews that complain",
      [
        "The commonest topics are on the left.",
        rows.some(hasSmallSample) && ` A share in brackets rests on fewer than ${MIN_SAMPLE_SIZE} reviews.`,
      ],
      renderScrollContainer("Complaints by topic", table),
      nextPageButton,
    ),
    getRecords: () =>
      rows.flatMap((row) =>
        topics.map((topic) => ({ [rowKey]: row.name, topic, complaints: row.getCount(topic), out_of: row.total })),
      ),
  };
}
