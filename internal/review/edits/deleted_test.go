package edits_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/plan"
	"plumb/internal/state"
)

func TestDeletedArguments(t *testing.T) {
	const groups = `"groups":["a"]`
	for name, row := range map[string]struct{ applied, configured, before, after, says string }{
		"set":            {groups, ``, groups, groups, "write groups = []."},
		"map":            {`"labels":{"a":"b"}`, ``, `"labels":{"a":"b"}`, `"labels":{"a":"b"}`, "write labels = {}."},
		"text":           {`"zone":"z"`, ``, `"zone":"z"`, `"zone":"z"`, "set zone to"},
		"in a block":     {`"options":[{"zone":"z"}]`, `"options":[{}]`, `"options":[{"zone":"z"}]`, `"options":[{"zone":"z"}]`, "options.zone is no longer set"},
		"a whole block":  {`"options":[{"zone":"z"}]`, ``, `"options":[{"zone":"z"}]`, `"options":[{"zone":"z"}]`, "write the block again"},
		"still set":      {groups, groups, groups, groups, ""},
		"never set":      {``, ``, groups, groups, ""},
		"was empty":      {`"groups":[]`, ``, groups, groups, ""},
		"emptied":        {groups, `"groups":[]`, groups, groups, ""},
		"removed":        {groups, ``, groups, ``, ""},
		"reset":          {`"zone":"z"`, ``, `"zone":"z"`, `"zone":"default"`, ""},
		"nothing stays":  {groups, ``, `"groups":[]`, `"groups":[]`, ""},
		"not computed":   {`"text":"x"`, ``, `"text":"x"`, `"text":"x"`, ""},
		"only a timeout": {`"timeouts":{"create":"1h"}`, ``, `"timeouts":{"create":"1h"}`, `"timeouts":{"create":"1h"}`, ""},
	} {
		o := unchanged(values(t, row.configured), values(t, row.before))
		o.Action, o.After = plan.Update, values(t, row.after)
		o.Stored = &state.Object{Retained: thing.Retained(values(t, row.applied))}
		want := map[bool]string{true: silent, false: note}[row.says == ""]
		if got, detail := verdict(t, o); got != want || !strings.Contains(detail, row.says) {
			t.Errorf("%s is %s, want %s with %q\n%s", name, got, want, row.says, detail)
		}
	}
}

func TestIgnoredOrStrangeNamesGetNoNote(t *testing.T) {
	o := unchanged(values(t, `"options":[{}]`), values(t, `"zone":"z","options":[{"size":1}]`), cty.GetAttrPath("zone"))
	o.Stored = &state.Object{Retained: []string{"zone", "gone", "zone.x", "options.gone", "options.", ".", "volume.name"}}
	if got, detail := verdict(t, o); got != silent {
		t.Error(detail)
	}
}
