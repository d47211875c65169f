version: 2
project_name: scd2hive

builds:
  - main: ./cmd/scd2hive
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    ignore:
      - {goos: windows, goarch: arm64}
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{.Version}}"]
    mod_timestamp: "{{.CommitTimestamp}}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README*
      - LICENSE*
      - docs/*
      - samples/*/*

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
