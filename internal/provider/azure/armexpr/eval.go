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
	maxSize  = 4 << 20
	maxSteps = 100_000
)

// A Scope is what expressions can see.
type Scope struct {
	Subscription, ResourceGroup, ManagementGroup string // ResourceGroup is empty at wider scopes

	Parameters map[string]Parameter // by name in lower case
	Variables  value.Value

	// Context answers resourceGroup, subscription, tenant, managementGroup and
	// deployment, named in lower case. property is the one that is wanted, or empty.
	Context func(function, property string) (value.Value, error)
	// Read returns the whole resource that a name or an ID stands for. version may be empty.
	Read func(target, version string) (value.Value, error)
	// List calls an action such as listKeys.
	List func(action, target, version string, body value.Value) (value.Value, error)
}

// A Parameter is a template's parameter.
type Parameter struct {
	Value   value.Value
	Default bool // Value is the template's, and may hold expressions
	Secure  bool
}

// A Result is an expression's value and what went into it. Its flags hold even beside an error.
type Result struct {
	Value   value.Value
	Secret  bool // a secure parameter or a list action
	Runtime bool // a live resource
}

// Evaluate returns the value of a template's string, which need not be an expression.
func (s *Scope) Evaluate(text string) (Result, error) {
	ev := evaluation{Scope: s, named: map[string]value.Value{}}
	v, err := ev.tree(value.String(text))
	return Result{Value: v, Secret: ev.secret, Runtime: ev.runtime}, err
}

type evaluation struct {
	*Scope
	secret, runtime bool
	steps           int
	named           map[string]value.Value // parameters and variables; undefined while one is being evaluated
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

// worse picks the error to report: a fault rather than a value that is unknown.
func worse(first, second error) error {
	secondIsFault := second != nil && !errors.Is(second, ErrUnknown)
	outranked := secondIsFault && errors.Is(first, ErrUnknown)
	if first == nil || outranked {
		return second
	}
	return first
}

func (ev *evaluation) tree(v value.Value) (_ value.Value, err error) {
	out := v.Map(func(leaf value.Value) value.Value {
		if leaf.Kind() != value.KindString {
			return leaf
		}
		if !Is(leaf.Str()) {
			return value.String(Unescape(leaf.Str()))
		}
		e, failure := Parse(leaf.Str())
		if failure == nil {
			leaf, failure = ev.eval(e, "")
		}
		err = worse(err, failure)
		return leaf
	})
	return out, err
}

// eval returns the value of e, of which only property is wanted if it is not empty.
func (ev *evaluation) eval(e *Expr, property string) (value.Value, error) {
	ev.steps++
	if ev.steps > maxSteps {
		return value.Value{}, fmt.Errorf("expression takes more than the limit of %d steps", maxSteps)
	}
	if e.Literal.Defined() {
		return e.Literal, nil
	}
	if e.Func == "" {
		return ev.access(e.Args[0], e.Args[1])
	}
	f, err := lookup(e)
	if err != nil {
		return value.Value{}, err
	}
	if e.Calls("if") {
		return ev.choose(e.Args)
	}
	// Every argument is evaluated, so that Read and List learn of each dependency.
	c := &call{evaluation: ev, name: strings.ToLower(e.Func), property: property, args: make([]value.Value, len(e.Args))}
	ev.secret = ev.secret || isListAction(c.name)
	for i, arg := range e.Args {
		var failure error
		c.args[i], failure = ev.eval(arg, "")
		if err = worse(err, failure); err != nil && !errors.Is(err, ErrUnknown) {
			break
		}
	}
	if err != nil {
		return value.Value{}, err
	}
	v := f.run(c)
	if room := maxSize; c.err == nil && !fits(v, &room) {
		c.tooLarge()
	}
	if c.err != nil {
		return value.Value{}, fmt.Errorf("%s: %w", e.Func, c.err)
	}
	return v, nil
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

func (ev *evaluation) choose(args []*Expr) (value.Value, error) {
	test, err := ev.eval(args[0], "")
	switch {
	case errors.Is(err, ErrUnknown):
		// Either branch may be taken: learn what each depends on.
		_, _ = ev.eval(args[1], "")
		_, _ = ev.eval(args[2], "")
		return value.Value{}, err
	case err != nil:
		return value.Value{}, err
	case test.Kind() != value.KindBool:
		return value.Value{}, fmt.Errorf("if: the condition must be a boolean, not of type %s", test.Kind())
	case test.True():
		return ev.eval(args[1], "")
	}
	return ev.eval(args[2], "")
}

func (ev *evaluation) access(of, keyExpr *Expr) (value.Value, error) {
	container, err := ev.eval(of, keyExpr.Literal.Str())
	key, keyErr := ev.eval(keyExpr, "")
	if err = worse(err, keyErr); err != nil {
		return value.Value{}, err
	}
	if v := element(container, key); v.Defined() {
		return v, nil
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
func Check(e *Expr) (err error) {
	e.Walk(func(e *Expr) {
		if e.Func != "" && err == nil {
			_, err = lookup(e)
		}
	})
	return err
}
