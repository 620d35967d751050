package install

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestHashIsVerifiedAgainOnlyAfterAChange(t *testing.T) {
	w := newWorld(t)
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))

	exe := w.publish(w.mirror, terraformHost, "1.0.0", "one")
	info, err := os.Stat(exe)
	w.check(err)
	now := info.ModTime()
	cache := hashCache{dir: t.TempDir(), now: func() time.Time { return now }}
	expect := func(why string, hashed bool) {
		t.Helper()
		want := w.hashOf(exe)
		log.Reset()
		got, err := cache.of(filepath.Dir(exe))
		if w.check(err); got != want || strings.Contains(log.String(), "hashing") != hashed {
			t.Errorf("%s: got %s, want %s; logged %q", why, got, want, &log)
		}
	}
	expect("new", true)
	expect("changed too recently to be remembered", true)
	now = now.Add(time.Hour)
	expect("settled", true)
	expect("unchanged", false)

	// Only ctime shows this edit. It is repeated until the clock has ticked.
	before, err := identityOf(exe)
	w.check(err)
	for after := before; after == before; {
		w.write(exe, "two")
		w.check(os.Chtimes(exe, time.Time{}, info.ModTime()))
		after, err = identityOf(exe)
		w.check(err)
	}
	expect("edited in place", true)
	w.write(exe+".more", "")
	expect("a file added", true)

	records, err := children(cache.dir)
	w.check(err)
	w.write(records[0], strings.Replace(w.read(records[0]), "h1:", "h1:x", 1))
	expect("record damaged", true)
	expect("record mended", false)
	cache.dir = records[0]
	expect("cache unusable", true)
}
