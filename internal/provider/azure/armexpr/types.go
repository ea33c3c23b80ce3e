package armexpr

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxReferences stops a type that is only another name for itself.
const maxReferences = 20

// Definition returns the definition of a parameter, an output or a part of a type, with what its $ref adds.
func Definition(document, written value.Value) value.Value {
	whole := written.Without()
	for range maxReferences {
		pointer, isReference := strings.CutPrefix(written.Get("$ref").Str(), "#/")
		if !isReference {
			break
		}
		written = Get(document, strings.Split(pointer, "/")...)
		for _, f := range written.Fields() {
			if !Get(whole, f.Key).Defined() {
				whole.Object().Put(f)
			}
		}
	}
	return whole
}

// IsSecureType reports whether the values of a parameter's or an output's type are secrets.
func IsSecureType(name string) bool { return strings.HasPrefix(strings.ToLower(name), "secure") }

// A Secrecy says which parts of a value its type calls secure. The zero Secrecy is that of a value without any.
type Secrecy struct {
	document value.Value
	// definitions are all that the value may have: a tagged union has several.
	definitions []value.Value
}

// SecrecyOf returns that of a parameter or an output of document.
func SecrecyOf(document, written value.Value) Secrecy {
	if !namesSecureType(document, written, map[string]bool{}) {
		return Secrecy{}
	}
	return Secrecy{document: document}.with(written)
}

func namesSecureType(document, written value.Value, seen map[string]bool) bool {
	for path, leaf := range written.Without("metadata", "defaultValue", "value").Leaves() {
		switch key := strings.ToLower(path.Last()); {
		case key == "type" && IsSecureType(leaf.Str()):
			return true
		case key == "$ref" && !seen[leaf.Str()]:
			seen[leaf.Str()] = true
			if namesSecureType(document, Get(document, strings.Split(leaf.Str(), "/")[1:]...), seen) {
				return true
			}
		}
	}
	return false
}

func (s Secrecy) with(written value.Value) Secrecy {
	if written.Object() == nil {
		return s
	}
	definition := Definition(s.document, written)
	s.definitions = append(s.definitions, definition)
	for _, variant := range Get(definition, "discriminator", "mapping").Fields() {
		s.definitions = append(s.definitions, Definition(s.document, variant.Value))
	}
	return s
}

func (s Secrecy) isWhole() bool {
	return slices.ContainsFunc(s.definitions, func(d value.Value) bool { return IsSecureType(Get(d, "type").Str()) })
}

func (s Secrecy) field(key string) Secrecy {
	part := Secrecy{document: s.document}
	for _, d := range s.definitions {
		if named := Get(d, "properties", key); named.Defined() {
			part = part.with(named)
		} else {
			part = part.with(Get(d, "additionalProperties"))
		}
	}
	return part
}

func (s Secrecy) item(i int) Secrecy {
	part := Secrecy{document: s.document}
	for _, d := range s.definitions {
		if first := Get(d, "prefixItems").Items(); i < len(first) {
			part = part.with(first[i])
		} else {
			part = part.with(Get(d, "items"))
		}
	}
	return part
}

// Each visits the secure parts of plain data.
func (s Secrecy) Each(v value.Value, visit func(value.Value)) {
	switch {
	case s.isWhole():
		visit(v)
	case s.definitions != nil:
		for _, f := range v.Fields() {
			s.field(f.Key).Each(f.Value, visit)
		}
		for i, item := range v.Items() {
			s.item(i).Each(item, visit)
		}
	}
}

// Guard returns v, which may be [Scope.Later], marked so that whatever uses a secure part of it is a secret.
func (s Secrecy) Guard(v value.Value) value.Value {
	if s.definitions == nil {
		return v
	}
	return postpone(func(ev *evaluation) (value.Value, error) {
		if s.isWhole() {
			ev.secret = true
			return v, nil
		}
		top, err := ev.force(v)
		if err != nil || !top.Container() {
			return top, err
		}
		if top.Kind() == value.KindArray {
			items := slices.Clone(top.Items())
			for i := range items {
				items[i] = s.item(i).Guard(items[i])
			}
			return value.List(items...), nil
		}
		fields := slices.Clone(top.Fields())
		for i, f := range fields {
			fields[i].Value = s.field(f.Key).Guard(f.Value)
		}
		return value.Record(fields...), nil
	})
}
