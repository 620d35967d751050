package testprovider

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// Cloud is the directory in which the provider keeps its objects.
type Cloud string

func (c Cloud) path(parts ...string) string {
	return filepath.Join(string(c), filepath.Join(parts...))
}

// ObjectFile is the JSON file that holds an object's attributes.
func (c Cloud) ObjectFile(id string) string { return c.path("objects", url.PathEscape(id)+".json") }

// IDs lists the objects that exist, in order.
func (c Cloud) IDs() ([]string, error) {
	entries, err := os.ReadDir(c.path("objects"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		id, err := url.PathUnescape(strings.TrimSuffix(entry.Name(), ".json"))
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, err
}

// Inject replaces the faults file.
func (c Cloud) Inject(faults ...string) error {
	return c.write(c.path("faults"), []byte(strings.Join(faults, "\n")))
}

// Put creates or replaces an object, given as JSON.
func (c Cloud) Put(id string, attributes []byte) error { return c.write(c.ObjectFile(id), attributes) }

// write replaces a file at once, so that no reader sees half of it.
func (c Cloud) write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(string(c), ".new")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close(), os.Rename(f.Name(), path))
}

// newID claims the next id for a name. Making a directory is atomic, so no two
// processes get the same one.
func (c Cloud) newID(name string) (string, error) {
	if err := os.MkdirAll(c.path("ids"), 0o755); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		id := fmt.Sprintf("%s-%d", name, n)
		if err := os.Mkdir(c.path("ids", url.PathEscape(id)), 0o755); !errors.Is(err, fs.ErrExist) {
			return id, err
		}
	}
}

// Call is one line of the call log.
type Call struct {
	Phase, Operation, Type, Name string
	ID, Provider, Meta, Private  string
}

type callDetail struct {
	prefix string
	value  *string
}

func (c *Call) details() []callDetail {
	return []callDetail{{"id=", &c.ID}, {"provider=", &c.Provider}, {"meta=", &c.Meta}, {"private=", &c.Private}}
}

func (c Call) String() string {
	words := []string{c.Phase, c.Operation, c.Type, url.PathEscape(c.Name)}
	for _, d := range c.details() {
		if *d.value != "" {
			words = append(words, d.prefix+url.PathEscape(*d.value))
		}
	}
	return strings.Join(words, " ")
}

// log appends a line in one write, which keeps lines whole between processes.
func (c Cloud) log(call Call) error {
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(c.path("calls.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(call.String() + "\n")
	return errors.Join(err, f.Close())
}

// Calls reads the call log.
func (c Cloud) Calls() ([]Call, error) {
	text, err := os.ReadFile(c.path("calls.log"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var calls []Call
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) < 4 {
			return nil, fmt.Errorf("malformed line in the call log: %q", line)
		}
		for i := range words {
			if words[i], err = url.PathUnescape(words[i]); err != nil {
				return nil, err
			}
		}
		call := Call{Phase: words[0], Operation: words[1], Type: words[2], Name: words[3]}
		for _, word := range words[4:] {
			for _, d := range call.details() {
				if value, ok := strings.CutPrefix(word, d.prefix); ok {
					*d.value = value
				}
			}
		}
		calls = append(calls, call)
	}
	return calls, err
}
