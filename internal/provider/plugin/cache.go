package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2/maybe"
	"google.golang.org/protobuf/proto"

	"plumb/internal/provider/plugin/wire"
)

// cache is the file that holds one package's schemas; empty if there is to be none.
// The file is the encoded types, then their index, then the index's size and
// checksum. Each part is checked as it is read, so the file needs no lock and
// no sync, and may be replaced or deleted at any time.
type cache string

const (
	cacheFormat = "2" // part of the key: raise it when the file or wire.Index changes
	trailerSize = 8
)

// featureFlag matches the variables with which providers switch parts of their
// schemas, such as azurerm's ARM_FIVEPOINTZERO_BETA.
var featureFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^=]*(BETA|PREVIEW|EXPERIMENT|FEATURE)[^=]*=`) })

func newCache(pkg Package) cache {
	if pkg.Hash == "" || pkg.CacheDir == "" {
		return ""
	}
	flags := slices.DeleteFunc(os.Environ(), func(v string) bool { return !featureFlag().MatchString(v) })
	key := digest(append(flags, cacheFormat, pkg.Hash, filepath.Base(pkg.Executable)))
	return cache(filepath.Join(pkg.CacheDir, "schemas", fmt.Sprintf("%s-%x", pkg.Provider.Type, key[:16])))
}

// variableNames is a digest of which environment variables are set.
func variableNames() []byte {
	var names []string
	for _, v := range os.Environ() {
		if name, value, _ := strings.Cut(v, "="); value != "" {
			names = append(names, name)
		}
	}
	return digest(names)
}

func digest(parts []string) []byte {
	slices.Sort(parts)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return sum[:]
}

var errStale = errors.New("the cached schema is damaged or out of date")

func (c cache) load() (*catalog, error) {
	f, err := os.Open(string(c))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	end, err := f.Seek(-trailerSize, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	var trailer struct{ Size, Checksum uint32 }
	if err := binary.Read(f, binary.LittleEndian, &trailer); err != nil || trailer.Size == 0 || int64(trailer.Size) > end {
		return nil, errStale
	}
	var index wire.Index
	if err := readPart(f, end-int64(trailer.Size), trailer.Size, trailer.Checksum, &index); err != nil {
		return nil, err
	}
	// The old SDK calls a required argument optional while a variable supplies its default.
	requires := slices.ContainsFunc(index.GetHead().GetProvider().GetBlock().GetAttributes(), (*wire.Attribute).GetRequired)
	if requires && !bytes.Equal(index.Environment, variableNames()) {
		return nil, errStale
	}
	return &catalog{index: &index, path: string(c)}, nil
}

func readEntry(path string, e *wire.Index_Entry, into *wire.Type) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return readPart(f, int64(e.Offset), e.Size, e.Checksum, into)
}

func readPart(f io.ReaderAt, offset int64, size, checksum uint32, into proto.Message) error {
	data := make([]byte, size)
	if _, err := f.ReadAt(data, offset); err != nil || crc32.ChecksumIEEE(data) != checksum {
		return errStale
	}
	return proto.Unmarshal(data, into)
}

// store only logs a failure, which costs nothing but time.
func (c cache) store(fetched *catalog) {
	if c == "" {
		return
	}
	if err := c.write(fetched); err != nil {
		slog.Warn("cannot cache schemas", "error", err)
	}
}

func (c cache) write(fetched *catalog) error {
	index, err := proto.Marshal(fetched.index)
	if err != nil {
		return err
	}
	trailer := binary.LittleEndian.AppendUint32(nil, uint32(len(index)))
	trailer = binary.LittleEndian.AppendUint32(trailer, crc32.ChecksumIEEE(index))
	dir := filepath.Dir(string(c))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(string(c), slices.Concat(fetched.data, index, trailer), 0o600)
}

// An empty file beside the schemas records that the plugin must be asked for
// them even though it says otherwise.
func (c cache) marker() string { return string(c) + ".prime" }

func (c cache) mustPrime() bool {
	_, err := os.Stat(c.marker())
	return c != "" && err == nil
}

func (c cache) recordMustPrime() {
	if c != "" {
		_ = os.WriteFile(c.marker(), nil, 0o600) // without it, the next run finds out again
	}
}
