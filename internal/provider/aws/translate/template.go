// Package translate writes a CloudFormation template as source.
package translate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/lexicon/typings"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

const formatVersion = "2010-09-09"

// Parts returns the entries of a template's sections, each in the one form that a build gives it.
func Parts(doc value.Value) value.Value {
	parts := value.Record()
	for _, section := range doc.Clone().Fields() {
		switch {
		case section.Key == "Transform":
			parts.Object().Set(section.Key, value.List(section.Value.AsList()...))
		case section.Value.Object() == nil && section.Value.Text() != formatVersion && !section.Value.Empty():
			parts.Object().Put(section)
		default:
			for _, f := range section.Value.Fields() {
				if section.Key == "Resources" && f.Value.Object() != nil {
					f.Value.Object().Set("DependsOn", value.List(f.Value.Get("DependsOn").AsList()...))
					if f.Value.Get("Properties").Empty() {
						f.Value.Object().Delete("Properties")
					}
				}
				parts.Object().Set(section.Key+"."+f.Key, f.Value)
			}
		}
	}
	return parts
}

type translator struct {
	*importing.Module
	doc        value.Value
	declared   map[[2]string]*importing.Declaration // by section and logical ID
	attributes map[string][]entity.Attribute        // those in use, of the types that have no class
	// inCondition means that {Condition: name} is a reference, and not a part of a policy.
	inCondition bool
}

// Template declares every entry of a template. Each is exported under its logical ID where that can be.
func Template(m *importing.Module, doc value.Value) {
	t := &translator{
		Module:     m,
		doc:        doc,
		declared:   map[[2]string]*importing.Declaration{},
		attributes: map[string][]entity.Attribute{},
	}
	for _, ref := range template.References(doc) {
		typeName := doc.Get("Resources", ref.Name, "Type").Str()
		a := entity.Attribute{Member: strings.ReplaceAll(ref.Attribute, ".", "_"), Name: ref.Attribute}
		listed := slices.ContainsFunc(t.attributes[typeName], func(other entity.Attribute) bool { return other.Member == a.Member })
		if !listed && syntax.IsPropertyName(a.Member) {
			t.attributes[typeName] = append(t.attributes[typeName], a)
		}
	}
	t.withhold()
	// Resources and parameters have the first claim on a name.
	claimed := map[string]bool{}
	for _, f := range slices.Concat(doc.Get("Parameters").Fields(), doc.Get("Resources").Fields()) {
		claimed[f.Key] = true
	}
	for _, section := range doc.Fields() {
		t.section(section, claimed)
	}
}

// declaredSections are those whose entries each become a constant.
var declaredSections = []string{"Parameters", "Resources", "Conditions", "Mappings", "Rules", "Outputs"}

func (t *translator) section(section value.Field, claimed map[string]bool) {
	noun := strings.TrimSuffix(section.Key, "s")
	rest := section.Value
	switch {
	case rest.Empty(), section.Key == "AWSTemplateFormatVersion" && rest.Text() == formatVersion:
		return
	case section.Key == "Transform":
		t.Declare(section.Key, unclaimed("transform", claimed), func() ts.Expr {
			return ts.Call(t.Import("templateTransform"), t.data(section.Value))
		})
		return
	case slices.Contains(declaredSections, section.Key) && rest.Object() != nil:
		rest = value.Record()
		for _, f := range section.Value.Fields() {
			untyped := noun == "Parameter" && f.Value.Get("Type").Str() == ""
			if untyped || strings.HasPrefix(f.Key, "Fn::") || f.Value.Object() == nil {
				rest.Object().Put(f)
				continue
			}
			name := f.Key
			// A build drops these characters from a name, which would change the logical ID.
			lossy := strings.ContainsFunc(name, func(r rune) bool { return r == '_' || r == '$' || r > unicode.MaxASCII })
			yields := claimed[name] && noun != "Resource" && noun != "Parameter"
			if lossy || yields || !t.Free(name) {
				name = unclaimed(importing.Camel(f.Key)+noun, claimed)
			}
			var d *importing.Declaration
			d = t.Declare(section.Key+"."+f.Key, name, func() ts.Expr { return t.entry(noun, f, d.Name) })
			t.declared[[2]string{section.Key, f.Key}] = d
		}
	}
	if !rest.Empty() {
		t.Declare(section.Key, unclaimed(importing.Camel(section.Key), claimed), func() ts.Expr {
			return ts.Call(t.Import("templateSection"), ts.Text(section.Key), t.data(rest))
		})
	}
}

func unclaimed(name string, claimed map[string]bool) string {
	if claimed[name] {
		return name + "Section"
	}
	return name
}

func (t *translator) data(v value.Value) ts.Expr { return t.Data(v, t.intrinsic) }

