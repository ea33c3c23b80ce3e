package eval

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// checksum is the SHA-256 of its arguments as one JSON array with sorted keys. A resource stands
// for its props. The result derives from every leaf, so that it is a secret if one of them is.
func checksum(c *call) any {
	args := make([]value.Value, len(c.args))
	for i, arg := range c.args {
		if !arg.Defined() || Callable(arg) {
			panic(c.typeError(c.span, "argument %d of checksum is %s", i+1, describe(arg)))
		}
		args[i] = arg
	}
	s := &serializer{call: c, expand: c.checksumData}
	data := s.plain(value.Value{}, "", value.List(args...))
	sum := sha256.Sum256([]byte(data.Canonical()))
	result := c.derived(hex.EncodeToString(sum[:]), value.Computed, c.span, s.leaves)
	result.Origin.Remarks = &value.Remarks{Note: value.ChecksumNote}
	return result
}

// checksumData gives data for what JSON would write as {} or refuse: a change in it must change the sum.
func (c *call) checksumData(v value.Value) value.Value {
	switch d := v.Data.(type) {
	case *entity.Instance:
		return d.Props
	case *entity.Attr:
		return value.List(value.String(d.Of.Class.Type), value.String(d.Name), d.Of.Props.Get("metadata", "name"))
	case *entity.Intrinsic:
		return value.List(d.Args...)
	case *entity.Held:
		return d.Initial
	case *Composite:
		return value.Record(c.membersOf(d).Fields()...)
	case *collection, *query, *iterator, *buffer:
		return value.List(c.iterate(v, c.span)...)
	case *Module:
		return value.Record(c.fields(v)...)
	case *regexpValue:
		return c.part(v)
	}
	return v
}
