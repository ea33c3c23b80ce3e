package azure

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// Types of the markers that write a template's parts as ARM spells them.
const (
	variableType = "Azure::ARM::Variable"
	outputType   = "Azure::ARM::Output"
	settingsType = "Azure::ARM::Settings"
	orderType    = "Azure::ARM::ResourceOrder"
)

// rawExpression names the intrinsic that Expr`…` makes. Its arguments are text and values in turn.
const rawExpression = "Expr"

func sectionExports() map[string]value.Value {
	all := map[string]value.Value{rawExpression: entity.NewFunc(func(a entity.Args) (value.Value, error) {
		texts := a.At(0).Items()
		if len(texts) == 0 || len(texts) != len(a.Values) {
			return value.Value{}, errors.New("write Expr`toLower(${name})`, without the square brackets")
		}
		pieces := []value.Value{texts[0]}
		for i, v := range a.Values[1:] {
			pieces = append(pieces, v, texts[i+1])
		}
		return intrinsic(rawExpression, pieces...), nil
	})}
	for _, m := range []struct {
		name, entityType string
		kind             value.Kind
	}{
		{"templateParameter", ParameterType, value.KindUndefined},
		{"templateVariable", variableType, value.KindUndefined},
		{"templateOutput", outputType, value.KindUndefined},
		{"templateSettings", settingsType, value.KindObject},
		{"resourceOrder", orderType, value.KindArray},
	} {
		class := &entity.Class{Name: m.name, Type: m.entityType, Lexicon: Name, Role: entity.Marker}
		all[m.name] = entity.NewFunc(func(a entity.Args) (value.Value, error) {
			if m.kind != value.KindUndefined && a.At(0).Kind() != m.kind {
				return value.Value{}, fmt.Errorf("%s takes an %s, not %s", m.name, m.kind, entity.Describe(a.At(0)))
			}
			return a.New(class, value.Record(value.F("written", a.At(0)), value.F("name", a.At(1).Get("name")))), nil
		})
	}
	return all
}

// entryName returns the name of a parameter, a variable or an output in the template.
func entryName(e *entity.Entity) string { return cmp.Or(e.Props.Get("name").Str(), e.Name) }

func (r *renderer) addEntry(section *value.Object, noun string, e *entity.Entity, v value.Value) {
	if section.Find(entryName(e)) >= 0 {
		r.diagnostics.Errorf(e.Instance.Site(), "there is already %s called %s", noun, entryName(e))
	} else if v.Defined() {
		section.Set(entryName(e), v)
	}
}

// addSection puts a key in a template or a resource. The entries of an object join those already there.
func addSection(doc value.Value, section value.Field) {
	existing := doc.Get(section.Key).Object()
	if existing == nil || section.Value.Object() == nil {
		doc.Object().Put(section)
		return
	}
	for _, f := range section.Value.Fields() {
		existing.Put(f)
	}
}

func (r *renderer) marker(e *entity.Entity, parameters, outputs *value.Object) {
	class := e.Instance.Class
	if class.Role != entity.Marker {
		return
	}
	if class.Type == orderType {
		r.order = append(r.order, e.Props.Get("written").Items()...)
		return
	}
	props := r.flatten(e, e.Props)
	site := e.Instance.Site()
	switch class.Type {
	case ParameterType:
		r.addEntry(parameters, "a parameter", e, parameter(props))
	case variableType:
		r.addEntry(&r.variables, "a variable", e, props.Get("written"))
	case outputType:
		r.addEntry(outputs, "an output", e, props.Get("written"))
	case settingsType:
		if props.Get("written", "resources").Defined() {
			r.diagnostics.Errorf(site, "%s: resources are declared with their classes, or with createResource", e.Name)
		}
		if given := props.Get("written", "$schema"); given.Defined() {
			r.scope = catalog.ScopeOf(given.Str())
		}
		r.settings = append(r.settings, props.Get("written").Fields()...)
	case ScopeType:
		if r.scope != "" && r.scope != props.Get("scope").Str() {
			r.diagnostics.Errorf(site, "%s: the deployment scope is already %s", e.Name, r.scope)
		}
		r.scope = props.Get("scope").Str()
	case DefaultTagsType:
		for _, tag := range props.Get("tags").Items() {
			if tag.Get("key").Str() == "" || !tag.Get("value").Defined() {
				r.diagnostics.Errorf(tag.Span().Or(site), "%s: a default tag is { key, value }", e.Name)
				continue
			}
			r.defaultTags = append(r.defaultTags, value.F(tag.Get("key").Str(), tag.Get("value")))
		}
	case entity.Output.Type, entity.StackOutput.Type:
		name := cmp.Or(props.Get("name").Str(), e.Name)
		v := props.Get("value")
		if outputs.Find(name) >= 0 {
			r.diagnostics.Errorf(site, "there is already an output called %s", name)
		}
		kind := cmp.Or(map[value.Kind]string{value.KindBool: "bool", value.KindNumber: "int"}[v.Kind()], "string")
		outputs.Set(name, value.Record(value.F("type", value.String(kind)), value.F("value", v)))
	}
}

func parameter(props value.Value) value.Value {
	if written := props.Get("written"); written.Defined() {
		return written
	}
	kind := "string"
	switch strings.ToLower(props.Get("type").Str()) {
	case "number":
		kind = "int"
	case "commadelimitedlist":
		kind = "array"
	case "securestring":
		kind = "securestring"
	}
	p := value.Record(value.F("type", value.String(kind)))
	if description := props.Get("options", "description"); description.Defined() {
		p.Put(value.Keys("metadata", "description"), description)
	}
	p.Put(value.Keys("defaultValue"), props.Get("options", "defaultValue"))
	return entity.Stamp(p, props.Get("type").Origin)
}
