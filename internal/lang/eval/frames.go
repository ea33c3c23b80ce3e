package eval

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A composite makes dozens of small calls, and fresh memory is the greater part of what a build
// costs. So a call's arguments lie on one stack, and its scope is used again unless a function or a class keeps it.

// A frame is the scope of a call, with room for its activation.
type frame struct {
	scope
	activation activation
}

// mostSpareFrames bounds what a deep recursion leaves behind.
const mostSpareFrames = 64

func (in *Interp) newFrame() *frame {
	last := len(in.spareFrames) - 1
	if last < 0 {
		return &frame{}
	}
	spare := in.spareFrames[last]
	in.spareFrames = in.spareFrames[:last]
	return spare
}

// recycle takes back the frame of a call that has returned.
func (in *Interp) recycle(f *frame) {
	if f.isKept || len(in.spareFrames) == mostSpareFrames {
		return
	}
	clear(f.vars)
	*f = frame{scope: scope{vars: f.vars[:0]}}
	in.spareFrames = append(in.spareFrames, f)
}

// keep returns s, after noting that it and the scopes around it outlive their calls.
func (s *scope) keep() *scope {
	for outer := s; outer != nil && !outer.isKept; outer = outer.parent {
		outer.isKept = true
		if outer.method != nil {
			outer.method.args = slices.Clone(outer.method.args) // off the stack
		}
	}
	return s
}

func (in *Interp) callClosure(f *closure, this value.Value, args []value.Value) value.Value {
	own := in.newFrame()
	if !f.Arrow {
		own.activation = activation{this: this, home: f.home, args: args}
		own.method = &own.activation
	}
	result := in.runBody(f, in.bindParameters(f, &own.scope, args))
	in.recycle(own)
	return result
}

// applyWritten calls a function that source wrote, with arguments that are still to be evaluated.
func (in *Interp) applyWritten(fn, this value.Value, args []syntax.Expr, s *scope, at source.Span) value.Value {
	mark := len(in.stack)
	for _, x := range args {
		arg := in.eval(x, s)
		in.stack = append(in.stack, arg)
	}
	result := in.apply(fn, this, slices.Clip(in.stack[mark:]), at)
	clear(in.stack[mark:])
	in.stack = in.stack[:mark]
	return result
}

func hasSpread(args []syntax.Expr) bool {
	for _, x := range args {
		if _, spreads := x.(*syntax.Spread); spreads {
			return true
		}
	}
	return false
}
