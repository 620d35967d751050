// Plumb plans and applies Terraform and OpenTofu configurations.
package main

import (
	"os"
	"runtime"

	"plumb/internal/addr"
	"plumb/internal/cli"
	"plumb/internal/provider"
	"plumb/internal/provider/builtin"
)

// version is set by a release's linker flags.
var version = "0.1.0-dev"

// ballast counts as live heap but is never touched, so it takes no memory. A
// small run then ends before the collector has work, and a large one keeps the
// default pacing, for at most this much more garbage at its peak.
const ballast = 24 << 20

func main() {
	heap := make([]byte, ballast)
	code := cli.Run(cli.Options{
		Version:   version,
		Providers: map[addr.Provider]provider.Source{addr.Builtin: builtin.Source(cli.ReadRemoteState)},
	}, os.Args[1:])
	runtime.KeepAlive(heap)
	os.Exit(code)
}
