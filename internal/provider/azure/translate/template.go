// Package translate writes an ARM template as source.
package translate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// Rendering is what a build does with a resource, which the source must be written to suit.
type Rendering struct {
	// AtTop reports whether a prop goes beside properties, and not within it.
	AtTop func(t catalog.Type, prop string) bool
	// Props returns what the class of a type takes in an editor.
	Props func(t catalog.Type) *schema.Type
	// ID returns the expression that a reference to a resource gives.
	ID func(t catalog.Type, name string) string
	// ChildName returns the whole name of a resource that is written inside its parent.
	ChildName func(parent, child string) string
}

// Walk visits the resources of a template, or the children of a resource, and theirs, each with its path.
func Walk(v value.Value, visit func(key string, resource value.Value)) {
	children(v, "", func(key, _ string, resource value.Value) {
		visit(key, resource)
		Walk(resource, func(inner string, child value.Value) { visit(key+"."+inner, child) })
	})
}

func children(v value.Value, prefix string, visit func(key, symbol string, resource value.Value)) {
	for i, item := range v.Get("resources").Items() {
		visit(fmt.Sprintf("%sresources[%d]", prefix, i), "", item)
	}
	for _, f := range v.Get("resources").Fields() {
		visit(prefix+"resources."+f.Key, f.Key, f.Value)
	}
}

// Parts returns a template's sections, and each of its resources by itself.
func Parts(doc value.Value) value.Value {
	without := func(v value.Value) value.Value {
		fields := slices.DeleteFunc(slices.Clone(v.Fields()), func(f value.Field) bool { return f.Key == "resources" })
		for i, f := range fields {
			if key := strings.ToLower(f.Key); key == "type" || key == "name" || key == "apiversion" { // a build spells these in one way
				fields[i].Key = key
			}
		}
		return value.Record(fields...)
	}
	parts := without(doc)
	Walk(doc, func(key string, resource value.Value) { parts.Object().Set(key, without(resource)) })
	return parts
}

type translator struct {
	*importing.Module
	Rendering
	// references holds the declarations that an expression can name, by the expression.
	references map[string]*importing.Declaration
	ids        map[*importing.Declaration]*resource // the resources among them
	resources  []*resource
	foreign    map[*value.Origin]bool // the strings of nested templates, whose names are their own
}

type resource struct {
	*importing.Declaration
	value.Value
	kind         catalog.Type
	name, symbol string
	parent       *resource
}

// Template declares everything in a template.
func Template(m *importing.Module, doc value.Value, rendering Rendering) {
	t := &translator{
		Module:     m,
		Rendering:  rendering,
		references: map[string]*importing.Declaration{},
		ids:        map[*importing.Declaration]*resource{},
		foreign:    map[*value.Origin]bool{},
	}
	t.withhold(doc)
	sections := map[string]string{"parameters": "Parameter", "variables": "Variable", "outputs": "Output"}
	settings := slices.DeleteFunc(slices.Clone(doc.Fields()), func(f value.Field) bool {
		declaredByEntry := sections[f.Key] != "" && len(f.Value.Fields()) > 0
		asBuilt := f.Key == "contentVersion" && f.Value.Str() == "1.0.0.0"
		return declaredByEntry || asBuilt || f.Key == "resources"
	})
	m.Declare("", "template", func() ts.Expr {
		return ts.Call(m.Import("templateSettings"), ts.Object(m.Fields(settings, plain)...))
	})
	t.entries(doc, "parameters", "Parameter")
	t.entries(doc, "variables", "Variable")
	t.declare(doc, "", nil)
	t.entries(doc, "outputs", "Output")
	if !slices.IsSortedFunc(t.resources, func(a, b *resource) int { return value.Collate(a.Name, b.Name) }) {
		m.Declare("", "order", func() ts.Expr {
			var names []ts.Expr
			for _, r := range t.resources {
				names = append(names, ts.Code(r.Name))
			}
			return ts.Call(m.Import("resourceOrder"), ts.Array(names...))
		})
	}
}

func plain(value.Value) (ts.Expr, bool) { return ts.Expr{}, false }

