package edits_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"plumb/internal/value"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func policy(statement string) string { return `{"Version":"2012-10-17","Statement":` + statement + `}` }

// Each row has a configured text, what a provider may store for it, and an edit
// that is close to that but must be reported.
func TestNormalisation(t *testing.T) {
	const role, script = "arn:aws:iam::123456789012:role/service/web", "#!/bin/sh\necho one\n"
	for name, row := range map[string]struct{ configured, actual, edited string }{
		"case":               {"Sun:05:00-Sun:06:00", "sun:05:00-sun:06:00", "Sun:05:00-Sun:07:00"},
		"white space":        {"  a  b\r\nc\n", "a b\nc", "a b\nd"},
		"trailing dot":       {"example.com.", "example.com", "example.org."},
		"trailing slash":     {"https://example.com/a", "https://example.com/a/", "https://example.com/b"},
		"quotes":             {`"v=spf1 -all"`, "v=spf1 -all", `"v=spf1 ~all"`},
		"order of items":     {"b, a", "a,b", "b,c"},
		"number":             {"1.50", "1.5", "1.05"},
		"long number":        {"12345678901234567890", "12345678901234567890", "12345678901234567891"},
		"boolean":            {"1", "true", "0"},
		"duration":           {"90s", "1m30s", "91s"},
		"seconds":            {"3600", "1h0m0s", "360"},
		"days":               {"2d", "48h", "3d"},
		"ISO duration":       {"PT120M", "PT2H", "PT12M"},
		"instant":            {"2030-01-01T01:00:00+01:00", "2030-01-01T00:00:00Z", "2030-01-01T01:00:00Z"},
		"host bits":          {"10.0.0.5/24", "10.0.0.0/24", "10.0.0.5/25"},
		"one address":        {"10.0.0.5", "10.0.0.5/32", "10.0.0.6"},
		"IPv6":               {"2001:DB8:0:0::/64", "2001:db8::/64", "2001:db8:1::/64"},
		"version prefix":     {"8.0", "8.0.35", "8.0.3"},
		"major version":      {"1", "1.27", "12"},
		"version suffix":     {"1.27", "v1.27-gke.1", "1.2"},
		"version wildcard":   {"6.x", "6.2.6", "7.x"},
		"version shortened":  {"7.0.5", "7.0", "7.1.5"},
		"latest":             {"LATEST", "1.4.0", "1.3.0"},
		"ARN for a name":     {"web", role, "we"},
		"name for an ARN":    {role, "web", role + "2"},
		"revision":           {"web", "web:3", "web:4"},
		"revision of an ARN": {"web:3", "arn:aws:ecs:us-east-1:123456789012:task-definition/web:3", "web:4"},
		"link for a name":    {"main", "https://example.com/networks/main", "/main"},
		"id for a name":      {"default", "sg-0123456789abcdef0", "sg-0123456789abcdef1"},
		"key for an alias": {
			"alias/app", "arn:aws:kms:us-east-1:123456789012:key/0f8fad5b-d9cb-469f-a165-70867728950e",
			"7c9e6679-7425-40de-944b-e07fc1f90ae7",
		},
		"digest":          {script, "4e1243bd22c66e76c2ba9eddc1f91394e57f9f83", "9054fbe0b622c638224d50d20824d2ff6782e308"},
		"mask":            {"hunter2", "****", "ab***"},
		"stored base64":   {script, encoded(script), "#!/bin/sh\necho two\n"},
		"written base64":  {encoded(script), script, encoded("#!/bin/sh\necho two\n")},
		"script":          {"#!/bin/sh\na: 1\nb: 2", "#!/bin/sh\na: 1\nb: 2\n", "#!/bin/sh\na: 1"},
		"JSON layout":     {"{\n\t\"b\": 1.0,\n\t\"a\": \"\\u0078\"\n}", `{"a":"x","b":1}`, `{"a":"x","b":2}`},
		"JSON defaults":   {`[{"name":"a"}]`, `[{"name":"a","cpu":0,"essential":true}]`, `[{"name":"a","cpu":1}]`},
		"JSON zeros":      {`{"a":1,"b":[],"c":null,"d":{"e":""},"f":false}`, `{"a":1}`, `{"a":1,"f":true}`},
		"JSON key case":   {`{"Image":"a"}`, `{"image":"a"}`, `{"Imag":"a"}`},
		"JSON order":      {`[{"n":"b","v":2},{"n":"a","v":1}]`, `[{"n":"a","v":1},{"n":"b","v":2}]`, `[{"n":"b","v":1},{"n":"a","v":2}]`},
		"JSON repeats":    {`["a","b","a"]`, `["a","b"]`, `["a"]`},
		"JSON strings":    {`{"port":"80","on":"true"}`, `{"port":80,"on":true}`, `{"port":"80","on":"false"}`},
		"JSON in JSON":    {`{"a":"{ \"b\": 1, \"c\": 2 }"}`, `{"a":"{\"c\":2,\"b\":1}"}`, `{"a":"{\"b\":3}"}`},
		"YAML":            {"# why\nb: [1, 2]\na: x\n", "a: x\nb:\n- 1\n- 2\nc: 3\n", "a: y\n"},
		"YAML for JSON":   {"a:\n  1: x\n", `{"a":{"1":"x"}}`, "a:\n  1: y\n"},
		"YAML stream":     {"a: 1\n---\nb: 2\n", "{a: 1}\n---\n{b: 2}\n", "a: 1\n---\nb: 3\n"},
		"policy of one":   {policy(`{"Sid":"","Action":["s3:Get*"]}`), policy(`[{"Action":"s3:Get*"}]`), policy(`{"Action":["s3:Get*","s3:Put*"]}`)},
		"policy, anyone":  {policy(`{"Principal":"*"}`), policy(`{"Principal":{"AWS":"*"}}`), policy(`{"Principal":{"AWS":"123456789012"}}`)},
		"policy, account": {policy(`{"AWS":"123456789012"}`), policy(`{"AWS":"arn:aws:iam::123456789012:root"}`), policy(`{"AWS":"123456789013"}`)},
		"policy, statements": {
			policy(`[{"Action":"b"},{"Action":"a"}]`), policy(`[{"Action":"a"},{"Action":"b"}]`), policy(`[{"Action":"a"}]`),
		},
	} {
		t.Run(name, func(t *testing.T) {
			for configured, want := range map[string]string{row.configured: silent, row.edited: doubt} {
				if got, detail := verdictOnText(t, configured, row.actual); got != want {
					t.Errorf("%q against %q is %s, want %s\n%s", configured, row.actual, got, want, detail)
				}
			}
		})
	}
}

