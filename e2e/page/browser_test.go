// Package page opens what show -html writes in Chromium.
package page

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"plumb/internal/testenv"
	"plumb/internal/testprovider"
)

const chromium = "chromium-headless-shell"

// project applies the files of an archive and some more, lays those under next/ over them, and saves a plan.
func project(t *testing.T, name string, more map[string]string) testenv.Tool {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	check(t, err)
	first, next := map[string]string{}, map[string]string{}
	maps.Copy(first, more)
	for _, f := range archive.Files {
		if rest, ok := strings.CutPrefix(f.Name, "next/"); ok {
			next[rest] = string(f.Data)
		} else {
			first[f.Name] = string(f.Data)
		}
	}
	mirror := t.TempDir()
	check(t, testprovider.Install(mirror))
	plumb := testenv.Tool{Program: testenv.Plumb(t), Dir: testenv.Dir(t, first), Env: testenv.Env(t, mirror)}
	plumb.Run(t, "init")
	plumb.Run(t, "apply", "-auto-approve")
	check(t, testenv.WriteFiles(plumb.Dir, next))
	plumb.Run(t, "plan", "-out=saved")
	return plumb
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// browser starts a Chromium that lasts as long as the test, and can reach no host.
func browser(t *testing.T) context.Context {
	t.Helper()
	testenv.Need(t, chromium)
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.StartTimeout(2*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	limited, release := context.WithTimeout(context.Background(), 5*time.Minute)
	allocator, stop := chromedp.NewExecAllocator(limited, options...)
	ctx, _ := chromedp.NewContext(allocator)
	t.Cleanup(func() {
		// Debian's command is a shell script, so killing it would leave the browser running.
		_ = chromedp.Cancel(ctx)
		stop()
		release()
	})
	check(t, chromedp.Do(ctx))
	return ctx
}

// tab is an open page.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open shows a page from a file. The test fails if the page writes to the console, which
// a breach of its policy does too, or asks for anything but itself.
func open(browser context.Context, t *testing.T, html, anchor string) tab {
	t.Helper()
	file := url.URL{Scheme: "file", Path: filepath.Join(t.TempDir(), "plan.html")}
	check(t, os.WriteFile(file.Path, []byte(html), 0o600))
	var mu sync.Mutex
	var events []string
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			events = append(events, e.Request.URL)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *log.EventEntryAdded:
			text, _ := json.Marshal(e)
			events = append(events, string(text))
		}
	}))
	p := tab{t, ctx}
	t.Cleanup(func() {
		cancel()
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(events, []string{file.String()}) {
			t.Errorf("want one request, for the page, and a silent console; got:\n%s", strings.Join(events, "\n"))
		}
	})
	p.do(chromedp.Navigate(file.String() + anchor))
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

// press sends each character with its key, as a keyboard does. chromedp.KeyEvent
// would type it even where the page has taken the key for a shortcut.
func (p tab) press(keys string) {
	p.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{down, up} {
			_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *event)
			check(p.t, err)
		}
	}
}

// click uses the mouse.
func (p tab) click(selector string) {
	p.t.Helper()
	at := eval[[]float64](p, fmt.Sprintf(`{
		const node = document.querySelector(%q);
		node.scrollIntoView({block: "center"});
		const {x, y, width, height} = node.getClientRects()[0];
		[x + width/2, y + height/2] }`, selector))
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

func eval[T any](p tab, script string) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script))
	check(p.t, err)
	return result
}

// texts has the text of each element that is selected and not hidden.
func (p tab) texts(selector string) []string {
	p.t.Helper()
	return eval[[]string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent)`, selector))
}

func (p tab) want(selector string, texts ...string) {
	p.t.Helper()
	if got := p.texts(selector); !slices.Equal(got, texts) {
		p.t.Errorf("%s (-want +got):\n%s", selector, cmp.Diff(texts, got))
	}
}

func (p tab) wantWithin(selector string, parts ...string) {
	p.t.Helper()
	text := strings.Join(p.texts(selector), "\n")
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%s lacks %s:\n%s", selector, part, text)
		}
	}
}

func (p tab) wantCount(selector string, count int) {
	p.t.Helper()
	if got := len(p.texts(selector)); got != count {
		p.t.Errorf("%s: got %d, want %d", selector, got, count)
	}
}
