SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.PHONY: help build run test test-e2e test-race compile-race test-cluster lint lint-go lint-js lint-shell generate check-generated bench ci

# Only build and dist, which make static programs, change the compiler's flags. Otherwise make and a plain
# `go test ./...` share one build cache.
COMMA := ,
EMBEDDED := env -u PLAZA_DATABASE_URL -u PLAZA_REDIS_URL -u PLAZA_NATS_URL -u PLAZA_OPENSEARCH_URL -u PLAZA_S3_URL
TOOL := go tool -modfile=tools/go.mod

# A checksum of each matching file that git tracks or would offer to add, so that uncommitted work is no obstacle.
snapshot = git ls-files -z --cached --others --exclude-standard $(1) | LC_ALL=C sort -zu | \
	xargs -0 sh -c 'for f; do [ ! -f "$$f" ] || cksum "$$f"; done' sh
# A generator takes a minute or more to build, so it runs only if what it reads or writes has changed since it last did.
SQLC_SUM := $(call snapshot,sqlc.yaml tools/go.mod '*.sql' '*/internal/store/*') | cksum
TEMPL_SUM := $(call snapshot,tools/go.mod '*.templ' '*_templ.go') | cksum

# Under the race detector, SQLite's C code is ten times slower for nothing: it uses no memory of Go's.
# The rest is not optimised, since compiling it takes far longer than its tests.
RACE := -race -gcflags='all=-N -l -dwarf=false' \
	$(foreach c,libc/... sqlite/lib,-gcflags='modernc.org/$(c)=-race=false -dwarf=false')
# WITHOUT is a pattern of the last parts of packages that a run leaves out.
EXCEPT = grep -Ev '/($(or $(WITHOUT),-))$$'
RACING = $$(grep -rl '^func Test.*Concurrent' ./internal | xargs -n 1 dirname | sort -u | $(EXCEPT))

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build a static ./plaza
	CGO_ENABLED=0 go build -tags nodynamic -o plaza ./cmd/plaza

run: ## Serve a site filled with sample content
	go run ./cmd/plaza serve --demo

test: ## Run the quick tests on SQLite
	$(EMBEDDED) go test ./...

# The slow tier is every test in a file with the build tag e2e.
E2E := -tags e2e$(if $(findstring nodynamic,$(GOFLAGS)),$(COMMA)nodynamic)
E2E_FILES = $$(grep -rlE --include '*_test.go' '^//go:build .*e2e' ./cmd ./deploy ./internal)
E2E_TESTS = $$(sed -nE 's/^func (Test\w+)\(t .*/\1/p' $(E2E_FILES) | paste -sd '|')
test-e2e: ## Run the slow tests: in a browser, with kills, under load and with long ffmpeg runs
	$(EMBEDDED) go test -vet=off $(E2E) -run "^($(E2E_TESTS))$$" -skip '$(SKIP)' \
		$$(dirname $(E2E_FILES) | sort -u | $(EXCEPT))

test-race: ## Run the concurrency tests under the race detector
	$(EMBEDDED) CGO_ENABLED=1 go test -vet=off $(RACE) -run Concurrent $(RACING)

compile-race:
	CGO_ENABLED=1 exec go list -export -test -f '{{""}}' $(RACE) $(RACING)

NOT_ON_CLUSTER := core/.*|picture|video|browser|bench|importer/.*$(if $(WITHOUT),|$(WITHOUT))
# These tests mostly wait for servers, so more of them run at once than there are cores.
ON_CLUSTER := go test -vet=off -count=1 -parallel 4 -timeout 20m $(E2E)
# They reach PostgreSQL through PgBouncer, unless DIRECT=1.
CLUSTER_UP = exports=$$(scripts/services up); eval "$$exports"; $(if $(DIRECT),,PLAZA_DATABASE_URL=$$PLAZA_TEST_PGBOUNCER;)
test-cluster: ## Start the cluster's servers, and run all but the browser tests on them
	$(CLUSTER_UP) \
	$(ON_CLUSTER) -skip '$(SKIP)' $$(go list ./... | grep -Ev '/($(NOT_ON_CLUSTER))$$')

.PHONY: test-cluster-races
test-cluster-races: ## Run only the features' concurrency tests, and the model of subscriptions, on the cluster's servers
	$(CLUSTER_UP) \
	$(ON_CLUSTER) -run 'Concurrent|SubscriptionsFollowAModel' \
		$$(grep -rl '^func Test.*Concurrent' ./internal/feature | xargs -n 1 dirname | sort -u)

.PHONY: test-drops test-pages test-kills test-mail test-soak
test-pages: node_modules/.package-lock.json ## Audit every page with axe-core, on a desktop and a phone
	$(EMBEDDED) PLAZA_TEST_AXE=$(CURDIR)/node_modules/axe-core/axe.min.js go test -vet=off -count=1 $(E2E) ./internal/e2e/browser -run OnAnyPage

