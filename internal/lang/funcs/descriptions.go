package funcs

import (
	_ "embed"
	"strings"
)

//go:embed descriptions.txt
var descriptionLines string

// descriptions says in a sentence what each function gives, for editors.
func descriptions() map[string]string {
	byName := map[string]string{}
	for line := range strings.Lines(descriptionLines) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), ": ")
		byName[name] = text
	}
	return byName
}
