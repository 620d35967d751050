package funcs

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"
)

// likeTerraform holds outcomes that are easy to get wrong, among them all that the random comparison
// has caught. That comparison also checks each of these calls against Terraform.
var likeTerraform = map[string]string{
	`alltrue([tobool(local.unknown), false])`:                                   `UnknownVal(Bool).RefineNotNull()`,
	`anytrue([tobool(local.unknown), null, true])`:                              `true`,
	`base64decode("/wD+")`:                                                      fails,
	`base64gzip("a")`:                                                           `"H4sIAAAAAAAA/0oEAAAA//8BAAD//0O+t+gBAAAA"`,
	`cidrhost("010.001.0.0/16", -2)`:                                            `"10.1.255.254"`,
	`cidrnetmask("fd00::/8")`:                                                   fails,
	`cidrsubnet("fd00:1::/56", 8, 255)`:                                         `"fd00:1:0:ff::/64"`,
	`cidrsubnets("10.0.0.0/16", 4, 8, 4)`:                                       `list of string["10.0.0.0/20", "10.0.16.0/24", "10.0.32.0/20"]`,
	`cidrsubnets("10.0.0.0/16", 1, 1, 1)`:                                       fails,
	`cidrsubnets("0.0.0.0/0", 1)`:                                               fails,
	`cidrsubnets("::ffff:10.0.0.0/112", 1)`:                                     fails,
	`coalesce("", null, 1)`:                                                     `"1"`,
	`concat([for i in range(99) : i == 50 ? range(2) : range(0)]...)`:           `list of number[0, 1]`,
	`setunion([for i in range(99) : [[], [], [i % 2]][i % 3]]...)`:              `set of number[0, 1]`,
	`setunion(concat([for i in range(99) : [[1], [true]][i % 2]], [["a"]])...)`: `set of string["1", "a", "true"]`,
	`contains([1], null)`:                                                       fails,
	`contains(["a"], tostring(null))`:                                           fails,
	`convert({}, object({a = optional(string, "x")}))`:                          `object[a="x"]`,
	`convert(local.unknown, tuple([string]))`:                                   `UnknownVal(Tuple([]Type{String}))`,
	`core::upper("é")`:                                                          `"É"`,
	`distinct([{a = 1}, {a = 2}, {a = 1}])`:                                     `list of object[object[a=1], object[a=2]]`,
	`ephemeralasnull({a = var.e, b = sensitive(1)})`:                            `object[a=NullVal(String), b=sensitive(1)]`,
	`file("binary.bin")`:                                                        fails,
	`filebase64("~/binary.bin")`:                                                `"/wD+"`,
	`fileexists("d")`:                                                           fails,
	`filemd5("a.txt") == md5("alpha\n")`:                                        `true`,
	`fileset("d/e", "**")`:                                                      `set of string["f.txt", "g/h.md"]`,
	`fileset("d", "\\[x\\].txt")`:                                               `set of string["[x].txt"]`,
	`fileset("t", "*")`:                                                         fails,
	`index(["a", "b"], "b")`:                                                    `1`,
	`issensitive(local.unknown)`:                                                `UnknownVal(Bool)`,
	`length("👨‍👩‍👧e\u0301")`:                                                    `2`,
	`length({a = sensitive(1)})`:                                                `1`,
	`lookup({a = 1, b = local.unknown}, "a")`:                                   `1`,
	`lookup({}, "a", null)`:                                                     `NullVal(DynamicPseudoType)`,
	`lookup(tomap({a = local.unknown}), "b", -1)`:                               `"-1"`,
	`lookup(tomap({a = local.unknown}), "b")`:                                   fails,
	`lookup(tomap({a = "x"}), local.unknown)`:                                   `UnknownVal(String)`,
	`lookup(sensitive(local.dynamic), "b", 1)`:                                  `DynamicVal`,
	`matchkeys(["x", "y", "z"], [1, 2, 1], ["1"])`:                              `list of string["x", "z"]`,
	`one(toset(["a", local.unknown]))`:                                          `UnknownVal(String)`,
	`replace("ab", "/(a)(b)/", "$2$1")`:                                         `"ba"`,
	`signum(0.5)`:                                                               fails,
	`signum(-1e30)`:                                                             fails,
	`startswith("id-${local.unknown}", "id")`:                                   `true`,
	`strcontains("a", local.unknown)`:                                           `UnknownVal(Bool)`,
	`sum([1, "2"])`:                                                             `3`,
	`templatefile("t/branch.tpl", {a = 1})`:                                     fails,
	`templatefile("t/whole.tpl", {a = [1]})`:                                    `tuple[1]`,
	`templatefile("t/provider.tpl", {a = [null]})`:                              `"[null] a"`,
	`templatefile(sensitive(""), local.dynamic)`:                                `DynamicVal`,
	`templatestring(local.t.whole, {a = 1})`:                                    `"1"`,
	`templatestring(local.t.json, local.dynamic)`:                               `DynamicVal`,
	`templatestring(local.t.json, sensitive(local.dynamic))`:                    `sensitive(DynamicVal)`,
	`templatestring(local.secret, tomap(local.dynamic))`:                        `UnknownVal(String).RefineNotNull()`,
	`templatestring(local.secret, {a = 1})`:                                     `sensitive("1!")`,
	`textencodebase64("Hi", "UTF-16LE")`:                                        `"SABpAA=="`,
	`timecmp("2024-01-01T02:00:00+02:00", "2024-01-01T00:00:00Z")`:              `0`,
	`tolist(["a", sensitive("b")])`:                                             `list of string["a", sensitive("b")]`,
	`tomap({a = sensitive("x")})`:                                               `map of string[a=sensitive("x")]`,
	`toset(split(",", local.unknown))`:                                          `UnknownVal(Set(DynamicPseudoType))`,
	`transpose({a = ["x"], b = ["x"]})`:                                         `map of list of string[x=list of string["a", "b"]]`,
	`uuidv5("dns", "example.com")`:                                              `"cfbff0d1-9375-5685-968c-48ce8b15ae17"`,

	`provider::terraform::decode_tfvars("a = [1 + 2]")`:    `object[a=tuple[3]]`,
	`provider::terraform::encode_expr(tostring(null))`:     fails,
	`provider::terraform::encode_expr([local.unknown])`:    `UnknownVal(String).Refine().NotNull().StringPrefixFull("[").NewValue()`,
	`provider::terraform::encode_tfvars({a = 1, bc = ""})`: `"a  = 1\nbc = \"\"\n"`,
	`provider::terraform::encode_tfvars(local.unknown)`:    `UnknownVal(String).RefineNotNull()`,
}

