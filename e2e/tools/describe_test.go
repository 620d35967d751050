package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"plumb/internal/addr"
	"plumb/internal/testenv"
)

// both returns what a peer and Plumb print for the last command, each in a copy of the same fixture.
func both(t *testing.T, peer string, commands ...string) (printed [2]string) {
	t.Helper()
	for i, program := range []string{peer, testenv.Plumb(t)} {
		tool, _ := withFake(t, program, fixture(t, "config"))
		for _, command := range commands {
			printed[i] = strings.ReplaceAll(tool.Run(t, strings.Fields(command)...), addr.OpenTofuHost, addr.TerraformHost)
		}
	}
	return printed
}

func TestConfigurationInAPlan(t *testing.T) {
	t.Parallel()
	printed := both(t, testenv.Terraform, "init", "plan -out=saved", "show -json saved")
	equal(t, "configuration", decode(t, printed[0])["configuration"].(object), decode(t, printed[1])["configuration"].(object))
}

func TestShowConfigAndModule(t *testing.T) {
	t.Parallel()
	for _, commands := range [][]string{{"init", "show -json -config"}, {"show -json -module=."}} {
		printed := both(t, testenv.Tofu, commands...)
		equal(t, commands[len(commands)-1], decode(t, printed[0]), decode(t, printed[1]))
	}
}

func TestModules(t *testing.T) {
	t.Parallel()
	printed := both(t, testenv.Terraform, "get", "modules -no-color")
	equal(t, "tree", strings.TrimSpace(strings.ReplaceAll(printed[0], "\u00a0", " ")), strings.TrimSpace(printed[1]))
	var entries [2][]string
	for i, text := range both(t, testenv.Terraform, "get", "modules -json") {
		for _, entry := range decode(t, text)["modules"].([]any) {
			entries[i] = append(entries[i], fmt.Sprint(entry))
		}
		slices.Sort(entries[i]) // Terraform's order varies
	}
	equal(t, "entries", entries[0], entries[1])
}

// Names of parameters and descriptions are each tool's own.
func TestFunctionSignatures(t *testing.T) {
	t.Parallel()
	printed := both(t, testenv.Terraform, "metadata functions -json")
	outline := func(signature any) string {
		s, _ := signature.(object)
		text := fmt.Sprint(s["return_type"], " from")
		parameters, _ := s["parameters"].([]any)
		for _, p := range append(parameters, s["variadic_parameter"]) {
			p, _ := p.(object)
			text += fmt.Sprint(" ", p["type"], "/", p["is_nullable"])
		}
		return text
	}
	ours := decode(t, printed[1])["function_signatures"].(object)
	for name, signature := range ours {
		if signature.(object)["description"] == nil {
			t.Errorf("%s has no description", name)
		}
	}
	for name, signature := range decode(t, printed[0])["function_signatures"].(object) {
		// Plumb's contains takes a null to look for, and its templatestring may give any type, as OpenTofu's does.
		wider := slices.Contains([]string{"contains", "templatestring"}, strings.TrimPrefix(name, "core::"))
		if want, got := outline(signature), outline(ours[name]); ours[name] == nil || want != got && !wider {
			t.Errorf("%s is %s, not %s", name, got, want)
		}
	}
}
