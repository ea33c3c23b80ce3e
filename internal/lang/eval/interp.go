// Package eval interprets TypeScript without running it: there is no I/O, clock
// or randomness to reach, and every value records where it was written.
//
// The interpreter walks the syntax tree. A literal's value points at its span;
// operators and built-in functions derive an origin from their inputs; a
// composite's argument is marked as a parameter, and so is all that is read from
// it. Exceptions and exceeded limits unwind as panics, which stop at the
// exported methods of [Interp] and become diagnostics.
package eval

import (
	"cmp"
	"iter"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Host connects the interpreter to its project.
type Host struct {
	// Interrupted, if it is set, is asked now and then: pass a context's Err.
	// An error ends the evaluation as a limit does, and is wrapped in the result.
	Interrupted func() error
	// Import resolves a specifier written at a span.
	Import func(specifier string, at source.Span) (*Module, error)
	// Library, if it is set, returns an Import for another core, with its own modules of the embedded library.
	// Their files, and the classes that Go provides, must be those that Import gives.
	Library func() func(specifier string, at source.Span) (*Module, error)
	// ImportText, if it is set, resolves an import with { type: "text" }.
	ImportText func(specifier string, at source.Span) (*Module, error)
	// Lenient makes an unknown prop of a built-in composite a warning.
	Lenient bool
	// Getenv reads process.env. An error refuses the name.
	Getenv func(name string) (text string, set bool, err error)
	// Env gives what env() returns, if it is not empty.
	Env func() string
	// Secret, if it is set, hears of each value that source marks with secret().
	Secret func(value.Value)
	// Weighed, if it is set, hears of the values that shape the result without showing in its
	// origins: conditions, keys, and what a number or a boolean is worked out from. It must be safe for concurrent use.
	Weighed func(value.Value)
	// Trace, if it is set, is filled in.
	Trace *Trace
}

// An Interp holds the state of one build. It is not safe for concurrent use.
type Interp struct {
	host Host
	// Resources are all the resources that source has constructed.
	Resources []*entity.Instance
	Warnings  source.Diagnostics

	globals  map[string]value.Value
	families families
	extras   map[any]*extra
	regexps  map[[2]string]*compiled
	errors   map[string]*class
	// templates holds the strings of each tagged template, which are the same array at every call.
	templates map[*syntax.TemplateLit]value.Value
	matching  matching

	at        source.Span   // what is being evaluated
	callers   []source.Span // the calls in progress
	composite *value.Call   // the innermost composite in progress
	label     string        // of the break or continue that is unwinding
	nesting   int
	held      []value.Value // what the statements and expressions in progress hold; see memory.go
	modules   []*Module     // the scripts that have started
	budget

	stack       []value.Value // the arguments of the calls in progress; see frames.go
	spareFrames []*frame
	reads       value.Reads

	backlog   backlog
	factories map[source.Span]value.Value // of the built-in composites that are loaded

	origins []value.Origin
	spans   []source.Span
}

// New returns an interpreter.
func New(host Host) *Interp {
	return &Interp{
		host: host, families: newFamilies(), templates: map[*syntax.TemplateLit]value.Value{},
		globals: map[string]value.Value{}, extras: map[any]*extra{}, errors: map[string]*class{},
		regexps: map[[2]string]*compiled{}, budget: newBudget(),
		factories: map[source.Span]value.Value{},
	}
}

// Call calls a function that source made.
func (in *Interp) Call(fn value.Value, args ...value.Value) (result value.Value, err error) {
	err = in.guard(func() { result = in.apply(fn, value.Value{}, args, fn.Span()) })
	return result, err
}

// CallMethod calls the member name of self.
func (in *Interp) CallMethod(self value.Value, name string, args ...value.Value) (result value.Value, err error) {
	err = in.guard(func() {
		fn := in.get(self, name, self.Span())
		result = in.apply(fn, self, args, fn.Span())
	})
	return result, err
}

// Member reads a member of v as source would.
func (in *Interp) Member(v value.Value, name string) (result value.Value, err error) {
	err = in.guard(func() { result = in.get(v, name, v.Span()) })
	return result, err
}

// An exception is a thrown value, which source may catch.
type exception struct {
	value      value.Value
	diagnostic *source.Diagnostic
}

// A fatal error is one that source may not catch.
type fatal struct{ err error }

// A checkpoint is what must be put back after a panic.
type checkpoint struct {
	callers, nesting, held, stack, suspended int
	composite                                *value.Call
}

func (in *Interp) save() checkpoint {
	return checkpoint{
		stack: len(in.stack), callers: len(in.callers), nesting: in.nesting, held: len(in.held),
		suspended: in.backlog.suspended, composite: in.composite,
	}
}

func (in *Interp) restore(f checkpoint) {
	in.callers = in.callers[:f.callers]
	in.nesting = f.nesting
	clear(in.stack[f.stack:])
	in.stack = in.stack[:f.stack]
	in.composite = f.composite
	in.backlog.suspended = f.suspended
	in.release(f.held)
}

// guard returns the first error of run, or of the calls that it put off.
func (in *Interp) guard(run func()) error {
	waiting := len(in.backlog.waiting)
	err := in.catch(run)
	if len(in.backlog.waiting) > waiting {
		return cmp.Or(in.catch(in.catchUp), err)
	}
	return err
}

// catch turns the panic that ends run into an error.
func (in *Interp) catch(run func()) (err error) {
	before := in.save()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *exception:
			err = r.diagnostic
		case fatal:
			err = r.err
		case brokenPair:
			err = in.lacks(in.at, "text that holds half of a surrogate pair").err
		default:
			err = in.locate(source.Errorf(in.at, "internal error in cantor: %v", r))
		}
		in.restore(before)
	}()
	run()
	return nil
}

