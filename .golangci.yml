version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling
    rules:
      - path: ^cmd/ # The plumbing is deprecated for every program but ciurma itself.
        linters: [staticcheck]
        text: This is ciurma's plumbing

formatters:
  enable:
    - gofumpt
  settings:
    gofumpt:
      module-path: ciurma # With no dot in it, it would pass for the standard library.

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
