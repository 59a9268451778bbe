-- Quote every non-neutral opinion behind one row of `summary`, ordered by review authority.
WITH settings AS (
    SELECT 'Harbour Lantern Inn' AS selected_entity, 'room' AS selected_feature, 40 AS margin
),
opinions AS (
    SELECT
        entity, review_id, polarity, opinion_start,
        -- Offsets are zero-based, and null for an implicit feature.
        GREATEST(LEAST(COALESCE(feature_start, opinion_start), opinion_start) - margin, 0) AS quote_start,
        GREATEST(COALESCE(feature_end, opinion_end), opinion_end) + margin AS quote_end
    FROM triplets CROSS JOIN settings
    WHERE entity = selected_entity AND selected_feature IN (salient_feature, term_feature) AND polarity <> 0
)
SELECT review_id, date, polarity, SUBSTR(text, quote_start + 1, quote_end - quote_start) AS quote
FROM opinions JOIN reviews USING (entity, review_id) LEFT JOIN authorities USING (entity, review_id)
ORDER BY COALESCE(authority, 0) DESC, review_id, opinion_start
