PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

# Many images set it, and then each process that a test starts compiles all of Spine again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test check check-code check-slow check-alerts check-clients check-console
.PHONY: check-long screenshots format schema release release-schema release-snapshot bench pins

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@if command -v uv >/dev/null; then \
		uv venv --quiet --allow-existing --python $(PYTHON) .venv && \
		uv pip install --quiet --python .venv --compile-bytecode -c constraints.txt -e '.[dev]'; \
	else \
		$(PYTHON) -m venv .venv && $(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'; \
	fi
	@touch $@

run: install
	@$(BIN)/python console/build.py || true
	@exec $(BIN)/spine serve --demo --port $(PORT)

test: install
	$(BIN)/pytest -q -n 2 --dist loadfile

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(MAKE) --no-print-directory -j2 check-slow check-code check-alerts check-console check-clients

check-code: install
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

check-slow: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m 'slow and not long'

check-long: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m long

HAS_NODE := $(and $(shell command -v node),$(shell command -v npm))
HAS_CHROMIUM := $(or $(CHROMIUM),$(shell command -v chromium || command -v chromium-browser || command -v google-chrome))

ifneq ($(HAS_NODE),)
check-clients: install clients/node_modules/.installed
	$(BIN)/pytest -q -m node tests/clients
else
check-clients:
	@echo "The JavaScript clients were not checked: that needs Node.js 20.19 or later, and npm." >&2
	@test -z "$$CI"
endif

clients/node_modules/.installed: clients/package.json clients/package-lock.json
	cd clients && npm ci --no-audit --no-fund
	@touch $@

ifneq ($(and $(HAS_NODE),$(HAS_CHROMIUM)),)
check-console: install console/node_modules/.checkers
	$(BIN)/python console/build.py
	cd console && npm run check
	$(BIN)/pytest -q -m browser tests/console
else
check-console:
	@echo "The console was not checked: that needs Node.js 20.19 or later, npm and Chromium." >&2
	@test -z "$$CI"
endif

# Installing Spine fetches only what the build needs, and this adds the rest.
console/node_modules/.checkers: console/package.json console/package-lock.json | install
	cd console && npm install --no-save --include=dev --no-audit --no-fund
	@touch $@

ifneq ($(shell command -v promtool),)
check-alerts:
	promtool check config deploy/prometheus/prometheus.yml
	promtool test rules deploy/prometheus/tests/*.yml
else
check-alerts:
	@echo "The alert rules were not checked: that needs promtool, from Prometheus." >&2
	@test -z "$$CI"
endif

screenshots: install console/node_modules/.checkers
	$(BIN)/python console/build.py
	$(BIN)/python -m tests.console.screenshots

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

schema: install
	$(BIN)/python -c 'from resolvers.schema import schema; print(schema)' > schema.graphql

release: release-schema release-snapshot

release-schema: schema
	cp schema.graphql schema.released.graphql

release-snapshot: install
	$(BIN)/python -m tests.upgrades.recording

bench: install
	$(BIN)/python -m benchmarks

pins:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		-o constraints.txt pyproject.toml