func (t *translator) entry(noun string, f value.Field, name string) ts.Expr {
	defer func(before bool) { t.inCondition = before }(t.inCondition)
	t.inCondition = noun == "Condition"
	var id []ts.Expr
	if name != f.Key {
		id = append(id, ts.Field("LogicalId", ts.Text(f.Key)))
	}
	var args []ts.Expr
	switch noun {
	case "Resource":
		return t.resource(f.Value, id)
	case "Parameter":
		return t.parameter(f.Value, id)
	case "Condition":
		args = append(args, t.data(f.Value))
	case "Output":
		args = append(args, ts.Object(t.attributesOf(f.Value.Fields())...))
	default:
		args = append(args, ts.Object(t.Fields(f.Value.Fields(), t.intrinsic)...))
	}
	if id != nil {
		args = append(args, ts.Object(id...))
	}
	return ts.Call(t.Import("template"+noun), args...)
}

func (t *translator) parameter(declaration value.Value, id []ts.Expr) ts.Expr {
	var settings, rest []value.Field
	for _, f := range declaration.Fields() {
		switch f.Key {
		case "Type":
		case "Description":
			settings = append(settings, value.F("description", f.Value))
		case "Default":
			settings = append(settings, value.F("defaultValue", f.Value))
		default:
			rest = append(rest, f)
		}
	}
	args := []ts.Expr{ts.Text(declaration.Get("Type").Str())}
	options := append(id, t.Fields(rest, t.intrinsic)...)
	if len(settings)+len(options) > 0 {
		args = append(args, ts.Object(t.Fields(settings, t.intrinsic)...))
	}
	if len(options) > 0 {
		args = append(args, ts.Object(options...))
	}
	return ts.Call("new "+t.Import("Parameter"), args...)
}

func (t *translator) resource(declaration value.Value, options []ts.Expr) ts.Expr {
	typeName := declaration.Get("Type").Str()
	props := value.Record(declaration.Get("Properties").Fields()...)
	var class string
	if known, ok := catalog.ClassOf(typeName); ok {
		class = t.Class(known.Export)
		// The props themselves stay an object, even if they are one Fn::Transform.
		fit := typings.Fit{Skip: func(v value.Value) bool {
			return isIntrinsic(v) && v.Object() != props.Object()
		}, TextScalars: true}
		t.Cast(fit.Misfits(props, catalog.Lookup(typeName).Schema)...)
	} else {
		class = t.CustomClass(typeName, strings.TrimPrefix(typeName, "AWS::"), t.attributes[typeName])
	}
	var known, other []value.Field
	for _, f := range declaration.Fields() {
		if slices.Contains(template.ResourceAttributes(), f.Key) {
			known = append(known, f)
		} else if f.Key != "Type" && f.Key != "Properties" {
			other = append(other, f)
		}
	}
	properties := t.Properties(props, t.intrinsic)
	options = append(options, t.attributesOf(known)...)
	if len(other) > 0 {
		options = append(options, ts.Field("Template", ts.Object(t.Fields(other, t.intrinsic)...)))
	}
	return importing.New(class, properties, append(options, t.Options()...))
}

// attributesOf writes the fields of a resource or an output, of which two hold logical IDs.
func (t *translator) attributesOf(fields []value.Field) (written []ts.Expr) {
	for _, f := range fields {
		switch f.Key {
		case "Condition":
			written = append(written, ts.Field(f.Key, t.name(f.Value, "Conditions")))
		case "DependsOn":
			var items []ts.Expr
			for _, item := range f.Value.AsList() {
				items = append(items, t.name(item, "Resources"))
			}
			written = append(written, ts.Field(f.Key, ts.Array(items...)))
		default:
			written = append(written, t.Fields([]value.Field{f}, t.intrinsic)...)
		}
	}
	return written
}

func (t *translator) withhold() {
	for _, f := range t.doc.Get("Parameters").Fields() {
		// The default of a parameter from Systems Manager is a name.
		stored := strings.HasPrefix(f.Value.Get("Type").Str(), "AWS::SSM::")
		fallback := f.Value.Get("Default")
		likePassword := strings.HasSuffix(strings.ToLower(f.Key), "password") && secret.Likely(f.Key, fallback.Text())
		isSecret := likePassword || template.NoEcho(f.Value)
		if isSecret && !stored && !template.IsDynamic(fallback.Str()) {
			t.Withhold(fallback)
		}
	}
	withhold := func(_ string, v value.Value) { t.Withhold(v) }
	catalog.Lookup("").Credentials(t.doc.Get("Globals"), withhold)
	for _, f := range t.doc.Get("Resources").Fields() {
		kind := catalog.Lookup(f.Value.Get("Type").Str())
		properties := f.Value.Get("Properties")
		kind.Credentials(properties, withhold)
		catalog.Lookup("").Credentials(f.Value.Get("Metadata"), withhold)
		for _, variable := range properties.Get("Environment", "Variables").Fields() {
			// Whoever wrote a file chose what is in it. Nobody has looked at what is live.
			if t.Live && !variable.Value.Container() && !template.IsDynamic(variable.Value.Str()) {
				t.Withhold(variable.Value)
			}
		}
	}
}
