package funcs

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/crypto/ssh"
)

// A pool holds the source text of expressions.
type pool []string

func exprs(text string) pool { return strings.Split(strings.Join(strings.Fields(text), " "), " | ") }

func quoted(texts ...string) pool {
	var p pool
	for _, text := range texts {
		p = append(p, string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()))
	}
	return p
}

func words(text string) pool { return quoted(strings.Fields(text)...) }

var (
	texts = slices.Concat(
		words(`a b A ab abc true 1 -2.5 1e3 héllo ß İ 日本語 👨‍👩‍👧 🇳🇴🇸🇪 / , a,b,,c <&> ${x} ~ a+b%20c`),
		quoted("", " ", " two words ", "line\nline\r\n\n", "e\u0301\u0323", "\t\u00a0x\u2003", "\x01\"\\"),
		exprs(`"id-${local.unknown}" | format("%03000d", 7)`))
	numbers = exprs(`0 | 1 | 2 | 3 | 4 | 10 | -1 | -3 | 0.5 | -2.5 | 0.1 | 1/3 | 255 | 1e-30 | "2" | pow(2, 0.5)`)
	huge    = exprs(`4294967296 | 9223372036854775808 | -1e30 | 1e400 | 123456789012345678901234567890.5 | 1/0`)
	small   = exprs(`0 | 0 | 1 | 1 | 2 | 3 | 5 | -1 | 1.5`)
	bools   = exprs(`true | true | false | "true"`)

	textLists = exprs(`[] | ["a"] | ["b", "a", "b"] | ["é", "", "Z"] | ["a", 1, true] | ["a", null] | ["a", local.unknown] |
		[local.unknown, "b"] | ["a", sensitive("b")] | [var.e] | tolist(["a", "b", "c"]) | toset(["b", "a"]) |
		toset(["a", local.unknown]) | compact([]) | split(",", local.unknown) | [for i in range(50) : "k${i % 40}"]`)
	numberLists = exprs(`[1] | [3, 1, 2] | [0.1, 0.2] | [1, "2"] | [1, null] | [1, length(local.unknown)] | [1e30, 1] |
		range(4) | toset([2, 1]) | [sensitive(1), 2] | [pow(2, 0.5), 1/3] | [for i in range(40) : i % 2 == 0 ? i : 1]`)
	lists = slices.Concat(textLists, numberLists, exprs(`[null] | [local.dynamic] | [[]] | [[1], [2, [3]]] | [["a"], ["a"]] |
		[{a = 1}, {a = 1}, {a = 2}] | [{a = 1}, {b = "x"}] | [1, [2]] | [sensitive(["a"]), ["b"]] | [["a"], local.dynamic] |
		[tolist(null)] | toset([]) | tolist([]) | [toset(["a"]), ["b"]] | tolist([{a = sensitive(1)}]) |
		flatten([for i in range(20) : [i, "s", true]]) | [for i in range(40) : {a = i, b = [i]}]`))
	mappings = exprs(`{} | {a = 1} | {a = "x", b = "y"} | {a = 1, b = "é"} | {a = null} | {a = [1], b = {c = 2}} | {"é 日" = 1} |
		{a = ["x", "y"]} | {a = local.unknown, b = "y"} | {a = 1, b = local.dynamic} | {a = sensitive("x"), b = "y"} | {a = var.e} |
		tomap({a = "x", c = "z"}) | tomap({a = 1}) | tomap({a = local.unknown}) | tomap({b = sensitive("x")}) | tomap({}) |
		{for i in range(40) : "k${i}" => i}`)
	anything = slices.Concat(texts, numbers, bools, lists, mappings)

	// odd values take the place of any argument now and then.
	odd = exprs(`null | tostring(null) | tonumber(null) | tolist(null) | tomap(null) | (true ? null : ["a"]) | (true ? null : {a = 1}) |
		local.dynamic | local.dynamic | local.unknown | local.unknown | tonumber(local.unknown) | tobool(local.unknown) |
		split(",", local.unknown) | toset(split(",", local.unknown)) | tomap(local.dynamic) | transpose({a = [local.unknown]}) |
		(local.unknown == "" ? {a = 1} : {a = 2}) | (local.unknown == "" ? ["a"] : ["b"]) | "" | [] | {} | var.e`)

	networks = words(`10.0.0.0/16 10.0.0.0/16 10.1.2.3/8 192.168.0.0/30 0.0.0.0/0 255.255.255.0/24 010.001.0.0/016 10.0.0.1/32
		fd00:1::/56 fd00:1::/56 ::/0 ffff::/16 00fd:00001::/64 ::ffff:10.0.0.0/112 10.0.0.0 10.0.0.0/33 256.0.0.0/8 fe80::%1/64`)
	newBits = exprs(`0 | 1 | 1 | 2 | 2 | 4 | 4 | 8 | 8 | 16 | 32 | 33 | 72 | -1 | 1.5`)
	times   = words(`2024-02-29T23:59:59Z 2024-03-01T01:59:59+02:00 1969-12-31T00:00:00.5-08:30 9999-12-31T23:59:59Z
		2023-02-29T00:00:00Z 2024-01-01 2024-01-01T1:00:00Z 2024-01-01T00:00:00,5Z 2024-01-01T00:00:00+24:00 2024-01-01t00:00:00z
		2024-01-01T00:00:00+01:60 2024-01-01T00:00:60Z`)
	paths = slices.Concat(quoted("", "é 日本.txt"), words(`a.txt a.txt ./d/../a.txt empty.txt bom.txt binary.bin d d/ d/link.txt
		t/dangling missing missing/../a.txt a.txt/ a.txt/x ~/a.txt ~ ~other/a.txt / //a//b/ .. .`))
	patterns  = words(`a [a-z]+ (\w)(\w)? (?P<x>.)(?P<y>.)? (?P<x>a)(b) ^$ \pL . , ( a* (?i)É`)
	base64s   = words(`YQ== aMOpbGxv /wD+ YQ YQ=== SABpAA== gQ== 77+9 a-_b`)
	encodings = words(`UTF-8 utf-16le UTF-16 UTF-16BE ISO-8859-1 windows-1252 Shift_JIS GB18030 US-ASCII IBM037 UTF-7 latin1 none`)
	formats   = slices.Concat(words(`%s %s %v %#v %d %q %5.2f %-8s| %08d %x %t %e %g %.2s %[1]v%[1]v %% %z % %s-%s %v:%v %[2]v %+d %0300d`), quoted(""))
	variables = slices.Concat(mappings, exprs(`{a = "x"} | {a = "x", b = 1} | {a = sensitive(1), b = 2} | {a = 1, "a-b" = 2} | {a = 1, "1" = 2}`))
	types     = exprs(`string | number | bool | any | list(string) | list(any) | set(number) | set(any) | map(string) | map(any) | list() |
		tuple([string]) | object({a = string}) | object({a = any, z = optional(number)}) | object({z = optional(string, "d")}) |
		list(object({a = optional(number, 5), z = optional(bool, true)})) | "string"`)
	jsonTexts = quoted(`1`, `-0`, `1e400`, `0.10`, `"\u00e9\ud83d\ude00"`, `"\ud800"`, `null`, ` true `, `[]`, `{}`, `[1,"a",null,[{}]]`,
		`{"a":{"b":[1]},"é":null}`, `{"a":1,"a":2}`, `{"a":1,"a":"x"}`, `{"e\u0301":1}`, `[1,]`, `1 2`, `["]]\"[["]`, ``, `{"a"`)
	yamlTexts = slices.Concat(jsonTexts, quoted("a: 1\nb: [x, ~, yes, No, 0o17, 017, 0x1f, 1_000, 1.5e3]", "- &a {x: 1}\n- *a\n- <<: *a\n  y: 2",
		"a: |\n  é\n  b\nc: >-\n  d\n  e", "2024-01-02", "!!binary YQ==", "!custom a", "&a [*a]", "---\n", "a\n---\nb", "1: 2\ntrue: 3",
		"? [a]\n: b", "a: 1\na: 2", "\ta", "# nothing", "*a"))
)

