package main

import (
	"plumb/internal/addr"
	"plumb/internal/aws"
	"plumb/internal/cli"
	"plumb/internal/provider"
	"plumb/internal/provider/template"
	"plumb/internal/provider/time"
	"plumb/internal/sandbox"
)

// builtins are what -builtin can name. Each is described in docs/builtin.md.
func builtins() []cli.Builtin {
	return []cli.Builtin{{
		Provider: addr.ImpliedProvider("aws"), Major: 6,
		Source: func(a cli.Access) provider.Source {
			return aws.Source(aws.Options{Sandbox: a.Sandbox}.Limit(a.Calls))
		},
	}, {
		Provider: addr.ImpliedProvider("template"),
		Source:   func(cli.Access) provider.Source { return template.Source() },
	}, {
		Provider: addr.ImpliedProvider("time"),
		Source:   func(a cli.Access) provider.Source { return time.Source(a.Sandbox != nil) },
	}}
}

func openCloud(o cli.CloudOptions) (cli.Cloud, error) {
	return sandbox.Open(sandbox.Options{Dir: o.Dir, Latency: o.Latency, Throttle: o.Throttle})
}
