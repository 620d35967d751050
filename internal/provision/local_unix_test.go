//go:build unix

package provision

import (
	"context"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/testenv"
)

func TestLocalExec(t *testing.T) {
	run := func(hide bool, config attrs) string { return outcome(t.Context(), localExec, config, cty.NilVal, hide) }
	t.Setenv("INHERITED", "ours")
	expect(t, run(false, attrs{
		"command":     str(`cat note; echo "$GIVEN $INHERITED" >&2; printf unfinished`),
		"working_dir": str(testenv.Dir(t, map[string]string{"note": "here\r\n"})),
		"environment": cty.MapVal(attrs{"GIVEN": str("$(text)"), "NONE": cty.NullVal(cty.String)}),
	}), `Executing: ["/bin/sh" "-c" `, "\nhere\n$(text) ours\nunfinished\nok")
	expect(t, run(false, attrs{"command": str("a b"), "interpreter": list("printf", "<%s>")}), "<a b>\nok")
	expect(t, run(false, attrs{"command": str("echo said; exit 3 # private"), "quiet": cty.True}), "exit status 3", "ended with:\nsaid", "!private")
	expect(t, run(false, attrs{"command": str("")}), "error: command is empty")

	expect(t, run(true, attrs{"command": str("echo secret; exit 3")}), "exit status 3", "!secret")
	expect(t, run(true, attrs{"command": str("x"), "interpreter": list("/no/secret")}), "cannot start", "!secret")
}

func TestLocalExecIsInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Run(ctx, localExec, fill(Schema(localExec), attrs{"command": str("echo started; exec sleep 600")}), cty.NilVal, false, func(line string) {
		if line == "started" {
			cancel()
		}
	})
	expect(t, err.Error(), "interrupted")
}
