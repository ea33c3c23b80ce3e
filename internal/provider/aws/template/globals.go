package template

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// ServerlessPrefix begins the types that SAM's macro expands.
const ServerlessPrefix = "AWS::Serverless::"

// WithGlobals returns the properties of a resource of doc, over what SAM's Globals has for its type.
// https://docs.aws.amazon.com/serverless-application-model/latest/developerguide/sam-specification-template-anatomy-globals.html
func WithGlobals(doc, declaration, properties value.Value) value.Value {
	kind, isServerless := strings.CutPrefix(declaration.Get("Type").Str(), ServerlessPrefix)
	globals := doc.Get("Globals", kind)
	ignored := declaration.Get("IgnoreGlobals")
	if !isServerless || globals.Object() == nil || ignored.Str() == "*" {
		return properties
	}
	return inherit(globals.Without(ignored.Strings()...), properties)
}

// inherit merges maps and joins lists. Anything else of a resource's own replaces the global one.
func inherit(global, own value.Value) value.Value {
	switch {
	case !own.Defined():
		return global
	case Deferred(global), Deferred(own), global.Kind() != own.Kind(), !own.Container():
		return own
	case own.Kind() == value.KindArray:
		return value.List(slices.Concat(global.Items(), own.Items())...).From(own.Origin)
	}
	merged := value.Record(slices.Clone(global.Fields())...).From(own.Origin)
	for _, f := range own.Fields() {
		f.Value = inherit(global.Get(f.Key), f.Value)
		merged.Object().Put(f)
	}
	return merged
}
