# The phone app, its unit tests, and every test that drives a browser (e2e/**/*.test.js).
BUILD_NEEDS += web/dist/app/sw.js
UNIT_TESTS += test-web test-browser
LINTS += lint-web
BENCHES += bench-app

WEB_PACKAGES := web/node_modules/.package-lock.json
WEB_SOURCES := $(shell find web/src web/public) web/index.html web/vite.config.ts
VITEST := cd web && $(ISOLATE) npx vitest run

$(WEB_PACKAGES): web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

web/dist/app/sw.js: $(WEB_PACKAGES) $(WEB_SOURCES)
	cd web && npm run --silent build

.PHONY: test-web test-browser lint-web bench-app screens bin/drive

bin/drive:
	$(GO_BUILD) -o $@ ./e2e/hermes/drive

test-web: $(WEB_PACKAGES)
	$(VITEST) --project unit

test-browser: build bin/drive tool-chromium tool-hermes-0.19.0 tool-hermes-0.22.2
	$(VITEST) --project browser

bench-app: build bin/drive tool-chromium tool-hermes-0.22.2
	$(VITEST) --project bench

# The pictures in docs/screens/.
screens: build tool-chromium tool-inter
	$(VITEST) --project screens

lint-web: $(WEB_PACKAGES)
	cd web && npx tsc && npx tsc -p src/worker
	web/node_modules/.bin/eslint -c web/eslint.config.js web e2e