// shownCallers bounds the notes on one error.
const shownCallers = 3

// locate moves a diagnostic out of the embedded library to the user's call, and names the callers.
func (in *Interp) locate(d *source.Diagnostic) *source.Diagnostic {
	shown := []source.Span{d.Span}
	for _, caller := range slices.Backward(in.callers) {
		switch {
		case caller.IsZero() || caller.File.Builtin || slices.Contains(shown, caller):
		case d.Span.IsZero() || d.Span.File.Builtin:
			d.Span = caller
			shown[0] = caller
		case len(shown) <= shownCallers && !caller.Contains(d.Span):
			d.WithNote(caller, "called from here")
			shown = append(shown, caller)
		}
	}
	return d
}

// refuse returns the panic for something that cantor does not do.
func (in *Interp) refuse(at source.Span, hint, format string, args ...any) fatal {
	return fatal{in.locate(source.Errorf(at, format, args...).WithHint(hint))}
}

// raise returns the panic for one of JavaScript's own errors, such as a TypeError.
func (in *Interp) raise(kind string, at source.Span, format string, args ...any) *exception {
	d := in.locate(source.Errorf(at, format, args...))
	return &exception{in.newError(kind, d.Message, at), d}
}

func (in *Interp) typeError(at source.Span, format string, args ...any) *exception {
	return in.raise("TypeError", at, format, args...)
}

// didYouMean charges for the search: source may catch the error, and go on.
func (in *Interp) didYouMean(name string, candidates iter.Seq[string]) string {
	all := slices.Collect(candidates)
	in.spend(len(all) * (2 + len(name)/4))
	return source.DidYouMean(name, slices.Values(all))
}

func (e *exception) hint(hint string) *exception {
	e.diagnostic.Hint = hint
	return e
}

const slabSize = 128

func (in *Interp) origin(o value.Origin) *value.Origin {
	if len(in.origins) == cap(in.origins) {
		in.origins = make([]value.Origin, 0, slabSize)
	}
	in.origins = append(in.origins, o)
	return &in.origins[len(in.origins)-1]
}

func (in *Interp) literal(data any, at source.Span) value.Value {
	return value.Value{Data: data, Origin: in.origin(value.Origin{Span: at})}
}

// keySpan copies a span out of the syntax tree, so that the tree can be freed.
func (in *Interp) keySpan(s source.Span) *source.Span {
	if len(in.spans) == cap(in.spans) {
		in.spans = make([]source.Span, 0, slabSize)
	}
	in.spans = append(in.spans, s)
	return &in.spans[len(in.spans)-1]
}

// computed returns data as a function of inputs. Plain arithmetic keeps no history.
func (in *Interp) computed(data any, at source.Span, inputs ...value.Value) value.Value {
	switch data.(type) {
	case bool, float64:
		in.weigh(inputs...)
		if !slices.ContainsFunc(inputs, func(v value.Value) bool { return v.Origin.Open() }) {
			return value.Value{Data: data, Origin: in.origin(value.Calculated(at))}
		}
	}
	return in.derived(data, value.Computed, at, slices.Clone(inputs))
}

func (in *Interp) weigh(values ...value.Value) {
	if in.host.Weighed == nil {
		return
	}
	for _, v := range values {
		in.host.Weighed(v)
	}
}

// holds reports whether a condition is met.
func (in *Interp) holds(condition value.Value) bool {
	in.weigh(condition)
	return truthy(condition)
}

func (in *Interp) derived(data any, how value.How, at source.Span, inputs []value.Value) value.Value {
	o := value.Derive(how, at, inputs...)
	in.spend(4 + len(o.Inputs))
	return value.Value{Data: data, Origin: o}
}

func describe(v value.Value) string { return entity.Describe(v) }

func (in *Interp) unsupported(u *syntax.Unsupported) fatal {
	return in.refuse(u.Span, u.Hint, "%s is not supported", u.Construct)
}

// excerptOf names an expression in a message. Only plain names are quoted: anything else may hold a secret.
func excerptOf(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Ident:
		return x.Name
	case *syntax.This:
		return "this"
	case *syntax.Member:
		return excerptOf(x.X) + "." + x.Name
	case *syntax.Call:
		return excerptOf(x.Callee) + "(…)"
	}
	return "(…)"
}
