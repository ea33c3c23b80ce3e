package azure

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
	"github.com/cantor-iac/cantor/internal/provider/azure/deploy"
)

// Recognizes reports whether file is an ARM template or a parameter file.
func (*Lexicon) Recognizes(file *source.File) bool {
	text := strings.ToLower(strings.TrimSpace(strings.TrimPrefix(file.Text, source.BOM)))
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "/") {
		return false
	}
	doc, err := parseTemplate(file)
	if err != nil { // Load will say what is wrong with it
		return strings.Contains(text, "schema.management.azure.com")
	}
	// A kustomization has a list of resources too, but also a kind.
	listsResources := doc.Get("resources").Kind() == value.KindArray && !doc.Get("kind").Defined()
	return listsResources || armexpr.Get(doc, "contentVersion").Defined() ||
		strings.Contains(armexpr.Get(doc, "$schema").Str(), "schema.management.azure.com")
}

type loader struct {
	out         *lexicon.Output
	names       map[string]bool
	diagnostics source.Diagnostics
}

// Load reads one template and any parameter files.
func (*Lexicon) Load(files []*source.File, c *lexicon.Context) (*lexicon.Output, source.Diagnostics) {
	given := deploy.ParameterFiles{}
	l := &loader{out: &lexicon.Output{Lexicon: Name}, names: map[string]bool{}}
	for _, file := range files {
		doc, err := parseTemplate(file)
		switch {
		case err != nil:
			l.diagnostics.Add(err)
		case strings.Contains(strings.ToLower(armexpr.Get(doc, "$schema").Str()), "deploymentparameters"):
			given = append(given, armexpr.Get(doc, "parameters").Fields()...)
		case l.out.Document.Defined():
			l.diagnostics.Errorf(doc.Span(), "only one ARM template can be applied at a time")
		case !armexpr.Get(doc, "resources").Container():
			l.diagnostics.Errorf(doc.Span(), "the template has no list of resources")
		default:
			l.out.Document = doc.Untraced("it was read from a template")
			l.resources(armexpr.Get(l.out.Document, "resources"), nil)
		}
	}
	l.out.Info = given
	if !l.out.Document.Defined() && len(l.diagnostics) == 0 {
		l.diagnostics.Errorf(source.Span{}, "a parameter file needs its template: pass both with -f")
	}
	return l.out, append(l.diagnostics, check(l.out, c)...)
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
		name.Data = childName(parent.Body.Get("name").Str(), name.Str())
		r.Body.Object().Set("name", name)
	}
	t := catalog.Find(r.Type)
	r.Type = t.Name
	r.Body = respell(r.Body, t.Schema)
	r.Name = cmp.Or(symbol, name.Str())
	for n := 2; l.names[r.Name]; n++ {
		r.Name = cmp.Or(symbol, name.Str()) + "_" + strconv.Itoa(n)
	}
	if symbol != "" {
		r.Info = deploy.Symbol(symbol)
	}
	l.names[r.Name] = true
	l.out.Resources = append(l.out.Resources, r)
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
