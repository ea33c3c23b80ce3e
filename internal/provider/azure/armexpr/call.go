package armexpr

import (
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

const many = math.MaxInt

type function struct {
	least, most int // arguments
	run         func(*call) value.Value
}

var table struct {
	once   sync.Once
	byName map[string]function
}

// functions returns all functions, by name in lower case.
func functions() map[string]function {
	table.once.Do(func() {
		table.byName = scopeFunctions()
		maps.Copy(table.byName, stringFunctions())
		maps.Copy(table.byName, collectionFunctions())
		maps.Copy(table.byName, logicFunctions())
		maps.Copy(table.byName, lambdaFunctions())
		maps.Copy(table.byName, cidrFunctions())
		maps.Copy(table.byName, dateFunctions())
	})
	return table.byName
}

func isListAction(name string) bool {
	return strings.HasPrefix(name, "list") && !strings.Contains(name, ".")
}

// CallsListAction reports whether e is a call of listKeys or its like.
func (e *Expr) CallsListAction() bool { return isListAction(strings.ToLower(e.Func)) }

func (t *Template) lookup(e *Expr) (function, error) {
	name := strings.ToLower(e.Func)
	f, ok := functions()[name]
	switch definition := t.userFunction(name); {
	case definition.Defined():
		n := len(Get(definition, "parameters").Items())
		f = function{n, n, func(c *call) value.Value { return callUser(c, definition) }}
	case isListAction(name):
		f = function{2, 3, listAction}
	case !ok:
		return f, fmt.Errorf("the template function %s is not supported", e.Func)
	}
	if n := len(e.Args); n < f.least || n > f.most {
		return f, fmt.Errorf("%s cannot take %d arguments", e.Func, n)
	}
	return f, nil
}

// A call gives a function its arguments. An argument of the wrong type reads as
// zero and records the error, so functions need no checks of their own.
type call struct {
	*evaluation
	*Scope
	expr           *Expr
	name, property string
	args           []value.Value
	err            error
}

// fail records the call's first error. Messages name no value, which may be a secret.
func (c *call) fail(format string, args ...any) value.Value {
	if c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.expr.Func, fmt.Errorf(format, args...))
	}
	return value.Value{}
}

func (c *call) tooLarge() value.Value {
	return c.fail("%w", errTooLarge)
}

// result records the error of something that the function asked for. That names its own cause.
func (c *call) result(v value.Value, err error) value.Value {
	if err == nil {
		return v
	}
	if c.err == nil {
		c.err = err
	}
	return value.Value{}
}

func (c *call) optional(i int) value.Value {
	if i < len(c.args) {
		return c.args[i]
	}
	return value.Value{}
}

func (c *call) typed(i int, kind value.Kind) value.Value {
	if c.args[i].Kind() != kind {
		return c.fail("argument %d must be of type %s, not %s", i+1, kind, c.args[i].Kind())
	}
	return c.args[i]
}

func (c *call) str(i int) string { return c.typed(i, value.KindString).Str() }

func (c *call) strs() []string {
	all := make([]string, len(c.args))
	for i := range all {
		all[i] = c.str(i)
	}
	return all
}

func (c *call) items(i int) []value.Value { return c.typed(i, value.KindArray).Items() }

func (c *call) bool(i int) bool { return c.typed(i, value.KindBool).True() }

func (c *call) int(i int) int64 {
	n, ok := integer(c.args[i])
	if !ok {
		c.fail("argument %d must be an integer", i+1)
	}
	return n
}

func integer(v value.Value) (int64, bool) {
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	return n, err == nil && v.Kind() == value.KindNumber
}

func number(n int64) value.Value { return value.Integer(strconv.FormatInt(n, 10)) }

// display converts v to text as ARM does.
func display(v value.Value) string {
	switch {
	case v.Container():
		return v.JSON()
	case v.Nullish():
		return ""
	case v.True():
		return "True"
	case v.Kind() == value.KindBool:
		return "False"
	}
	return v.Text()
}
