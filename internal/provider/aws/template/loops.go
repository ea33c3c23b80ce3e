package template

import (
	"maps"
	"regexp"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
)

// CloudFormation unrolls Fn::ForEach itself, and keeps the template as it was written. A plan unrolls
// both sides, so that what a loop makes is compared and guarded like any other resource.
// https://docs.aws.amazon.com/AWSCloudFormation/latest/TemplateReference/intrinsic-function-reference-foreach.html

// maxIterations bounds loops within loops. A template that needs more has too many resources anyway.
const maxIterations = 20_000

// HasLoops reports whether v holds an Fn::ForEach.
func HasLoops(v value.Value) bool {
	for _, item := range v.Items() {
		if HasLoops(item) {
			return true
		}
	}
	for _, f := range v.Fields() {
		if IsLoop(f.Key) || HasLoops(f.Value) {
			return true
		}
	}
	return false
}

// Unroll returns doc with the entries of each loop in its place. One whose collection is not known stays.
func Unroll(doc value.Value, parameters map[string]value.Value) value.Value {
	if !HasLoops(doc) {
		return doc
	}
	u := unroller{scope: &Scope{Template: doc, Values: parameters}}
	return u.unroll(doc)
}

// Unrolled returns s with a member for each resource of its loops. names and paths begin theirs.
func (s *Stack) Unrolled(parameters map[string]value.Value, names, paths string) *Stack {
	if s.Written.Defined() || !HasLoops(s.Document) {
		return s
	}
	unrolled := *s
	unrolled.Written = s.Document
	unrolled.Document = Unroll(s.Document, parameters)
	unrolled.Members = maps.Clone(s.Members)
	for _, f := range unrolled.Document.Get("Resources").Fields() {
		written := s.Members[f.Key]
		isAsWritten := written != nil && !HasLoops(written.Body)
		if isAsWritten || IsLoop(f.Key) || f.Value.Get("Type").Str() == "" {
			continue
		}
		m := &Member{ID: f.Key, Path: paths + f.Key, Resource: &lexicon.Resource{
			Name: names + f.Key, Type: f.Value.Get("Type").Str(), Envelope: f.Value.Without("Properties"), Span: f.Span(),
		}}
		if written != nil {
			m = new(*written)
			m.Resource = new(*written.Resource)
		}
		m.Body = value.Record(f.Value.Get("Properties").Fields()...).From(f.Value.Origin)
		unrolled.Members[f.Key] = m
	}
	return &unrolled
}

type unroller struct {
	scope      *Scope
	iterations int
}

func (u *unroller) unroll(v value.Value) value.Value {
	if v.Kind() != value.KindObject {
		return mapItems(v, u.unroll)
	}
	out := value.Record().From(v.Origin)
	for _, f := range v.Fields() {
		elements, isKnown := u.collection(f)
		if !isKnown {
			if !IsLoop(f.Key) {
				f.Value = u.unroll(f.Value)
			}
			out.Object().Put(f)
			continue
		}
		for _, element := range elements {
			b := binding{identifier: f.Value.Items()[0].Str(), text: element.Text()}
			for _, made := range u.unroll(b.fill(f.Value.Items()[2])).Fields() {
				out.Object().Put(made)
			}
		}
	}
	return out
}

// collection returns what f iterates over, if it is a loop and that is known.
func (u *unroller) collection(f value.Field) (elements []value.Value, isKnown bool) {
	if !IsLoop(f.Key) || len(f.Value.Items()) != 3 {
		return nil, false
	}
	list := u.scope.Resolve(f.Value.Items()[1])
	u.iterations += len(list.Items())
	return list.Items(), list.Kind() == value.KindArray && UnknownIn(list) == nil && u.iterations <= maxIterations
}

func mapItems(v value.Value, convert func(value.Value) value.Value) value.Value {
	if v.Kind() != value.KindArray {
		return v
	}
	items := make([]value.Value, len(v.Items()))
	for i, item := range v.Items() {
		items[i] = convert(item)
	}
	return value.List(items...).From(v.Origin)
}

// A binding gives a loop's identifier one element of its collection.
type binding struct{ identifier, text string }

var notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]`)

func (b binding) substitute(text string) string {
	return strings.NewReplacer("${"+b.identifier+"}", b.text, "&{"+b.identifier+"}", notAlphanumeric.ReplaceAllString(b.text, "")).Replace(text)
}

// fill puts the element in the keys, the references and the Fn::Sub texts of a loop's body.
func (b binding) fill(v value.Value) value.Value {
	function, argument := Intrinsic(v)
	text, variables := subArguments(argument)
	switch {
	case function == "Ref" && argument.Str() == b.identifier:
		return value.String(b.text).From(computedAt(v.Origin))
	case function == "Fn::Sub" && text.Kind() == value.KindString:
		filled := value.String(b.substitute(text.Str())).From(computedAt(v.Origin))
		switch {
		case !strings.Contains(filled.Str(), "${"): // it may name a resource or a condition
			return filled
		case variables.Defined():
			filled = value.List(filled, b.fill(variables)).From(v.Origin)
		}
		return Call(function, filled).From(v.Origin)
	case v.Kind() != value.KindObject:
		return mapItems(v, b.fill)
	}
	out := value.Record().From(v.Origin)
	for _, f := range v.Fields() {
		f.Key = b.substitute(f.Key)
		f.Value = b.fill(f.Value)
		out.Object().Put(f)
	}
	return out
}
