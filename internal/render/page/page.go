// Package page writes a plan as one HTML page that needs no other file. The
// plan goes in as JSON, from which the scripts in assets build the page.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	"plumb/internal/plan"
)

//go:embed assets
var assets embed.FS

// Write prints the page. It never shows a sensitive value.
func Write(w io.Writer, p *plan.Plan) error {
	// Marshal escapes "<", so no text can end the script element or begin a comment in it.
	data, err := json.Marshal(describe(p))
	if err != nil {
		return err
	}
	style := join("page.css")
	script := join("dom.js", "model.js", "diff.js", "entry.js", "findings.js", "list.js", "layout.js", "graph.js", "app.js")
	policy := "default-src 'none'; script-src " + hash(script) + "; style-src " + hash(style) +
		"; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
	// A template package would make the linker keep every method of every AWS client.
	slots := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{plan}}", string(data))
	_, err = io.WriteString(w, slots.Replace(join("page.html")))
	return err
}

func join(names ...string) string {
	texts := make([]string, len(names))
	for i, name := range names {
		data, err := assets.ReadFile("assets/" + name)
		if err != nil {
			panic(err) // they are part of the program
		}
		// Git may have checked them out with CRLF, which a browser drops before it hashes.
		texts[i] = strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	return strings.Join(texts, "\n")
}

// hash is the source expression by which a Content-Security-Policy allows an inline element.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
