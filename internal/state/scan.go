package state

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"plumb/internal/diag"
	"plumb/internal/value"
)

// scanner reads JSON in place. After its first error every method does nothing,
// so callers check once, at the end.
type scanner struct {
	data   []byte
	tokens *jsontext.Decoder
	at     int // where the value read last begins
	err    *Error
}

func newScanner(data []byte) scanner {
	return scanner{data: data, tokens: jsontext.NewDecoder(bytes.NewBuffer(data))}
}

func (s *scanner) failAt(offset int, problem Problem, detail string) {
	if s.err == nil {
		s.err = &Error{Problem: problem, Detail: detail, Pos: diag.Position(s.data, offset)}
	}
}

// damaged reports that the value read last is wrong.
func (s *scanner) damaged(format string, args ...any) {
	s.failAt(s.at, Corrupt, fmt.Sprintf(format, args...)+" "+restore)
}

// syntax reports the tokenizer's error in words that quote nothing.
func (s *scanner) syntax(err error) {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		s.failAt(len(s.data), Truncated, "The file ends before its JSON does, as after an interrupted write or copy. "+restore)
		return
	}
	var syntax *jsontext.SyntacticError
	if errors.As(err, &syntax) {
		s.at = min(int(syntax.ByteOffset), len(s.data))
	}
	switch rest := s.data[s.at:]; {
	case errors.Is(err, jsontext.ErrDuplicateName):
		s.damaged("A JSON object has the same field twice.")
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		s.damaged("The file holds the markers of an unresolved merge.")
	case bytes.HasPrefix(rest, []byte{0}):
		s.damaged("The file holds zero bytes: it is damaged, or is UTF-16 and must be saved as UTF-8.")
	default:
		s.damaged("This is not valid JSON in UTF-8.")
	}
}

func (s *scanner) offset() int { return int(s.tokens.InputOffset()) }

// raw reads a value of any kind.
func (s *scanner) raw() jsontext.Value {
	if s.err != nil {
		return nil
	}
	text, err := s.tokens.ReadValue()
	if err != nil {
		s.syntax(err)
		return nil
	}
	end := s.offset()
	s.at = end - len(text)
	return s.data[s.at:end:end]
}

// rawOf reads a value of one kind; it returns nil for null.
func (s *scanner) rawOf(kind jsontext.Kind, what string) jsontext.Value {
	text := s.raw()
	if text.Kind() == kind {
		return text
	}
	if text.Kind() != 'n' {
		s.damaged("The value here must be %s.", what)
	}
	return nil
}

func unquote(text []byte) []byte {
	if len(text) < 2 {
		return nil
	}
	if bytes.IndexByte(text, '\\') < 0 {
		return text[1 : len(text)-1]
	}
	plain, _ := jsontext.AppendUnquote(nil, text) // the tokenizer has checked it
	return plain
}

func (s *scanner) string() string { return string(unquote(s.rawOf('"', "a string"))) }

func (s *scanner) bool() bool {
	kind := s.raw().Kind()
	if kind != 't' && kind != 'f' && kind != 'n' {
		s.damaged("The value here must be true or false.")
	}
	return kind == 't'
}

// whole reads a number from 0 up that fits in so many bits.
func (s *scanner) whole(bits int) uint64 {
	text := s.rawOf('0', "a number")
	n, err := strconv.ParseUint(string(text), 10, bits)
	if text != nil && err != nil {
		s.damaged("The value here must be a whole number from 0 up, below 2^%d.", bits)
	}
	return n
}

// compactObject reads a JSON object, and drops its white space.
func (s *scanner) compactObject(scratch *[]byte) []byte {
	text := s.rawOf('{', "an object")
	if text == nil {
		return nil
	}
	*scratch = appendCompact((*scratch)[:0], text)
	if len(*scratch) == len(text) {
		return text
	}
	return bytes.Clone(*scratch)
}

// appendCompact is for text that the tokenizer has checked. jsontext would check
// it again, at several times the cost.
func appendCompact(dst, text []byte) []byte {
	const spaces = "    "
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			start := i
			for i++; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			dst = append(dst, text[start:i+1]...)
		case c > ' ':
			dst = append(dst, c)
		default: // most of a state file is indentation
			for i+len(spaces) < len(text) && string(text[i+1:i+1+len(spaces)]) == spaces {
				i += len(spaces)
			}
		}
	}
	return dst
}

// unknown reads a field that Plumb does not know, to be written back.
func (s *scanner) unknown(dst, name []byte) []byte {
	dst = append(value.AppendString(append(dst, ','), string(name)), ':')
	return appendCompact(dst, s.raw())
}

// each calls visit for every element of an array or member of an object, none
// for null, and returns where the array or object begins.
func (s *scanner) each(open jsontext.Kind, what string, visit func()) (start int) {
	if s.err != nil || s.tokens.PeekKind() != open {
		s.rawOf(open, what)
		return s.at
	}
	s.bracket()
	start = s.offset() - 1
	for s.err == nil {
		if kind := s.tokens.PeekKind(); kind == ']' || kind == '}' {
			s.bracket()
			break
		}
		visit()
	}
	s.at = start
	return start
}

func (s *scanner) bracket() {
	if _, err := s.tokens.ReadToken(); err != nil {
		s.syntax(err)
	}
}

func (s *scanner) elements(visit func()) { s.each('[', "an array", visit) }

func (s *scanner) members(visit func(name []byte)) (start int) {
	return s.each('{', "an object", func() { visit(unquote(s.raw())) })
}

// end requires that nothing but white space is left.
func (s *scanner) end() {
	if rest := bytes.TrimLeft(s.data[s.offset():], " \t\r\n"); len(rest) > 0 {
		s.at = len(s.data) - len(rest)
		s.damaged("More text follows the end of the state.")
	}
}
