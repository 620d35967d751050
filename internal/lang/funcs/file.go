package funcs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
)

func absPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	return filepath.ToSlash(abs), err
}

func expandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok {
		return path, nil
	}
	if rest != "" && rest[0] != '/' && rest[0] != '\\' {
		return "", refusal{0, "a leading ~ can stand only for your own home directory"}
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func localPath(path string) (string, error) {
	path, err := expandHome(path)
	return filepath.Clean(path), err
}

func openFile(path string) (*os.File, error) {
	local, err := localPath(path)
	if err != nil {
		return nil, err
	}
	f, err := os.Open(local)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file %q. Paths start at the working directory, unless they begin with "+
			"path.module, and a file that a resource writes must be read from that resource's attributes", path)
	}
	return f, err
}

func readFile(path string) ([]byte, error) {
	f, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAll(f)
}

func readText(path string) (string, error) {
	content, err := readFile(path)
	if err == nil && !utf8.Valid(content) {
		err = refusal{0, "the file is not UTF-8 text; read it with filebase64, or hash it with filesha256"}
	}
	return string(content), err
}

func readBase64(path string) (string, error) {
	content, err := readFile(path)
	return base64.StdEncoding.EncodeToString(content), err
}

var fileExistsFunc = strict(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	path, err := localPath(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cty.False, nil
	case err != nil:
		return cty.NilVal, blame(0, err)
	case !info.Mode().IsRegular():
		return refuse(0, "it names a directory, or something else that is not a regular file")
	}
	return cty.True, nil
}, param("path", cty.String))

// fileSetFunc reads patterns as OpenTofu does. Terraform's * misses some names that are not ASCII,
// and to do likewise would delete the objects that OpenTofu made for them.
var fileSetFunc = strict(cty.Set(cty.String), func(args []cty.Value) (cty.Value, error) {
	dir := filepath.Clean(args[0].AsString())
	matches, err := doublestar.FilepathGlob(filepath.Join(dir, args[1].AsString()))
	if err != nil {
		return cty.NilVal, blame(1, err)
	}
	files := cty.NewValueSet(cty.String)
	for _, match := range matches {
		info, err := os.Stat(match)
		if err != nil {
			return cty.NilVal, err
		}
		if !info.Mode().IsRegular() {
			continue
		}
		name, err := filepath.Rel(dir, match)
		if err != nil {
			return cty.NilVal, err
		}
		files.Add(cty.StringVal(filepath.ToSlash(name)))
	}
	return cty.SetValFromValueSet(files), nil
}, param("path", cty.String), param("pattern", cty.String))
