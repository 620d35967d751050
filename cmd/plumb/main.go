// Plumb plans and applies Terraform and OpenTofu configurations.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"plumb/internal/cli"
)

// version is set by a release's linker flags.
var version = "0.1.0-dev"

func main() {
	postponeFirstCollection()
	os.Exit(cli.Run(cli.Options{
		Version:   version,
		Builtins:  builtins(),
		OpenCloud: openCloud,
		Reviewer:  reviewer(),
		Settings:  settings,
	}, os.Args[1:]))
}

// postponeFirstCollection lets the heap reach 8 MB, not 4, before any garbage is collected.
// A small run ends sooner than that, and so never pages in what the collector reads.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(200)
	// The object is garbage at once, so its cleanup follows the first collection.
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
