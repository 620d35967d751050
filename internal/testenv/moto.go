package testenv

import (
	"bufio"
	"io"
	"regexp"
	"strings"
	"testing"
)

var listening = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// Moto starts an empty mock of AWS that lasts as long as the test, and returns
// its URL, to be given to a tool as AWS_ENDPOINT_URL.
func Moto(t testing.TB) string {
	t.Helper()
	// The server picks the port, so that parallel tests cannot race for one.
	cmd := NewTool(t, "moto_server", t.TempDir()).Command(t.Context(), "-H", "127.0.0.1", "-p", "0")
	log := must(t, cmd.StderrPipe)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The test's context has killed it by now.

	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if m := listening.FindStringSubmatch(lines.Text()); m != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return m[1]
		}
		said.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("moto_server did not start:\n%s", &said)
	return ""
}
