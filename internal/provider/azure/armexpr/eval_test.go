package armexpr_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

type object = map[string]any

func scope() *armexpr.Scope {
	member := func(output string, parameters ...any) object {
		return object{"parameters": parameters, "output": object{"value": output}}
	}
	return &armexpr.Scope{Template: &armexpr.Template{
		Place: armexpr.Place{Subscription: "s", ResourceGroup: "g"},
		Parameters: map[string]armexpr.Parameter{
			"given":    {Value: value.String("[not evaluated]")},
			"fallback": {Value: value.String("[toUpper('a')]"), Default: true},
			"stamp":    {Value: value.String("[format('{0} {1} {2}', utcNow(), utcNow('d'), utcNow('M d'))]"), Default: true},
			"password": {Value: value.String("hunter2"), Secure: true},
		},
		Variables: value.Of(object{
			"o": object{"List": []any{1, "[add(1, 1)]"}}, "loop": "[variables('LOOP')]", "nest": []any{"[variables('nest')]"},
			"login":        "[concat('a:', parameters('password'))]",
			"login object": object{"name": "admin", "password": "[parameters('password')]"},
			"copy":         []any{object{"name": "squares", "count": 3, "input": object{"n": "[mul(copyIndex('squares'), copyIndex('squares'))]"}}},
		}),
		Functions: value.Of([]any{object{"namespace": "own", "members": object{
			"twice":   member("[concat(parameters('s'), parameters('s'))]", object{"name": "s"}),
			"forever": member("[own.forever()]"),
		}}}),
	}}
}

func evaluate(s *armexpr.Scope, text string) (armexpr.Result, error) {
	return s.Evaluate(host{}, value.String(text))
}

type host struct{ armexpr.Host }

func (host) Context(*armexpr.Scope, string, string) (value.Value, error) {
	return value.Of(object{"name": "g"}), nil
}

func (host) Declared(*armexpr.Scope, string, string) (value.Value, error) { return value.Value{}, nil }

func (host) Read(_ *armexpr.Scope, target, _ string) (value.Value, error) {
	if target == "later" {
		return value.Value{}, armexpr.ErrUnknown
	}
	return value.Of(object{"id": target, "properties": object{"host": "h"}}), nil
}

func (host) List(_ *armexpr.Scope, action, _, _ string, _ value.Value) (value.Value, error) {
	return value.Of(object{"keys": []any{action}}), nil
}

func (host) Provider(*armexpr.Scope, string) (value.Value, error) {
	zones := []any{object{"location": "West Europe", "zones": []any{"3", "1", "2"}}}
	return value.Of(object{"resourceTypes": []any{object{"resourceType": "c", "zoneMappings": zones}}}), nil
}

func (host) Moment(*armexpr.Scope, string, bool) (time.Time, string) {
	return time.Date(2025, time.January, 31, 12, 0, 0, 0, time.UTC), "seed"
}