// plausible returns, for each function that needs more than its signature says, a pool for each
// parameter. The last pool serves any further arguments.
func plausible(t *testing.T) map[string][]pool {
	t.Helper()
	var files, references pool
	for _, name := range slices.Sorted(maps.Keys(templateTexts)) {
		files, references = append(files, `"t/`+name+`.tpl"`), append(references, "local.t."+name)
	}
	keys := words("a a b c k7 é")
	pools := map[string][]pool{
		"base64decode": {base64s},
		"base64gunzip": {slices.Concat(base64s, exprs(`base64gzip("") | base64gzip("héllo") | base64gzip("a") | substr(base64gzip("abc"), 0, 24)`))},
		"bcrypt":       {texts, small},
		"chunklist":    {lists, small},
		"cidrcontains": {networks, slices.Concat(networks, words("10.0.3.4 010.0.0.1 11.0.0.0 fd00:1::1 ::ffff:10.0.0.1 10.0.1.0/24"))},
		"cidrhost":     {networks, slices.Concat(numbers, huge)},
		"cidrnetmask":  {networks},
		"cidrsubnet":   {networks, newBits, slices.Concat(small, numbers, huge)},
		"cidrsubnets":  {networks, newBits},
		"coalesce":     {slices.Concat(anything, texts, exprs(`"" | "" | "" | "" | "" | null | null | null | null | null`))},
		"contains":     {lists, slices.Concat(keys, small, exprs(`{a = 1} | ["a"] | null`))},
		"convert":      {anything, types},
		"csvdecode":    {quoted("a,b\n1,2\n", "a\n", "", "a,a\n1,2", "a,b\n1", "é,\"b c\"\r\n\"x\"\"\",\r\n", "\ufeffa\n1")},
		"element":      {lists, numbers},
		"fileset": {words(". d d d d/ ./d/e d/.. t ~/d missing a.txt d/*"), slices.Concat(quoted(""), words(`* *.txt ** **/* **/*.md */* e/** **.txt e/**/h.md
			?.txt [bc].* [^b].* [!b].* [a-c].txt {b,c}.* {e/f,b}.txt {b,{c,x}}.* \[x\].txt b.txt ../a.txt ./b.txt /b.txt .* [ {b e */ linked/* **/**/*.md`))},
		"format":           {formats, slices.Concat(texts, numbers, numbers, anything)},
		"formatdate":       {slices.Concat(words(`YYYY-MM-DD hh:mm:ssZ EEEE,MMMM,D H:mmaa ZZZ ZZZZZ 'at'h''Y YYY x é`), quoted("")), times},
		"formatlist":       {formats, slices.Concat(textLists, numberLists, texts)},
		"indent":           {small, texts},
		"index":            {slices.Concat(lists, slices.Repeat(exprs(`["b", 1, "a", 0, "c", 1]`), 40)), slices.Concat(keys, small, exprs(`{a = 1} | ["a"]`))},
		"jsondecode":       {slices.Concat(jsonTexts, exprs(`"[${local.unknown}" | "t ${local.unknown}" | "x: ${local.unknown}"`))},
		"lookup":           {mappings, keys, slices.Concat(keys, small, exprs(`null | [] | sensitive("d") | local.unknown`))},
		"matchkeys":        {exprs(`[] | ["x", "y", "z"] | [1, 2, 3] | ["x", sensitive("y")] | ["x", "y"] | ["x", local.unknown]`), exprs(`[] | ["a", "b", "a"] | [1, 2, 3] | ["a", "b"] | ["a", null] | [local.unknown, "b"] | [["a"], ["b"]]`), lists},
		"parseint":         {words("0 -12 ff FF zZ 101 +7 1.5 1_0 0x1f 99999999999999999999999"), exprs("2 | 10 | 10 | 16 | 16 | 62 | 63 | 1 | 2.5")},
		"regex":            {patterns, texts},
		"regexall":         {patterns, texts},
		"replace":          {texts, slices.Concat(quoted(""), words(`a , é / // /./ /(\w)(\w)/ /(?P<x>a)/ /(/ /a`)), slices.Concat(quoted(""), words("x $1 ${2}$1 $x $$ é"))},
		"rsadecrypt":       rsaPools(t),
		"slice":            {lists, small, small},
		"startswith":       {slices.Concat(texts, exprs(`"id-${local.unknown}" | "a/${local.unknown}" | "ab:${local.unknown}"`)), slices.Concat(quoted(""), words("a ab i id- id-x b h é"))},
		"substr":           {texts, numbers, numbers},
		"sum":              {slices.Concat(numberLists, numberLists, lists)},
		"templatefile":     {slices.Concat(files, words("missing binary.bin bom.txt ~/a.txt")), variables},
		"templatestring":   {slices.Concat(references, exprs("local.secret | local.unknown | local.dynamic | var.e | local.t")), variables},
		"textdecodebase64": {base64s, encodings},
		"textencodebase64": {texts, encodings},
		"timeadd":          {times, words("1h -90m 1.5s 0 1d 2562048h 1µs")},
		"timecmp":          {times, times},
		"transpose":        {slices.Concat(mappings, exprs(`{a = ["x"], b = ["x", "é"]} | {a = []} | {a = [null]} | {a = ["x", "x"]} | {a = [sensitive("x")]} | {a = [local.unknown]}`))},
		"try":              {slices.Concat(anything, slices.Repeat(exprs(`{}.a | tonumber("x")`), 30))},
		"urldecode":        {slices.Concat(texts, words("%C3%A9 %ff %zz % a%2Bb"))},
		"uuidv5": {words(`dns url oid x500 DNS 6ba7b810-9dad-11d1-80b4-00c04fd430c8 urn:uuid:6BA7B810-9dad-11d1-80b4-00c04fd430c8
			{6ba7b810-9dad-11d1-80b4-00c04fd430c8} 6ba7b8109dad11d180b400c04fd430c8`), texts},
		"yamldecode": {yamlTexts},
		"zipmap":     {textLists, lists},

		"provider::terraform::decode_tfvars": {quoted("", "a = 1\nb = [\"é\", {c = null}]", "a = 1 + 2", "a = b", "a = upper(\"a\")", "a {}", "a = 1\na = 2", "a = <<E\nx\nE\n", `{"a": 1}`)},
	}
	pools["can"] = pools["try"]
	share := func(p pool, names string) {
		for name := range strings.FieldsSeq(names) {
			pools[name] = []pool{p}
		}
	}
	share(lists, "coalescelist concat flatten one reverse setproduct tolist toset")
	share(mappings, "keys merge tomap values provider::terraform::encode_tfvars")
	share(slices.Concat(numbers, words("0x1 1e3 +1 1_0 .5 Inf ٣"), quoted(" 1")), "tonumber")
	share(slices.Concat(bools, words("false TRUE 1 0 yes")), "tobool")
	share(paths, `abspath basename dirname pathexpand file filebase64 filebase64sha256 filebase64sha512 fileexists
		filemd5 filesha1 filesha256 filesha512`)
	return pools
}

