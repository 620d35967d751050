package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"plumb/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the files that a failing cmp names")

// TestScript runs testdata/TOPIC/*.txtar. README.md describes what they may use.
func TestScript(t *testing.T) {
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		t.Run(topic.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 filepath.Join("testdata", topic.Name()),
				Setup:               setUp,
				RequireExplicitExec: true,
				RequireUniqueNames:  true,
				UpdateScripts:       *update,
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"await": cmdAwait, "json": cmdJSON, "need": cmdNeed, "status": cmdStatus,
				},
			})
		})
	}
}

type testKey struct{}

func setUp(env *testscript.Env) error {
	t := env.T().(testing.TB)
	env.Values[testKey{}] = t
	env.Vars = append(env.Vars, testenv.Env(t, built.mirror)...)
	env.Setenv("PATH", filepath.Dir(built.plumb)+string(os.PathListSeparator)+os.Getenv("PATH"))
	env.Setenv("FAKE_CLOUD", filepath.Join(env.WorkDir, "cloud"))
	env.Setenv("FAKE_MIRROR", built.mirror)
	env.Setenv("REPO", testenv.Root())
	return nil
}

// need PROGRAM... skips the script as testenv.Need does. "mirror" stands for
// the real plugins.
func cmdNeed(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		ts.Fatalf("usage: need PROGRAM...")
	}
	t := ts.Value(testKey{}).(testing.TB)
	for _, name := range args {
		if name == "mirror" {
			testenv.Mirror(t)
		} else {
			testenv.Need(t, name)
		}
	}
}

// status CODE PROGRAM ARG... is exec with an exact exit code.
func cmdStatus(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: status CODE PROGRAM ARG...")
	}
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit status %d, want %s", code, args[0])
	}
}

// await PATTERN FILE waits until a background command has written a match.
func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) != 2 {
		ts.Fatalf("usage: await PATTERN FILE")
	}
	ts.Check(awaitMatch(args[0], ts.MkAbs(args[1])))
}

// patience bounds a wait for something that must happen, on a busy machine.
const patience = 2 * time.Minute

func awaitMatch(pattern, path string) error {
	re, err := regexp.Compile("(?m)" + pattern)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		text, err := os.ReadFile(path)
		if err == nil && re.Match(text) {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("no match for %q appeared in %s:\n%s", pattern, path, text)
		}
	}
}

// json FILE PATH [VALUE] asserts that PATH exists, and holds VALUE if given.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) != 2 && len(args) != 3 {
		ts.Fatalf("usage: json FILE PATH [VALUE]")
	}
	var document, want any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &document))
	got, found := lookUp(document, strings.Split(args[1], "/"))
	ok := found
	if len(args) == 3 {
		if !found {
			ts.Fatalf("%s has nothing at %s", args[0], args[1])
		}
		if json.Unmarshal([]byte(args[2]), &want) != nil {
			want = args[2]
		}
		ok = reflect.DeepEqual(got, want)
	}
	if ok == neg {
		text, _ := json.Marshal(got)
		ts.Fatalf("at %s: found=%t, value %s", args[1], found, text)
	}
}

// lookUp follows keys, indexes, FIELD=TEXT for the first element with that
// field, and # for a length.
func lookUp(v any, path []string) (any, bool) {
	if len(path) == 0 {
		return v, true
	}
	step, rest := path[0], path[1:]
	switch v := v.(type) {
	case map[string]any:
		if step == "#" {
			return lookUp(float64(len(v)), rest)
		}
		if member, ok := v[step]; ok {
			return lookUp(member, rest)
		}
	case []any:
		if step == "#" {
			return lookUp(float64(len(v)), rest)
		}
		field, text, search := strings.Cut(step, "=")
		for i, element := range v {
			object, _ := element.(map[string]any)
			if step == strconv.Itoa(i) || search && object[field] == text {
				return lookUp(element, rest)
			}
		}
	}
	return nil, false
}
