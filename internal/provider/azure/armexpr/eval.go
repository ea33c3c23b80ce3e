package armexpr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// ErrUnknown is matched by the error of a value that cannot be had now, such as
// a property of a resource that is still to be created.
var ErrUnknown = errors.New("not known yet")

// Limits on one evaluation. The size is ARM's for a whole template.
const (
	maxSize    = 4 << 20
	maxSteps   = 100_000
	maxNesting = 500
)

var errTooLarge = fmt.Errorf("the result is larger than the limit of %d MiB", maxSize>>20)

// A Result is an expression's value and what went into it. Its flags hold even beside an error.
type Result struct {
	Value     value.Value
	Secret    bool // a secure parameter, a vault or a list action
	Runtime   bool // a live resource
	Volatile  bool // utcNow or newGuid
	Generated bool // one of those in a secure parameter, so that no later run can have the same value
}

// Evaluate returns the value of a part of a template, which need hold no expression.
func (s *Scope) Evaluate(host Host, written value.Value) (Result, error) {
	return Complete(host, s.Later(written))
}

// Complete evaluates what [Scope.Later] or [Scope.Repeat] returned.
func Complete(host Host, later value.Value) (Result, error) {
	ev := evaluation{host: host, forced: map[*deferred]outcome{}, named: map[definition]value.Value{}}
	v, err := ev.whole(later)
	if err != nil {
		v = value.Value{}
	}
	return Result{Value: v, Secret: ev.secret, Runtime: ev.runtime, Volatile: ev.volatile, Generated: ev.generated}, err
}

type evaluation struct {
	host                                 Host
	secret, runtime, volatile, generated bool
	steps, depth                         int
	forced                               map[*deferred]outcome
	named                                map[definition]value.Value
}

// A definition is a template's variables, or the default of one of its parameters.
type definition struct {
	of        *Template
	parameter string
}

// Get returns a property of an object as ARM finds it: in any letter case.
func Get(v value.Value, keys ...string) value.Value {
	for _, key := range keys {
		v = v.Get(Key(v, key))
	}
	return v
}

// Key returns key as the object v spells it.
func Key(v value.Value, key string) string {
	if v.Object().Find(key) < 0 {
		for _, f := range v.Fields() {
			if strings.EqualFold(f.Key, key) {
				return f.Key
			}
		}
	}
	return key
}

// isFault reports whether err is worse than a value that is unknown.
func isFault(err error) bool { return err != nil && !errors.Is(err, ErrUnknown) }

// worse picks the error to report: a fault rather than a value that is unknown.
func worse(first, second error) error {
	outranked := isFault(second) && !isFault(first)
	if first == nil || outranked {
		return second
	}
	return first
}

// eval returns the value of e with its top evaluated. Only property is wanted of it, if that is not empty.
func (ev *evaluation) eval(at *Scope, e *Expr, property string) (value.Value, error) {
	ev.steps++
	switch {
	case ev.steps > maxSteps:
		return value.Value{}, fmt.Errorf("expression takes more than the limit of %d steps", maxSteps)
	case e.Literal.Defined():
		return e.Literal, nil
	case e.Func == "":
		return ev.access(at, e.Args[0], e.Args[1])
	}
	f, err := at.lookup(e)
	if err != nil {
		return value.Value{}, err
	}
	if e.Calls("lambda") {
		return newClosure(at, e.Args)
	}
	c := &call{evaluation: ev, Scope: at, expr: e, name: strings.ToLower(e.Func), property: property}
	ev.secret = ev.secret || isListAction(c.name)
	if err := c.takeArguments(); err != nil {
		return value.Value{}, err
	}
	v := f.run(c)
	if room := maxSize; c.err == nil && !fits(v, &room) {
		c.tooLarge()
	}
	if c.err != nil {
		return value.Value{}, c.err
	}
	return ev.force(v)
}

// takeArguments evaluates as much of each argument as the function needs. It goes
// on past one that is unknown, so that the host learns of each dependency.
func (c *call) takeArguments() (err error) {
	for _, arg := range c.expr.Args {
		var v value.Value
		var failure error
		need := appetiteOf(c.name)
		if need == nothing || strings.Contains(c.name, ".") {
			v = postpone(func(ev *evaluation) (value.Value, error) { return ev.eval(c.Scope, arg, "") })
		} else if v, failure = c.eval(c.Scope, arg, ""); failure == nil && need == everything && v.Container() {
			v, failure = c.whole(v)
		}
		c.args = append(c.args, v)
		if err = worse(err, failure); isFault(err) {
			break
		}
	}
	return err
}

func fits(v value.Value, room *int) bool {
	*room -= 8 + len(v.Str())
	for _, item := range v.Items() {
		if !fits(item, room) {
			return false
		}
	}
	for _, f := range v.Fields() {
		*room -= len(f.Key)
		if !fits(f.Value, room) {
			return false
		}
	}
	return *room >= 0
}

func choose(c *call) value.Value {
	c.args[0] = c.top(c.args[0])
	if errors.Is(c.err, ErrUnknown) {
		// Either branch may be taken: learn what each depends on.
		_, _ = c.whole(c.args[1])
		_, _ = c.whole(c.args[2])
	}
	if c.bool(0) {
		return c.args[1]
	}
	return c.args[2]
}

func (ev *evaluation) access(at *Scope, of, keyExpr *Expr) (value.Value, error) {
	container, err := ev.eval(at, of, keyExpr.Literal.Str())
	key, keyErr := ev.eval(at, keyExpr, "")
	if err = worse(err, keyErr); err != nil {
		return value.Value{}, err
	}
	if v := element(container, key); v.Defined() {
		return ev.force(v)
	}
	shown := key.Text()
	if ev.secret && !keyExpr.Literal.Defined() {
		shown = "that was asked for"
	}
	return value.Value{}, &MissingError{fmt.Sprintf("the %s has no property or element %s", container.Kind(), shown)}
}

// A MissingError reports access to a property or an element that is not there.
type MissingError struct{ message string }

func (e *MissingError) Error() string { return e.message }

func element(container, key value.Value) value.Value {
	if i, ok := integer(key); ok && 0 <= i && i < int64(len(container.Items())) {
		return container.Items()[i]
	}
	return Get(container, key.Str())
}

// Check reports the first call in e that cannot be evaluated, whatever its values.
func (t *Template) Check(e *Expr) (err error) {
	e.Walk(func(e *Expr) {
		if e.Func != "" && err == nil {
			_, err = t.lookup(e)
		}
	})
	return err
}
