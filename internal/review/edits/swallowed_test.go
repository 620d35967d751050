package edits_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/mark"
	"plumb/internal/plan"
)

// volume is a set of two blocks, the second of which has those options.
func volume(options string) string {
	return `"volume":[{"name":"a","options":[{"text":"x"}]},{"name":"b","options":[{` + options + `}]}]`
}

func TestSeverityAndPath(t *testing.T) {
	const inVolume = `volume[name = "b"].options[0].`
	for name, row := range map[string]struct{ configured, actual, want, says string }{
		"text":              {`"text":"new"`, `"text":"old"`, doubt, "  text\n    configured: \"new\"\n    actual:     \"old\"\n"},
		"text added":        {`"text":"new"`, ``, doubt, "actual:     (not set)"},
		"number":            {`"size":2`, `"size":1`, doubt, "configured: 2"},
		"number to zero":    {`"size":0`, `"size":1`, doubt, "configured: 0"},
		"boolean":           {`"on":false`, `"on":true`, doubt, "configured: false"},
		"map entry":         {`"tags":{"a":"1","b":"2"}`, `"tags":{"a":"1"}`, doubt, `tags["b"]`},
		"element added":     {`"members":["a","b"]`, `"members":["a"]`, doubt, "members[...]\n    configured: \"b\""},
		"element removed":   {`"items":["a"]`, `"items":["a","b"]`, doubt, "items[1]\n    configured: (not set)"},
		"list block":        {`"options":[{"size":2}]`, `"options":[{"size":1,"zone":"z"}]`, doubt, "options[0].size"},
		"block added":       {`"options":[{"size":2}]`, ``, doubt, "options[0].size"},
		"inside a document": {`"text":"[{\"a\":{\"b.c\":1}}]"`, `"text":"[{\"a\":{\"b.c\":2}}]"`, doubt, `text[0].a["b.c"]`},

		"set: map value":       {volume(`"labels":{"o":"t=300"}`), volume(`"labels":{"o":"t=600"}`), unapplied, inVolume + `labels["o"]`},
		"set: map added":       {volume(`"labels":{"a":"b"}`), volume(`"labels":{}`), unapplied, inVolume + `labels["a"]`},
		"set: map deleted":     {volume(``), volume(`"labels":{"a":"b"}`), unapplied, inVolume + `labels["a"]`},
		"set: map emptied":     {volume(`"labels":{}`), volume(`"labels":{"a":"b"}`), unapplied, inVolume + `labels["a"]`},
		"set: number":          {volume(`"size":2`), volume(`"size":1`), unapplied, inVolume + "size"},
		"set: boolean":         {volume(`"on":true`), volume(`"on":false`), unapplied, inVolume + "on"},
		"set: path":            {volume(`"text":"/data"`), volume(`"text":"/mnt/data"`), unapplied, inVolume + "text"},
		"set: word":            {volume(`"text":"tcp"`), volume(`"text":"6"`), doubt, inVolume + "text"},
		"set: number not kept": {volume(`"size":2`), volume(`"size":0`), doubt, inVolume + "size"},
		"set: block added":     {volume(``), `"volume":[{"name":"a","options":[{"text":"x"}]}]`, doubt, `volume[name = "b"].name`},

		"not configured":     {``, `"text":"x","size":1,"tags":{"a":"b"},"items":["a"],"options":[{"size":1}]`, silent, ""},
		"zeros for null":     {`"text":"","size":0,"on":false,"tags":{},"items":[],"options":[{"on":false}]`, ``, silent, ""},
		"zeros for defaults": {`"zone":"","spare":0,"groups":[]`, `"zone":"z","spare":3,"groups":["a"]`, silent, ""},
		"order":              {`"items":["a","B"],"options":[{"size":1},{"size":2}]`, `"items":["b","a"],"options":[{"size":2},{"size":1}]`, silent, ""},
		"default keys":       {`"tags":{"a":"1"}`, `"tags":{"a":"1","b":"2"}`, silent, ""},
		"computed elements":  {`"groups":["a"]`, `"groups":["a","b"]`, silent, ""},
		"write-only":         {`"once":"x"`, ``, silent, ""},
		"timeouts":           {`"timeouts":{"create":"1h"}`, `"timeouts":{"create":"2h"}`, silent, ""},
		"dynamic type":       {`"anything":{"type":"number","value":80}`, `"anything":{"type":"string","value":"80"}`, silent, ""},
		"set: zeros":         {volume(``), volume(`"text":"","size":0,"on":false,"labels":{},"zone":"z"`), silent, ""},
		"set: normalised":    {volume(`"text":"TCP"`), volume(`"text":"tcp"`), silent, ""},
		"set: one within another": {
			`"volume":[{"name":"a"},{"name":"a","options":[{"size":1}]}]`,
			`"volume":[{"name":"a","options":[{"size":1}]},{"name":"a","options":[{"size":9}]}]`, silent, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, detail := verdict(t, unchanged(values(t, row.configured), values(t, row.actual)))
			if got != row.want || !strings.Contains(detail, row.says) {
				t.Errorf("got %s, want %s with %q:\n%s", got, row.want, row.says, detail)
			}
		})
	}
}

