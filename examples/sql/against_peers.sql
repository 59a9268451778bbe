-- Compare an entity with its peers on each feature. Every peer with at least min_votes has equal weight.
-- For a result made with --group, add to the join: AND peer."group" = own."group"
WITH settings AS (
    SELECT 'Harbour Lantern Inn' AS selected_entity, 10 AS min_votes, 3 AS min_peers
)
SELECT
    own.feature, own.reviews, own.polarity,
    COUNT(*) AS peers, AVG(peer.polarity) AS peers_polarity,
    CASE
        WHEN own.polarity_low > AVG(peer.polarity) THEN 'better'
        WHEN own.polarity_high < AVG(peer.polarity) THEN 'worse'
        ELSE 'unclear'
    END AS verdict
FROM summary AS own
JOIN summary AS peer ON peer.feature = own.feature AND peer.entity <> own.entity
CROSS JOIN settings
WHERE own.entity = selected_entity AND own.reviews >= min_votes AND peer.reviews >= min_votes
GROUP BY own.feature, own.reviews, own.polarity, own.polarity_low, own.polarity_high, min_peers
HAVING COUNT(*) >= min_peers
ORDER BY own.polarity - AVG(peer.polarity), own.feature