func (t *translator) entries(doc value.Value, section, noun string) {
	for _, f := range doc.Get(section).Fields() {
		name := f.Key
		if !t.Free(name) {
			name = importing.Camel(name) + noun
		}
		var d *importing.Declaration
		d = t.Declare(section+"."+f.Key, name, func() ts.Expr {
			args := []ts.Expr{t.Data(f.Value, t.expression)}
			if d.Name != f.Key {
				args = append(args, ts.Object(ts.Field("name", ts.Text(f.Key))))
			}
			return ts.Call(t.Import("template"+noun), args...)
		})
		t.references[section+"("+armexpr.Quote(f.Key)+")"] = d
	}
}

func (t *translator) declare(container value.Value, prefix string, parent *resource) {
	children(container, prefix, func(key, symbol string, v value.Value) {
		typeName := armexpr.Get(v, "type").Str()
		r := &resource{Value: v, name: armexpr.Get(v, "name").Text(), symbol: symbol, parent: parent}
		own := r.name
		if namespace, _, _ := strings.Cut(typeName, "/"); parent != nil && !strings.Contains(namespace, ".") {
			typeName = parent.kind.Name + "/" + typeName
			r.name = t.ChildName(parent.name, r.name)
		}
		r.kind = catalog.Find(typeName)
		r.Declaration = t.Declare(key, t.nameFor(r, own), func() ts.Expr { return t.resource(r) })
		if id := t.ID(r.kind, r.name); !armexpr.Get(v, "scope").Defined() && t.references[id] == nil && r.name != "" {
			t.references[id] = r.Declaration
			t.ids[r.Declaration] = r
		}
		if strings.EqualFold(v.Get("properties", "expressionEvaluationOptions", "scope").Str(), "inner") {
			for _, leaf := range v.Get("properties", "template").Leaves() {
				t.foreign[leaf.Origin] = true
			}
		}
		t.resources = append(t.resources, r)
		t.declare(v, key+".", r)
	})
}

// nameFor names a resource after its own name, or the parameter or variable that gives it, and its type.
func (t *translator) nameFor(r *resource, own string) string {
	noun := r.kind.Name[strings.LastIndex(r.kind.Name, "/")+1:]
	for _, plural := range [][2]string{{"sses", "ss"}, {"ies", "y"}, {"ss", "ss"}, {"is", "is"}, {"s", ""}} {
		if stem, ok := strings.CutSuffix(noun, plural[0]); ok {
			noun = stem + plural[1]
			break
		}
	}
	stem := own[strings.LastIndex(own, "/")+1:]
	if armexpr.Is(own) {
		stem = ""
		if e, err := armexpr.Parse(own); err == nil && readsSetting(e) {
			stem = strings.TrimSuffix(strings.TrimSuffix(e.Args[0].Literal.Str(), "Name"), "_name")
		}
	}
	if strings.HasSuffix(strings.ToLower(stem), strings.ToLower(noun)) {
		noun = ""
	}
	for _, name := range []string{r.symbol, stem, stem + " " + noun} {
		// The stem alone will do if a parameter or a variable gave it, and it says more than "name".
		tellingStem := armexpr.Is(own) && name != "name"
		telling := name != stem || tellingStem
		if telling && strings.TrimSpace(name) != "" && t.Free(importing.Camel(name)) {
			return importing.Camel(name)
		}
	}
	return importing.Camel(stem + " " + noun + " resource")
}

func (t *translator) class(kind catalog.Type) string {
	if export := catalog.ClassOf(kind); export != "" {
		return t.Class(export)
	}
	return t.CustomClass(kind.Name, strings.TrimPrefix(kind.Name, "Microsoft."), []entity.Attribute{{Member: "id", Name: "id"}})
}

