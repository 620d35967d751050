package provision

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/schema"
)

type attrs = map[string]cty.Value

var str = cty.StringVal

func list(all ...string) cty.Value {
	var values []cty.Value
	for _, s := range all {
		values = append(values, str(s))
	}
	return cty.ListVal(values)
}

// fill gives a block's value; later sets override earlier ones.
func fill(b *schema.Block, sets ...attrs) cty.Value {
	all := b.Empty().AsValueMap()
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return cty.ObjectVal(all)
}

// outcome is all that the user sees of a run: its lines, then "ok" or "error: ...".
func outcome(ctx context.Context, typeName string, config attrs, connection cty.Value, hide bool) string {
	var seen strings.Builder
	err := Run(ctx, typeName, fill(Schema(typeName), config), connection, hide, func(line string) { seen.WriteString(line + "\n") })
	if err != nil {
		return seen.String() + "error: " + err.Error()
	}
	return seen.String() + "ok"
}

// expect checks that got has each part, or lacks it if the part begins with "!".
func expect(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func TestValidate(t *testing.T) {
	unknown := cty.UnknownVal(cty.String)
	for _, c := range []struct {
		typeName string
		config   attrs
		valid    bool
	}{
		{localExec, attrs{"command": unknown}, true},
		{localExec, nil, false},
		{remoteExec, nil, false},
		{remoteExec, attrs{"script": unknown}, true},
		{remoteExec, attrs{"script": unknown, "inline": list("x")}, true},
		{remoteExec, attrs{"script": str("x"), "inline": list("x")}, false},
		{file, attrs{"content": str(""), "destination": str("x")}, true},
		{file, attrs{"content": str("x"), "source": str("x"), "destination": str("x")}, false},
	} {
		if err := Validate(c.typeName, fill(Schema(c.typeName), c.config)); (err == nil) != c.valid {
			t.Errorf("%s %#v: %v", c.typeName, c.config, err)
		}
	}
	if Schema("chef") != nil || Validate("chef", cty.EmptyObjectVal) == nil {
		t.Error("chef is no provisioner")
	}
}

func TestBadConnections(t *testing.T) {
	script := attrs{"inline": list("true")}
	expect(t, outcome(t.Context(), remoteExec, script, cty.NilVal, false), "needs a connection block")
	for want, set := range map[string]attrs{
		`"winrm" are not supported`: {"type": str("winrm")},
		"host is missing":           {"host": str("")},
		"port must be":              {"port": cty.NumberFloatVal(1.5)},
		"bastion_port must be":      {"bastion_host": str("127.0.0.1"), "bastion_port": cty.NumberIntVal(1 << 16)},
		"timeout must be":           {"timeout": str("5")},
		"proxy_scheme must be":      {"proxy_host": str("127.0.0.1"), "proxy_scheme": str("ftp")},
		"not its path":              {"private_key": str("~/.ssh/id_rsa")},
		"not an OpenSSH public key": {"host_key": str("x")},
		"not all known":             {"host": cty.UnknownVal(cty.String)},
	} {
		nowhere := attrs{"host": str("127.0.0.1"), "port": cty.Zero, "agent": cty.False, "timeout": str("1ms")}
		expect(t, outcome(t.Context(), remoteExec, script, fill(ConnectionSchema, nowhere, set), false), want)
	}
}
