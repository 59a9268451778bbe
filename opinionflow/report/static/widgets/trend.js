// Charts of a figure over time. A point has `start`, `label`, `value`, `hasSmallSample`, `tooltip`, and maybe `low` and `high`.

const TREND_COLORS = {
  score: "#1a63a8",
  praise: "#1a63a8",
  complaint: "#b9520e",
  request: "#6a4aa8",
  reference: "#5d6672",
};
const MAX_SELECTABLE_POINTS = 400;

/** Remove the leading and trailing small-sample points, because outlier dates would stretch the time axis. */
function trimSmallSamples(points) {
  if (points.filter((point) => !point.hasSmallSample).length < MIN_TREND_POINTS) return points;
  const last = points.findLastIndex((point) => !point.hasSmallSample);
  // The next period stays, because the latest one is usually incomplete, but is where a change shows.
  const getStep = (index) => points[index + 1]?.start - points[index].start;
  const isNextAdjacent = getStep(last) < 1.5 * getStep(last - 1);
  return points.slice(
    points.findIndex((point) => !point.hasSmallSample),
    last + 1 + isNextAdjacent,
  );
}

function plotTrend({ points, referencePoints = [], colorName, formatValue }, width) {
  const [color, channels] = [TREND_COLORS[colorName], { x: "start", y: "value" }];
  const domain = [points[0].start, points.at(-1).start];
  const minTickDistance = ((domain[1] - domain[0]) * 100) / (width - 80);
  const tickLabels = new Map();
  let lastTick = -Infinity;
  for (const { start, label } of points)
    if (start - lastTick >= minTickDistance) tickLabels.set((lastTick = start), label);
  return Plot.plot({
    width,
    height: 250,
    marginLeft: 46,
    style: { fontSize: "12px", fontFamily: "inherit" },
    x: { inset: 20, domain, ticks: [...tickLabels.keys()], tickFormat: (start) => tickLabels.get(start), label: null },
    y: { grid: true, nice: true, ticks: 5, tickFormat: formatValue, tickSize: 0, label: null },
    marks: [
      Plot.ruleY([0], { stroke: TREND_COLORS.reference }),
      Plot.areaY(points, { x: "start", y1: "low", y2: "high", fill: color, fillOpacity: 0.13 }),
      Plot.line(referencePoints, {
        ...channels,
        stroke: TREND_COLORS.reference,
        strokeWidth: 2,
        strokeDasharray: "5 4",
        clip: true,
      }),
      Plot.line(points, { ...channels, stroke: color, strokeWidth: 2 }),
      Plot.dot(points, {
        ...channels,
        r: points.length > MAX_TREND_POINTS ? 1.5 : 3,
        stroke: color,
        fill: (point) => (point.hasSmallSample ? "white" : color),
      }),
      Plot.tip(points, Plot.pointerX({ ...channels, title: "tooltip" })),
    ],
  });
}

function renderTrendChart(description, options) {
  const chart = createElement("div.chart", { role: "img", "aria-label": `${description}. Its figures follow.` });
  let renderedWidth = 0;
  new ResizeObserver(() => {
    if (chart.clientWidth && chart.clientWidth !== renderedWidth) {
      renderedWidth = chart.clientWidth;
      chart.replaceChildren(plotTrend({ ...options, points: trimSmallSamples(options.points) }, renderedWidth));
    }
  }).observe(chart);
  return chart;
}

/** Partition the route's scope by the period in its link or, by default, into at most `maxPoints` periods. */
function partitionTrend(route, maxPoints) {
  const period = PERIODS.find(({ name }) => name === route.parameters.get("period"));
  return partitionByPeriod(route.scope, period ?? choosePeriod(route.scope, maxPoints));
}

/**
 * Render a trend with its menu of periods and its table, or explain why it has no chart.
 * `options` is that of `plotTrend`, with a `conclusion`, the chart's `legend`, and the table's `headings` and `getCells(point)`.
 */
function renderTrendPanel(route, subject, period, options) {
  const { points, conclusion, legend, headings, getCells } = options;
  if (!getActiveDays(route.scope).length) return renderPanel("No trend", "These reviews have no dates.");
  const title = `${subject} by ${period.name}`;
  const periodNames = PERIODS.filter((candidate, index) => {
    const pointCount = listPeriodStarts(route.scope)[index].length;
    return candidate === period || (pointCount > 1 && pointCount <= MAX_SELECTABLE_POINTS);
  }).map(({ name }) => [name]);
  const renderRow = (point) =>
    createElement(
      "tr",
      renderRowHeading(point.label),
      getCells(point).map((text) => createElement("td", text)),
    );
  const explanation = points.length
    ? `There is no trend to draw, as all the dated reviews are from one ${period.name}: ${points[0].label}.`
    : "There is no trend to draw, as none of these reviews has a date.";
  return renderPanel(
    title,
    [conclusion, conclusion && " ", points.length > 1 ? legend : explanation],
    periodNames.length > 1 && renderParameterMenu("period", "Show by", periodNames, period.name),
    points.length > 1 && renderTrendChart(title, options),
    points.length > 0 &&
      renderDetails(
        "trend",
        "Show the figures",
        createElement(
          "div.scroll-container",
          renderTable(
            "numeric.trend",
            [period.name === "week" ? "Week from" : "Period", ...headings],
            points.map(renderRow),
          ),
        ),
      ),
  );
}
