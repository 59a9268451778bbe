// The test of whether themes are commoner in some reviews than in others. It mirrors mining/themes/rising.py.

const FALSE_DISCOVERY_RATE = 0.05;
const MIN_SHARE_RATIO = 1.5;
const MIN_RECENT_REVIEWS = 3;
const RISING_WINDOW_SHARES = [0.2, 0.05, 0.01];

const LOG_FACTORIALS = new Float64Array(REVIEW_COUNT + 1);
for (let number = 2; number <= REVIEW_COUNT; number++)
  LOG_FACTORIALS[number] = LOG_FACTORIALS[number - 1] + Math.log(number);

/** Return the probability of at least `successCount` successes. `probability` is strictly between 0 and 1. */
function computeBinomialTail(successCount, trialCount, probability) {
  if (!successCount) return 1;
  const [logSuccess, logFailure] = [Math.log(probability), Math.log1p(-probability)];
  let tail = 0;
  for (let count = successCount; count <= trialCount; count++) {
    const logCombinations = LOG_FACTORIALS[trialCount] - LOG_FACTORIALS[count] - LOG_FACTORIALS[trialCount - count];
    const term = Math.exp(logCombinations + count * logSuccess + (trialCount - count) * logFailure);
    tail += term;
    if (count > trialCount * probability && term <= tail * Number.EPSILON) break;
  }
  return tail;
}

/**
 * Test each theme, with the Bonferroni correction over windows and Benjamini-Hochberg over themes.
 * `totals` has `[earlier, recent]` review counts for each window, and `counts` has the same for each theme.
 * Return each theme's strongest window, or null if there is no window.
 */
function compareShares(counts, totals) {
  if (!totals.length) return counts.map(() => null);
  const testWindow = ([earlier, recent], window) => {
    const [earlierTotal, recentTotal] = totals[window];
    const tail = computeBinomialTail(recent, recent + earlier, recentTotal / (recentTotal + earlierTotal));
    const shares = { recentShare: recent / recentTotal, earlierShare: earlier / earlierTotal };
    return { window, recent, earlier, ...shares, pValue: tail * totals.length };
  };
  const tests = counts.map((windows) => windows.map(testWindow).sort((left, right) => left.pValue - right.pValue)[0]);
  const hasEnoughReviews = totals.some((counts) => Math.min(...counts) >= MIN_SAMPLE_SIZE);
  let qValue = 1;
  tests
    .toSorted((left, right) => right.pValue - left.pValue)
    .forEach((test, index) => {
      test.qValue = qValue = Math.min(qValue, (test.pValue * tests.length) / (tests.length - index));
      const isLarge = test.recent >= MIN_RECENT_REVIEWS && test.recentShare >= MIN_SHARE_RATIO * test.earlierShare;
      test.isRising = isLarge && qValue <= FALSE_DISCOVERY_RATE;
      test.isTested = test.isRising || hasEnoughReviews;
    });
  return tests;
}

/** Test whether each of `themes` is commoner in the recent reviews of `scope`, which start on the day `since`. */
function testRising(themes, scope) {
  const windows = partitionByWindow(scope, RISING_WINDOW_SHARES);
  const countByWindow = ({ reviews }) => {
    const counts = countReviews(reviews, scope, windows);
    return windows.starts.map((_, index) => splitAtWindow(counts, index).map(sumNumbers));
  };
  const tests = compareShares(themes.map(countByWindow), countByWindow(scope));
  return tests.map((test) => test && { ...test, since: windows.starts[test.window] });
}
