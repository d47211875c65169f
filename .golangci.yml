version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - makezero
    - misspell
    - nolintlint
    - unconvert
    - unparam
    - wastedassign
  settings:
    # Imports go cmd -> tui -> translate -> hql, and no stage imports another. Tests may import what they need.
    depguard:
      rules:
        hql:
          files: ["**/hql/**", "!$test"]
          deny: [{pkg: scd2hive/translate}, {pkg: scd2hive/tui}]
        translate:
          files: ["**/translate/**"]
          deny: [{pkg: scd2hive/tui}]
        parser:
          files: ["!**/translate/oracle/**"]
          deny: [{pkg: github.com/pingcap, desc: "only the Oracle reader knows TiDB's parser"}]
        foundation:
          list-mode: lax
          files: ["**/translate/program/**", "**/translate/finding/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding]
        oracle:
          list-mode: lax
          files: ["**/translate/oracle/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/oracle]
        datastage:
          list-mode: lax
          files: ["**/translate/datastage/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/datastage, scd2hive/translate/oracle]
        bind:
          list-mode: lax
          files: ["**/translate/bind/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding]
        steps:
          list-mode: lax
          files: ["**/translate/steps/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/steps]
        scd2:
          list-mode: lax
          files: ["**/translate/scd2/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/scd2, scd2hive/hql]
        replay:
          list-mode: lax
          files: ["**/translate/replay/**", "!$test", "!**/jobtest/**"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/replay, scd2hive/translate/scd2/mapping, scd2hive/translate/steps]
        lower:
          list-mode: lax
          files: ["**/translate/lower/**", "!$test"]
          deny: [{pkg: scd2hive}]
          allow: [scd2hive/translate/program, scd2hive/translate/finding, scd2hive/translate/lower, scd2hive/translate/scd2/mapping, scd2hive/translate/steps, scd2hive/hql]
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
