-- An id tells its time, so each of these reads only the recent end of its table.
-- name: Activity :many
SELECT CAST('members' AS TEXT) AS what, CAST(m.created_at / 86400000 AS BIGINT) AS day, count(*) AS n FROM members m
WHERE m.id >= @first GROUP BY 2
UNION ALL
SELECT 'posts', p.published_at / 86400000, count(*) FROM posts p
WHERE p.published_at >= @since AND p.state = 'published' AND p.visibility IN ('public', 'paid') GROUP BY 2
UNION ALL
SELECT 'comments', c.created_at / 86400000, count(*) FROM comments c
WHERE c.id >= @first AND c.created_at >= @since GROUP BY 2
UNION ALL
SELECT 'orders', o.created_at / 86400000, count(*) FROM orders o WHERE o.id >= @first GROUP BY 2
UNION ALL
SELECT 'reports', r.created_at / 86400000, count(*) FROM reports r WHERE r.id >= @first GROUP BY 2;

-- name: Waiting :one
SELECT (SELECT count(*) FROM reports WHERE outcome = '') AS reports,
       (SELECT count(*) FROM members WHERE NOT approved AND activated) AS applicants;
