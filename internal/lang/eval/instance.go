package eval

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) arguments(values []value.Value, at source.Span) entity.Args {
	return entity.Args{Values: values, Span: at, Call: in.composite}
}

// instantiate is new on a lexicon's class.
func (in *Interp) instantiate(class *entity.Class, values []value.Value, at source.Span) value.Value {
	in.spend(8)
	args := in.arguments(values, at)
	instance := &entity.Instance{Class: class, Props: args.At(0), Options: args.At(1), Span: at, Call: in.composite}
	switch {
	case class.Construct != nil:
		var err error
		if instance.Props, err = class.Construct(args); err != nil {
			panic(in.failure(err, at))
		}
	case instance.Props.Nullish():
		instance.Props = in.computed(&value.Object{}, at)
	case instance.Props.Object() == nil:
		inner, ok := instance.Props.Data.(*entity.Instance)
		if !ok || inner.Class.Role != entity.Property {
			panic(in.typeError(at, "%s takes an object of properties, not %s", class.Name, describe(instance.Props)))
		}
		inner.Inlined.Store(true)
		instance.Props = inner.Props
	}
	if class.Role == entity.Resource {
		in.Resources = append(in.Resources, instance)
	}
	return in.literal(instance, at)
}

// failure returns the panic for an error from Go code that source called.
func (in *Interp) failure(err error, at source.Span) *exception {
	var all source.Diagnostics
	all.Add(err)
	d := all[0]
	d.Span = d.Span.Or(at)
	return &exception{in.newError("Error", d.Message, at), in.locate(d)}
}

func instanceMembers(i *entity.Instance) []string {
	names := []string{"props", "attributes", "entityType", "lexicon", "Ref"}
	for _, a := range i.Class.Attributes {
		names = append(names, a.Member)
	}
	return names
}

func (in *Interp) instanceMember(self value.Value, i *entity.Instance, key string, at source.Span) value.Value {
	for _, a := range i.Class.Attributes {
		if a.Member == key {
			return in.computed(&entity.Attr{Of: i, Name: a.Name}, at, self)
		}
	}
	switch key {
	case "props":
		if i.Class.Role == entity.Property {
			i.Inlined.Store(true)
		}
		return i.Props.From(self.Origin.Onto(i.Props.Origin))
	case "attributes":
		if !i.Options.Defined() {
			i.Options = in.computed(&value.Object{}, at)
		}
		return i.Options
	case "entityType":
		return in.computed(i.Class.Type, at)
	case "lexicon":
		return in.computed(i.Class.Lexicon, at)
	case "constructor":
		return in.computed(i.Class, at)
	case "Ref":
		return self
	}
	if i.Class.Member != nil {
		if found := i.Class.Member(i, key, at); found.Defined() {
			return in.computed(found.Data, at, self)
		}
	}
	// Code may probe for a member, so an unknown one is an error only if it reaches the output.
	hint := in.didYouMean(key, slices.Values(instanceMembers(i)))
	if i.Props.Get(key).Defined() {
		hint = "properties are not members: write .props." + key
	}
	return entity.UnknownAttribute(i.Class, key, hint, at)
}
