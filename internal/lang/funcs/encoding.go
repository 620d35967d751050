package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

func base64Encode(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func base64Bytes(s string) ([]byte, error) {
	b, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return nil, refusal{0, "it is not valid Base64"}
	}
	return b, nil
}

func base64Decode(s string) (string, error) {
	b, err := base64Bytes(s)
	if err == nil && !utf8.Valid(b) {
		err = refusal{0, "the bytes that it encodes are not UTF-8 text"}
	}
	return string(b), err
}

func base64Gzip(s string) (string, error) {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, err := w.Write([]byte(s))
	// The peers flush before they close, which adds an empty block. Other bytes would replace resources.
	err = errors.Join(err, w.Flush(), w.Close())
	return base64.StdEncoding.EncodeToString(buf.Bytes()), err
}

func base64Gunzip(s string) (string, error) {
	packed, err := base64Bytes(s)
	if err != nil {
		return "", err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", refusal{0, "the bytes that it encodes are not in gzip format"}
	}
	text, err := readAll(r)
	return string(text), err
}

// namedEncoding finds the encoding that a function's second argument names.
func namedEncoding(name cty.Value) (encoding.Encoding, error) {
	enc, err := ianaindex.IANA.Encoding(name.AsString())
	if err != nil || enc == nil {
		return nil, blame(1, fmt.Errorf("%q is not the IANA name of a supported encoding, such as UTF-16LE", name.AsString()))
	}
	return enc, nil
}

var textEncodeBase64Func = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	enc, err := namedEncoding(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	encoded, err := enc.NewEncoder().Bytes([]byte(args[0].AsString()))
	if err != nil {
		return refuse(0, "it has characters that the encoding lacks")
	}
	return cty.StringVal(base64.StdEncoding.EncodeToString(encoded)), nil
}, param("string", cty.String), param("encoding", cty.String))

var textDecodeBase64Func = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	enc, err := namedEncoding(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	encoded, err := base64Bytes(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	// Decoders put the replacement character where they meet bad input.
	text, err := enc.NewDecoder().Bytes(encoded)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return refuse(0, "its bytes are not text in that encoding")
	}
	return cty.StringVal(string(text)), nil
}, param("source", cty.String), param("encoding", cty.String))
