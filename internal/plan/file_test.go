package plan

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"plumb/internal/addr"
	"plumb/internal/config"
	"plumb/internal/mark"
	"plumb/internal/schema"
	"plumb/internal/state"
)

func sample() *File {
	provider := addr.ProviderConfig{Module: "module.m", Provider: addr.ImpliedProvider("x"), Alias: "a", Key: addr.StringKey("")}
	at := addr.Instance{Module: addr.Root.Child("m", addr.StringKey("\"é${\n")), Resource: addr.Resource{Type: "x_thing", Name: "a"}, Key: addr.IntKey(0)}
	inner := &schema.Block{Attributes: map[string]*schema.Attribute{"pin": {Type: cty.Number, Sensitive: true}}}
	block := &schema.Block{
		Attributes: map[string]*schema.Attribute{"any": {Type: cty.DynamicPseudoType}, "nested": {Nested: &schema.Nested{Block: inner, Nesting: schema.Map}}},
		Blocks:     map[string]*schema.Nested{"login": {Block: inner, Nesting: schema.Set, MaxItems: 2}, "bare": {Block: &schema.Block{}, Nesting: schema.Single}},
	}
	v := cty.ObjectVal(map[string]cty.Value{
		"numbers": cty.ListVal([]cty.Value{cty.NumberIntVal(-7), cty.NumberFloatVal(0.1), cty.MustParseNumberVal("0.1"), cty.MustParseNumberVal("1e80"), cty.PositiveInfinity}),
		"unknown": cty.TupleVal([]cty.Value{
			cty.DynamicVal, cty.UnknownVal(cty.Bool).Mark(mark.Sensitive),
			cty.UnknownVal(cty.String).Refine().NotNull().StringPrefixFull("arn:").NewValue(),
			cty.UnknownVal(cty.Number).Refine().NumberRangeInclusive(cty.Zero, cty.NumberIntVal(9)).NewValue(),
			cty.UnknownVal(cty.List(cty.String)).Refine().CollectionLengthLowerBound(2).NewValue(),
		}),
		"set":   cty.SetVal([]cty.Value{cty.StringVal("a").Mark(mark.Sensitive), cty.UnknownVal(cty.String)}),
		"map":   cty.MapVal(map[string]cty.Value{"": cty.True, "b": cty.NullVal(cty.Bool).Mark(mark.Sensitive), "c": cty.False}),
		"empty": cty.TupleVal([]cty.Value{cty.EmptyObjectVal, cty.EmptyTupleVal, cty.ListValEmpty(cty.DynamicPseudoType), cty.SetValEmpty(cty.Bool), cty.MapValEmpty(cty.Bool)}),
		"null":  cty.NullVal(cty.DynamicPseudoType),
	})
	prior := state.New()
	prior.Lineage, prior.Serial = "l", 3
	prior.Objects[at.Current()] = &state.Object{Provider: provider, Attributes: []byte(`{}`), Private: []byte{0xff}}
	return &File{
		Lineage: "l", Serial: 1<<63 + 1, Workspace: "w",
		Config:    &config.Snapshot{Dirs: map[string]map[string][]byte{".": {"a.tf": {0xff}, "empty.tf": {}}}, Calls: map[addr.Module]config.Origin{"module.m": {Dir: "m"}}},
		Providers: []ProviderVersion{{provider.Provider, "1.0.0", []string{"h1:x"}}},
		Plan: &Plan{
			Mode: Destroy, Timestamp: time.Unix(1700000000, 0).UTC(), Prior: prior,
			Variables: map[string]cty.Value{"v": cty.StringVal("\x00")},
			Targets:   []addr.Target{{Module: at.Module}},
			Schemas:   Schemas{{provider.Provider, addr.Managed, "x_thing"}: {Version: 2, Block: block, Identity: inner}},
			Changes: []*Change{{
				Addr: addr.Object{Instance: at, Deposed: "0000abcd"}, Previous: at, Provider: provider, Action: CreateThenDelete, Reason: ReplaceTainted,
				Before: cty.NullVal(v.Type()), After: v, Private: []byte{0}, Import: &Import{},
				ReplacePaths: []cty.Path{{}, cty.GetAttrPath("map").IndexString("").IndexInt(0)},
			}},
			Outputs:     []*OutputChange{{Name: "o", After: v.GetAttr("numbers"), AfterSensitive: true}},
			Invocations: []*Invocation{{Addr: at, Provider: provider, Config: v, Trigger: &Trigger{}}},
			Waiting:     []*Waiting{{Addr: addr.Target(at), Reason: WaitConfig}},
			Findings:    []Finding{{Rule: "r", Addr: at, Severity: Unapplied, Summary: "s", Detail: "d", At: &hcl.Range{Filename: "a.tf", Start: hcl.InitialPos}}},
			Skips:       []Skip{{Rule: "everywhere"}, {Rule: "here", Target: &addr.Target{Module: at.Module}}},
		},
	}
}

