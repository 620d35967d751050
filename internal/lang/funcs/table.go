// Package funcs holds the functions that are built into the language.
package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// namespace is the prefix under which every built-in function answers as well.
const namespace = "core::"

// Env is all that functions depend on, but for their arguments and files.
type Env struct {
	// PlanTime is the result of plantimestamp, which is unknown if this is zero.
	PlanTime time.Time
	// Applying gives the impure functions their results. Until then they are unknown.
	Applying bool
	// Extra holds providers' functions by their full names. Templates can call them too.
	Extra map[string]function.Function
}

// Table returns the functions by name, for an hcl.EvalContext. They take their arguments as
// expressions (see expose), so call them through HCL and not with Function.Call.
func Table(env Env) map[string]function.Function {
	table := maps.Clone(constantTable())
	for name, b := range impure {
		if !env.Applying {
			b = b.postponed()
		}
		register(table, name, b)
	}
	register(table, "plantimestamp", planTimestamp(env.PlanTime))
	registerTemplates(table, func() *rendering { return newRendering(table) })
	maps.Copy(table, Provided(env.Extra))
	return table
}

// Provided makes providers' functions fit for an hcl.EvalContext: their errors may quote a secret.
func Provided(functions map[string]function.Function) map[string]function.Function {
	table := make(map[string]function.Function, len(functions))
	for name, f := range functions {
		table[name] = expose(from(f))
	}
	return table
}

var impure = map[string]builtin{"bcrypt": bcryptFunc, "timestamp": timestampFunc, "uuid": uuidFunc}

// Impure reports whether two calls with the same arguments can give different results.
// That includes the template functions, since a template can call any other.
func Impure(name string) bool {
	name = strings.TrimPrefix(name, namespace)
	_, ok := impure[name]
	return ok || name == "templatefile" || name == "templatestring"
}

// ReadsFiles reports whether a function that is not impure depends on the disk.
func ReadsFiles(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, namespace), "file")
}

// Rewrite says what to write in place of a function that the language no longer has.
// It returns "" for any other name.
func Rewrite(name string) string {
	switch strings.TrimPrefix(name, namespace) {
	case "list":
		return "Write tolist([a, b]) in place of list(a, b)."
	case "map":
		return `Write tomap({ "key" = value }) in place of map("key", value).`
	}
	return ""
}

func register(table map[string]function.Function, name string, b builtin) {
	f := expose(b)
	table[name], table[namespace+name] = f, f
}

var constantTable = sync.OnceValue(func() map[string]function.Function {
	table := make(map[string]function.Function, 256)
	for name, f := range libraryFunctions() {
		register(table, name, from(f))
	}
	for name, b := range ownFunctions() {
		register(table, name, b)
	}
	return table
})

// libraryFunctions are those that a library implements as the peers do.
func libraryFunctions() map[string]function.Function {
	return map[string]function.Function{
		"abs":             stdlib.AbsoluteFunc,
		"can":             tryfunc.CanFunc,
		"ceil":            stdlib.CeilFunc,
		"chomp":           stdlib.ChompFunc,
		"chunklist":       stdlib.ChunklistFunc,
		"coalescelist":    stdlib.CoalesceListFunc,
		"compact":         stdlib.CompactFunc,
		"csvdecode":       stdlib.CSVDecodeFunc,
		"flatten":         stdlib.FlattenFunc,
		"floor":           stdlib.FloorFunc,
		"formatdate":      stdlib.FormatDateFunc,
		"jsonencode":      stdlib.JSONEncodeFunc,
		"keys":            stdlib.KeysFunc,
		"log":             stdlib.LogFunc,
		"lower":           stdlib.LowerFunc,
		"max":             stdlib.MaxFunc,
		"merge":           stdlib.MergeFunc,
		"min":             stdlib.MinFunc,
		"parseint":        stdlib.ParseIntFunc,
		"pow":             stdlib.PowFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"reverse":         stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"sort":            stdlib.SortFunc,
		"strrev":          stdlib.ReverseFunc,
		"substr":          stdlib.SubstrFunc,
		"timeadd":         stdlib.TimeAddFunc,
		"title":           stdlib.TitleFunc,
		"trim":            stdlib.TrimFunc,
		"trimprefix":      stdlib.TrimPrefixFunc,
		"trimspace":       stdlib.TrimSpaceFunc,
		"trimsuffix":      stdlib.TrimSuffixFunc,
		"upper":           stdlib.UpperFunc,
		"values":          stdlib.ValuesFunc,
		"yamlencode":      ctyyaml.YAMLEncodeFunc,
		"zipmap":          stdlib.ZipmapFunc,
	}
}

