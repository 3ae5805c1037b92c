version: "2"

run:
  build-tags: [bench]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck does this.
        - G115 # Lengths and durations are bounded where they enter.
        - G204 # Running the user's own programs is the job of setup and of the tests.
        - G304 # So is reading the user's own files.
    nolintlint:
      require-explanation: true
      require-specific: true
    # Which part may import which of the others. Every part may import internal/, whose packages import no other part.
    # Tests and their harnesses may import anything but e2e/. Outside agent/, only cmd/ may import the folder of an agent.
    depguard:
      rules:
        e2e:
          list-mode: lax
          files: ["!${base-path}/e2e/**"]
          deny: [{ pkg: assent/e2e, desc: "nothing outside e2e/ imports it: use internal/testkit" }]
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal]
          deny: &others [{ pkg: assent/, desc: "imports run one way: see docs/developing.md" }]
        wire:
          list-mode: lax
          files: ["${base-path}/wire/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/wire]
          deny: *others
        pairing:
          list-mode: lax
          files: ["${base-path}/pairing/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/pairing, assent/wire]
          deny: *others
        link:
          list-mode: lax
          files: ["${base-path}/link/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/pairing, assent/wire]
          deny: *others
        review:
          list-mode: lax
          files: ["${base-path}/review/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/review, assent/wire]
          deny: *others
        session:
          list-mode: lax
          files: ["${base-path}/session/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/review, assent/session, assent/wire]
          deny: *others
        check:
          list-mode: lax
          files: ["${base-path}/check/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/review, assent/session, assent/wire]
          deny: *others
        source:
          list-mode: lax
          files: ["${base-path}/source/**", "!$test", "!**/*test/*.go"]
          allow: [assent/check, assent/internal, assent/wire]
          deny: *others
        store:
          list-mode: lax
          files: ["${base-path}/store/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/store, assent/wire]
          deny: *others
        push:
          list-mode: lax
          files: ["${base-path}/push/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/push, assent/wire]
          deny: *others
        relay:
          list-mode: lax
          files: ["${base-path}/relay/**", "!$test", "!**/*test/*.go"]
          allow: [assent/internal, assent/pairing, assent/push, assent/relay, assent/store, assent/wire]
          deny: *others
        client:
          list-mode: lax
          files: ["${base-path}/client/**", "!$test", "!**/*test/*.go"]
          allow: [assent/client, assent/internal, assent/link, assent/pairing, assent/wire]
          deny: *others
        agent:
          list-mode: lax
          files: ["${base-path}/agent/**", "!$test", "!**/*test/*.go"]
          allow: [assent/agent, assent/internal, assent/review, assent/source, assent/wire]
          deny: *others
        host:
          list-mode: lax
          files: ["${base-path}/host/**", "!${base-path}/host/daemon/**", "!$test", "!**/*test/*.go"]
          allow: [assent/agent$, assent/check, assent/host, assent/internal, assent/link, assent/pairing, assent/review, assent/session, assent/source, assent/store, assent/wire]
          deny: *others
        daemon:
          list-mode: lax
          files: ["${base-path}/host/daemon/**", "!$test", "!**/*test/*.go"]
          allow: [assent/host, assent/internal, assent/link, assent/push, assent/relay, assent/store, assent/web, assent/wire]
          deny: *others
        setup:
          list-mode: lax
          files: ["${base-path}/setup/**", "!$test", "!**/*test/*.go"]
          allow: [assent/agent$, assent/check, assent/client, assent/host, assent/internal, assent/link, assent/pairing, assent/relay, assent/review, assent/setup, assent/source, assent/wire]
          deny: *others
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
