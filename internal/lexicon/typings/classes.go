package typings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
)

// Classes collects the declarations of a lexicon's classes, and of the shapes of their props.
// Every name that it adds has a $, so that none clashes with a class.
type Classes struct {
	// Options is the type of a resource's second argument. It may use $Value and $Declarable.
	Options string
	// Attribute is the type that an attribute stands for.
	Attribute string
	// Expression, if set, is a type that is accepted in place of any value.
	Expression string
	// TextScalars accepts a number or a boolean that is written as text.
	TextScalars bool

	// collect, if set, takes each class in place of the declarations.
	collect         func(Class)
	classes, shapes strings.Builder
	shapeOf         map[*schema.Type]*shape
	byBody          map[string]string // the name of the interface that has a body
	taken           map[string]int
}

// A shape is an object type that has been, or is being, written out.
type shape struct {
	name string
	hint string
}

func newClasses() *Classes {
	return &Classes{
		Options:   "object",
		Attribute: "any",
		shapeOf:   map[*schema.Type]*shape{},
		byBody:    map[string]string{},
		taken:     map[string]int{},
	}
}

// Add declares a class. props may be nil, which allows anything. more are attributes beyond the class's own.
func (c *Classes) Add(class *entity.Class, props *schema.Type, more ...string) {
	if c.collect != nil {
		c.collect(Class{Class: class, Props: props})
		return
	}
	name := class.Name
	export := "export "
	if !syntax.IsIdentifier(name) || slices.Contains(typeKeywords(), name) {
		// It cannot be declared under its own name, but it can be exported under it.
		name = "$" + identifier(name)
		export = ""
		fmt.Fprintf(&c.classes, "export { %s as %s };\n", name, key(class.Name))
	}
	shape := c.typeOf(props, class.Name+"Props")
	if class.Role != entity.Resource {
		fmt.Fprintf(&c.classes, "%sdeclare class %s extends $Property<%s> {}\n", export, name, cmp.Or(shape, "any"))
		return
	}
	fmt.Fprintf(&c.classes, "/** %s */\n%sdeclare class %s extends $Resource<%s, $Options> {",
		strings.ReplaceAll(class.Type, "*", ""), export, name, cmp.Or(shape, "{ [key: string]: any }"))
	for _, a := range class.Attributes {
		more = append(more, a.Member)
	}
	slices.Sort(more)
	for _, member := range slices.Compact(more) {
		if !slices.Contains(inheritedMembers, member) {
			fmt.Fprintf(&c.classes, " readonly %s: $Attribute;", key(member))
		}
	}
	c.classes.WriteString(" }\n")
}

// inheritedMembers belong to every resource, so an attribute of such a name cannot be declared.
var inheritedMembers = []string{"props", "attributes", "entityType", "lexicon", "Ref", "constructor"}

func typeKeywords() []string {
	return []string{"any", "bigint", "boolean", "never", "number", "object", "string", "symbol", "undefined", "unknown"}
}

func (c *Classes) text() string {
	value := "Value as $Value"
	declared := fmt.Sprintf("type $Attribute = $AttrRef<%s>;\ntype $Options = %s;\n", c.Attribute, c.Options)
	if c.Expression != "" {
		value = "Intrinsic as $Intrinsic"
		declared += "type $Value<T> = T | $Intrinsic<T> | " + c.Expression + ";\n"
	}
	return fmt.Sprintf("import { Property as $Property, Resource as $Resource } from %[1]q;\n"+
		"import type { AttrRef as $AttrRef, Declarable as $Declarable, %s } from %[1]q;\nexport {};\n", corePackage, value) +
		declared + c.classes.String() + c.shapes.String()
}

