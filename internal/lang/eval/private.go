package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A privateName is one #name of one class. It is a variable of the class's scope,
// so two classes that spell a name alike do not see each other's members.
type privateName struct {
	spelling string
	method   value.Value // a function or an accessor; undefined for a field
}

func (*privateName) Describe() string { return "a private name" }

func isPrivate(name string) bool { return len(name) > 1 && name[0] == '#' }

func (in *Interp) privateName(spelling string, s *scope, at source.Span) *privateName {
	v := s.find(spelling)
	if v == nil {
		panic(in.refuse(at, "", "%s is not declared in an enclosing class", spelling))
	}
	return v.value.Data.(*privateName)
}

func (in *Interp) hasPrivate(v value.Value, name *privateName) bool {
	x := in.extraOf(v)
	if x == nil {
		return false
	}
	_, has := x.private[name]
	return has
}

func (in *Interp) addPrivate(v value.Value, name *privateName, initial value.Value, at source.Span) {
	if in.hasPrivate(v, name) {
		panic(in.typeError(at, "%s is added to one object twice", name.spelling))
	}
	x := in.extra(v.Data)
	if x.private == nil {
		x.private = map[*privateName]value.Value{}
	}
	x.private[name] = initial
}

func (in *Interp) privateMembers(v value.Value, name *privateName, at source.Span) map[*privateName]value.Value {
	if !in.hasPrivate(v, name) {
		panic(in.typeError(at, "%s has no member %s", describe(v), name.spelling))
	}
	return in.extraOf(v).private
}

// getNamed is v.name, where the name may be private.
func (in *Interp) getNamed(v value.Value, spelling string, s *scope, at source.Span) value.Value {
	if !isPrivate(spelling) {
		return in.get(v, spelling, at)
	}
	name := in.privateName(spelling, s, at)
	member := in.privateMembers(v, name, at)[name]
	if a, ok := member.Data.(*accessor); ok && !a.get.Defined() {
		panic(in.typeError(at, "%s has no getter", spelling))
	}
	return in.read(member, v, at)
}

// setNamed is v.name = to, where the name may be private.
func (in *Interp) setNamed(v value.Value, spelling string, to value.Value, s *scope, at source.Span) {
	if !isPrivate(spelling) {
		in.set(v, spelling, to, at)
		return
	}
	name := in.privateName(spelling, s, at)
	members := in.privateMembers(v, name, at)
	switch {
	case in.callSetter(name.method, v, to, at):
	case name.method.Defined():
		panic(in.typeError(at, "%s is a method, and cannot be assigned to", spelling))
	default:
		members[name] = to
	}
}
