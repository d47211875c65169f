version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - makezero
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - wastedassign
  settings:
    misspell:
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