func TestOnlyWhatIsLeftAsItIsCounts(t *testing.T) {
	edited, old := volume(`"size":2`), volume(`"size":1`)
	for name, row := range map[string]struct {
		action                          plan.Action
		configured, before, after, want string
	}{
		"beside another change":  {plan.Update, `"text":"b",` + edited, `"text":"a",` + old, `"text":"b",` + old, unapplied},
		"beside another element": {plan.Update, edited, strings.Replace(old, `"x"`, `"y"`, 1), old, unapplied},
		"applied":                {plan.Update, edited, old, edited, silent},
		"applied in another way": {plan.Update, `"text":"b"`, `"text":"a"`, `"text":"c"`, silent},
		"undone":                 {plan.Update, `"text":"b"`, `"text":"b"`, `"text":"c"`, silent},
		"replaced":               {plan.DeleteThenCreate, edited, old, old, silent},
	} {
		o := unchanged(values(t, row.configured), values(t, row.before))
		o.Action, o.After = row.action, values(t, row.after)
		if got, detail := verdict(t, o); got != row.want {
			t.Errorf("%s is %s, want %s\n%s", name, got, row.want, detail)
		}
	}
}

func TestUnknownValuesAreNoFinding(t *testing.T) {
	config := values(t, ``).AsValueMap()
	config["text"], config["members"] = cty.UnknownVal(cty.String), cty.SetVal([]cty.Value{cty.UnknownVal(cty.String)})
	if got, detail := verdict(t, unchanged(cty.ObjectVal(config), values(t, `"text":"a","members":["a","b"]`))); got != silent {
		t.Error(detail)
	}
}

func TestIgnoredValues(t *testing.T) {
	config, actual := values(t, `"tags":{"a":"1","b":"2"},"members":["a"]`), values(t, `"members":["a","b"]`)
	o := unchanged(config, actual, cty.GetAttrPath("tags").IndexString("a"), cty.GetAttrPath("members"))
	if _, detail := verdict(t, o); !strings.Contains(detail, `tags["b"]`) || strings.Count(detail, "configured:") != 1 {
		t.Errorf("got %s", detail)
	}
}

func TestSecretsStayOut(t *testing.T) {
	for name, row := range map[string]struct {
		configured, actual string
		marked             cty.Path
	}{
		"by schema":      {`"password":"secret1"`, `"password":"secret2"`, nil},
		"in a set":       {`"login":[{"name":"secret1","pin":"secret2"}]`, ``, nil},
		"a map's keys":   {`"tags":{"secret1":"secret2"}`, `"tags":{}`, cty.GetAttrPath("tags")},
		"a document":     {`"text":"{\"secret1\":1}"`, `"text":"{\"secret1\":2}"`, cty.GetAttrPath("text")},
		"a list element": {`"items":["secret1"]`, `"items":["secret2"]`, cty.GetAttrPath("items").IndexInt(0)},
	} {
		hide := func(v cty.Value) cty.Value {
			if row.marked == nil {
				return v
			}
			return mark.Sensitive.At(v, []cty.Path{row.marked})
		}
		config, actual := values(t, row.configured), values(t, row.actual)
		updated := unchanged(config, actual)
		updated.Action, updated.Before = plan.Update, hide(actual)
		for side, findings := range map[string][]plan.Finding{
			"configured": session.General(unchanged(hide(config), actual)),
			"stored":     session.General(unchanged(config, hide(actual))),
			"formerly":   session.General(updated),
		} {
			if len(findings) != 1 || strings.Contains(findings[0].Detail, "secret") || !strings.Contains(findings[0].Detail, "(sensitive value)") {
				t.Errorf("%s, %s: %+v", name, side, findings)
			}
		}
	}
}

func TestReplaceIsAdvisedOnlyWithoutData(t *testing.T) {
	for typeName, want := range map[string]bool{"aws_ecs_task_definition": true, "aws_db_instance": false, "any_thing": false} {
		o := unchanged(values(t, volume(`"size":2`)), values(t, volume(`"size":1`)))
		o.Addr.Resource.Type = typeName
		if _, detail := verdict(t, o); strings.Contains(detail, "-replace="+typeName+".a") != want || !strings.Contains(detail, "newer version of hashicorp/any") {
			t.Errorf("%s: %s", typeName, detail)
		}
	}
}

func BenchmarkUnchangedObject(b *testing.B) {
	const members = `"text":"web","size":3,"tags":{"a":"1","b":"2"},"options":[{"size":1}]`
	o := unchanged(values(b, members), values(b, members+`,"id":"x","zone":"z"`))
	for b.Loop() {
		session.General(o)
	}
}
