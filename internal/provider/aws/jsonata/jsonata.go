// Package jsonata evaluates the part of JSONata in which provider schemas say
// what a service makes of a value: paths, literals, conditions and string functions.
package jsonata

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Alternatives returns the result of each part of an expression, which $OR
// divides. lookup gives the value of a path. A part that has no value, or that
// uses more of the language than this package has, is left out.
func Alternatives(expression string, lookup func(path []string) value.Value) []value.Value {
	var results []value.Value
	for part := range strings.SplitSeq(expression, "$OR") {
		e := evaluator{rest: part, lookup: lookup}
		if v := e.conditional(); !e.failed && strings.TrimSpace(e.rest) == "" && !v.Nullish() {
			results = append(results, v)
		}
	}
	return results
}

// An evaluator works out an expression as it reads it.
type evaluator struct {
	rest   string
	lookup func([]string) value.Value
	failed bool
}

func (e *evaluator) fail() value.Value {
	e.failed = true
	e.rest = ""
	return value.Value{}
}

func (e *evaluator) eat(token string) (ok bool) {
	e.rest, ok = strings.CutPrefix(strings.TrimSpace(e.rest), token)
	return ok
}

func (e *evaluator) expect(token string) {
	if !e.eat(token) {
		e.fail()
	}
}

func (e *evaluator) conditional() value.Value {
	test := e.comparison()
	if !e.eat("?") {
		return test
	}
	then := e.conditional()
	e.expect(":")
	if otherwise := e.conditional(); test.Empty() || test.Data == false || test.Data == "" {
		return otherwise
	}
	return then
}

func (e *evaluator) comparison() value.Value {
	left := e.product()
	for e.eat("&") {
		left = value.String(left.Text() + e.product().Text())
	}
	switch {
	case e.eat("="):
		return value.Bool(value.Equal(left, e.product()))
	case e.eat("in "):
		return value.Bool(slices.ContainsFunc(e.product().Items(), func(v value.Value) bool { return value.Equal(left, v) }))
	}
	return left
}

func (e *evaluator) product() value.Value {
	v := e.operand()
	for e.eat("[") {
		i := int(e.operand().Num())
		e.expect("]")
		if i < 0 {
			i += len(v.Items())
		}
		v = v.At(value.Path{}.Index(i))
	}
	if e.eat("*") {
		n, err := strconv.ParseFloat(v.Text(), 64)
		if err != nil {
			return e.fail()
		}
		return value.Number(n * e.operand().Num())
	}
	return v
}

func (e *evaluator) operand() value.Value {
	switch {
	case e.eat(`"`):
		return value.String(strings.NewReplacer(`\\`, `\`, `\/`, "/", `\n`, "\n", `\"`, `"`).Replace(e.until('"')))
	case e.eat("'"):
		return value.String(e.until('\''))
	case e.eat("/"):
		pattern, err := regexp.Compile(e.until('/'))
		if err != nil {
			return e.fail()
		}
		return value.Value{Data: pattern}
	case e.eat("("):
		defer e.expect(")")
		return e.conditional()
	case e.eat("["):
		return value.List(e.list("]")...)
	case e.eat("{"):
		object := &value.Object{}
		for more := true; more; more = e.eat(",") {
			key := e.operand()
			e.expect(":")
			object.Set(key.Str(), e.conditional())
		}
		e.expect("}")
		return value.Value{Data: object}
	case e.eat("$"):
		function := e.word()
		e.expect("(")
		return e.call(function, e.list(")"))
	}
	word := e.word()
	if literal, err := value.DecodeJSON(word); err == nil {
		return literal
	}
	if word == "" {
		return e.fail()
	}
	return e.lookup(strings.Split(word, "."))
}

func (e *evaluator) word() string {
	rest := strings.TrimLeftFunc(e.rest, func(r rune) bool {
		return strings.ContainsRune(".-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", r)
	})
	word := e.rest[:len(e.rest)-len(rest)]
	e.rest = rest
	return word
}

// until returns the text before the next quote that is not escaped.
func (e *evaluator) until(quote byte) string {
	for i := 0; i < len(e.rest); i++ {
		switch e.rest[i] {
		case '\\':
			i++
		case quote:
			text := e.rest[:i]
			e.rest = e.rest[i+1:]
			return text
		}
	}
	return e.fail().Str()
}

func (e *evaluator) list(end string) (items []value.Value) {
	if e.eat(end) {
		return nil
	}
	for more := true; more; more = e.eat(",") {
		items = append(items, e.conditional())
	}
	e.expect(end)
	return items
}

func (e *evaluator) call(function string, args []value.Value) value.Value {
	args = append(args, make([]value.Value, 3)...)
	first := args[0]
	text := args[0].Text()
	second := args[1].Text()
	if function == "exists" {
		return value.Bool(first.Defined())
	}
	if !first.Defined() {
		return first
	}
	switch function {
	case "string":
		return value.String(text)
	case "lowercase":
		return value.String(strings.ToLower(text))
	case "uppercase":
		return value.String(strings.ToUpper(text))
	case "contains":
		return value.Bool(strings.Contains(text, second))
	case "substringAfter":
		parts := strings.SplitN(text, second, 2)
		return value.String(parts[len(parts)-1])
	case "split":
		parts := strings.Split(text, second)
		if limit := int(args[2].Num()); limit > 0 {
			parts = parts[:min(limit, len(parts))]
		}
		return value.Of(parts)
	case "join":
		if len(first.Strings()) != len(first.Items()) {
			return value.Value{}
		}
		return value.String(strings.Join(first.Strings(), second))
	case "replace":
		if pattern, ok := args[1].Data.(*regexp.Regexp); ok {
			return value.String(pattern.ReplaceAllString(text, args[2].Text()))
		}
		return value.String(strings.ReplaceAll(text, second, args[2].Text()))
	case "merge":
		merged := &value.Object{}
		for _, object := range first.Items() {
			for _, f := range object.Fields() {
				merged.Put(f)
			}
		}
		return value.Value{Data: merged}
	}
	return e.fail()
}
