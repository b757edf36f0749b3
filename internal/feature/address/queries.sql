-- name: Address :one
SELECT name, phone, country, region, city, line1, line2, postal_code FROM addresses WHERE member_id = $1;

-- name: SaveAddress :exec
INSERT INTO addresses (member_id, name, phone, country, region, city, line1, line2, postal_code)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (member_id) DO UPDATE SET
    name = excluded.name, phone = excluded.phone, country = excluded.country, region = excluded.region,
    city = excluded.city, line1 = excluded.line1, line2 = excluded.line2, postal_code = excluded.postal_code;

-- name: DeleteAddress :exec
DELETE FROM addresses WHERE member_id = $1;
