package armexpr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

func scope() *armexpr.Scope {
	type object = map[string]any
	return &armexpr.Scope{
		Subscription: "s", ResourceGroup: "g",
		Parameters: map[string]armexpr.Parameter{
			"given":    {Value: value.String("[not evaluated]")},
			"fallback": {Value: value.String("[toUpper('a')]"), Default: true},
			"password": {Value: value.String("hunter2"), Secure: true},
		},
		Variables: value.Of(object{"o": object{"List": []any{1, "[add(1, 1)]"}}, "loop": "[variables('LOOP')]", "login": "[concat('a:', parameters('password'))]"}),
		Context:   func(string, string) (value.Value, error) { return value.Of(object{"name": "g"}), nil },
		Read: func(target, _ string) (value.Value, error) {
			if target == "later" {
				return value.Value{}, armexpr.ErrUnknown
			}
			return value.Of(object{"id": target, "properties": object{"host": "h"}}), nil
		},
		List: func(action, _, _ string, _ value.Value) (value.Value, error) {
			return value.Of(object{"keys": []any{action}}), nil
		},
	}
}

// results holds JSON, or the end of an error.
var results = map[string]string{
	"[[a]": `"[a]"`, "[a] b": `"[a] b"`, "[[a] b": `"[[a] b"`,
	"[ concat( 'it''s ', 7, true ) ]":                   `"it's 7True"`,
	"[CONCAT(createArray(1), array(2))]":                `[1,2]`,
	"[format('{1}{{{0:D3}}} {2:N0}', 7, 'a', 8175133)]": `"a{007} 8,175,133"`,
	"[parameters('Given')]":                             `"[not evaluated]"`,
	"[parameters('fallback')]":                          `"A"`,
	"[variables('o').list[1]]":                          `2`,
	"[resourceGroup()['name']]":                         `"g"`,
	"[resourceId('A.B/c/d', 'x', 'y')]":                 `"/subscriptions/s/resourceGroups/g/providers/A.B/c/x/d/y"`,
	"[resourceId('h', 'A.B/c', 'x')]":                   `"/subscriptions/s/resourceGroups/h/providers/A.B/c/x"`,
	"[subscriptionResourceId('A.B/c', 'x')]":            `"/subscriptions/s/providers/A.B/c/x"`,
	"[extensionResourceId('/a', 'A.B/c', 'x')]":         `"/a/providers/A.B/c/x"`,
	"[reference('x').host]":                             `"h"`,
	"[reference('x', '1', 'Full').id]":                  `"x"`,
	"[if(and(true(), less(1, 2)), 'a', div(1, 0))]":     `"a"`,
	"[split('a,b;c', createArray(',', ';'))]":           `["a","b","c"]`,
	"[join(skip(take(range(1, 9), 3), 1), '-')]":        `"2-3"`,
	"[padLeft(substring('héllo', 1, 2), 4, '0')]":       `"00él"`,
	"[createArray(indexOf('abAB', 'B'), lastIndexOf('abAB', 'a'), contains('ab', 'A'), startsWith('ab', 'A'))]":        `[1,2,false,true]`,
	"[createArray(first('ab'), last(createArray()), empty(null()), coalesce(null(), 1), max(range(1, 3)), mod(7, 3))]": `["a",null,true,1,3,1]`,
	`[union(json('{"a":{"b":1}}'), createObject('a', createObject('c', 2)))]`:                                          `{"a":{"b":1,"c":2}}`,
	"[intersection(range(1, 3), range(2, 3))]":                                                                         `[2,3]`,
	"[base64ToString(base64(uriComponent('a b/c')))]":                                                                  `"a%20b%2Fc"`,
	"[uri('http://a/b/c.json', 'd.sh')]":                                                                               `"http://a/b/d.sh"`,
	"[add(9007199254740992, 1)]":                                                                                       `9007199254740993`,
	"[uniqueString('test')]":                                                                                           `"rbgf3xv4ufgzg"`, // this and the next five are published outputs of ARM
	"[uniqueString('')]":                                                                                               `"aaaaaaaaaaaaa"`,
	"[uniqueString('t')]":                                                                                              `"fsnwonksnm7cy"`,
	"[uniqueString('test', 'test2')]":                                                                                  `"pivml2tg5alca"`,
	"[uniqueString('test', 'test2', 'test3')]":                                                                         `"bqgd334z2uj64"`,
	"[guid('/subscriptions/11111111-1111-1111-1111-111111111111', '99999999-9999-9999-9999-999999999999', '33333333-3333-3333-3333-333333333333')]": `"54e40269-cc30-57bd-8031-5ca4efc75fd5"`,

	"[utcNow()]":                  "the template function utcNow is not supported",
	"[toLower()]":                 "toLower cannot take 0 arguments",
	"[toLower(1)]":                "argument 1 must be of type string, not number",
	"[concat('a' 'b')]":           `expected "," or ")" at character 13`,
	"[variables('loop')]":         `"LOOP" refers to itself`,
	"[variables('o').size]":       "has no property or element size",
	"[resourceId('A.B/c/d','x')]": "a name of type A.B/c/d has 2 parts, none of them empty",
	"[replace(padLeft('', 9999, 'a'), 'a', padLeft('', 9999))]": "larger than the limit of 4 MiB",
}

func TestLimitsOfOneEvaluation(t *testing.T) {
	wide := "[concat(" + strings.Repeat("'a',", 1000) + "'a')]"
	s := scope()
	s.Variables = value.Of(map[string]any{"many": slices.Repeat([]any{wide}, 101)})
	for text, want := range map[string]string{"[variables('many')]": "limit of 100000 steps", "[range(0, 10001)]": "from 0 to 10000"} {
		if _, err := s.Evaluate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	for text, want := range results {
		r, err := scope().Evaluate(text)
		if err != nil && !strings.HasSuffix(err.Error(), want) || err == nil && r.Value.JSON() != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, r.Value.JSON(), err, want)
		}
	}
}

func TestSecrecyFlows(t *testing.T) {
	for text, want := range map[string]bool{
		"[base64(variables('login'))]":                  true,
		"[length(listKeys('x', '1').keys)]":             true,
		"[listKeys(reference('later').id, '1')]":        true,
		"[if(empty(parameters('password')), 'a', 'b')]": true,
		"[parameters('given')]":                         false,
	} {
		if r, _ := scope().Evaluate(text); r.Secret != want {
			t.Errorf("%s: secret is not %v", text, want)
		}
	}
}

func TestUnknownHidesNoFault(t *testing.T) {
	if _, err := scope().Evaluate("[toLower(reference('later').host)]"); !errors.Is(err, armexpr.ErrUnknown) {
		t.Errorf("got %v, want an unknown value", err)
	}
	if _, err := scope().Evaluate("[concat(reference('later').host, div(1, 0))]"); err == nil || errors.Is(err, armexpr.ErrUnknown) {
		t.Errorf("got %v, want the division's error", err)
	}
}

func FuzzEvaluate(f *testing.F) {
	for text := range results {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := scope().Evaluate(text); err == nil && !r.Value.Defined() {
			t.Error("no value and no error")
		}
		if r, err := scope().Evaluate("[" + armexpr.Quote(text) + "]"); len(text) < armexpr.MaxLength/3 && (err != nil || r.Value.Str() != text) {
			t.Errorf("quoted, it reads back as %s, %v", r.Value.JSON(), err)
		}
	})
}