func verdictOnText(t *testing.T, configured, actual string) (severity, detail string) {
	t.Helper()
	member := func(text string) string { return `"text":` + string(value.AppendString(nil, text)) }
	return verdict(t, unchanged(values(t, member(configured)), values(t, member(actual))))
}

func TestLongTextsAreShownWhereTheyDiffer(t *testing.T) {
	padding := strings.Repeat("é ", 2000)
	_, detail := verdictOnText(t, padding+"new"+padding, padding+"old"+padding)
	if !strings.Contains(detail, "new") || !strings.Contains(detail, "old") || len(detail) > 1200 {
		t.Errorf("got %s", detail)
	}
}

func TestAwkwardDocumentsEnd(t *testing.T) {
	nest := func(depth int, leaf string) string {
		return strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
	}
	laughs := "a0: &a0 [x, x]\n"
	for i := range 60 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%[2]d, *a%[2]d]\n", i+1, i)
	}
	var up, down []string
	for i := range 3000 {
		up, down = append(up, fmt.Sprintf(`{"n":%d}`, i)), append(down, fmt.Sprintf(`{"n":%d}`, 2999-i))
	}
	for name, row := range map[string]struct{ configured, actual, want string }{
		"deep":           {nest(90, "1"), nest(90, "2"), doubt},
		"too deep":       {nest(50_000, "1"), nest(50_000, "2"), doubt},
		"aliases":        {laughs + "b: 1", laughs + "b: 2", doubt},
		"not a number":   {"a: .nan\nb: .inf", "a: 1\nb: 2", doubt},
		"long, in order": {"[" + strings.Join(up, ",") + `,{"n":-1}]`, "[" + strings.Join(up, ",") + `,{"n":-2}]`, doubt},
		"long, reversed": {"[" + strings.Join(up, ",") + "]", "[" + strings.Join(down, ",") + "]", silent},
	} {
		if got, _ := verdictOnText(t, row.configured, row.actual); got != row.want {
			t.Errorf("%s is %s, want %s", name, got, row.want)
		}
	}
}
