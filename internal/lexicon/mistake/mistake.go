// Package mistake words the warnings about what a service would refuse.
//
// These are warnings and not errors, because a rule here restates what a service does, and
// may fall behind it. A rule names the object that holds the fault. Its path is searched
// for only then, so checking what is right costs nothing but the test itself.
// No message quotes a value, which may be a secret.
package mistake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Rule is the ID under which lint lists these warnings.
const Rule = "refused"

// A Log collects the mistakes in one resource.
type Log struct {
	Subject string      // begins every message
	Root    value.Value // where paths start
	Span    source.Span // for what has no place of its own
	Found   source.Diagnostics
}

// Field reports the field key of holder, which need not have it. The message follows its path.
func (l *Log) Field(holder value.Value, key, format string, args ...any) {
	at := holder.Get(key).Span()
	if i := holder.Object().Find(key); i >= 0 && holder.Get(key).Container() {
		at = holder.Fields()[i].Span()
	}
	l.report(holder, value.Keys(key), at, format, args)
}

// Key is [Log.Field] for a fault in the key itself.
func (l *Log) Key(holder value.Value, f value.Field, format string, args ...any) {
	l.report(holder, value.Keys(f.Key), f.Span(), format, args)
}

// Item reports an element of a list.
func (l *Log) Item(list value.Value, i int, format string, args ...any) {
	l.report(list, value.Path{}.Index(i), list.Items()[i].Span(), format, args)
}

// In reports an object or a list as a whole.
func (l *Log) In(container value.Value, format string, args ...any) {
	l.report(container, nil, source.Span{}, format, args)
}

func (l *Log) report(holder value.Value, below value.Path, at source.Span, format string, args []any) {
	path, around, _ := locate(l.Root, holder)
	message := fmt.Sprintf(format, args...)
	if where := append(path, below...).Positional(); where != "" {
		message = where + " " + message
	}
	l.Found = append(l.Found, Warning(at.OwnOr(around).OwnOr(l.Span), "%s: %s", l.Subject, message))
}

// Warning returns the diagnostic for one mistake.
func Warning(at source.Span, format string, args ...any) *source.Diagnostic {
	d := source.Warningf(at, format, args...)
	d.Rule = Rule
	return d
}

// locate returns the path to a container within v, and the innermost place of the user's on the way there.
func locate(v, wanted value.Value) (path value.Path, around source.Span, found bool) {
	if !v.Container() {
		return nil, around, false
	}
	if v.Data == wanted.Data {
		return nil, v.Span(), true
	}
	for i, item := range v.Items() {
		if path, around, found = locate(item, wanted); found {
			return append(value.Path{}.Index(i), path...), around.OwnOr(v.Span()), true
		}
	}
	for _, f := range v.Fields() {
		if path, around, found = locate(f.Value, wanted); found {
			return append(value.Keys(f.Key), path...), around.OwnOr(v.Span()), true
		}
	}
	return nil, around, false
}

// Add returns problems with those of more that are not at a place where one is already.
// A schema and a rule often object to the same value.
func Add(problems, more source.Diagnostics) source.Diagnostics {
	if len(more) == 0 {
		return problems
	}
	// Much is reported at a composite's call, or at an object that lacks something. Only a scalar has one fault.
	reported := map[source.Span]bool{}
	for _, d := range problems {
		reported[d.Span] = !strings.ContainsAny(d.Span.Text(), "{(\n")
	}
	for _, d := range more {
		if d.Span.IsZero() || !reported[d.Span] {
			problems = append(problems, d)
		}
	}
	return problems
}

// Exclusive reports the second of keys that holder has, and returns how many it has.
func (l *Log) Exclusive(holder value.Value, given func(value.Value) bool, keys ...string) (count int) {
	first := ""
	for _, key := range keys {
		if !given(holder.Get(key)) {
			continue
		}
		count++
		switch count {
		case 1:
			first = key
		case 2:
			l.Field(holder, key, "cannot be set together with %s", first)
		}
	}
	return count
}

// Unique reports each element of a list whose field key repeats an earlier one's.
func (l *Log) Unique(list value.Value, key string) {
	const worthMap = 16
	items := list.Items()
	var seen map[any]bool
	if len(items) > worthMap {
		seen = make(map[any]bool, len(items))
	}
	for i, item := range items {
		v := item.Get(key)
		if v.Nullish() || !v.Scalar() || v.Data == "" {
			continue
		}
		repeated := seen[v.Data]
		if seen != nil {
			seen[v.Data] = true
		} else {
			repeated = slices.ContainsFunc(items[:i], func(earlier value.Value) bool { return earlier.Get(key).Data == v.Data })
		}
		if repeated {
			l.Field(item, key, "repeats that of an earlier element")
		}
	}
}
