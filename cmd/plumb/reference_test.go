package main

import (
	"flag"
	"os"
	"testing"

	"plumb/internal/cli"
)

//go:generate go test -run TestCommandReference -update

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestCommandReference(t *testing.T) {
	const path = "../../docs/commands.md"
	want := cli.Reference(cli.Options{Settings: settings})
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v): run go generate ./cmd/plumb", path, err)
	}
}
