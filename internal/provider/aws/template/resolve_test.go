package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func yaml(t *testing.T, text string) value.Value {
	t.Helper()
	doc, err := Parse(&source.File{Name: "t.yaml", Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestResolve(t *testing.T) {
	doc := yaml(t, `
Mappings: {m: {a: {b: [1, 2]}}}
Conditions:
  on: !Equals [!Ref p, a]
  off: !Not [!Condition on]
  open: !Equals [!Ref missing, a]
  either: !Or [!Condition open, !Condition on]
  loop: !Not [!Condition loop]
`)
	for expression, want := range map[string]string{
		`!Sub "${p}/${r}/${r.A.B}/${!p}"`:       `"a/r:/r:A.B/${p}"`,
		`!Sub ["${p}${q}", {p: 1, q: !Ref p}]`:  `"1a"`,
		`!GetAtt r.A.B`:                         `"r:A.B"`,
		`[!If [off, 1, !Ref AWS::NoValue], 2]`:  `[2]`,
		`!If [either, 1, 2]`:                    `1`,
		`!FindInMap [m, !Ref p, b]`:             `[1,2]`,
		`!Select ["1", [!Ref missing, x]]`:      `"x"`,
		`!Join [+, !Split [",", "a,b"]]`:        `"a+b"`,
		`!Base64 hi`:                            `"aGk="`,
		`!Cidr [10.0.0.0/16, 2, 8]`:             `["10.0.0.0/24","10.0.1.0/24"]`,
		`!If [open, 1, 2]`:                      `unknown {"Fn::If":["open",1,2]}`,
		`!If [loop, 1, 2]`:                      `unknown {"Fn::If":["loop",1,2]}`,
		`!Join ["", [!Ref p, !Ref missing]]`:    `unknown {"Fn::Join":["",["a",{"Ref":"missing"}]]}`,
		`!Select [5, [a]]`:                      `unknown {"Fn::Select":[5,["a"]]}`,
		`!Base64 "{{resolve:ssm:x}}"`:           `secret {"Fn::Base64":"{{resolve:ssm:x}}"}`,
		`!Join ["", ["{{re", "solve:ssm:x}}"]]`: `secret "{{resolve:ssm:x}}"`,
	} {
		scope := Scope{Template: doc, Values: map[string]value.Value{"p": value.String("a")}, Resource: func(id, attribute string) value.Value {
			if id != "r" {
				return value.Value{}
			}
			return value.String("r:" + attribute)
		}}
		v := scope.Resolve(yaml(t, "v: "+expression).Get("v"))
		got := Plain(v).JSON()
		if u := UnknownIn(v); u != nil && u.Secret {
			got = "secret " + got
		} else if u != nil {
			got = "unknown " + got
		}
		if got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
}

func TestResolveDoesNotMultiplyWithoutEnd(t *testing.T) {
	conditions := "Conditions:\n  c0: !Equals [!Ref missing, a]\n"
	for i := range 60 {
		conditions += fmt.Sprintf("  c%d: !And [!Condition c%d, !Condition c%[2]d]\n", i+1, i)
	}
	nested := func(before, after string) string {
		return strings.Repeat(before, 60) + `"\\"` + strings.Repeat(after, 60)
	}
	for _, expression := range []string{
		nested(`!Sub ["${a}${a}${a}", {a: `, "}]"), nested("!Join [", ", [a, b, c, d]]"), nested("{Fn::ToJsonString: ", "}"), "!If [c60, 1, 2]",
	} {
		scope := Scope{Template: yaml(t, conditions)}
		if v := scope.Resolve(yaml(t, "v: "+expression).Get("v")); UnknownIn(v) == nil && len(v.Str()) > maxResult || len(Plain(v).JSON()) > 2*maxResult {
			t.Errorf("%.30s… gives %d bytes", expression, len(Plain(v).JSON()))
		}
	}
}

func TestEncodeIsASCIIAndReadsBack(t *testing.T) {
	doc := value.Record(value.F("a", value.String("é😀")))
	text := Encode(doc)
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' }) || !value.Equal(yaml(t, text), doc) {
		t.Errorf("Encode = %s", text)
	}
}
