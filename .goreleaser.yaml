# scripts/check-release.sh builds this and tries the result. CONTRIBUTING.md describes a release.
version: 2
project_name: plumb

builds:
  - main: ./cmd/plumb
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # The linker strips debugging information, so the compiler need not write it.
    gcflags: [all=-dwarf=false]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, docs, examples, modules]

nfpms:
  - formats: [deb, rpm]
    description: Infrastructure-as-code engine for Terraform and OpenTofu configurations
    # A deb must name one: whoever makes the release, as "Name <address>".
    maintainer: "{{ .Env.MAINTAINER }}"
    section: admin
    mtime: "{{ .CommitDate }}"
    contents:
      - { src: README.md, dst: /usr/share/doc/plumb/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/plumb/CHANGELOG.md }
      - { src: docs, dst: /usr/share/doc/plumb/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/plumb/examples, type: tree }
      - { src: modules, dst: /usr/share/doc/plumb/modules, type: tree }

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incminor .Version }}-dev.{{ .ShortCommit }}"

# CHANGELOG.md is written for users; a list of commits is not.
changelog:
  disable: true

# The files are left in dist/.
release:
  disable: true
