-- name: Relations :many
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r
WHERE r.member_id = @viewer AND r.other_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j)
UNION ALL
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r
WHERE r.other_id = @viewer AND r.member_id IN (SELECT CAST(j.key AS BIGINT) FROM json_each(@ids) j);

-- name: Relation :many
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r WHERE r.member_id = @viewer AND r.other_id = @other
UNION ALL
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r WHERE r.member_id = @other AND r.other_id = @viewer;

-- A follow waits for approval once the other has published something for followers.
-- name: Insert :exec
INSERT INTO relations (member_id, other_id, kind, created_at, approved)
VALUES (@member_id, @other_id, @kind, @created_at, CAST(@kind AS TEXT) <> 'follow' OR NOT EXISTS (
    SELECT 1 FROM posts p
    WHERE p.author_id = @other_id AND (p.visibility = 'followers' OR p.chosen_visibility = 'followers')
      AND p.state IN ('published', 'waiting')));

-- name: Approve :exec
UPDATE relations SET approved = TRUE WHERE member_id = $1 AND other_id = $2;

-- name: Unapproved :many
SELECT created_at AS rank, member_id AS id FROM relations
WHERE other_id = @member_id AND NOT approved AND (created_at, member_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, member_id DESC LIMIT CAST(@n AS BIGINT);

-- name: Delete :execrows
DELETE FROM relations WHERE member_id = $1 AND other_id = $2 AND kind = $3;

-- name: Outgoing :many
SELECT created_at AS rank, other_id AS id FROM relations
WHERE member_id = @member_id AND kind = @kind AND (created_at, other_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, other_id DESC LIMIT CAST(@n AS BIGINT);

-- name: Followers :many
SELECT created_at AS rank, member_id AS id FROM relations
WHERE other_id = @member_id AND kind = 'follow'
  AND (created_at, member_id) < (CAST(@rank AS BIGINT), CAST(@id AS BIGINT))
ORDER BY created_at DESC, member_id DESC LIMIT CAST(@n AS BIGINT);

-- name: WrongFollowerCounts :many
SELECT id, stored, actual FROM (
    SELECT m.id, m.follower_count AS stored,
           (SELECT count(*) FROM relations r WHERE r.other_id = m.id AND r.kind = 'follow') AS actual
    FROM members m
) c WHERE stored <> actual;

-- name: WrongFollowingCounts :many
SELECT id, stored, actual FROM (
    SELECT m.id, m.following_count AS stored,
           (SELECT count(*) FROM relations r WHERE r.member_id = m.id AND r.kind = 'follow') AS actual
    FROM members m
) c WHERE stored <> actual;

-- name: Contacts :many
SELECT r.other_id FROM relations r
LEFT JOIN relations back ON back.member_id = r.other_id AND back.other_id = r.member_id AND back.kind = 'follow'
WHERE r.member_id = @member_id AND r.kind = 'follow'
ORDER BY back.member_id IS NULL, r.created_at DESC, r.other_id DESC LIMIT CAST(@n AS BIGINT);

-- name: RelationsToErase :many
SELECT x.member_id, x.other_id, x.kind FROM (
    SELECT r.member_id, r.other_id, r.kind FROM relations r WHERE r.member_id = $1
    UNION ALL SELECT r.member_id, r.other_id, r.kind FROM relations r WHERE r.other_id = $1
) x LIMIT 50;

-- name: AllRelations :many
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r WHERE r.member_id = @viewer
UNION ALL
SELECT r.member_id, r.other_id, r.kind, r.approved FROM relations r WHERE r.other_id = @viewer
LIMIT CAST(@n AS BIGINT);

-- name: ExportRelations :many
SELECT r.other_id AS after_id, m.username, r.kind, r.created_at FROM relations r JOIN members m ON m.id = r.other_id
WHERE r.member_id = @member_id AND r.other_id > @after ORDER BY r.other_id LIMIT 1000;
