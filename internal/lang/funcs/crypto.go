package funcs

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"hash"
	"io"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"
)

func hashFunc(newHash func() hash.Hash, encode func([]byte) string) builtin {
	return textFunc("str", infallible(func(s string) string {
		h := newHash()
		h.Write([]byte(s))
		return encode(h.Sum(nil))
	}))
}

func fileHashFunc(newHash func() hash.Hash, encode func([]byte) string) builtin {
	return textFunc("path", func(path string) (string, error) {
		f, err := openFile(path)
		if err != nil {
			return "", err
		}
		defer f.Close()
		h := newHash()
		_, err = io.Copy(h, f)
		return encode(h.Sum(nil)), err
	})
}

var bcryptFunc = variadic(cty.String, func(args []cty.Value) (cty.Value, error) {
	if len(args) > 2 {
		return refuse(2, "there can be only one cost")
	}
	cost := bcrypt.DefaultCost
	if len(args) == 2 && (gocty.FromCtyValue(args[1], &cost) != nil || cost > maxBcryptCost) {
		return refuse(1, fmt.Sprintf("it must be a whole number of at most %d", maxBcryptCost))
	}
	hashed, err := bcrypt.GenerateFromPassword([]byte(args[0].AsString()), cost)
	if err != nil {
		return refuse(0, "it must be at most 72 bytes long")
	}
	return cty.StringVal(string(hashed)), nil
}, param("str", cty.String), param("cost", cty.Number))

var rsaDecryptFunc = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	ciphertext, err := base64Bytes(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	parsed, err := ssh.ParseRawPrivateKey([]byte(args[1].AsString()))
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return refuse(1, "it must be an RSA private key in PEM format, with no passphrase")
	}
	text, err := rsa.DecryptPKCS1v15(nil, key, ciphertext) //nolint:staticcheck // the language fixes the padding
	if err != nil {
		return refuse(0, "it was not encrypted for this key")
	}
	return cty.StringVal(string(text)), nil
}, param("ciphertext", cty.String), param("privatekey", cty.String))

// uuidFunc, like the peers', sets no version bits: all 128 are random.
var uuidFunc = strict(cty.String, func([]cty.Value) (cty.Value, error) {
	var id uuid.UUID
	_, err := rand.Read(id[:])
	return cty.StringVal(id.String()), err
})

var uuidNamespaces = map[string]uuid.UUID{
	"dns": uuid.NameSpaceDNS, "url": uuid.NameSpaceURL, "oid": uuid.NameSpaceOID, "x500": uuid.NameSpaceX500,
}

var uuidV5Func = strict(cty.String, func(args []cty.Value) (cty.Value, error) {
	space, ok := uuidNamespaces[args[0].AsString()]
	if !ok {
		var err error
		if space, err = uuid.Parse(args[0].AsString()); err != nil {
			return refuse(0, `it must be "dns", "url", "oid", "x500" or a UUID`)
		}
	}
	return cty.StringVal(uuid.NewSHA1(space, []byte(args[1].AsString())).String()), nil
}, param("namespace", cty.String), param("name", cty.String))
