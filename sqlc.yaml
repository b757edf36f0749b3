# Queries are checked by the PostgreSQL engine, and run unchanged on SQLite.
version: "2"

overrides:
  go:
    rename:
      ids: IDs
      html: HTML
      url: URL
      return_url: ReturnURL
      old_url: OldURL
      payment_qr_id: PaymentQRID
      medium: Media
      drop_wafe: DropWave
    overrides:
      - { column: "*.id", go_type: plaza/internal/core/id.ID }
      - { column: "keys.key_id", go_type: string }
      - { column: "*.*_id", go_type: plaza/internal/core/id.ID }
      - { column: "members.role", go_type: plaza/internal/core/access.Role }
      - { column: "posts.state", go_type: plaza/internal/core/access.State }
      - { column: "posts.visibility", go_type: plaza/internal/core/access.Visibility }
      - { column: "*.moderation", go_type: plaza/internal/core/access.Moderation }
      - { column: "posts.chosen_visibility", go_type: plaza/internal/core/access.Visibility }
      - { db_type: json, go_type: plaza/internal/infra/db.IDs }

sql:
  - &package
    engine: postgresql
    schema: internal/infra/db/migrations
    queries: internal/infra/keyring/queries.sql
    gen:
      go: &go
        package: store
        out: internal/infra/keyring/internal/store
        omit_unused_structs: true
        omit_sqlc_version: true
  - <<: *package
    queries: internal/infra/outbox/queries.sql
    gen: { go: { <<: *go, out: internal/infra/outbox/internal/store } }
  - <<: *package
    queries:
      - internal/feature/account/queries.sql
      - internal/feature/account/rescue.sql
      - internal/feature/account/apikey.sql
    gen: { go: { <<: *go, out: internal/feature/account/internal/store } }
  - <<: *package
    queries: internal/feature/social/queries.sql
    gen: { go: { <<: *go, out: internal/feature/social/internal/store } }
  - <<: *package
    queries:
      - internal/feature/post/queries.sql
      - internal/feature/post/revisions.sql
      - internal/feature/post/series.sql
      - internal/feature/post/topics.sql
    gen: { go: { <<: *go, out: internal/feature/post/internal/store } }
  - <<: *package
    queries: internal/feature/reaction/queries.sql
    gen: { go: { <<: *go, out: internal/feature/reaction/internal/store } }
  - <<: *package
    queries: internal/feature/comment/queries.sql
    gen: { go: { <<: *go, out: internal/feature/comment/internal/store } }
  - <<: *package
    queries: internal/feature/webhook/queries.sql
    gen: { go: { <<: *go, out: internal/feature/webhook/internal/store } }
  - <<: *package
    queries: internal/feature/forum/queries.sql
    gen: { go: { <<: *go, out: internal/feature/forum/internal/store } }
  - <<: *package
    queries: internal/feature/digest/queries.sql
    gen: { go: { <<: *go, out: internal/feature/digest/internal/store } }
  - <<: *package
    queries: internal/feature/feed/queries.sql
    gen: { go: { <<: *go, out: internal/feature/feed/internal/store } }
  - <<: *package
    queries: internal/feature/search/queries.sql
    gen: { go: { <<: *go, out: internal/feature/search/internal/store } }
  - <<: *package
    queries: internal/feature/message/queries.sql
    gen: { go: { <<: *go, out: internal/feature/message/internal/store } }
  - <<: *package
    queries: internal/feature/notify/queries.sql
    gen: { go: { <<: *go, out: internal/feature/notify/internal/store } }
  - <<: *package
    queries: internal/feature/media/queries.sql
    gen: { go: { <<: *go, out: internal/feature/media/internal/store } }
  - <<: *package
    queries: internal/feature/billing/queries.sql
    gen: { go: { <<: *go, out: internal/feature/billing/internal/store } }
  - <<: *package
    queries: internal/feature/subscription/queries.sql
    gen: { go: { <<: *go, out: internal/feature/subscription/internal/store } }
  - <<: *package
    queries:
      - internal/feature/drop/queries.sql
      - internal/feature/drop/stock.sql
      - internal/feature/drop/orders.sql
      - internal/feature/drop/waiting.sql
      - internal/feature/drop/members.sql
      - internal/feature/drop/desk/desk.sql
    gen: { go: { <<: *go, out: internal/feature/drop/internal/store } }
  - <<: *package
    queries: internal/feature/link/queries.sql
    gen: { go: { <<: *go, out: internal/feature/link/internal/store } }
  - <<: *package
    queries: [internal/feature/newsletter/subscribers.sql, internal/feature/newsletter/mailings.sql]
    gen: { go: { <<: *go, out: internal/feature/newsletter/internal/store } }
  - <<: *package
    queries: internal/infra/mail/queries.sql
    gen: { go: { <<: *go, out: internal/infra/mail/internal/store } }
  - <<: *package
    queries: internal/infra/repeat/queries.sql
    gen: { go: { <<: *go, out: internal/infra/repeat/internal/store } }
  - <<: *package
    queries: internal/infra/captcha/queries.sql
    gen: { go: { <<: *go, out: internal/infra/captcha/internal/store } }
  - <<: *package
    queries: internal/feature/policy/queries.sql
    gen: { go: { <<: *go, out: internal/feature/policy/internal/store } }
  - <<: *package
    queries: internal/feature/filter/queries.sql
    gen: { go: { <<: *go, out: internal/feature/filter/internal/store } }
  - <<: *package
    queries: internal/feature/address/queries.sql
    gen: { go: { <<: *go, out: internal/feature/address/internal/store } }
  - <<: *package
    queries: internal/feature/tier/queries.sql
    gen: { go: { <<: *go, out: internal/feature/tier/internal/store } }
  - <<: *package
    queries: internal/feature/moderation/queries.sql
    gen: { go: { <<: *go, out: internal/feature/moderation/internal/store } }
  - <<: *package
    queries: internal/feature/admin/queries.sql
    gen: { go: { <<: *go, out: internal/feature/admin/internal/store } }
  - <<: *package
    queries: internal/feature/profile/queries.sql
    gen: { go: { <<: *go, out: internal/feature/profile/internal/store } }
  - <<: *package
    queries: internal/feature/readership/queries.sql
    gen: { go: { <<: *go, out: internal/feature/readership/internal/store } }
  - <<: *package
    queries: internal/feature/upkeep/queries.sql
    gen: { go: { <<: *go, out: internal/feature/upkeep/internal/store } }
  - <<: *package
    queries: internal/feature/redirect/queries.sql
    gen: { go: { <<: *go, out: internal/feature/redirect/internal/store } }
  - <<: *package
    queries: internal/importer/queries.sql
    gen: { go: { <<: *go, out: internal/importer/internal/store } }
  - <<: *package
    queries: internal/importer/job/queries.sql
    gen: { go: { <<: *go, out: internal/importer/job/internal/store } }
  - <<: *package
    queries: internal/feature/sitepage/queries.sql
    gen: { go: { <<: *go, out: internal/feature/sitepage/internal/store } }
