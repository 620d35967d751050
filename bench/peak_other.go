//go:build !linux

package main

import (
	"context"

	"plumb/internal/testenv"
)

// exactPeak gives no figure: memory is measured on Linux only.
func exactPeak(context.Context, testenv.Tool, phase) (int64, error) { return 0, nil }
