package testenv

import (
	"context"
	"fmt"
	"testing"
)

const motoServer = "moto_server"

// Moto starts an empty mock of AWS that lasts as long as the test, and returns
// its URL, to be given to a tool as AWS_ENDPOINT_URL.
func Moto(t testing.TB) string {
	t.Helper()
	Need(t, motoServer)
	url, stop, err := StartMoto(t.Context(), Env(t))
	check(t, err)
	t.Cleanup(stop)
	return url
}

// StartMoto is Moto outside a test.
func StartMoto(ctx context.Context, env []string) (url string, stop func(), err error) {
	// The server picks the port, so that parallel tests cannot race for one.
	cmd := Tool{Program: motoServer, Env: env}.Command(ctx, "-H", "127.0.0.1", "-p", "0")
	log, err := cmd.StderrPipe()
	if err != nil {
		return "", nil, err
	}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	const loopback = "http://127.0.0.1:"
	port, err := awaitLine(log, "Running on "+loopback)
	if err != nil {
		stop()
		return "", nil, fmt.Errorf("%s %w", motoServer, err)
	}
	return loopback + port, stop, nil
}
