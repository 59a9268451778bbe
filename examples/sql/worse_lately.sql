-- Find features whose polarity fell: compare the year up to the newest review with the two years before,
-- for each entity. A month is too small a sample: a typical hotel gets two reviews a month.
WITH settings AS (
    SELECT 365 AS recent_days, 730 AS earlier_days, 10 AS min_votes
),
newest AS (
    -- Ignore future dates, so that one mistyped date cannot shift the window.
    SELECT MAX(date) AS newest_date FROM reviews WHERE date <= CURRENT_DATE
),
votes AS (
    SELECT entity, feature, polarity, date > newest_date - recent_days AS is_recent
    FROM polarities JOIN reviews USING (entity, review_id) CROSS JOIN newest CROSS JOIN settings
    WHERE date > newest_date - (recent_days + earlier_days) AND date <= newest_date
),
periods AS (
    SELECT
        entity, feature, is_recent, COUNT(*) AS vote_count, AVG(polarity) AS mean,
        -- Variance of the mean. As in `summary`, four pseudo-counts at -1 and 1 inflate it for small samples.
        ((SUM(polarity * polarity) + 4) / (COUNT(*) + 4) - POWER(SUM(polarity) / (COUNT(*) + 4), 2))
            / (COUNT(*) + 4) AS mean_variance
    FROM votes
    GROUP BY entity, feature, is_recent
)
SELECT
    entity, feature,
    earlier.vote_count AS earlier_reviews, earlier.mean AS earlier_polarity,
    recent.vote_count AS recent_reviews, recent.mean AS recent_polarity,
    earlier.mean - recent.mean AS fall
FROM periods AS recent JOIN periods AS earlier USING (entity, feature) CROSS JOIN settings
WHERE recent.is_recent AND NOT earlier.is_recent
    AND recent.vote_count >= min_votes AND earlier.vote_count >= min_votes
    -- Three standard errors: among thousands of comparisons, many would exceed two by chance.
    AND earlier.mean - recent.mean > 3 * SQRT(earlier.mean_variance + recent.mean_variance)
ORDER BY fall DESC, entity, feature
