package eval

import (
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// maxEvaluations bounds a trace. What is evaluated after that is not recorded.
const maxEvaluations = 2 << 20

// A Trace records what every expression evaluated to. An origin says where a value
// was written; a trace also shows each name and spread that it went through.
//
// While one is kept, a key that an object lacks has a [value.Missing] origin
// everywhere, and not only in a composite's argument.
type Trace struct {
	// Evaluations are in the order in which they ended.
	Evaluations []*Evaluation

	current *Evaluation
}

// An Evaluation is one evaluation of an expression.
type Evaluation struct {
	Expr  syntax.Expr
	Value value.Value
	// Within is the composite that was in progress, or nil.
	Within *value.Call
	// Parent needed this one. The children of a call are its callee, its arguments, and what its body evaluated.
	Parent   *Evaluation
	Children []*Evaluation
}

// Child returns the evaluation of one of the operands of e, or nil.
func (e *Evaluation) Child(operand syntax.Expr) *Evaluation {
	for _, child := range e.Children {
		if child.Expr == operand {
			return child
		}
	}
	return nil
}

// lacks reports whether t, which may be nil, is yet to begin its record of x.
func (t *Trace) lacks(x syntax.Expr) bool {
	return t != nil && len(t.Evaluations) < maxEvaluations && (t.current == nil || t.current.Expr != x)
}

// record runs evaluate, and notes its result as that of x.
func (in *Interp) record(x syntax.Expr, evaluate func() value.Value) value.Value {
	t := in.host.Trace
	e := &Evaluation{Expr: x, Within: in.composite, Parent: t.current}
	t.current = e
	defer func() { t.current = e.Parent }() // also when source throws
	e.Value = evaluate()
	if e.Parent != nil {
		e.Parent.Children = append(e.Parent.Children, e)
	}
	t.Evaluations = append(t.Evaluations, e)
	return e.Value
}

func (in *Interp) evalTraced(x syntax.Expr, s *scope) value.Value {
	return in.record(x, func() value.Value { return in.eval(x, s) })
}

func (in *Interp) linkTraced(x syntax.Expr, s *scope) (v, this value.Value, short bool) {
	in.record(x, func() value.Value {
		v, this, short = in.link(x, s)
		return v
	})
	return v, this, short
}
