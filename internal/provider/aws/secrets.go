package aws

import (
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A secretFinder records the secrets that are written in a template.
type secretFinder struct {
	*secret.Set
	doc  value.Value
	kind *catalog.Type
}

func findSecrets(s *template.Stack, secrets *secret.Set) {
	f := secretFinder{Set: secrets, doc: s.Document}
	for _, parameter := range s.Document.Get("Parameters").Fields() {
		if template.NoEcho(parameter.Value) {
			secrets.Add(parameter.Value.Get("Default"))
		}
	}
	for _, globals := range s.Document.Get("Globals").Fields() {
		f.kind = catalog.Lookup(template.ServerlessPrefix + globals.Key)
		f.walk(nil, globals.Value)
	}
	f.inLoops(s.Document.Get("Resources"))
	for _, m := range s.Members {
		f.kind = catalog.Lookup(m.Type)
		f.walk(make(value.Path, 0, 16), m.Body)
		for _, hold := range m.Holds {
			f.walk(hold.Path, hold.Initial)
		}
		if m.Nested == nil {
			continue
		}
		for _, given := range m.Body.Get("Parameters").Fields() {
			if template.NoEcho(m.Nested.Document.Get("Parameters", given.Key)) {
				f.literals(given.Value)
			}
		}
	}
}

// inLoops records the secrets of the resources that the loops among entries make.
func (f secretFinder) inLoops(entries value.Value) {
	for _, loop := range entries.Fields() {
		if !template.IsLoop(loop.Key) {
			continue
		}
		body := loop.Value.At(value.Path{}.Index(2))
		f.inLoops(body)
		for _, made := range body.Fields() {
			f.kind = catalog.Lookup(made.Value.Get("Type").Str())
			f.walk(nil, made.Value.Get("Properties"))
		}
	}
}

func (f secretFinder) walk(path value.Path, v value.Value) {
	function, argument := template.Intrinsic(v)
	switch {
	case function == "Fn::If" && len(argument.Items()) == 3:
		f.walk(path, argument.Items()[1])
		f.walk(path, argument.Items()[2])
	case function != "":
		if f.kind.Secret(path) || template.IsDynamic(v.JSON()) {
			f.literals(v)
		}
	case v.Container():
		for i, item := range v.Items() {
			f.walk(append(path, value.Step{Index: i, Element: true}), item)
		}
		for _, field := range v.Fields() {
			f.walk(append(path, value.Step{Key: field.Key}), field.Value)
		}
	case template.IsDynamic(v.Str()), f.kind.Secret(path) && f.kind.HoldsSecret(path, v):
		f.Add(v)
	}
}

// literals records the text that goes into a secret. The names that it refers to are none.
func (f secretFinder) literals(v value.Value) {
	function, argument := template.Intrinsic(v)
	items := argument.Items()
	switch function {
	case "Fn::GetAtt", "Fn::ImportValue", "Fn::GetAZs", "Fn::FindInMap":
	case "Ref":
		f.Add(f.doc.Get("Parameters", argument.Str(), "Default"))
	case "Fn::If", "Fn::Join", "Fn::Select", "Fn::Split":
		for _, item := range items[min(1, len(items)):] {
			f.literals(item)
		}
	default:
		for _, item := range v.Items() {
			f.literals(item)
		}
		for _, field := range v.Fields() {
			f.literals(field.Value)
		}
		if !v.Container() {
			f.Add(v)
		}
	}
}
