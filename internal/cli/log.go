package cli

import (
	"cmp"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"plumb/internal/diag"
)

const levelTrace = slog.LevelDebug - 4

// setUpLog points the default logger where TF_LOG and TF_LOG_PATH say. As in
// Terraform, a level that it does not know means TRACE.
func setUpLog(stderr io.Writer) hcl.Diagnostics {
	name := strings.ToUpper(cmp.Or(os.Getenv("TF_LOG"), os.Getenv("TF_LOG_CORE"), os.Getenv("TF_LOG_PROVIDER"), "OFF"))
	if name == "OFF" {
		slog.SetDefault(slog.New(slog.DiscardHandler))
		return nil
	}
	var level slog.Level
	if level.UnmarshalText([]byte(name)) != nil {
		level = levelTrace
	}
	to := stderr
	if path := os.Getenv("TF_LOG_PATH"); path != "" {
		// Providers log secrets. The file stays open until the process ends.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return diag.FromErr("Cannot open the file that TF_LOG_PATH names", err)
		}
		to = file
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: nameTrace}
	if name == "JSON" {
		slog.SetDefault(slog.New(slog.NewJSONHandler(to, options)))
	} else {
		slog.SetDefault(slog.New(slog.NewTextHandler(to, options)))
	}
	return nil
}

func nameTrace(_ []string, a slog.Attr) slog.Attr {
	if level, ok := a.Value.Any().(slog.Level); ok && a.Key == slog.LevelKey && level < slog.LevelDebug {
		a.Value = slog.StringValue("TRACE")
	}
	return a
}
