package real

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

// plugin is a folder of testdata, which takes the variable rev and has the
// output result.
type plugin struct {
	name    string
	objects int
	change  summary   // from rev 1 to rev 2
	results [2]string // at each
	// outside, if set, looks at the real objects. It must see seen at rev 1,
	// at rev 2, and after destroy.
	outside func(pair) string
	seen    [3]string
}

var replaceOne = summary{add: 1, destroy: 1}

func file(name string) func(pair) string { return func(p pair) string { return p.read(name) } }

func (c plugin) run(t *testing.T, env ...string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", c.name))); err != nil {
		t.Fatal(err)
	}
	p := newPair(t, dir, env...)
	look := func(step int) {
		if c.outside != nil {
			if got := c.outside(p); got != c.seen[step] {
				t.Errorf("after step %d, saw %q, want %q", step+1, got, c.seen[step])
			}
		}
	}
	for i, change := range []summary{{add: c.objects}, c.change} {
		rev := strconv.Itoa(i + 1)
		p.write(variables, "rev = "+rev)
		p.step("rev "+rev, change)
		if got := p.plumb.Run(t, "output", "-raw", "result"); got != c.results[i] {
			t.Errorf("rev %s: got result %q, want %q", rev, got, c.results[i])
		}
		look(i)
		p.settled()
	}
	p.destroy(c.objects + c.change.add - c.change.destroy)
	look(2)
}

func TestPlugins(t *testing.T) {
	t.Parallel()
	for _, c := range []plugin{
		{name: "archive", objects: 1, change: replaceOne, results: [2]string{"1 true", "2 true"}},
		{name: "cloudinit", objects: 1, change: replaceOne, results: [2]string{"revision-1", "revision-2"}},
		{name: "external", objects: 1, change: summary{change: 1}, results: [2]string{`a "quoted" é 1`, `a "quoted" é 2`}},
		{
			name: "local", objects: 2, change: replaceOne, results: [2]string{"revision 1, naïve", "revision 2, naïve"},
			outside: file("out/note.txt"), seen: [3]string{"revision 1, naïve", "revision 2, naïve", ""},
		},
		{name: "null", objects: 2, change: summary{add: 3, destroy: 2}, results: [2]string{"true", "true true"}},
		{name: "random", objects: 4, change: summary{add: 2, destroy: 2}, results: [2]string{"1 20 true", "2 20 true"}},
		{
			name: "template", objects: 1, change: replaceOne, results: [2]string{"REVISION 1", "REVISION 2"},
			outside: file("out/note.txt"), seen: [3]string{"revision 1\n", "revision 2\n", ""},
		},
		{name: "time", objects: 4, change: summary{add: 1, change: 1, destroy: 1}, results: [2]string{"Saturday", "Sunday"}},
		{name: "tls", objects: 5, change: summary{add: 2, destroy: 2}, results: [2]string{"CN=leaf-1 by CN=ca", "CN=leaf-2 by CN=ca"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.run(t)
		})
	}
}

func TestHTTPPlugin(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s [%s]", r.Method, r.URL.Path, body)
	}))
	defer server.Close()
	plugin{
		name: "http", objects: 1, change: summary{change: 1},
		results: [2]string{"GET /now [], POST /deferred [1]", "GET /now [], POST /deferred [2]"},
	}.run(t, "TF_VAR_url="+server.URL)
}

func TestFrameworkPlugin(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Terraform)
	mirror := t.TempDir()
	if err := testprovider.Install(mirror); err != nil {
		t.Fatal(err)
	}
	plugin{
		name: "framework", objects: 3, change: summary{add: 1, change: 2, destroy: 1},
		results: [2]string{"5 1 ref-fixed ref-ref-k1", "5 1 1 ref-fixed ref-ref-k2"},
	}.run(t, testenv.Env(t, mirror)...)
}
