package value

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestJSONRoundTrip(t *testing.T) {
	for _, text := range []string{
		`{"b":[1,-2.5,1e+21,true,null],"a":{},"c":[]}`,
		`[9007199254740993,-9223372036854775807,1152921504606846976,9007199254740992]`,
		`["a\"b","a\\","\\\"","\n\t\b\f\r\u0001\u000b","<é>😀"]`,
	} {
		v, err := DecodeJSON([]byte(text))
		if err != nil || v.JSON() != text {
			t.Errorf("%s became %s, %v", text, v.JSON(), err)
		}
		if back := Of(v.Any()); !Equal(back, v) {
			t.Errorf("%s became %s as plain data", text, back.JSON())
		}
	}
}

func TestJSONStyle(t *testing.T) {
	v := Record(F("b", List(Value{})), F("gone", Value{}), F("A", Record(F("gone", Value{}))))
	want := "{\n  \"A\": {},\n  \"b\": [\n    null\n  ]\n}"
	if got := string(AppendJSON(nil, v, JSONStyle{Indent: "  ", Sort: Collate})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzDecodeJSON(f *testing.F) {
	for _, seed := range []string{``, `{`, `[1,]`, `{"a":1,}`, `01`, `1.`, `-`, `"\x"`, `"\`, "\"\n\"", `nul`, `1 2`, `"\ud83d\ude00"`, `{"a":1,"a":2}`, ` [ 1E5 ] `} {
		f.Add(seed)
	}
	f.Add(`[{"a":{"b":{"c":1},"d":{}}},{"a":{"b":{"c":12},"d":{}}},{"a":{"b":{"c":12},"d":{}}},{"a":{"b":{"c":12}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := DecodeJSON([]byte(text))
		if shared, sharedErr := DecodeJSONSharing(text, "a"); shared.JSON() != v.JSON() || (err == nil) != (sharedErr == nil) {
			t.Errorf("%q is %s, %v, but with sharing %s, %v", text, v.JSON(), err, shared.JSON(), sharedErr)
		}
		if err != nil && (strings.Contains(err.Error(), "limit") || strings.Contains(err.Error(), "range")) {
			return
		}
		if valid := json.Valid([]byte(strings.TrimPrefix(text, "\uFEFF"))); valid != (err == nil) {
			t.Errorf("%q: valid is %v, but the error is %v", text, valid, err)
		}
	})
}

func TestDecodeJSONSharesOnlyBelowItsKey(t *testing.T) {
	const text = `[{"set":{"a":{"x":{}},"b":{"n":1}},"spec":{"a":{"x":{}}}},{"set":{"a":{"x":{}},"b":{"n":12}},"spec":{"a":{"x":{}}}}]`
	list, err := DecodeJSONSharing(text, "set")
	if err != nil || list.JSON() != text {
		t.Fatalf("got %s, %v", list.JSON(), err)
	}
	for path, want := range map[string]bool{"set": false, "set.a": true, "set.b": false, "spec": false, "spec.a": false} {
		if isShared := list.Items()[0].Follow(path).Object() == list.Items()[1].Follow(path).Object(); isShared != want {
			t.Errorf("%s is shared: %v", path, isShared)
		}
	}
}

func TestDecodeJSONLimitsDepth(t *testing.T) {
	if _, err := DecodeJSON([]byte(strings.Repeat("[", 1e6))); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestCollate(t *testing.T) {
	want := []string{"_z", "-a", "$a", "1", "10", "2", "a", "A", "a_b", "a1", "ab", "aB", "Ab", "e", "é", "f", "Z"}
	got := slices.Sorted(slices.Values(want))
	if slices.SortFunc(got, Collate); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
