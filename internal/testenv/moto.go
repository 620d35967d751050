package testenv

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
)

const motoServer = "moto_server"

var listening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// Moto starts an empty mock of AWS that lasts as long as the test, and returns
// its URL, to be given to a tool as AWS_ENDPOINT_URL.
func Moto(t testing.TB) string {
	t.Helper()
	Need(t, motoServer)
	url, stop, err := StartMoto(t.Context(), Env(t))
	if err != nil {
		t.Fatal(err)
	}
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
	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if m := listening.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return m[1], stop, nil
		}
		said.WriteString(lines.Text() + "\n")
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start:\n%s", motoServer, &said)
}
