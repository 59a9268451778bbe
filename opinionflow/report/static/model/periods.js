// Partitions of a scope by time: into calendar periods for trends, and into recent windows for tests.

const MAX_TREND_POINTS = 62;
const MIN_TREND_POINTS = 3;
const MIN_REVIEWS_PER_PERIOD = 20; // on average
const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const formatMonth = (date) => `${MONTH_NAMES[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
const formatDay = (day) => `${toDate(day).getUTCDate()} ${formatMonth(toDate(day))}`;

function floorToMonths(day, monthCount) {
  const date = toDate(day);
  return date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % monthCount), 1) / MILLISECONDS_PER_DAY;
}

/** From shortest to longest. `floor` returns the first day of a day's period, which `format` takes. */
const PERIODS = [
  { name: "day", floor: (day) => day, format: formatDay },
  // Weeks start on Monday, and day 0 was a Thursday.
  { name: "week", floor: (day) => Math.floor((day + 3) / 7) * 7 - 3, format: formatDay },
  { name: "month", floor: (day) => floorToMonths(day, 1), format: (day) => formatMonth(toDate(day)) },
  {
    name: "quarter",
    floor: (day) => floorToMonths(day, 3),
    format: (day) => `Q${toDate(day).getUTCMonth() / 3 + 1} ${toDate(day).getUTCFullYear()}`,
  },
  { name: "year", floor: (day) => floorToMonths(day, 12), format: (day) => `${toDate(day).getUTCFullYear()}` },
];

const listPeriodStarts = cachePerScope((scope) =>
  PERIODS.map((period) => [...new Set(getActiveDays(scope).map(({ day }) => period.floor(day)))]),
);

/** Return the shortest period that gives at most `maxPoints`, unless it gives too few to show a trend. */
function choosePeriod(scope, maxPoints, minReviews = MIN_REVIEWS_PER_PERIOD) {
  const pointCounts = listPeriodStarts(scope).map((starts) => starts.length);
  const limit = Math.min(maxPoints, MAX_TREND_POINTS, scope.count / minReviews);
  const index = pointCounts.findIndex((count) => count <= limit);
  const longestIndex = pointCounts.findLastIndex((count) => count >= MIN_TREND_POINTS);
  return PERIODS[Math.max(0, Math.min(index < 0 ? Infinity : index, longestIndex))];
}

/** Partition `scope` by `period`. Each of `points` has its `bucket`, `start`, `label` and `total` reviews. */
function partitionByPeriod(scope, period) {
  const starts = listPeriodStarts(scope)[PERIODS.indexOf(period)];
  const bucketsByStart = new Map(starts.map((start, index) => [start, index + 1]));
  const partition = partitionByDay((day) => bucketsByStart.get(period.floor(day)) ?? 0, starts.length + 1);
  const totals = countReviews(scope.reviews, scope, partition);
  const points = starts.map((start, index) => ({
    bucket: index + 1,
    start,
    label: period.format(start),
    total: totals[index + 1],
  }));
  return { ...partition, period, points };
}

/**
 * Partition `scope` at the starts of its recent windows, as `find_window_starts` in mining/themes/rising.py.
 * Bucket 1 precedes all windows, and window `index` consists of the buckets from `index + 2`.
 */
function partitionByWindow(scope, windowShares) {
  const days = getActiveDays(scope);
  const datedCount = sumNumbers(days.map(({ count }) => count));
  const findStart = (share) => {
    let latestCount = 0;
    return days[
      Math.max(
        1,
        days.findLastIndex(({ count }) => (latestCount += count) >= share * datedCount),
      )
    ].day;
  };
  const starts = days.length < 2 ? [] : [...new Set(windowShares.map(findStart))].sort((left, right) => left - right);
  return { ...partitionByDay((day) => 1 + starts.filter((start) => start <= day).length, starts.length + 2), starts };
}

/** Return `[earlier, recent]`: the items of `bucketValues` before the window `index`, and those in it. */
const splitAtWindow = (bucketValues, index) => [bucketValues.slice(1, index + 2), bucketValues.slice(index + 2)];

const sumNumbers = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
