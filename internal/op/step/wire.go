package step

import (
	"context"
	"io/fs"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/op"
)

// A wire is an argument whose value is known only during a run.
const (
	resultWire = "$result"
	outputWire = "$output"
)

// ResultOf returns an argument that reads a path in the result of the last of some steps that has it.
func ResultOf(steps []*op.Step, path string) value.Value {
	var ids []string
	for _, s := range steps {
		ids = append(ids, s.ID)
		s.Keeps = append(s.Keeps, path)
	}
	return value.Of(map[string]any{resultWire: path, "steps": ids})
}

// OutputOf returns an argument that reads a live output of the stacks that some steps deploy.
func OutputOf(steps []*op.Step, name string) value.Value {
	var stacks []value.Value
	for _, s := range steps {
		stacks = append(stacks, withoutWires(s.Args))
	}
	return value.Record(value.F(outputWire, value.String(name)), value.F("stacks", value.List(stacks...)))
}

func isWire(v value.Value) bool { return v.Get(resultWire).Defined() || v.Get(outputWire).Defined() }

// Rewrite returns a copy of args in which f has replaced each argument, and each
// entry of one that is an object, for which it returns true. Undefined removes it.
func Rewrite(args value.Value, f func(key string, v value.Value) (value.Value, bool)) value.Value {
	var fields []value.Field
	for _, field := range args.Fields() {
		if v, replaced := f(field.Key, field.Value); replaced {
			field.Value = v
		} else if field.Value.Object() != nil && !isWire(field.Value) {
			field.Value = Rewrite(field.Value, f)
		}
		if field.Value.Defined() {
			fields = append(fields, field)
		}
	}
	return value.Record(fields...).From(args.Origin)
}

// withoutWires leaves out what only a run knows. A deployed stack keeps its value for such a parameter.
func withoutWires(args value.Value) value.Value {
	return Rewrite(args, func(_ string, v value.Value) (value.Value, bool) {
		return value.Value{}, isWire(v) || v.Get("stackOutput").Defined()
	})
}

// An unknownResult is the error of a wire whose step has yet to give its value.
type unknownResult string

func (u unknownResult) Error() string { return "no earlier step gave the result " + string(u) }

func (unknownResult) Is(target error) bool { return target == fs.ErrNotExist }

// resolve sets the task's arguments, with a value for each wire.
func (t *task) resolve(ctx context.Context) (err error) {
	t.args = Rewrite(t.step.Args, func(_ string, v value.Value) (value.Value, bool) {
		if !isWire(v) || err != nil {
			return v, false
		}
		v, err = t.read(ctx, v)
		return v, true
	})
	return err
}

func (t *task) read(ctx context.Context, wire value.Value) (value.Value, error) {
	if path := wire.Get(resultWire); path.Defined() {
		for _, id := range slices.Backward(wire.Get("steps").Strings()) {
			if text, ok := t.Values[id][path.Str()]; ok {
				return value.String(text), nil
			}
		}
		return value.Value{}, lexicon.Final(unknownResult(path.Str()))
	}
	name := wire.Get(outputWire).Str()
	var stacks []string
	for _, args := range wire.Get("stacks").Items() {
		reader := t.newTask(nil, op.Call{})
		reader.args = args
		c, err := reader.planAWSApply(ctx)
		if err == nil {
			err = c.Reachable()
		}
		if err != nil {
			return value.Value{}, err
		}
		if output := c.Outputs().Get(name); output.Defined() {
			return output, nil
		}
		stacks = append(stacks, args.Get("stack").Str())
	}
	return value.Value{}, refuse("the stack %s has no output %s: is it deployed?", stacks[len(stacks)-1], name)
}
