package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"plumb/internal/addr"
)

const (
	maxLogLine = 1 << 20
	panicLines = 60 // kept from the start of a panic
	tailLines  = 10 // kept of other text that is not a log line
)

var levels = map[string]slog.Level{
	"trace": slog.LevelDebug - 4, "debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError,
}

func logging(level slog.Level) bool { return slog.Default().Enabled(context.Background(), level) }

// logSettings tells the SDKs to write no more than we would keep. Left alone,
// they spend more time on trace logs than on a small call.
func logSettings(p addr.Provider) []string {
	least := "off"
	for name, level := range levels {
		if logging(level) && (least == "off" || level < levels[least]) {
			least = name
		}
	}
	var env []string
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_PROVIDER_" + strings.ToUpper(strings.ReplaceAll(p.Type, "-", "_"))} {
		if least == "off" || os.Getenv(name) == "" {
			env = append(env, name+"="+least)
		}
	}
	if least == "off" {
		// These would inherit the level, but only after building each entry.
		env = append(env, "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_FRAMEWORK=off", "TF_LOG_SDK_MUX=off", "TF_LOG_SDK_HELPER_SCHEMA=off")
	}
	return env
}

// pluginLog passes one stream of a plugin's output to slog, and keeps what may explain a crash.
type pluginLog struct {
	provider string
	enabled  bool

	mu       sync.Mutex
	partial  []byte
	kept     []string
	panicked bool
}

func newLog(p addr.Provider) *pluginLog {
	return &pluginLog{provider: p.Short(), enabled: logging(slog.LevelError)}
}

func (l *pluginLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, piece[:min(len(piece), maxLogLine-len(l.partial))]...)
		if piece[len(piece)-1] == '\n' {
			l.line(bytes.TrimRight(l.partial, "\r\n"))
			l.partial = l.partial[:0]
		}
	}
	return len(p), nil
}

// textLevel matches a line from Go's standard logger, which older providers use.
var textLevel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\d/:. ]*\[(TRACE|DEBUG|INFO|WARN|ERROR)\]`) })

func (l *pluginLog) line(line []byte) {
	if bytes.HasPrefix(line, []byte("{")) {
		l.structured(line)
		return
	}
	level := slog.LevelDebug
	if m := textLevel().FindSubmatch(line); m != nil {
		level = levels[strings.ToLower(string(m[1]))]
	} else if l.keep(string(line)); l.panicked {
		level = slog.LevelError
	}
	if l.enabled {
		slog.Log(context.Background(), level, string(line), "provider", l.provider)
	}
}

func (l *pluginLog) keep(line string) {
	if !l.panicked && (strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")) {
		l.panicked, l.kept = true, nil
	}
	switch {
	case !l.panicked:
		l.kept = append(l.kept[max(0, len(l.kept)+1-tailLines):], line)
	case len(l.kept) < panicLines:
		l.kept = append(l.kept, line)
	}
}

// structured logs a line of hclog's JSON.
func (l *pluginLog) structured(line []byte) {
	if !l.enabled {
		return
	}
	var fields map[string]any
	if json.Unmarshal(line, &fields) != nil {
		slog.Debug(string(line), "provider", l.provider)
		return
	}
	name, _ := fields["@level"].(string)
	message, _ := fields["@message"].(string)
	attrs := []slog.Attr{slog.String("provider", l.provider)}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !strings.HasPrefix(key, "@") {
			attrs = append(attrs, slog.Any(key, fields[key]))
		}
	}
	slog.LogAttrs(context.Background(), levels[name], message, attrs...)
}

// lastWords is a paragraph to end a message with, or nothing. Log lines are
// left out, since providers put secrets in them.
func (l *pluginLog) lastWords() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.kept) == 0 {
		return ""
	}
	return "\n\nThe plugin wrote:\n\n  " + strings.Join(l.kept, "\n  ")
}
