// Package template reads an ARM template as it is written: its text, its
// resources, and the templates that are nested in it. It evaluates nothing.
package template

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// An Entry is the Info of a resource: its place among the template's others.
type Entry struct {
	Symbol string            // its symbolic name, if it has one
	Parent *lexicon.Resource // the resource that it is written inside of, if any
}

// EntryOf returns the entry of r.
func EntryOf(r *lexicon.Resource) Entry {
	entry, _ := r.Info.(Entry)
	return entry
}

// IsDeployment reports whether a type is that of a nested deployment.
func IsDeployment(resourceType string) bool {
	return strings.EqualFold(resourceType, "Microsoft.Resources/deployments")
}

// ChildName returns the whole name of a child. Either part may be an expression.
func ChildName(parent, child string) string {
	if armexpr.Is(parent) || armexpr.Is(child) {
		return "[concat(" + armexpr.Operand(parent) + ", '/', " + armexpr.Operand(child) + ")]"
	}
	return parent + "/" + child
}

// Resources returns the resources of a template, each child after its parent and with its whole type and name.
func Resources(document value.Value) ([]*lexicon.Resource, source.Diagnostics) {
	l := &loader{names: map[string]bool{}}
	l.resources(armexpr.Get(document, "resources"), nil)
	return l.found, l.diagnostics
}

type loader struct {
	found       []*lexicon.Resource
	names       map[string]bool
	diagnostics source.Diagnostics
}

func (l *loader) resources(list value.Value, parent *lexicon.Resource) {
	for _, item := range list.Items() {
		l.resource("", item, parent)
	}
	for _, f := range list.Fields() { // symbolic names
		l.resource(f.Key, f.Value, parent)
	}
}

func (l *loader) resource(symbol string, v value.Value, parent *lexicon.Resource) {
	r := &lexicon.Resource{Span: v.Span(), Body: value.Record().From(v.Origin), Envelope: value.Record()}
	for _, f := range v.Fields() {
		switch key := strings.ToLower(f.Key); key {
		case "type", "scope", "condition", "copy", "existing":
			r.Envelope.Object().Set(key, f.Value)
		case "apiversion":
			r.Envelope.Object().Set("apiVersion", f.Value)
		case "dependson":
			r.Envelope.Object().Set("dependsOn", f.Value)
		case "name", "location", "tags", "properties":
			f.Key = key
			r.Body.Object().Put(f)
		case "resources", "comments", "metadata":
		case "extension", "import":
			l.diagnostics.Errorf(f.Span(), "the extension %s is not supported: its resources are not Azure Resource Manager's", f.Value.Text())
			return
		case "@options": // without onlyIfNotExists, for one, a write would overwrite what was to be kept
			for _, option := range f.Value.Fields() {
				l.diagnostics.Errorf(option.Span(), "the option %s is not supported", option.Key)
			}
		default:
			r.Body.Object().Put(f)
		}
	}
	name := r.Body.Get("name")
	r.Type = r.Envelope.Get("type").Str()
	if r.Type == "" || name.Str() == "" || r.Envelope.Get("apiVersion").Str() == "" {
		l.diagnostics.Errorf(r.Span, "a resource needs a type, an apiVersion and a name")
		return
	}
	if namespace, _, _ := strings.Cut(r.Type, "/"); parent != nil && !strings.Contains(namespace, ".") {
		r.Type = parent.Type + "/" + r.Type
		name.Data = ChildName(parent.Body.Get("name").Str(), name.Str())
		r.Body.Object().Set("name", name)
	}
	t := catalog.Find(r.Type)
	r.Type = t.Name
	r.Body = respell(r.Body, t.Schema)
	r.Name = cmp.Or(symbol, name.Str())
	for n := 2; l.names[r.Name]; n++ {
		r.Name = cmp.Or(symbol, name.Str()) + "_" + strconv.Itoa(n)
	}
	r.Info = Entry{Symbol: symbol, Parent: parent}
	l.names[r.Name] = true
	l.found = append(l.found, r)
	l.resources(armexpr.Get(v, "resources"), r)
}

// respell returns v with its keys in the schema's letter case, since ARM takes any.
func respell(v value.Value, t *schema.Type) value.Value {
	t = t.For(v)
	if t == nil {
		return v
	}
	items := v.Items()
	for i := range items {
		items[i] = respell(items[i], t.Element())
	}
	if v.Kind() != value.KindObject {
		return v
	}
	out := value.Record().From(v.Origin)
	for _, f := range v.Fields() {
		if known := catalog.FindField(t, f.Key); known != nil {
			f.Key = known.Name
		}
		f.Value = respell(f.Value, t.Child(f.Key))
		out.Object().Put(f)
	}
	return out
}