// typeOf returns the TypeScript for t, or "" if it allows anything. hint names an object that has no name.
func (c *Classes) typeOf(t *schema.Type, hint string) string {
	switch {
	case t == nil:
		return ""
	case t.Kind == schema.IntOrString || t.Format == schema.FormatQuantity:
		return "string | number"
	}
	switch t.Kind {
	case schema.String:
		if len(t.Enum) == 0 {
			return "string"
		}
		// The choices complete, but any string passes: a constant in an object widens to one. A build checks it.
		var choices strings.Builder
		for _, choice := range t.Enum {
			choices.WriteString(quote(choice) + " | ")
		}
		return choices.String() + "(string & {})"
	case schema.Integer, schema.Number:
		return "number" + c.asText("`${number}`")
	case schema.Boolean:
		return "boolean" + c.asText("`${boolean}`")
	case schema.Object:
		return c.object(t, hint)
	case schema.Union:
		if t.Discriminator != "" {
			return c.object(t, hint)
		}
	case schema.Array, schema.Map:
	default:
		return ""
	}
	// A list, map or union that holds itself, with no object between, is cut off there.
	if c.shapeOf[t] != nil {
		return ""
	}
	c.shapeOf[t] = &shape{}
	defer delete(c.shapeOf, t)
	return c.container(t, hint)
}

func (c *Classes) asText(pattern string) string {
	if !c.TextScalars {
		return ""
	}
	return " | " + pattern
}

func (c *Classes) container(t *schema.Type, hint string) string {
	switch t.Kind {
	case schema.Array:
		return "readonly " + c.valueOf(t.Elem, hint) + "[]"
	case schema.Map:
		return "{ [key: string]: " + c.valueOf(t.Elem, hint) + " | undefined }"
	}
	var variants []string
	for _, variant := range t.Variants {
		text := c.typeOf(variant, hint)
		if text == "" {
			return ""
		}
		if !slices.Contains(variants, text) {
			variants = append(variants, text)
		}
	}
	return strings.Join(variants, " | ")
}

func (c *Classes) valueOf(t *schema.Type, hint string) string {
	if text := c.typeOf(t, hint); text != "" {
		return "$Value<" + text + ">"
	}
	return "any"
}

// object returns the name of an interface for t. Types that come out alike share one.
func (c *Classes) object(t *schema.Type, hint string) string {
	if s := c.shapeOf[t]; s != nil {
		if s.name == "" {
			s.name = c.newName(s.hint) // it holds itself
		}
		return s.name
	}
	s := &shape{hint: cmp.Or(t.Name, hint)}
	c.shapeOf[t] = s
	var body strings.Builder
	merged := Merge(t)
	for _, f := range merged.Fields {
		if f.Flags.Has(schema.ReadOnly) {
			continue
		}
		optional := "?"
		if f.Flags.Has(schema.Required) {
			optional = ""
		}
		fmt.Fprintf(&body, "%s %s%s: %s;", docComment(f.Description), key(f.Name), optional, c.valueOf(f.Type, f.Name))
	}
	if merged.Open || merged.Elem != nil {
		body.WriteString(" [key: string]: any;")
	}
	if known := c.byBody[body.String()]; s.name == "" && known != "" {
		s.name = known
		return known
	}
	if s.name == "" {
		s.name = c.newName(s.hint)
	}
	c.byBody[body.String()] = s.name
	fmt.Fprintf(&c.shapes, "interface %s {%s }\n", s.name, body.String())
	return s.name
}

// docComment returns text as the comment of what follows. It starts a line, or it would trail what came before.
func docComment(text string) string {
	if text == "" {
		return ""
	}
	inert := strings.NewReplacer("*/", `*\/`, "@", "&#64;", "\r", "", "\n", "\n * ")
	return "\n/** " + inert.Replace(text) + " */\n"
}

func (c *Classes) newName(hint string) string {
	name := identifier(hint) + "$"
	c.taken[name]++
	if c.taken[name] > 1 {
		return name + strconv.Itoa(c.taken[name])
	}
	return name
}

// identifier keeps the letters of text, and the digits after the first of them.
func identifier(text string) string {
	kept := strings.Map(func(r rune) rune {
		wordCharacter := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
		if wordCharacter && r <= unicode.MaxASCII {
			return r
		}
		return -1
	}, text)
	return cmp.Or(strings.TrimLeft(kept, "0123456789"), "Shape")
}
