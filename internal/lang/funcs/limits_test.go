package funcs

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"plumb/internal/testenv"
)

func TestAbsurdResultsAreRefused(t *testing.T) {
	s := newScope(t, Env{Applying: true})
	laughs := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 20 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	err := testenv.WriteFiles(s.dir, map[string]string{
		"laughs":   laughs,
		"brackets": strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000),
		"dashes":   strings.Repeat("- ", 5000) + "x",
		"self":     `${templatefile("self", {})}`,
		"twice":    `${templatefile("twice", {})}${templatefile("twice", {})}`,
		"caught":   `${try(templatefile("caught", {}), "")}${try(templatefile("caught", {}), "")}`,
		"doubles":  `%{ if n > 0 }${templatefile("doubles", {n = n - 1})}${templatefile("doubles", {n = n - 1})}%{ endif }`,
		"grows":    `${templatefile("grows", {v = [v, v, v, v, v, v, v, v]})}`,
		"deep":     "${" + strings.Repeat("(", 100_000),
		"huge":     "",
	})
	if err == nil {
		err = os.Truncate("huge", maxText+1)
	}
	if err != nil {
		t.Fatal(err)
	}
	s.ctx.Variables["long"] = cty.StringVal(strings.Repeat("a", maxValues+10))
	for src, want := range map[string]string{
		`bcrypt("a", 31)`:             "at most 20",
		`ceil(1e99999999)`:            "10000 digits",
		`file("huge")`:                "64 MiB",
		`format("%99999999999s", "")`: "64 MiB",
		`format("%[1]d%.99999999999999999999999[1]f", 1)`:  "64 MiB",
		`formatlist("%1000000d", range(1000))`:             "64 MiB",
		`indent(1e12, "a")`:                                "64 MiB",
		`join(long, range(1000))`:                          "64 MiB",
		`jsondecode(file("brackets"))`:                     "1000 levels",
		`range(1e12)`:                                      "1024",
		`regexall("", long)`:                               "2000000 values",
		`replace(long, "a", long)`:                         "64 MiB",
		`replace(substr(long, 0, 1000), "/a/", long)`:      "64 MiB",
		`setproduct([for i in range(9) : range(1000)]...)`: "2000000 values",
		`split("", long)`:                                  "2000000 values",
		`templatefile("caught", {})`:                       "100000 times",
		`templatefile("deep", {})`:                         "nest",
		`templatefile("doubles", {n = 60})`:                "100000 times",
		`templatefile("grows", {v = 1})`:                   "2000000 values",
		`templatefile("self", {})`:                         "1024 levels",
		`templatefile("twice", {s = sensitive(1)})`:        "100000 times",
		`tonumber("1e-99999999")`:                          "10000 digits",
		`upper(1e99999999)`:                                "10000 digits",
		`yamldecode(file("brackets"))`:                     "1000 levels",
		`yamldecode(file("dashes"))`:                       "1000 levels",
		`yamldecode(file("laughs"))`:                       "2000000 values",
	} {
		t.Run(src, func(t *testing.T) {
			if got := s.failure(t, src); !strings.Contains(strings.ToLower(got), strings.ToLower(want)) || len(got) > 500 {
				t.Errorf("%.600s", got)
			}
		})
	}
}

func TestLargeResultsAreAllowed(t *testing.T) {
	s := newScope(t, Env{})
	err := testenv.WriteFiles(s.dir, map[string]string{
		"count":  `%{ if n > 0 }x${templatefile("count", {n = n - 1})}%{ endif }`,
		"nested": strings.Repeat("[", maxNesting) + strings.Repeat("]", maxNesting),
	})
	if err != nil {
		t.Fatal(err)
	}
	for src, want := range map[string]string{
		`length(format("%100000s 99999999999", ""))`:  "100012",
		`length(jsondecode(file("nested")))`:          "1",
		`length(setproduct(range(1000), range(100)))`: "100000",
		`length(templatefile("count", {n = 1000}))`:   "1000",
		`length(yamldecode(file("nested")))`:          "1",
	} {
		if got := s.outcome(t, src); got != want {
			t.Errorf("%s is %.100s", src, got)
		}
	}
}
