package engine

import (
	"testing"

	"plumb/internal/config"
	"plumb/internal/testenv"
)

func TestAModuleIsCompiledOnce(t *testing.T) {
	tree, diags := config.NewLoader(config.Options{}).Load(testenv.Dir(t, map[string]string{
		"main.tf":       "module \"a\" { source = \"./outer\" }\nmodule \"b\" { source = \"./outer\" }",
		"outer/main.tf": "module \"a\" { source = \"../inner\" }\nmodule \"b\" { source = \"../inner\" }",
		"inner/main.tf": `output "one" { value = 1 }`,
	}), nil)
	e := New(Options{Config: tree})
	defer e.Close()
	if diags = append(diags, e.compile(t.Context())...); diags.HasErrors() {
		t.Fatal(diags)
	}
	codes := map[*code]bool{}
	for _, s := range e.program.sites {
		codes[s.code] = true
	}
	if len(e.program.sites) != 7 || len(codes) != 3 {
		t.Errorf("three folders in %d places were compiled %d times", len(e.program.sites), len(codes))
	}
}
