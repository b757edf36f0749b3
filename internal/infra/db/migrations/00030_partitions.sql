-- +goose Up

-- Lifetime totals. They are kept apart from the days and months, which an operator may archive.
CREATE TABLE link_totals (
    link_id  BIGINT PRIMARY KEY,
    clicks   BIGINT NOT NULL,
    bots     BIGINT NOT NULL,
    visitors BIGINT NOT NULL
);
INSERT INTO link_totals (link_id, clicks, bots, visitors)
SELECT link_id, sum(clicks), sum(bots), sum(visitors) FROM link_stats GROUP BY link_id;

CREATE TABLE post_totals (
    post_id BIGINT PRIMARY KEY REFERENCES posts (id),
    views   BIGINT NOT NULL,
    bots    BIGINT NOT NULL
);
INSERT INTO post_totals (post_id, views, bots)
SELECT post_id, sum(views), sum(bots) FROM post_views GROUP BY post_id;

-- The rest is for PostgreSQL only.

-- A unique key of a partitioned table must include what it is partitioned by. So the keys of links live here.
CREATE TABLE link_keys (
    id       BIGINT PRIMARY KEY,
    code     TEXT   COLLATE "C" NOT NULL UNIQUE,
    owner_id BIGINT NOT NULL REFERENCES members (id),
    digest   BYTEA
);
CREATE UNIQUE INDEX link_keys_by_digest ON link_keys (owner_id, digest) WHERE digest IS NOT NULL;

-- +goose StatementBegin
-- A new link whose id, code or digest is taken is skipped, as with ON CONFLICT DO NOTHING. One that has its keys
-- already is let through, so that rows can be moved between parts.
CREATE FUNCTION keep_link_keys() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE TG_OP
    WHEN 'INSERT' THEN
        INSERT INTO link_keys VALUES (NEW.id, NEW.code, NEW.owner_id, NEW.digest) ON CONFLICT DO NOTHING;
        IF NOT FOUND AND NOT EXISTS (SELECT FROM link_keys WHERE id = NEW.id AND code = NEW.code) THEN
            RETURN NULL;
        END IF;
    WHEN 'UPDATE' THEN
        UPDATE link_keys SET id = NEW.id, code = NEW.code, owner_id = NEW.owner_id, digest = NEW.digest
        WHERE id = OLD.id;
    WHEN 'DELETE' THEN
        DELETE FROM link_keys WHERE id = OLD.id AND code = OLD.code;
    WHEN 'TRUNCATE' THEN
        DELETE FROM link_keys;
    END CASE;
    RETURN NEW;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
-- Gives a table a part for this quarter, for the next, and for each that has rows waiting in its default part. A table
-- without rows gets none yet. A quarter that was detached still has its name, and is left alone.
CREATE FUNCTION add_quarters(parent TEXT, today DATE DEFAULT current_date) RETURNS VOID LANGUAGE plpgsql AS $$
DECLARE
    epoch CONSTANT DATE := '1970-01-01';
    rest  CONSTANT TEXT := parent || '_rest';
    day_column TEXT;
    has_rows   BOOLEAN;
    days       DATE[];
    quarter    DATE;
    part       TEXT;
    first_day  INTEGER;
    end_day    INTEGER;