// results holds JSON, or the end of an error.
var results = map[string]string{
	"[[a]": `"[a]"`, "[a] b": `"[a] b"`, "[[a] b": `"[[a] b"`,
	"[ concat( 'it''s ', 7, true ) ]":                   `"it's 7True"`,
	"[CONCAT(createArray(1),\u00a0array(2))]":           `[1,2]`,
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

	"[variables('login object').name]":                          `"admin"`,
	"[variables('squares')]":                                    `[{"n":0},{"n":1},{"n":4}]`,
	"[own.twice(own.twice('a'))]":                               `"aaaa"`,
	"[parameters('stamp')]":                                     `"20250131T120000Z 01/31/2025 1 31"`,
	"[length(createArray(reference('later').host, div(1, 0)))]": `2`,
	"[format('{0,3}|{1,-3}|{0,4:D2}', 7, 'a')]":                 `"  7|a  |  07"`,
	"[json('[.25, -.5, 10.5]')]":                                `[0.25,-0.5,10.5]`,
	"[reference('x', 'Full').id]":                               `"x"`,
	`[json('{/* a */ "b": "//c" // d
	}')]`: `{"b":"//c"}`,
	"[and(false(), div(1, 0))]":                   `false`,
	`[json('{''a'': ''it\''s "b"'', c: [1,],}')]`: `{"a":"it's \"b\"","c":[1]}`,
	"[base64ToJson('eydvbmUnOiAnYSd9')]":          `{"one":"a"}`,
	"[dataUriToString(dataUri('é'))]":             `"é"`,
	"[map(filter(range(1, 4), lambda('n', greater(lambdaVariables('n'), 2))), lambda('n', 'i', add(lambdaVariables('n'), lambdaVariables('i'))))]": `[3,5]`,
	"[reduce(range(1, 4), 0, lambda('a', 'b', add(lambdaVariables('a'), lambdaVariables('b'))))]":                                                  `10`,
	"[sort(createArray(2, 3, 1), lambda('a', 'b', greater(lambdaVariables('a'), lambdaVariables('b'))))]":                                          `[3,2,1]`,
	"[mapValues(groupBy(split('ab,ac,b', ','), lambda('s', first(lambdaVariables('s')))), lambda('v', length(lambdaVariables('v'))))]":             `{"a":2,"b":1}`,
	"[toObject(split('a,b', ','), lambda('s', lambdaVariables('s')), lambda('s', toUpper(lambdaVariables('s'))))]":                                 `{"a":"A","b":"B"}`,
	"[pickZones('A.B', 'c', 'westeurope', 2, 1)]":                    `["2","3"]`,
	"[pickZones('A.B', 'c', 'westus')]":                              `[]`,
	"[dateTimeAdd('2020-01-31 14:53:14Z', 'P1MT1H')]":                `"2020-02-29 15:53:14Z"`,
	"[dateTimeAdd('20200407T145314Z', '-P9D', 'yyyy-MM-dd''T''HH')]": `"2020-03-29T14"`,
	"[dateTimeFromEpoch(dateTimeToEpoch('2023-05-02T15:16:13Z'))]":   `"2023-05-02T15:16:13Z"`,
	// These four are the examples of Microsoft's reference.
	"[parseCidr('10.144.0.0/20')]":                                                                `{"network":"10.144.0.0","netmask":"255.255.240.0","broadcast":"10.144.15.255","firstUsable":"10.144.0.1","lastUsable":"10.144.15.254","cidr":20}`,
	"[parseCidr('fdad:3236:5555::/48').lastUsable]":                                               `"fdad:3236:5555:ffff:ffff:ffff:ffff:ffff"`,
	"[createArray(cidrSubnet('10.144.0.0/20', 24, 4), cidrSubnet('fdad:3236:5555::/48', 52, 3))]": `["10.144.4.0/24","fdad:3236:5555:3000::/52"]`,
	"[createArray(cidrHost('10.144.3.0/24', 0), cidrHost('fdad:3236:5555:3000::/52', 4))]":        `["10.144.3.1","fdad:3236:5555:3000::5"]`,

	"[cidrHost('10.0.0.0/24', 254)]": "no host with that index",
	"[copyIndex('none')]":            "outside the copy loop none",
	"[own.forever()]":                "deeper than the limit of 500",
	"[variables('nest')]":            "refers to itself",
	"[utcNow()]":                     "only be used in the default of a parameter",
	"[externalInputs('a')]":          "the template function externalInputs is not supported",
	"[toLower()]":                    "toLower cannot take 0 arguments",
	"[toLower(1)]":                   "argument 1 must be of type string, not number",
	"[concat('a' 'b')]":              `expected "," or ")" at character 13`,
	"[variables('loop')]":            `"LOOP" refers to itself`,
	"[variables('o').size]":          "has no property or element size",
	"[resourceId('A.B/c/d','x')]":    "a name of type A.B/c/d has 2 parts, none of them empty",
	"[replace(padLeft('', 9999, 'a'), 'a', padLeft('', 9999))]": "larger than the limit of 4 MiB",
}

func TestLimitsOfOneEvaluation(t *testing.T) {
	wide := "[concat(" + strings.Repeat("'a',", 1000) + "'a')]"
	s := scope()
	s.Variables = value.Of(map[string]any{"many": slices.Repeat([]any{wide}, 101)})
	for text, want := range map[string]string{"[variables('many')]": "limit of 100000 steps", "[range(0, 10001)]": "from 0 to 10000"} {
		if _, err := evaluate(s, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func TestEvaluate(t *testing.T) {
	for text, want := range results {
		r, err := evaluate(scope(), text)
		if err != nil && !strings.HasSuffix(err.Error(), want) || err == nil && r.Value.JSON() != want {
			t.Errorf("%s\n got %s, %v\nwant %s", text, r.Value.JSON(), err, want)
		}
	}
}

func TestSecrecyFlows(t *testing.T) {
	for text, want := range map[string]bool{
		"[base64(variables('login'))]":                                                       true,
		"[length(listKeys('x', '1').keys)]":                                                  true,
		"[listKeys(reference('later').id, '1')]":                                             true,
		"[if(empty(parameters('password')), 'a', 'b')]":                                      true,
		"[parameters('given')]":                                                              false,
		"[variables('login object').name]":                                                   false,
		"[union(variables('login object'), createObject('a', parameters('password'))).name]": false,
		"[variables('login object')]":                                                        true,
	} {
		if r, _ := evaluate(scope(), text); r.Secret != want {
			t.Errorf("%s: secret is not %v", text, want)
		}
	}
}

func TestUnknownHidesNoFault(t *testing.T) {
	if _, err := evaluate(scope(), "[toLower(reference('later').host)]"); !errors.Is(err, armexpr.ErrUnknown) {
		t.Errorf("got %v, want an unknown value", err)
	}
	if _, err := evaluate(scope(), "[concat(reference('later').host, div(1, 0))]"); err == nil || errors.Is(err, armexpr.ErrUnknown) {
		t.Errorf("got %v, want the division's error", err)
	}
}

func FuzzEvaluate(f *testing.F) {
	for text := range results {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := evaluate(scope(), text); err == nil && !r.Value.Defined() {
			t.Error("no value and no error")
		}
		if r, err := evaluate(scope(), "["+armexpr.Quote(text)+"]"); len(text) < armexpr.MaxLength/3 && (err != nil || r.Value.Str() != text) {
			t.Errorf("quoted, it reads back as %s, %v", r.Value.JSON(), err)
		}
	})
}
