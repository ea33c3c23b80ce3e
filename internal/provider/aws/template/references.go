package template

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Reference is a use of a name that another part of the template must declare.
type Reference struct {
	Section   Section
	Name      string
	Attribute string      // of a resource, if one is asked for
	At        value.Value // the node that holds the name
}

// MayBeResource reports whether the name is looked for among the resources.
func (r Reference) MayBeResource() bool { return r.Section == Resources || r.Section == Values }

// A Section says where a name is declared.
type Section string

// Sections that references lead to.
const (
	Resources  Section = "Resources"
	Values     Section = "Values" // a resource, a parameter or a pseudo-parameter
	Conditions Section = "Conditions"
	Mappings   Section = "Mappings"
)

// References returns the names that the intrinsics in v use.
func References(v value.Value) []Reference {
	var found []Reference
	collect(v, &found)
	return found
}

// ReferencesOf returns the names that a resource or an output uses, DependsOn and Condition included.
func ReferencesOf(declaration value.Value) []Reference {
	found := References(declaration)
	for _, name := range declaration.Get("DependsOn").AsList() {
		note(&found, Resources, name)
	}
	note(&found, Conditions, declaration.Get("Condition"))
	return found
}

// besideResource are the properties from which SAM makes resources that come after the one which has them.
var besideResource = []string{"Events", "DeploymentPreference", "EventInvokeConfig"}

// Prerequisites is [ReferencesOf] without what need not exist first, such as the API that calls a SAM function.
func Prerequisites(declaration value.Value) []Reference {
	declaration = declaration.Without("Connectors")
	if strings.HasPrefix(declaration.Get("Type").Str(), ServerlessPrefix) {
		declaration.Object().Set("Properties", declaration.Get("Properties").Without(besideResource...))
	}
	return ReferencesOf(declaration)
}

func note(found *[]Reference, section Section, name value.Value) {
	if name.Kind() == value.KindString {
		*found = append(*found, Reference{Section: section, Name: name.Str(), At: name})
	}
}

func collect(v value.Value, found *[]Reference) {
	name, argument := Intrinsic(v)
	items := argument.Items()
	switch {
	case IsLoop(name):
		return
	case name == "Ref":
		note(found, Values, argument)
	case name == "Fn::GetAtt" && argument.Kind() == value.KindString:
		resource, attribute, _ := strings.Cut(argument.Str(), ".")
		*found = append(*found, Reference{Resources, resource, attribute, argument})
	case name == "Fn::GetAtt" && len(items) == 2 && items[0].Kind() == value.KindString:
		*found = append(*found, Reference{Resources, items[0].Str(), items[1].Str(), items[0]})
	case name == "Fn::If" && len(items) > 0:
		note(found, Conditions, items[0])
	case name == "Fn::FindInMap" && len(items) > 0:
		note(found, Mappings, items[0])
	case name == "Fn::And" || name == "Fn::Or" || name == "Fn::Not":
		for _, item := range items {
			note(found, Conditions, item.Get("Condition"))
		}
	case name == "Fn::Sub":
		text, variables := subArguments(argument)
		for part, variable := range SubParts(text.Str()) {
			if !variable || variables.Get(part).Defined() {
				continue
			}
			if resource, attribute, dotted := strings.Cut(part, "."); dotted {
				*found = append(*found, Reference{Resources, resource, attribute, text})
			} else {
				*found = append(*found, Reference{Section: Values, Name: part, At: text})
			}
		}
	}
	for _, item := range v.Items() {
		collect(item, found)
	}
	for _, f := range v.Fields() {
		collect(f.Value, found)
	}
}

// Order returns the logical IDs of doc's resources, each after those that it
// refers to, and the cycles that make that impossible.
func Order(doc value.Value) (ids []string, cycles [][]Reference) {
	resources := doc.Get("Resources")
	const finished = -1
	depth := map[string]int{} // the position in trail of the reference that leaves a resource, plus one
	var trail []Reference
	var visit func(id string)
	visit = func(id string) {
		depth[id] = len(trail) + 1
		seen := map[string]bool{}
		for _, ref := range Prerequisites(resources.Get(id)) {
			if !ref.MayBeResource() || !resources.Get(ref.Name).Defined() || seen[ref.Name] {
				continue
			}
			seen[ref.Name] = true
			trail = append(trail, ref)
			if at := depth[ref.Name]; at == 0 {
				visit(ref.Name)
			} else if at != finished {
				cycles = append(cycles, append([]Reference(nil), trail[at-1:]...))
			}
			trail = trail[:len(trail)-1]
		}
		depth[id] = finished
		ids = append(ids, id)
	}
	for _, f := range resources.Fields() {
		if depth[f.Key] == 0 && f.Value.Get("Type").Defined() {
			visit(f.Key)
		}
	}
	return ids, cycles
}
