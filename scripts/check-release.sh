#!/usr/bin/env bash
# Builds every file of a release into dist/, looks inside each, and runs the sandbox example
# outside the checkout: from the archive, from the installed deb, and after `go install`.
#
#   scripts/check-release.sh [OPTIONS FOR goreleaser release]
#
# On a tagged commit that is the release, and elsewhere a snapshot. The deb is installed with
# dpkg, through sudo unless you are root, and removed again. CONTRIBUTING.md lists what this needs.
set -euo pipefail
cd "$(dirname "$0")/.."

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }
fail() { echo "check-release: $1" >&2 && exit 1; }

for program in go goreleaser git jq dpkg bsdtar file sha256sum; do
  command -v "$program" >/dev/null || fail "$program is not on PATH"
done
[[ -z $(git status --porcelain) ]] || fail "commit your changes first: go install is tried on a clone"
! dpkg -s plumb &>/dev/null || fail "a package named plumb is installed, and this would replace it"

root=()
((EUID == 0)) || root=(sudo)
work=$(mktemp -d)
installed=
clean_up() {
  [[ -z $installed ]] || "${root[@]}" dpkg --purge plumb
  rm -rf "$work"
}
trap clean_up EXIT

# run_example PROGRAM EXAMPLE works on a copy, with an empty home and environment.
run_example() {
  local dir
  dir=$(mktemp -d -p "$work")
  cp -R "$2" "$dir/example"
  local plumb=(env -i HOME="$dir" "$1" -chdir="$dir/example" -sandbox)
  "${plumb[@]}" apply -auto-approve -verify | grep '^Apply complete'
  "${plumb[@]}" state list | grep -x aws_ecs_service.web
  "${plumb[@]}" destroy -auto-approve -verify | grep '^Destroy complete'
}

# check_files DIR BINARY DOCS OS ARCH judges what was unpacked into DIR.
check_files() {
  local -A formats=(
    [linux/amd64]='ELF*x86-64*statically linked*' [linux/arm64]='ELF*aarch64*statically linked*'
    [darwin/amd64]='Mach-O*x86_64*' [darwin/arm64]='Mach-O*arm64*'
    [windows/amd64]='PE32+*x86-64*' [windows/arm64]='PE32+*@(Aarch64|ARM64)*'
  )
  local format name
  format=$(file -b "$1/$2")
  # shellcheck disable=SC2053 # the right side is a pattern
  [[ $format == ${formats[$4/$5]} ]] || fail "$1/$2 is not for $4/$5: $format"
  [[ $4 == windows || -x $1/$2 ]] || fail "$1/$2 is not executable"
  go version -m "$1/$2" | grep 'CGO_ENABLED=0' >/dev/null || fail "$1/$2 was built with cgo"
  # Comparing whole lists also finds what Git ignores, such as a state left in an example.
  for name in README.md CHANGELOG.md docs examples modules; do
    diff <(git ls-files "$name" | sort) <(cd "$1/$3" && find "$name" -type f | sort) ||
      fail "$1 does not hold what Git has in $name"
  done
}

step "build"
options=(--clean --timeout 3h)
git describe --exact-match --tags &>/dev/null || options+=(--snapshot)
MAINTAINER=${MAINTAINER:-"$(git config user.name) <$(git config user.email)>"} goreleaser release "${options[@]}" "$@"
version=$(jq -r .version dist/metadata.json)
host=$(dpkg --print-architecture)

step "checksums"
(cd dist && sha256sum --check checksums.txt)

step "contents"
for arch in amd64 arm64; do
  for kind in linux:tar.gz darwin:tar.gz windows:zip linux:deb linux:rpm; do
    os=${kind%:*} extension=${kind#*:}
    name=plumb_${version}_${os}_$arch.$extension
    grep -qF " $name" dist/checksums.txt || fail "checksums.txt lacks $name"
    dir=$work/$os-$arch-$extension
    mkdir "$dir"
    if [[ $extension == deb ]]; then dpkg -x "dist/$name" "$dir"; else bsdtar -xf "dist/$name" -C "$dir"; fi
    case $extension in
    deb | rpm) check_files "$dir" usr/bin/plumb usr/share/doc/plumb "$os" "$arch" ;;
    zip) check_files "$dir" plumb.exe . "$os" "$arch" ;;
    *) check_files "$dir" plumb . "$os" "$arch" ;;
    esac
    du -h "dist/$name"
  done
done

step "the archive"
run_example "$work/linux-$host-tar.gz/plumb" "$work/linux-$host-tar.gz/examples/ecs-service"

step "the deb"
installed=yes
"${root[@]}" dpkg --install "dist/plumb_${version}_linux_$host.deb"
/usr/bin/plumb version | grep -xF "Plumb v$version"
# The unpacked copy, since a slim system is set up to install nothing under /usr/share/doc.
run_example /usr/bin/plumb "$work/linux-$host-deb/usr/share/doc/plumb/examples/ecs-service"

step "go install"
git clone --quiet "file://$PWD" "$work/clone"
GOBIN=$work/bin go -C "$work/clone" install ./cmd/plumb
mv "$work/clone/examples/ecs-service" "$work/example"
rm -rf "$work/clone"
run_example "$work/bin/plumb" "$work/example"

step "passed"
