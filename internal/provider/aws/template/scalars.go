package template

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
)

// readAsYAML11 applies [asYAML11] in place, except to names: the keys that they refer to stay text too.
func readAsYAML11(v value.Value) value.Value {
	for i, item := range v.Items() {
		v.Items()[i] = readAsYAML11(item)
	}
	for i, f := range v.Fields() {
		arguments := f.Value.Items()
		switch {
		case f.Key == "Fn::If" && len(arguments) > 0:
			readAsYAML11(value.List(arguments[1:]...))
		case f.Key == "Fn::FindInMap", f.Key == "Ref", f.Key == "DependsOn", f.Key == "Condition" && f.Value.Scalar():
		default:
			v.Fields()[i].Value = readAsYAML11(f.Value)
		}
	}
	return asYAML11(v)
}

// asYAML11 reads a plain scalar as YAML 1.1 does, which is CloudFormation's:
// https://docs.aws.amazon.com/AWSCloudFormation/latest/UserGuide/template-formats.html
func asYAML11(v value.Value) value.Value {
	written := v.Span().Text()
	switch v.Kind() {
	case value.KindString:
		// A lone y or n stays text, as in DynamoDB's AttributeType: N.
		switch written {
		case "yes", "Yes", "YES", "on", "On", "ON":
			return value.Bool(true).From(v.Origin)
		case "no", "No", "NO", "off", "Off", "OFF":
			return value.Bool(false).From(v.Origin)
		}
	case value.KindNumber:
		// The account 012345678901 and the commit 1234e56 are numbers only in YAML 1.2.
		letters := strings.Trim(written, "0123456789")
		notOctal := letters == "" && strings.HasPrefix(written, "0") && strings.ContainsAny(written, "89")
		if notOctal || strings.EqualFold(letters, "e") || letters == "o" {
			return value.String(written).From(v.Origin)
		}
	}
	return v
}

// keepSpelling keeps the digits of a number such as 1.30 wherever the template takes text.
func keepSpelling(doc value.Value) value.Value {
	allText := func(holder value.Value, key string) {
		if i := holder.Object().Find(key); i >= 0 {
			holder.Fields()[i].Value = holder.Get(key).Map(schema.AsWritten)
		}
	}
	for _, section := range []string{"Mappings", "Conditions", "Outputs", "Rules"} {
		allText(doc, section)
	}
	for _, parameter := range doc.Get("Parameters").Fields() {
		if !strings.Contains(parameter.Value.Get("Type").Str(), "Number") {
			allText(parameter.Value, "Default")
			allText(parameter.Value, "AllowedValues")
		}
	}
	for _, resource := range doc.Get("Resources").Fields() {
		properties := resource.Value.Get("Properties")
		keepInProperties(properties, catalog.Lookup(resource.Value.Get("Type").Str()).Schema)
	}
	return doc
}

// keepInProperties is [schema.KeepSpelling] that looks into intrinsic functions.
func keepInProperties(v value.Value, t *schema.Type) value.Value {
	switch function, argument := Intrinsic(v); function {
	case "":
	case "Fn::If":
		for i, branch := range argument.Items() {
			argument.Items()[i] = keepInProperties(branch, t)
		}
		return v
	default:
		// The others make text of text.
		v.Fields()[0].Value = argument.Map(schema.AsWritten)
		return v
	}
	if !v.Container() {
		return schema.KeepSpelling(v, t)
	}
	t = t.For(v)
	for i, item := range v.Items() {
		v.Items()[i] = keepInProperties(item, t.Element())
	}
	for i, f := range v.Fields() {
		v.Fields()[i].Value = keepInProperties(f.Value, t.Child(f.Key))
	}
	return v
}