// unlikeTerraform holds what comes from OpenTofu, and the differences that are on purpose.
var unlikeTerraform = map[string]string{
	`base64gunzip(base64gzip("é"))`:                                       `"é"`,
	`base64gunzip(sensitive(local.unknown))`:                              `sensitive(UnknownVal(String).RefineNotNull())`,
	`cidrcontains("10.0.0.0/8", "10.1.0.0/16")`:                           `true`,
	`cidrcontains("10.0.0.0/8", "::1")`:                                   fails,
	`cidrcontains("10.0.0.0/8", local.unknown)`:                           `UnknownVal(Bool)`,
	`cidrsubnet("10.0.0.0/16", 8, -1)`:                                    fails,
	`fileset(".", "*本.txt")`:                                              `set of string["é 日本.txt"]`,
	`fileset("d", "[!b].md")`:                                             `set of string["c.md"]`,
	`fileset("d", "{e/f,b}.txt")`:                                         `set of string["b.txt", "e/f.txt"]`,
	`matchkeys(["x"], ["a"], [local.unknown])`:                            `UnknownVal(List(String)).RefineNotNull()`,
	`merge(true ? null : {a = 1})`:                                        `object[]`,
	`templatefile("t/whole.tpl", {a = null})`:                             `NullVal(DynamicPseudoType)`,
	`templatestring("$${a}", {a = [1]})`:                                  `tuple[1]`,
	`templatestring("$${file(\"a.txt\")}", {})`:                           `"alpha\n"`,
	`urldecode("a+%C3%A9")`:                                               `"a é"`,
	`templatestring("$${templatefile(\"t/greeting.tpl\", {a = 1})}", {})`: `"Hello, 1!\n"`,
}

func TestOutcomes(t *testing.T) {
	s := newScope(t, Env{})
	for _, cases := range []map[string]string{likeTerraform, unlikeTerraform} {
		for src, want := range cases {
			if got := s.outcome(t, src); got != want {
				t.Errorf("%s\n got: %s\nwant: %s", src, got, want)
			}
		}
	}
}

func TestImpureFunctionsWaitForApply(t *testing.T) {
	planned := time.Date(2030, 1, 31, 14, 0, 0, 0, time.FixedZone("", 2*3600))
	before, during := newScope(t, Env{}), newScope(t, Env{PlanTime: planned, Applying: true})
	for src, want := range map[string]string{
		`plantimestamp()`:                  `^"2030-01-31T12:00:00Z"$`,
		`timestamp()`:                      `^"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"$`,
		`core::uuid()`:                     `^"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"$`,
		`bcrypt("a", 5)`:                   `^"\$2a\$05\$`,
		`templatefile("t/impure.tpl", {})`: `^"at \d{4}-`,
	} {
		if got := before.outcome(t, src); !strings.HasPrefix(got, "UnknownVal(String)") {
			t.Errorf("%s is %s before apply", src, got)
		}
		if got := during.outcome(t, src); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s is %s in apply", src, got)
		}
		if name, _, _ := strings.Cut(src, "("); Impure(name) != (name != "plantimestamp") {
			t.Errorf("Impure(%q) is %t", name, Impure(name))
		}
	}
	hashed, _ := during.eval(t, `bcrypt("pass", 4)`)
	if err := bcrypt.CompareHashAndPassword([]byte(hashed.AsString()), []byte("pass")); err != nil {
		t.Error(err)
	}
}

func TestRewrite(t *testing.T) {
	if !strings.Contains(Rewrite("list"), "tolist([") || !strings.Contains(Rewrite("core::map"), "tomap({") || Rewrite("tomap") != "" {
		t.Errorf("list: %q, map: %q, tomap: %q", Rewrite("list"), Rewrite("core::map"), Rewrite("tomap"))
	}
}