KILLS := 50
test-kills: ## Kill the server KILLS times under load; SEED=n repeats a run's choices
	$(EMBEDDED) go test -vet=off -count=1 -v -timeout $$((600 + 3 * $(KILLS)))s $(E2E) ./cmd/plaza \
		-run '^TestKillsAtRandom' -kills $(KILLS) -seed $(or $(SEED),0)

LARGE_DROPS := go test -vet=off -count=1 -v -parallel 1 $(E2E) ./cmd/plaza -run '^Test(ARush|ADraw)' -buyers 5000 -entries 100000
test-drops: ## Kill servers during a rush of 5,000 buyers and a draw of 100,000 entries, on SQLite and on the cluster
	$(EMBEDDED) $(LARGE_DROPS)
	exports=$$(scripts/services up); eval "$$exports"; $(LARGE_DROPS)

.PHONY: test-standby
test-standby: ## Promote a PostgreSQL standby during a rush of 5,000 buyers, with and without synchronous commit
	exports=$$(scripts/services up); eval "$$exports"; \
	go test -vet=off -count=1 -v -parallel 1 $(E2E) ./cmd/plaza -run 'Standby|Promotion' -promotion-buyers 5000 -promotion-control

test-mail: ## Send 20,000 mails to Mailpit through 20 kills and through refusals
	exports=$$(scripts/services up mailpit); eval "$$exports"; \
	$(EMBEDDED) go test -vet=off -count=1 -v -timeout 30m $(E2E) ./cmd/plaza -run '^TestANewsletter' -mails 20000 -kills 20

test-soak: ## Check that nothing grows in 20 minutes of light traffic (Linux)
	$(EMBEDDED) go test -vet=off -count=1 -v -timeout 30m $(E2E) ./cmd/plaza -run '^TestSoak' -soak 20m

lint: lint-go lint-js lint-shell ## Check Go, JavaScript and shell (needs golangci-lint, npm and shellcheck)

lint-go:
	golangci-lint run

lint-js: node_modules/.package-lock.json
	npm run --silent lint

lint-shell:
	shellcheck .ci/run scripts/* deploy/debian/{plazactl,postinst,prerm,postrm}

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund

generate: ## Regenerate Go code from the SQL and the templates
	[[ $$($(SQLC_SUM)) == "$$(<tools/sqlc.sum)" ]] || { $(TOOL) sqlc generate; $(SQLC_SUM) >tools/sqlc.sum; }
	[[ $$($(TEMPL_SUM)) == "$$(<tools/templ.sum)" ]] || { $(TOOL) templ generate -path internal/server/web; $(TEMPL_SUM) >tools/templ.sum; }

check-generated: ## Fail if generated code or go.mod is out of date
	@before=$$($(call snapshot)); $(MAKE) --no-print-directory generate; after=$$($(call snapshot)); \
	diff <(echo "$$before") <(echo "$$after") || { echo 'These files were stale. Commit them as they are now.'; exit 1; }
	go mod tidy -diff

bench: ## Measure the server against a bare handler (needs wrk); ARGS='--runs 3' passes flags
	go run ./cmd/plaza-bench $(ARGS)

.PHONY: bench-mail
bench-mail: ## Measure newsletters beside a bare SMTP client, and memory at ten times the list
	exports=$$(scripts/services up mailpit); eval "$$exports"; go run ./cmd/plaza-bench --mail $(ARGS)

.PHONY: bench-import
bench-import: ## Import 500 MB of WordPress beside a running server; ARGS='--megabytes 20' is a quick look
	go run ./cmd/plaza-bench --import $(ARGS)

.PHONY: fuzz dist fixture
FUZZ := .
FUZZTIME := 2m
fuzz: ## Run each fuzz target that matches FUZZ for FUZZTIME; ARGS='-parallel 1' passes flags
	scripts/fuzz '$(FUZZ)' -fuzztime $(FUZZTIME) $(ARGS)

TARGETS := linux/amd64 linux/arm64 darwin/arm64 darwin/amd64 windows/amd64
dist: ## Build archives and Debian packages for TARGETS in dist/ (needs zip and dpkg-deb)
	CGO_ENABLED=0 GOFLAGS='-trimpath -tags=nodynamic' scripts/dist $(TARGETS)

fixture: ## Record the API and a small site as release VERSION has them, for later versions to honour
	$(EMBEDDED) go test -vet=off -count=1 ./internal/release -run '^TestRecord$$' -record '$(or $(VERSION),$(error give a VERSION, such as v1.2.0))'

ci: ## Run everything that CI runs, installing what is missing
	.ci/run