func (t *translator) resource(r *resource) ts.Expr {
	var props, known, other []value.Field
	usual := r.kind.Name
	if r.parent != nil && strings.HasPrefix(strings.ToLower(usual), strings.ToLower(r.parent.kind.Name)+"/") {
		usual = usual[len(r.parent.kind.Name)+1:]
	}
	for _, f := range r.Fields() {
		lower := strings.ToLower(f.Key)
		switch inner := f.Value.Fields(); {
		case lower == "type" && f.Value.Str() == usual, f.Key == "resources" && !f.Value.Empty():
		case lower == "type":
			other = append(other, value.F("type", f.Value))
		case lower == "apiversion":
			known = append(known, value.F("apiVersion", f.Value))
		case f.Key == "tags" && f.Value.Nullish():
			other = append(other, f)
		case lower == "name":
			props = slices.Insert(props, 0, value.F("name", f.Value))
		case f.Key == "dependsOn" && len(f.Value.Strings()) == len(f.Value.Items()) && len(f.Value.Items()) > 0:
			known = append(known, value.F("DependsOn", f.Value))
		case f.Key == "properties" && len(inner) > 0:
			// As a prop, one such as name would be taken for the resource's own.
			clashes := func(p value.Field) bool { return t.AtTop(r.kind, p.Key) }
			props = append(props, slices.DeleteFunc(slices.Clone(inner), clashes)...)
			if kept := slices.DeleteFunc(slices.Clone(inner), func(p value.Field) bool { return !clashes(p) }); len(kept) > 0 {
				other = append(other, value.F(f.Key, value.Record(kept...)))
			}
		case f.Key != "scope" && t.AtTop(r.kind, f.Key):
			props = append(props, f)
		default:
			other = append(other, f)
		}
	}
	flat := value.Record(props...)
	if catalog.ClassOf(r.kind) != "" {
		fit := typings.Fit{Skip: func(v value.Value) bool { return armexpr.Is(v.Str()) }, TextScalars: true}
		t.Cast(fit.Misfits(flat, t.Props(r.kind))...)
	}
	properties := t.Properties(flat, t.expression)
	options := t.Fields(known, t.expression)
	if r.parent != nil && r.parent.Use() {
		options = append(options, ts.Field("Parent", ts.Code(r.parent.Name)))
	}
	if r.symbol != "" {
		options = append(options, ts.Field("Symbol", ts.Text(r.symbol)))
	}
	if len(other) > 0 {
		options = append(options, ts.Field("Template", ts.Object(t.Fields(other, t.expression)...)))
	}
	return importing.New(t.class(r.kind), properties, append(options, t.Options()...))
}

// withhold keeps the secrets of a template out of the source, those of the templates inside it too.
func (t *translator) withhold(doc value.Value) {
	literals := func(v value.Value) {
		for _, leaf := range v.Leaves() {
			if !armexpr.Is(leaf.Str()) {
				t.Withhold(leaf)
			}
		}
	}
	isPassword := func(name string, v value.Value) bool {
		return strings.HasSuffix(strings.ToLower(name), "password") && secret.Likely(name, v.Str())
	}
	for _, f := range armexpr.Get(doc, "parameters").Fields() {
		secure := strings.HasPrefix(strings.ToLower(armexpr.Get(f.Value, "type").Str()), "secure")
		if v := armexpr.Get(f.Value, "defaultValue"); secure || isPassword(f.Key, v) {
			literals(v)
		}
	}
	for _, f := range armexpr.Get(doc, "variables").Fields() {
		for path, leaf := range value.Record(f).Leaves() {
			if isPassword(path.Last(), leaf) || secret.Recognizable(leaf.Str()) {
				literals(leaf)
			}
		}
	}
	var visit func(container value.Value, parent string)
	visit = func(container value.Value, parent string) {
		children(container, "", func(_, _ string, r value.Value) {
			typeName := armexpr.Get(r, "type").Str()
			if namespace, _, _ := strings.Cut(typeName, "/"); !strings.Contains(namespace, ".") {
				typeName = parent + "/" + typeName
			}
			body := value.Record(value.F("properties", armexpr.Get(r, "properties")))
			catalog.Find(typeName).Credentials(body, func(_ string, v value.Value) { t.Withhold(v) })
			if inner := r.Get("properties", "template"); inner.Object() != nil {
				t.withhold(inner)
			}
			visit(r, typeName)
		})
	}
	visit(doc, "")
}

// readsSetting reports whether e is parameters('x') or variables('x').
func readsSetting(e *armexpr.Expr) bool {
	if len(e.Args) != 1 {
		return false
	}
	return e.Calls("parameters") || e.Calls("variables")
}
