// Package wire holds the messages of provider protocols 5 and 6, and of the schema cache.
package wire

//go:generate go run github.com/bufbuild/buf/cmd/buf@v1.66.0 generate
