SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: help build run test test-race test-postgres lint lint-go lint-js lint-shell generate check-generated bench ci

EMBEDDED := env -u PLAZA_DATABASE_URL -u PLAZA_REDIS_URL -u PLAZA_NATS_URL -u PLAZA_OPENSEARCH_URL -u PLAZA_S3_URL
TOOL := CGO_ENABLED=0 go tool -modfile=tools/go.mod

# A checksum of every file that git tracks or would offer to add, so that uncommitted work is no obstacle.
SNAPSHOT := git ls-files -z --cached --others --exclude-standard | sort -zu | \
	xargs -0 sh -c 'for f; do [ ! -f "$$f" ] || cksum "$$f"; done' sh

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./plaza, a static binary
	CGO_ENABLED=0 go build -trimpath -tags nodynamic -o plaza ./cmd/plaza

run: ## Serve a site filled with sample content
	go run ./cmd/plaza serve --demo

test: ## Run the tests on SQLite
	$(EMBEDDED) go test ./...

test-race: ## Run the concurrency tests under the race detector
	$(EMBEDDED) go test -race -run Concurrent ./...

test-postgres: ## Start PostgreSQL and MinIO, and run all but the browser tests on them
	exports=$$(scripts/services up); eval "$$exports"; go test -count=1 -skip '^TestBrowser' ./...

lint: lint-go lint-js lint-shell ## Check Go, JavaScript and shell (needs golangci-lint, npm and shellcheck)

lint-go:
	golangci-lint run
	go vet ./...

lint-js: node_modules/.package-lock.json
	npm run --silent lint

lint-shell:
	shellcheck .ci/run scripts/*

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

generate: ## Regenerate Go code from the SQL and the templates
	$(TOOL) sqlc generate
	$(TOOL) templ generate -path internal/server/web

check-generated: ## Fail if generated code or go.mod is out of date
	@before=$$($(SNAPSHOT)); $(MAKE) --no-print-directory generate; after=$$($(SNAPSHOT)); \
	diff <(echo "$$before") <(echo "$$after") || { echo 'These files were stale. Commit them as they are now.'; exit 1; }
	go mod tidy -diff

bench: ## Measure the server against a bare handler (needs wrk); ARGS='--runs 3' passes flags
	go run ./cmd/plaza-bench $(ARGS)

ci: ## Run everything that CI runs, installing what is missing
	.ci/run
