#!/usr/bin/env bash
# Draws docs/plan.svg, the README's picture, from what Plumb prints on a terminal.
# Needs util-linux's script, and freeze: go install github.com/charmbracelet/freeze@v0.2.2
set -euo pipefail
cd "$(dirname "$0")/.."
picture=$PWD/docs/plan.svg

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/bin/plumb" ./cmd/plumb
git archive HEAD:examples/ecs-service --prefix=example/ | tar -x -C "$work"
cd "$work/example"
# Your own settings must not show in the picture.
clean=(env -i HOME="$work" PATH="$work/bin:$PATH" TERM=xterm-256color TF_IN_AUTOMATION=1)

"${clean[@]}" plumb -sandbox apply -auto-approve >/dev/null
command='plumb -sandbox plan -concise -var image=nginx:1.28'
{
  echo "\$ $command"
  "${clean[@]}" script --quiet --return --command "stty cols 120 rows 60; $command" /dev/null </dev/null
} | tr -d '\r' | freeze --language ansi --font.family monospace --padding 20,36,8,20 --border.radius 8 --output "$picture"
# freeze's grey is too dark to read.
sed -i 's/#4B4B4B/#8A8A8A/gi' "$picture"