func ownFunctions() map[string]builtin {
	asHex, asBase64 := hex.EncodeToString, base64.StdEncoding.EncodeToString
	return map[string]builtin{
		"abspath":          textFunc("path", absPath),
		"alltrue":          allTrueFunc,
		"anytrue":          anyTrueFunc,
		"base64decode":     textFunc("str", base64Decode),
		"base64encode":     textFunc("str", infallible(base64Encode)),
		"base64gunzip":     textFunc("str", base64Gunzip),
		"base64gzip":       textFunc("str", base64Gzip),
		"base64sha256":     hashFunc(sha256.New, asBase64),
		"base64sha512":     hashFunc(sha512.New, asBase64),
		"basename":         textFunc("path", infallible(filepath.Base)),
		"cidrcontains":     cidrContainsFunc.unrefined(),
		"cidrhost":         cidrHostFunc,
		"cidrnetmask":      textFunc("prefix", cidrNetmask),
		"cidrsubnet":       cidrSubnetFunc,
		"cidrsubnets":      cidrSubnetsFunc,
		"coalesce":         coalesceFunc,
		"concat":           batched(stdlib.ConcatFunc),
		"contains":         from(stdlib.ContainsFunc).limited(checkContains),
		"convert":          convertFunc,
		"dirname":          textFunc("path", infallible(filepath.Dir)),
		"distinct":         distinctFunc,
		"element":          elementFunc,
		"endswith":         predicateFunc("suffix", strings.HasSuffix),
		"ephemeralasnull":  ephemeralAsNullFunc,
		"file":             textFunc("path", readText),
		"filebase64":       textFunc("path", readBase64),
		"filebase64sha256": fileHashFunc(sha256.New, asBase64),
		"filebase64sha512": fileHashFunc(sha512.New, asBase64),
		"fileexists":       fileExistsFunc,
		"filemd5":          fileHashFunc(md5.New, asHex),
		"fileset":          fileSetFunc,
		"filesha1":         fileHashFunc(sha1.New, asHex),
		"filesha256":       fileHashFunc(sha256.New, asHex),
		"filesha512":       fileHashFunc(sha512.New, asHex),
		"format":           from(stdlib.FormatFunc).limited(checkFormat),
		"formatlist":       from(stdlib.FormatListFunc).limited(checkFormatList),
		"indent":           from(stdlib.IndentFunc).limited(checkIndent),
		"index":            indexFunc,
		"issensitive":      isSensitiveFunc,
		"join":             from(stdlib.JoinFunc).limited(checkJoin),
		"jsondecode":       from(stdlib.JSONDecodeFunc).limited(checkJSON),
		"length":           lengthFunc,
		"lookup":           lookupFunc,
		"matchkeys":        matchKeysFunc,
		"md5":              hashFunc(md5.New, asHex),
		"nonsensitive":     nonsensitiveFunc,
		"one":              oneFunc,
		"pathexpand":       textFunc("path", expandHome),
		"regexall":         from(stdlib.RegexAllFunc).limited(checkRegexAll),
		"replace":          replaceFunc,
		"rsadecrypt":       rsaDecryptFunc,
		"sensitive":        sensitiveFunc,
		"setproduct":       setProductFunc,
		"setunion":         batched(stdlib.SetUnionFunc),
		"sha1":             hashFunc(sha1.New, asHex),
		"sha256":           hashFunc(sha256.New, asHex),
		"sha512":           hashFunc(sha512.New, asHex),
		"signum":           from(stdlib.SignumFunc).limited(checkSignum),
		"slice":            sliceFunc,
		"split":            from(stdlib.SplitFunc).limited(checkSplit),
		"startswith":       startsWithFunc,
		"strcontains":      predicateFunc("substr", strings.Contains).unrefined(),
		"sum":              sumFunc,
		"textdecodebase64": textDecodeBase64Func,
		"textencodebase64": textEncodeBase64Func,
		"timecmp":          timeCmpFunc,
		"tobool":           toFunc(cty.Bool),
		"tolist":           toFunc(anyList),
		"tomap":            toFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber":         toFunc(cty.Number),
		"toset":            toFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         toFunc(cty.String),
		"transpose":        transposeFunc,
		"try":              tryFunc,
		"urldecode":        textFunc("str", url.QueryUnescape),
		"urlencode":        textFunc("str", infallible(url.QueryEscape)),
		"uuidv5":           uuidV5Func,
		"yamldecode":       from(ctyyaml.YAMLDecodeFunc).limited(checkYAML),
	}
}