func saved(t testing.TB, f *File) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, f); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRoundTrip(t *testing.T) {
	want := sample()
	got, err := Decode(saved(t, want))
	if err != nil {
		t.Fatal(err)
	}
	if d := cmp.Diff(want, got,
		cmp.Comparer(func(a, b cty.Value) bool {
			return a == cty.NilVal && b == cty.NilVal || a != cty.NilVal && a.RawEquals(b)
		}),
		cmp.Comparer(func(a, b cty.Type) bool { return reflect.DeepEqual(a, b) }),
		cmpopts.EquateComparable(addr.Key{}, addr.ModuleInstance{}), cmpopts.EquateEmpty(),
		cmpopts.IgnoreUnexported(cty.GetAttrStep{}, cty.IndexStep{}, schema.Block{}, state.State{}, state.Object{}),
	); d != "" {
		t.Error(d)
	}
}

func TestEphemeralValuesAreNotSaved(t *testing.T) {
	f := sample()
	f.Plan.Changes[0].After = cty.ListVal([]cty.Value{cty.StringVal("hunter2").Mark(mark.Ephemeral)})
	var out bytes.Buffer
	if err := Write(&out, f); err == nil || out.Len() > 0 || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("wrote %d bytes, with error %v", out.Len(), err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	data := saved(t, sample())
	for n := 1; n < len(data); n++ {
		if _, err := Decode(data[:n]); !errors.Is(err, errDamaged) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
	data[len(data)/2] ^= 1
	if _, err := Decode(data); !errors.Is(err, errDamaged) {
		t.Errorf("one bit changed: %v", err)
	}
}

func TestOtherFiles(t *testing.T) {
	for data, want := range map[string]string{
		magic + "\x02": "newer plumb", "PK\x03\x04...": "Terraform or OpenTofu", `{"version": 4}`: "not a plan", "": "not a plan",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) || Is([]byte(data)) == (want == "not a plan") {
			t.Errorf("%q: %v", data, err)
		}
	}
	for content, want := range map[string]error{
		`{"Plan":{"FromTheFuture":1}}`: errNewer, `{"Plan":{"Changes":[{}]}}`: errDamaged, `{"Plan":{"Variables":{"a":"CQ=="}}}`: errDamaged,
	} {
		if _, err := unpack([]byte("\x00" + content)); !errors.Is(err, want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

// The checksum would stop nearly every mutation, so this starts behind it.
// Whatever is accepted must be fit to save again.
func FuzzUnpack(f *testing.F) {
	unpacker, err := gzip.NewReader(bytes.NewReader(saved(f, sample())[len(magic)+1:]))
	if err != nil {
		f.Fatal(err)
	}
	content, err := io.ReadAll(unpacker)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(content)
	f.Fuzz(func(t *testing.T, content []byte) {
		if file, err := unpack(content); err == nil {
			saved(t, file)
		}
	})
}
