// Package template reads CloudFormation templates: their JSON and YAML forms,
// the references in them, and the values of their intrinsic functions.
package template

import (
	"fmt"
	"iter"
	"path"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Limits that CloudFormation sets on one template.
const (
	MaxInlineBytes = 51_200
	MaxBytes       = 1 << 20
	MaxResources   = 500
	MaxEntries     = 200 // of Parameters, of Mappings and of Outputs
	MaxNameLength  = 255
)

// Parse reads a template in JSON or in YAML, whose short forms such as !Ref become the long ones.
func Parse(file *source.File) (value.Value, error) {
	if strings.HasPrefix(strings.TrimLeft(file.Text, source.BOM+" \t\r\n"), "{") {
		doc, err := codec.ParseJSON(file)
		// YAML may begin with a brace too.
		ending := strings.ToLower(path.Ext(file.Name))
		namedYAML := ending == ".yaml" || ending == ".yml"
		if err == nil || !namedYAML {
			return keepSpelling(doc), err
		}
	}
	documents, err := codec.ParseYAML(file, codec.YAMLOptions{Tag: longForm})
	if err != nil {
		return value.Value{}, err
	}
	if len(documents) != 1 || documents[0].Kind() != value.KindObject {
		return value.Value{}, source.Errorf(file.Span(0, 0), "a CloudFormation template is one document that holds an object")
	}
	return keepSpelling(readAsYAML11(documents[0])), nil
}

func longForm(tag string, v value.Value) (value.Value, error) {
	name := strings.TrimPrefix(tag, "!")
	switch {
	case name == "Ref" || name == "Condition":
		return Call(name, v).From(v.Origin), nil
	case strings.HasPrefix(name, "Rain::"):
		return value.Value{}, fmt.Errorf("%s is not a CloudFormation function: package the template with rain pkg first", tag)
	case !IsFunction("Fn::" + name):
		return value.Value{}, fmt.Errorf("%s is not a CloudFormation function", tag)
	case name == "GetAtt" && strings.Contains(v.Str(), "."):
		resource, attribute, _ := strings.Cut(v.Str(), ".")
		v = value.List(value.String(resource).From(v.Origin), value.String(attribute).From(v.Origin)).From(v.Origin)
	}
	return Call("Fn::"+name, v).From(v.Origin), nil
}

// IsFunction reports whether CloudFormation has the function name, such as Fn::Join.
func IsFunction(name string) bool {
	switch name {
	case "Fn::And", "Fn::Base64", "Fn::Cidr", "Fn::Contains", "Fn::EachMemberEquals", "Fn::EachMemberIn", "Fn::Equals",
		"Fn::FindInMap", "Fn::GetAZs", "Fn::GetAtt", "Fn::GetStackOutput", "Fn::ImportValue", "Fn::Join", "Fn::Length", "Fn::Not", "Fn::Or",
		"Fn::If", "Fn::RefAll", "Fn::Select", "Fn::Split", "Fn::Sub", "Fn::ToJsonString", "Fn::Transform",
		"Fn::ValueOf", "Fn::ValueOfAll":
		return true
	}
	return IsLoop(name)
}

// IsLoop reports whether key is an Fn::ForEach, which stands where logical IDs do.
func IsLoop(key string) bool { return strings.HasPrefix(key, "Fn::ForEach::") }

// Call returns the intrinsic {name: argument}.
func Call(name string, argument value.Value) value.Value {
	return value.Record(value.F(name, argument))
}

// Ref returns a reference to a resource or a parameter.
func Ref(name string) value.Value { return Call("Ref", value.String(name)) }

// Intrinsic takes a call of an intrinsic function apart. The name is "" if v is none.
func Intrinsic(v value.Value) (name string, argument value.Value) {
	fields := v.Fields()
	if len(fields) != 1 {
		return "", value.Value{}
	}
	if key := fields[0].Key; key == "Ref" || strings.HasPrefix(key, "Fn::") {
		return key, fields[0].Value
	}
	return "", value.Value{}
}

// Deferred reports whether v is known only during a deployment.
func Deferred(v value.Value) bool {
	name, _ := Intrinsic(v)
	return name != "" || IsDynamic(v.Str()) || entity.HasPlaceholder(v.Str()) || v.Get("Fn::Transform").Defined()
}

// IsDynamic reports whether text holds a dynamic reference.
func IsDynamic(text string) bool { return strings.Contains(text, "{{resolve:") }

// PseudoParameters are the names that follow AWS:: in a reference.
func PseudoParameters() []string {
	return []string{"StackName", "Region", "AccountId", "StackId", "URLSuffix", "NoValue", "NotificationARNs", "Partition"}
}

// Transformed reports whether a macro rewrites doc before it is deployed.
func Transformed(doc value.Value) bool {
	if doc.Get("Transform").Defined() {
		return true
	}
	for path := range doc.Leaves() {
		for _, step := range path {
			if step.Key == "Fn::Transform" {
				return true
			}
		}
	}
	return false
}

// NoEcho reports whether the declaration of a parameter makes it a secret.
func NoEcho(parameter value.Value) bool {
	return strings.EqualFold(parameter.Get("NoEcho").Text(), "true")
}

// SubParts yields the pieces of an Fn::Sub text, and whether each is the name in a ${…}.
func SubParts(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for {
			before, rest, opened := strings.Cut(text, "${")
			name, after, closed := strings.Cut(rest, "}")
			if !opened || !closed {
				yield(text, false)
				return
			}
			if literal, escaped := strings.CutPrefix(name, "!"); escaped {
				if !yield(before+"${"+literal+"}", false) {
					return
				}
			} else if !yield(before, false) || !yield(strings.TrimSpace(name), true) {
				return
			}
			text = after
		}
	}
}

// subArguments returns the text and the variables of an Fn::Sub.
func subArguments(argument value.Value) (text, variables value.Value) {
	if items := argument.Items(); len(items) == 2 {
		return items[0], items[1]
	}
	return argument, value.Value{}
}

// Encode returns doc as it is sent: compact JSON in ASCII, because CloudFormation
// gives any other character back as a question mark.
func Encode(doc value.Value) string {
	var b strings.Builder
	for _, r := range doc.JSON() {
		switch {
		case r < utf8.RuneSelf:
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	return b.String()
}
