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
    # Which part may import which. Tests and their harnesses may import anything.
    depguard:
      rules:
        wire:
          list-mode: lax
          files: ["${base-path}/wire/**", "!$test", "!**/*test/*.go"]
          allow: [assent/wire]
          deny: [{ pkg: assent/, desc: "wire may import only what its allow list names" }]
        pairing:
          list-mode: lax
          files: ["${base-path}/pairing/**", "!$test", "!**/*test/*.go"]
          allow: [assent/pairing, assent/wire]
          deny: [{ pkg: assent/, desc: "pairing may import only what its allow list names" }]
        review:
          list-mode: lax
          files: ["${base-path}/review/**", "!$test", "!**/*test/*.go"]
          allow: [assent/review, assent/wire]
          deny: [{ pkg: assent/, desc: "review may import only what its allow list names" }]
        session:
          list-mode: lax
          files: ["${base-path}/session/**", "!$test", "!**/*test/*.go"]
          allow: [assent/session, assent/wire, assent/review]
          deny: [{ pkg: assent/, desc: "session may import only what its allow list names" }]
        store:
          list-mode: lax
          files: ["${base-path}/store/**", "!$test", "!**/*test/*.go"]
          allow: [assent/store, assent/wire, assent/internal/atomicfile]
          deny: [{ pkg: assent/, desc: "store may import only what its allow list names" }]
        host:
          list-mode: lax
          files: ["${base-path}/host/**", "!$test", "!**/*test/*.go"]
          allow: [assent/host, assent/wire, assent/pairing, assent/review, assent/session, assent/store, assent/agent/hermes, assent/internal/home, assent/link]
          deny: [{ pkg: assent/, desc: "host may import only what its allow list names" }]
        hermes:
          list-mode: lax
          files: ["${base-path}/agent/hermes/**", "!$test", "!**/*test/*.go"]
          allow: [assent/agent/hermes, assent/wire, assent/internal/home, assent/internal/atomicfile]
          deny: [{ pkg: assent/, desc: "hermes may import only what its allow list names" }]
        push:
          list-mode: lax
          files: ["${base-path}/push/**", "!$test", "!**/*test/*.go"]
          allow: [assent/push, assent/wire]
          deny: [{ pkg: assent/, desc: "push may import only what its allow list names" }]
        relay:
          list-mode: lax
          files: ["${base-path}/relay/**", "!$test", "!**/*test/*.go"]
          allow: [assent/relay, assent/wire, assent/pairing, assent/store, assent/push, assent/internal/atomicfile]
          deny: [{ pkg: assent/, desc: "relay may import only what its allow list names" }]
        client:
          list-mode: lax
          files: ["${base-path}/client/**", "!$test", "!**/*test/*.go"]
          allow: [assent/client, assent/wire, assent/pairing, assent/link, assent/internal/atomicfile]
          deny: [{ pkg: assent/, desc: "client may import only what its allow list names" }]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
