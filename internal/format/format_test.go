package format

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"plumb/internal/syntax"
)

// grammar has the forms of each @X. An underscore is a place for white space,
// and a tilde one where a line may end too.
var grammar = map[byte][]string{
	'B': {"", "_@N_=_@E_@L@B", "_@N_=_@E_@L@B", "_x_\"y\"_{_@L@B_}_@L@B", "x_{_a_=_@E_}@L@B", "_@L@B"},
	'N': {"a", "bb", "longer", "né", "c", "d", "in"},
	'L': {"\n", "\n", "\r\n", "# c\n", "// é\r\n"},
	'E': {"1", "a", "in", `"é́👨‍👩‍👧"`, "a.b", "-_@E", "!_@E", "@E_-_@E", "@E_==_@E", "@E_?_@E_:_@E", "@E_[~@E~]", "@E_._*_.b", "@E[_*_]",
		"(~@E~)", "f_(~@E~,~@E~...~)", "p_::_q_(~)", "[~]", "[~@E~,~@E~,~]", "{~}", "{~a_=_@E_,~\"k$\"_:_@E_@L_(_k_)_=_@E~}",
		"[~for a_,_in in ~@E~:~@E~]", "{~for a in ~@E~:~@E~=>~@E~...~if ~@E~}", `"a${~@E~}${~@E~}"`, `"%{_if ~@E~}a%{_endif_}"`, "(<<-T\n é ${~@E~}\n T\n~)"},
}

func generate(random *rand.Rand, form string, depth int) string {
	var out strings.Builder
	for i := 0; i < len(form); i++ {
		switch form[i] {
		case '@':
			i++
			forms := grammar[form[i]]
			if depth > 5 && form[i] != 'N' {
				forms = forms[:1]
			}
			out.WriteString(generate(random, forms[random.IntN(len(forms))], depth+1))
		case '_':
			out.WriteString([]string{"", "", " ", " \t ", "/* c */"}[random.IntN(5)])
		case '~':
			out.WriteString([]string{"", "", " ", "\n", " # c\n", "/* c\n*/"}[random.IntN(6)])
		default:
			out.WriteByte(form[i])
		}
	}
	return out.String()
}

func TestOnlySpacingChangesInTheUsualFile(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(3, 4)), 0
	for range 4000 {
		src := []byte(generate(random, "z_=_@E_@L@B_", 0))
		got, diags := Source(src, "a.tf")
		if diags.HasErrors() || bytes.Contains(src, []byte("x/* c */")) {
			continue // a comment before a label is a matter of rewriting
		}
		if valid++; !bytes.Equal(got, hclwrite.Format(src)) {
			t.Fatalf("%s\nbecame\n%s\nand not\n%s", src, got, hclwrite.Format(src))
		}
	}
	if valid < 2000 {
		t.Errorf("only %d files were valid", valid)
	}
}

func TestUnwrappingNeverBreaksAFile(t *testing.T) {
	random, valid := rand.New(rand.NewPCG(5, 6)), 0
	forms := []string{`a = "${~@E~}"_@L`, `b { a = "${~@E~+~@E~}" }`, "a = \"${~@E~+~<<T\nx\nT\n~}\"_@L", "b { a = \"${~<<T\nx\nT\n~}\" }", `a = "${~(a)~+~(b)~}"`}
	for i := range 3000 {
		src := generate(random, forms[i%len(forms)], 3)
		got, diags := Source([]byte(src), "a.tf")
		if diags.HasErrors() {
			continue
		}
		valid++
		if _, diags := syntax.ParseFile(got, "a.tf"); diags.HasErrors() {
			t.Fatalf("%s\nbecame\n%s\n%v", src, got, diags)
		}
	}
	if valid < 1500 {
		t.Errorf("only %d files were valid", valid)
	}
}

func TestLabelsAreNeverDropped(t *testing.T) {
	const src = "b \"a$b\" \"100%\" \"$${c} d\" {}\n"
	if got, _ := Source([]byte(src), "a.tf"); string(got) != src {
		t.Errorf("got %s", got)
	}
}

func TestWriteSparesAnEditMadeMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.tf")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("a=1\n")
	file := Files(t.Context(), []string{path}, false)[0]
	write("a=2\n")
	err := file.Write()
	if now, _ := os.ReadFile(path); err == nil || string(now) != "a=2\n" {
		t.Errorf("error %v, and the file has %q", err, now)
	}
}
