# To build every archive into dist/ and publish nothing: goreleaser release --snapshot --clean
version: 2
project_name: fineprint

builds:
  - main: ./cmd/fineprint
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X fineprint.example/fineprint/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, LICENSE, docs]

checksum:
  name_template: SHA256SUMS

release:
  draft: true