BEGIN
    EXECUTE format('SELECT EXISTS (SELECT FROM %I)', parent) INTO has_rows;
    IF NOT has_rows THEN
        RETURN;
    END IF;
    SELECT attname INTO day_column FROM pg_partitioned_table
    JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0] WHERE partrelid = parent::regclass;
    EXECUTE format('SELECT array_agg($1 + d::integer) FROM (SELECT DISTINCT %I AS d FROM %I) waiting', day_column, rest)
    INTO days USING epoch;
    days := days || today || (today + INTERVAL '3 months')::date;

    FOR quarter IN SELECT DISTINCT date_trunc('quarter', d::timestamp) FROM unnest(days) d ORDER BY 1 LOOP
        part := parent || to_char(quarter, '_YYYY"q"Q');
        CONTINUE WHEN to_regclass(part) IS NOT NULL;
        -- Without this lock, a row on its way to the default part would be refused there.
        EXECUTE format('LOCK TABLE ONLY %I', parent);
        first_day := quarter - epoch;
        end_day := (quarter + INTERVAL '3 months')::date - epoch;
        EXECUTE format('CREATE TABLE %I (LIKE %I)', part, parent);
        EXECUTE format('WITH moved AS (DELETE FROM %1$I WHERE %2$I >= $1 AND %2$I < $2 RETURNING *)
            INSERT INTO %3$I SELECT * FROM moved', rest, day_column, part) USING first_day, end_day;
        EXECUTE format('ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%s) TO (%s)',
            parent, part, first_day, end_day);
    END LOOP;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
-- In a block, so that sqlc goes on seeing the tables that SQLite has.
DO $$
DECLARE
    parent     TEXT;
    day_column TEXT;
BEGIN
    ALTER TABLE links RENAME TO old_links;
    CREATE TABLE links (LIKE old_links INCLUDING DEFAULTS) PARTITION BY HASH (code);
    -- Each part has the primary key, since a table that has one itself cannot have a part on another server.
    FOR part IN 0..3 LOOP
        EXECUTE format('CREATE TABLE links_%1$s PARTITION OF links (PRIMARY KEY (code))
            FOR VALUES WITH (MODULUS 4, REMAINDER %1$s)', part);
    END LOOP;
    INSERT INTO links SELECT * FROM old_links;
    INSERT INTO link_keys SELECT id, code, owner_id, digest FROM old_links;
    DROP TABLE old_links;
    CREATE INDEX links_by_id ON links (id);
    CREATE INDEX links_by_digest ON links (owner_id, digest) WHERE digest IS NOT NULL;
    CREATE INDEX links_by_owner ON links (owner_id, created_at, id) WHERE state <> 'deleted';
    CREATE INDEX links_by_subject ON links (subject_id) WHERE subject_id <> 0;
    CREATE TRIGGER keys_of_new BEFORE INSERT ON links FOR EACH ROW EXECUTE FUNCTION keep_link_keys();
    CREATE TRIGGER keys_of_changed AFTER UPDATE ON links FOR EACH ROW
        WHEN ((OLD.id, OLD.code, OLD.owner_id, OLD.digest)
            IS DISTINCT FROM (NEW.id, NEW.code, NEW.owner_id, NEW.digest))
        EXECUTE FUNCTION keep_link_keys();
    CREATE TRIGGER keys_of_deleted AFTER DELETE ON links FOR EACH ROW EXECUTE FUNCTION keep_link_keys();
    CREATE TRIGGER keys_of_all AFTER TRUNCATE ON links EXECUTE FUNCTION keep_link_keys();

    -- A detached quarter would keep these foreign keys, and hold on to its posts. post_totals has one in their place.
    ALTER TABLE post_views DROP CONSTRAINT post_views_post_id_fkey;
    ALTER TABLE post_referrers DROP CONSTRAINT post_referrers_post_id_fkey;

    -- Each table becomes the default part of its successor, which takes the rows of any quarter that has no part.
    FOR parent, day_column IN VALUES ('link_stats', 'day'), ('post_views', 'day'), ('post_referrers', 'month') LOOP
        EXECUTE format('ALTER TABLE %1$s RENAME TO %1$s_rest;
            ALTER INDEX %1$s_pkey RENAME TO %1$s_rest_pkey;
            CREATE TABLE %1$s (LIKE %1$s_rest INCLUDING ALL) PARTITION BY RANGE (%2$s);
            ALTER TABLE %1$s ATTACH PARTITION %1$s_rest DEFAULT', parent, day_column);
        PERFORM add_quarters(parent);
    END LOOP;
    IF EXISTS (SELECT FROM link_keys) OR EXISTS (SELECT FROM post_totals) THEN
        ANALYZE links, link_keys, link_stats, link_totals, post_views, post_referrers, post_totals;
    END IF;
END $$;
-- +goose StatementEnd
