// Package ts lays out TypeScript expressions: each on one line if it fits, else an item to a line.
package ts

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const lineWidth = 110

// An Expr is a piece of source: a head, any items with commas between them, and a tail.
type Expr struct {
	head, tail string
	items      []Expr
	shape      shape
	width      int // on one line; beyond lineWidth if it must break
}

type shape uint8

const (
	atom shape = iota
	array
	object
	call
)

func group(s shape, head string, items []Expr, tail string) Expr {
	e := Expr{head: head, tail: tail, items: items, shape: s, width: len(head) + len(tail)}
	for _, item := range items {
		e.width += item.width + len(", ")
	}
	return e
}

// Code returns source as it is given. It must not hold a user's text.
func Code(text string) Expr {
	e := group(atom, text, nil, "")
	if strings.Contains(text, "\n") {
		e.width += lineWidth
	}
	return e
}

// Text returns a string literal. Text of several lines keeps them.
func Text(text string) Expr {
	if strings.Contains(strings.TrimSpace(text), "\n") {
		return Code("`" + TemplateText(text) + "`")
	}
	if strings.Contains(text, `"`) && !strings.Contains(text, "'") {
		return Code(syntax.Quote(text, '\''))
	}
	return Code(syntax.Quote(text, '"'))
}

// TemplateText escapes text for a place between backticks.
func TemplateText(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		quoted := syntax.Quote(line, '`')
		lines[i] = quoted[1 : len(quoted)-1]
		// An editor would trim a space that ends a line.
		if rest, ok := strings.CutSuffix(lines[i], " "); ok && i < len(lines)-1 {
			lines[i] = rest + `\x20`
		}
	}
	return strings.Join(lines, "\n")
}

// Scalar returns the literal for a value that is no container.
func Scalar(v value.Value) Expr {
	if _, big := v.Data.(value.BigInt); big {
		return Call("JSON.parse", Text(v.Text())) // a number literal would be rounded
	}
	if v.Kind() == value.KindString {
		return Text(v.Str())
	}
	return Code(v.JSON())
}

// Array returns an array literal.
func Array(items ...Expr) Expr { return group(array, "[", items, "]") }

// Object returns an object literal of items made by [Field].
func Object(fields ...Expr) Expr { return group(object, "{", fields, "}") }

// Call returns a call. A constructor's callee begins with new.
func Call(callee string, args ...Expr) Expr { return group(call, callee+"(", args, ")") }

// Field returns one property of an object.
func Field(key string, v Expr) Expr {
	switch {
	case key == "__proto__": // written plainly, it would set the prototype
		key = `["__proto__"]`
	case !syntax.IsPropertyName(key):
		key = syntax.Quote(key, '"')
	case v.shape == atom && v.head == key && syntax.IsIdentifier(key):
		return v
	}
	return v.Between(key+": ", "")
}

// Between returns e with source before and after it.
func (e Expr) Between(before, after string) Expr {
	e.head = before + e.head
	e.tail = e.tail + after
	e.width = e.width + len(before) + len(after)
	return e
}

// String returns e as it is written from the start of a line.
func (e Expr) String() string {
	var p printer
	p.print(e, "")
	return p.String()
}

type printer struct {
	strings.Builder
	column int
}

func (p *printer) write(text string) {
	p.WriteString(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.column = -last - 1
	}
	p.column += len(text)
}

func (p *printer) print(e Expr, indent string) {
	fits := p.column+e.width <= lineWidth
	p.write(e.head)
	if fits || len(e.items) == 0 || e.hugs() {
		pad := ""
		if e.shape == object && len(e.items) > 0 {
			pad = " "
		}
		p.write(pad)
		for i, item := range e.items {
			if i > 0 {
				p.write(", ")
			}
			if fits {
				p.column = 0
			}
			p.print(item, indent)
		}
		p.write(pad + e.tail)
		return
	}
	for _, item := range e.items {
		p.write("\n" + indent + "  ")
		p.print(item, indent+"  ")
		p.write(",")
	}
	p.write("\n" + indent + e.tail)
}

// hugs reports whether e is a call whose arguments can break by themselves, between its brackets.
func (e Expr) hugs() bool {
	const short = 30
	return e.shape == call && (len(e.items) == 1 || !slices.ContainsFunc(e.items, func(arg Expr) bool {
		return arg.shape != object && arg.shape != array && arg.width > short
	}))
}
