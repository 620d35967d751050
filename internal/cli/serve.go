package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"plumb/internal/diag"
)

// serveGrace is how long the calls in flight may take once the server is to stop.
const serveGrace = 5 * time.Second

func (a *app) sandboxCommand() *cobra.Command {
	var options CloudOptions
	var listen string
	serve := &cobra.Command{
		Use:   "serve [options]",
		Short: "Serve the sandbox to any AWS client",
		Long: "Serve the sandbox over HTTP until interrupted. It takes any credentials, and counts the calls by\n" +
			"operation at GET /_sandbox/calls.",
		Example: "plumb sandbox serve\nplumb sandbox serve -listen=127.0.0.1:0 -latency=50ms -throttle\nplumb sandbox serve -dir=" + sandboxDir + "/aws",
		Run:     a.runs(0, 0, func([]string) { a.serve(listen, options) }),
	}
	set := serve.Flags()
	set.StringVar(&listen, "listen", "127.0.0.1:4566", "Listen on `HOST:PORT`; port 0 takes any that is free (default 127.0.0.1:4566)")
	set.StringVar(&options.Dir, "dir", "", "Keep the objects in `DIR`, so that they outlast the process")
	set.DurationVar(&options.Latency, "latency", 0, "Take `DURATION`, such as 50ms, over each call")
	set.BoolVar(&options.Throttle, "throttle", false, "Throttle calls at the rates that AWS documents")
	cmd := &cobra.Command{
		Use: "sandbox COMMAND [options]", Short: "Work with the AWS inside this program",
		Example: "plumb sandbox serve\nplumb -sandbox apply", Run: a.usage,
	}
	cmd.AddCommand(serve)
	return cmd
}

func (a *app) serve(address string, options CloudOptions) {
	a.serving.Store(true)
	host, port, err := net.SplitHostPort(address)
	if err != nil || options.Latency < 0 {
		a.ok(diag.Error(nil, "Invalid option", "-listen takes HOST:PORT, as in 127.0.0.1:4566, and -latency cannot be negative."))
		return
	}
	cloud, err := a.OpenCloud(options)
	if !a.ok(diag.FromErr("Cannot open the sandbox", err)) {
		return
	}
	defer func() { a.ok(diag.FromErr("Cannot store the sandbox", cloud.Close())) }()
	// The sandbox asks for no credentials, so other machines reach it only where that is spelt out.
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if !a.ok(diag.FromErr("Cannot listen", err)) {
		return
	}
	fmt.Fprintf(a.stdout, "Sandbox listening on http://%s\n", listener.Addr())
	server := &http.Server{Handler: cloud, ReadHeaderTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-a.ctx.Done():
		ctx, cancel := context.WithTimeout(context.Background(), serveGrace)
		defer cancel()
		if err = server.Shutdown(ctx); errors.Is(err, context.DeadlineExceeded) {
			err = server.Close()
		}
	}
	a.ok(diag.FromErr("Cannot serve the sandbox", err))
}