// rsaPools makes a key, so that the repository holds none.
func rsaPools(t *testing.T) []pool {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	check(err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	openSSH, err := ssh.MarshalPrivateKey(key, "")
	check(err)
	var ciphertexts, keys []string
	for _, text := range []string{"", "héllo", "secret"} {
		encrypted, err := rsa.EncryptPKCS1v15(rand.Reader, &key.PublicKey, []byte(text)) //nolint:staticcheck // the language fixes the padding
		check(err)
		ciphertexts = append(ciphertexts, base64.StdEncoding.EncodeToString(encrypted))
	}
	for _, block := range []*pem.Block{
		{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}, {Type: "PRIVATE KEY", Bytes: pkcs8}, openSSH,
	} {
		keys = append(keys, string(pem.EncodeToMemory(block)))
	}
	return []pool{quoted(append(ciphertexts, "YQ==")...), quoted(append(keys, "no key")...)}
}

// poolFor returns values for a parameter of the given type.
func poolFor(ty cty.Type) pool {
	switch {
	case ty == cty.String:
		return texts
	case ty == cty.Number:
		return slices.Concat(numbers, huge)
	case ty.Equals(cty.List(cty.String)):
		return textLists
	case ty.Equals(cty.List(cty.Bool)):
		var p pool
		elements := exprs("true | false | null | tobool(local.unknown) | sensitive(true)")
		for _, a := range elements {
			for _, b := range elements {
				p = append(p, fmt.Sprintf("[%s, %s]", a, b))
			}
		}
		return p
	case isSequence(ty):
		return lists
	}
	return anything
}
