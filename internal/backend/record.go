package backend

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	"plumb/internal/addr"
	"plumb/internal/state"
)

// journalHeader names the format and its version; see docs/state.md.
const journalHeader = "plumb-journal 1\n"

type recordKind string

const (
	kindStoring   recordKind = "storing"   // a snapshot is about to be written
	kindStored    recordKind = "stored"    // a snapshot has been written
	kindEdits     recordKind = "edits"     // edits to make, all or none
	kindIntent    recordKind = "intent"    // creates that are about to start
	kindUnclaimed recordKind = "unclaimed" // objects that wait to be imported
)

// snapshot identifies a version of the state file.
type snapshot struct {
	SHA256  string `json:"sha256"`
	Lineage string `json:"lineage"`
	Serial  uint64 `json:"serial"`
	// Edits counts the journal's records of edits that this version includes.
	Edits int `json:"edits"`
}

func snapshotOf(s *state.State, data []byte, edits int) snapshot {
	sum := sha256.Sum256(data)
	return snapshot{SHA256: hex.EncodeToString(sum[:]), Lineage: s.Lineage, Serial: s.Serial, Edits: edits}
}

func checksum(kind recordKind, payload []byte) string {
	castagnoli := crc32.MakeTable(crc32.Castagnoli) // made once, by the library
	sum := crc32.Update(crc32.Checksum([]byte(kind), castagnoli), castagnoli, payload)
	return strconv.FormatUint(uint64(sum), 16)
}

func appendRecord(dst []byte, kind recordKind, payload []byte) []byte {
	dst = fmt.Appendf(dst, "#%s %d %s\n", kind, len(payload), checksum(kind, payload))
	return append(append(dst, payload...), '\n')
}

func (s snapshot) payload() []byte {
	text, _ := json.Marshal(s) // cannot fail for strings and integers
	return text
}

// cutRecord takes a whole record off the front of data.
func cutRecord(data []byte) (kind recordKind, payload, rest []byte, ok bool) {
	const longestLine = 64
	line, _, found := bytes.Cut(data[:min(len(data), longestLine)], []byte("\n"))
	fields := bytes.SplitN(line, []byte(" "), 3)
	if !found || len(fields) != 3 || line[0] != '#' {
		return "", nil, nil, false
	}
	rest = data[len(line)+1:]
	size, err := strconv.Atoi(string(fields[1]))
	if err != nil || size < 0 || size > len(rest) {
		return "", nil, nil, false
	}
	kind, payload = recordKind(fields[0][1:]), rest[:size]
	return kind, payload, bytes.TrimPrefix(rest[size:], []byte("\n")), checksum(kind, payload) == string(fields[2])
}

// intents is the set of creates whose outcome is not recorded.
type intents map[addr.Instance]bool

func (open intents) close(puts []state.Put) {
	for _, p := range puts {
		if p.Addr.Deposed == "" {
			delete(open, p.Addr.Instance)
		}
	}
}

func (open intents) sorted() []addr.Instance {
	return slices.SortedFunc(maps.Keys(open), addr.Instance.Compare)
}

// history is what a journal file says.
type history struct {
	storing, stored []snapshot
	edits           [][]state.Put
	open, begun     intents
	unclaimed       []state.Put
}

var errJournalFormat = errors.New("it is not a journal of version 1")

// readHistory skips what fails its checksum, which after a crash is the tail.
func readHistory(data []byte, sealer Sealer) (*history, error) {
	data, ok := bytes.CutPrefix(data, []byte(journalHeader))
	if !ok {
		return nil, errJournalFormat
	}
	h := &history{open: intents{}, begun: intents{}}
	for gap := false; len(data) > 0; {
		kind, payload, rest, ok := cutRecord(data)
		if !ok {
			next := bytes.IndexByte(data[1:], '#')
			if next < 0 {
				break
			}
			data, gap = data[1+next:], true
			continue
		}
		// Edits hold only in order, so those after a gap are shown but not made.
		if gap && kind == kindEdits {
			kind = kindUnclaimed
		}
		if err := h.add(kind, payload, sealer); err != nil {
			return nil, err
		}
		data = rest
	}
	return h, nil
}

func (h *history) add(kind recordKind, payload []byte, sealer Sealer) error {
	if kind == kindStoring || kind == kindStored {
		var s snapshot
		if json.Unmarshal(payload, &s) != nil || s.Edits < 0 {
			return errJournalFormat
		}
		s.Edits = min(s.Edits, len(h.edits))
		if h.storing = append(h.storing, s); kind == kindStored {
			h.stored = append(h.stored, s)
		}
		return nil
	}
	payload, _, err := sealer.Unseal(payload)
	if err != nil {
		return fmt.Errorf("it cannot be decrypted: %w", err)
	}
	puts, err := state.DecodeEdits(payload)
	switch {
	case err != nil:
		return errJournalFormat
	case kind == kindEdits:
		h.edits = append(h.edits, puts)
		h.open.close(puts)
	case kind == kindUnclaimed:
		h.unclaimed = append(h.unclaimed, puts...)
	case kind == kindIntent:
		for _, p := range puts {
			h.open[p.Addr.Instance], h.begun[p.Addr.Instance] = true, true
		}
	default:
		return errJournalFormat
	}
	return nil
}
