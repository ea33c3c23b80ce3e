package aws

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func (r *renderer) marker(f *entity.Flattener, e *entity.Entity) {
	id := r.ids[e]
	site := e.Instance.Site()
	get := func(keys ...string) value.Value { return plain(f, e.Props.Get(keys...)) }
	switch e.Instance.Class {
	case parameterClass:
		r.parameter(f, e)
	case conditionClass:
		r.declare("Conditions", id, get("value"), site)
	case mappingClass:
		r.declare("Mappings", id, get("value"), site)
	case ruleClass:
		r.declare("Rules", id, get("value"), site)
	case entity.Output:
		r.declare("Outputs", id, record(value.F("Value", get("value"))), site)
	case entity.StackOutput:
		output := record(value.F("Value", get("value")), value.F("Description", get("description")))
		// Many types list an attribute Id that Fn::GetAtt refuses. Ref gives the same value.
		if attr, ok := e.Props.Get("value").Data.(*entity.Attr); ok && attr.Name == "Id" && attr.Of.Exported() {
			output.Object().Set("Value", template.Ref(r.ids[attr.Of.Entities[0]]))
		}
		if export := get("exportName"); export.Defined() {
			output.Object().Set("Export", record(value.F("Name", export)))
		}
		r.declare("Outputs", id, output, site)
	case outputClass:
		output := get("value")
		if condition := e.Props.Get("value", "Condition"); condition.Defined() && output.Object() != nil {
			output.Object().Set("Condition", r.target(f, condition))
		}
		r.declare("Outputs", id, output, site)
	case transformClass:
		r.transform(get("value"))
	case sectionClass:
		r.section(e.Props.Get("name").Str(), get("value"), site)
	}
}

func record(fields ...value.Field) value.Value {
	return value.Record(slices.DeleteFunc(fields, func(f value.Field) bool { return !f.Value.Defined() })...)
}

func (r *renderer) parameter(f *entity.Flattener, e *entity.Entity) {
	settings := e.Props.Get("settings")
	declaration := plain(f, record(value.F("Type", e.Props.Get("type")),
		value.F("Description", settings.Get("description")), value.F("Default", settings.Get("defaultValue"))))
	for _, option := range plain(f, e.Props.Get("options")).Fields() {
		if option.Key != logicalID {
			declaration.Object().Put(option)
		}
	}
	for _, ignored := range settings.Fields() {
		if key := ignored.Key; key != "description" && key != "defaultValue" && key != "" && ignored.Value.Defined() {
			r.found.Warningf(ignored.Span().Or(e.Instance.Site()), "%s: option %s is ignored", e.Name, key).
				WithHint("the third argument takes a template's own keys: new Parameter(type, {}, { " +
					strings.ToUpper(key[:1]) + key[1:] + ": … })")
			if strings.EqualFold(key, "NoEcho") {
				r.Secrets.Add(declaration.Get("Default"))
			}
		}
	}
	r.declare("Parameters", r.ids[e], declaration, e.Instance.Site())
}

func (r *renderer) transform(v value.Value) {
	all := r.doc.Get("Transform").AsList()
	for _, macro := range v.AsList() {
		if !slices.ContainsFunc(all, func(other value.Value) bool { return value.Equal(other, macro) }) {
			all = append(all, macro)
		}
	}
	if len(all) == 1 {
		r.doc.Set("Transform", all[0])
	} else if len(all) > 1 {
		r.doc.Set("Transform", value.List(all...))
	}
}

// section sets a part of the template as it is written. The entries of an object join those already there.
func (r *renderer) section(key string, v value.Value, site source.Span) {
	switch {
	case key == "Transform":
		r.transform(v)
	case v.Kind() == value.KindObject:
		for _, entry := range v.Fields() {
			if key == "Resources" && !strings.HasPrefix(entry.Key, "Fn::") {
				r.found.Errorf(entry.Span().Or(site), "templateSection adds only Fn::ForEach and Fn::Transform to Resources").
					WithHint("declare " + entry.Key + " with its class, or with createResource")
				continue
			}
			r.declare(key, entry.Key, entry.Value, entry.Span().Or(site))
		}
	case slices.Contains([]string{"Parameters", "Resources", "Conditions", "Mappings", "Rules", "Outputs"}, key):
		r.found.Errorf(site, "section %s must be an object", key)
	default:
		r.doc.Set(key, v)
	}
}

// inputs returns the sections that resources refer to, and those of each nested stack under the name of its file.
func inputs(s *template.Stack) value.Value {
	all := &value.Object{}
	for _, section := range []string{"Parameters", "Mappings", "Conditions"} {
		all.Set(strings.ToLower(section), s.Document.Get(section))
	}
	for id := range s.Document.Get("Resources").Object().Keys() {
		if m := s.Members[id]; m != nil && m.Nested != nil && m.Nested.File != "" {
			all.Set(m.Nested.File, inputs(m.Nested))
		}
	}
	return value.Value{Data: all}
}
