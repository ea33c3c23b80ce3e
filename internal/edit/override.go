package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An Override is a value that differs in one place from another, which stays as it is written:
//
//	{ ...base.limits, cpu: "2" }
//	[...base.env.filter((item) => item.name !== "OLD"), { name: "NEW", value: "1" }]
//
// It is written as an addition whose path has steps that only say how to write. So two
// overrides of one value merge, as any two additions with a common parent do.
type Override struct {
	// Expr is the TypeScript that gives Base. Without it, Base is copied.
	Expr string
	Base value.Value
	// Path leads from Base to Value. An element that Base lacks is appended.
	Path value.Path
	// Value is undefined for a removal.
	Value value.Value
	// Omits means that a removed key is filtered out. Otherwise it is set to undefined, which is shorter and mostly as good.
	Omits bool
}

// The steps that say how to write. Each is a key with one of these prefixes, and then its operand.
const (
	directive = "\x00"

	spreadObject = directive + "spread " // an expression
	spreadList   = directive + "list "   // an expression
	where        = directive + "where "  // the condition that picks an element
	unless       = directive + "unless " // the condition that all elements meet but the one to remove
	omitting     = directive + "omit "   // a key
	appending    = directive + "append " // what tells the new element from other new ones
	when         = directive + "when "   // the condition on which some keys are spread
	alongWith    = directive + "with "   // the same for some elements
	copying      = directive + "copy "   // JSON
	position     = directive + "at "     // of an element in a copy
	setting      = directive + "set"     // ends a path into a copy
)

// element is the parameter of the functions that are written to pick an element.
const element = "item"

// removed stands in an addition's tree for what is to go.
var removed = value.String(directive + "removed")

func isRemoved(v value.Value) bool { return v.Str() == removed.Str() }

// Forms returns the ways to write o, the plainest first.
func (o Override) Forms() []Override {
	removesKey := !o.Value.Defined() && len(o.Path) > 0 && !o.Path[len(o.Path)-1].Element
	if !removesKey || o.Expr == "" {
		return []Override{o}
	}
	omitted := o
	omitted.Omits = true
	return []Override{o, omitted}
}

// Below returns the same override for the part of Base at the first n steps, which must be keys.
func (o Override) Below(n int) Override {
	for _, step := range o.Path[:n] {
		if o.Expr != "" {
			o.Expr = memberOf(o.Expr, step.Key, '"')
		}
		o.Base = o.Base.Get(step.Key)
	}
	o.Path = o.Path[n:]
	return o
}

func memberOf(expr, key string, quote byte) string {
	if syntax.IsPropertyName(key) {
		return expr + "." + key
	}
	return expr + "[" + syntax.Quote(key, quote) + "]"
}

// steps returns the path and the value of the addition that writes o.
func (o Override) steps(quote byte) (steps value.Path, leaf value.Value) {
	leaf = o.Value
	if !leaf.Defined() {
		leaf = removed
	}
	if o.Expr == "" && o.Base.Container() && len(o.Path) > 0 {
		return o.stepsIntoCopy(), leaf
	}
	expr := o.Expr
	node := o.Base
	for i, step := range o.Path {
		child := node.At(o.Path[i : i+1])
		switch isLast := i == len(o.Path)-1; {
		case !node.Container():
			return append(steps, o.Path[i:]...), leaf
		case !step.Element && isLast && o.Omits:
			steps = steps.Key(spreadObject + expr).Key(omitting + step.Key)
		case !step.Element:
			steps = steps.Key(spreadObject + expr).Key(step.Key)
			expr = memberOf(expr, step.Key, quote)
		case !child.Defined():
			steps = steps.Key(spreadList + expr).Key(appending + step.Key)
		case isLast && isRemoved(leaf):
			steps = steps.Key(spreadList + expr).Key(unless + condition(node, step.Index, "!==", quote))
		default:
			steps = steps.Key(spreadList + expr).Key(where + condition(node, step.Index, "===", quote))
			expr = element
		}
		node = child
	}
	return steps, leaf
}

// condition compares an element of list with the one at i, by something that no other has.
func condition(list value.Value, i int, operator string, quote byte) string {
	wanted := list.Items()[i]
	paths := []value.Path{nil, value.Keys("name")}
	for _, f := range wanted.Fields() {
		paths = append(paths, value.Keys(f.Key))
	}
	for _, path := range paths {
		mark := wanted.At(path)
		isAlike := func(other value.Value) bool { return value.Equal(other.At(path), mark) }
		isUnique := !slices.ContainsFunc(list.Items()[:i], isAlike) && !slices.ContainsFunc(list.Items()[i+1:], isAlike)
		if !isUnique || (mark.Kind() != value.KindString && mark.Kind() != value.KindNumber) || !IsPlain(mark) {
			continue
		}
		subject := element
		if path != nil {
			subject = memberOf(element, path[0].Key, quote)
		}
		return subject + " " + operator + " " + scriptStyle{quote: quote}.scalar(mark)
	}
	return fmt.Sprintf("index %s %d", operator, i)
}

// IsPlain reports whether all of v is written out as literals, and none of it is a secret. Only such a value may be copied.
func IsPlain(v value.Value) bool {
	for _, leaf := range v.Leaves() {
		o := leaf.Origin.Bare()
		if o == nil || o.How != value.Literal || len(o.Span.MaskedWithin()) > 0 || (!leaf.Scalar() && !leaf.Container()) {
			return false
		}
	}
	return true
}

func (o Override) stepsIntoCopy() value.Path {
	steps := value.Keys(copying + o.Base.JSON())
	for i, step := range o.Path {
		switch {
		case !step.Element:
			steps = steps.Key(step.Key)
		case o.Base.At(o.Path[:i+1]).Defined():
			steps = steps.Key(position + strconv.Itoa(step.Index))
		default:
			steps = steps.Key(appending + step.Key)
		}
	}
	return steps.Key(setting)
}

// copiesScalars reports whether a step begins the copy of a list that holds no objects.
func copiesScalars(step value.Step) bool {
	return strings.HasPrefix(step.Key, copying+"[") && !strings.HasPrefix(step.Key, copying+"[{")
}

// makeCopies returns tree with each copy made, and changed as its steps say.
func makeCopies(tree value.Value) value.Value {
	for i, item := range tree.Items() {
		tree.Items()[i] = makeCopies(item)
	}
	for i, f := range tree.Fields() {
		if text, isCopy := strings.CutPrefix(f.Key, copying); isCopy {
			base, _ := value.DecodeJSON(text) // it was encoded by stepsIntoCopy
			return changeCopy(base, f.Value)
		}
		tree.Fields()[i].Value = makeCopies(f.Value)
	}
	return tree
}

func changeCopy(base, changes value.Value) value.Value {
	if v := changes.Get(setting); v.Defined() {
		return v
	}
	items := slices.Clone(base.Items())
	fields := value.Record(base.Fields()...)
	for _, f := range changes.Fields() {
		if text, isElement := strings.CutPrefix(f.Key, position); isElement {
			i, _ := strconv.Atoi(text) // likewise
			items[i] = changeCopy(items[i], f.Value)
		} else if strings.HasPrefix(f.Key, appending) {
			items = append(items, changeCopy(value.Value{}, f.Value))
		} else if now := changeCopy(base.Get(f.Key), f.Value); isRemoved(now) {
			fields.Object().Delete(f.Key)
		} else {
			fields.Object().Set(f.Key, now)
		}
	}
	if len(items) > 0 {
		return value.List(slices.DeleteFunc(items, isRemoved)...)
	}
	return fields
}

// Override gives the keys below the object at a span the value o.
func (e *Editors) Override(at source.Span, keys value.Path, o Override) (Patch, error) {
	if !at.Own() {
		return nil, fmt.Errorf("no file of yours holds %s", keys)
	}
	steps, leaf := o.steps(quoteAt(at))
	isCopy := len(steps) > 0 && strings.HasPrefix(steps[0].Key, copying)
	needsScript := !isCopy && (isRemoved(leaf) || slices.ContainsFunc(steps, isDirective))
	if _, isScript := e.of(at.File).(*scriptEditor); needsScript && !isScript {
		return nil, unwritable(at.File)
	}
	if _, rest := e.descend(at, keys); len(rest) == 0 {
		return nil, fmt.Errorf("%s is already written at %s", keys, at)
	}
	patch, err := e.Set(at, slices.Concat(keys, steps), leaf)
	return patch.Described(overrideSummary(slices.Concat(keys, o.Path), o.Value)), err
}

// OverrideFor is [Editors.Override] for one key of a TypeScript object, and only where subject equals name.
func (e *Editors) OverrideFor(at source.Span, subject, name, key string, o Override) (Patch, error) {
	condition := when + subject + " === " + syntax.Quote(name, quoteAt(at))
	patch, err := e.Override(at, value.Keys(condition, key), o)
	return patch.Described(overrideSummary(slices.Concat(value.Keys(key), o.Path), o.Value) + " for " + name), err
}

// AppendFor adds v to the end of a TypeScript list, only where subject equals name.
func (e *Editors) AppendFor(at source.Span, subject, name string, v value.Value) (Patch, error) {
	condition := alongWith + subject + " === " + syntax.Quote(name, quoteAt(at))
	patch, err := e.Set(at, value.Path{Append(condition), {Key: condition}, Append(v.JSON())}, v)
	return patch.Described("add " + brief(v) + " for " + name), err
}

// Rewrite writes o in place of the TypeScript expression that gives its base.
func (e *Editors) Rewrite(at source.Span, o Override) (Patch, error) {
	s, isScript := e.of(at.File).(*scriptEditor)
	if !isScript || !o.Value.Defined() && len(o.Path) == 0 {
		return nil, unwritable(at.File)
	}
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	if len(o.Path) == 0 {
		return s.rewrite(at, nil, o.Value).about(at, "write "+brief(o.Value)+" in place of "+source.Shorten(at.Text(), briefLength)), nil
	}
	steps, leaf := o.steps(quoteAt(at))
	return s.rewrite(at, steps, leaf).about(at, overrideSummary(o.Path, o.Value)), nil
}

// Branch puts a choice before the TypeScript expression at a span: v where subject equals name, and otherwise as before.
func (e *Editors) Branch(at source.Span, subject, name string, v value.Value) (Patch, error) {
	if _, isScript := e.of(at.File).(*scriptEditor); !isScript {
		return nil, unwritable(at.File)
	}
	if err := e.checkEditable(at); err != nil {
		return nil, err
	}
	style := scriptStyleAt(at)
	text := fmt.Sprintf("%s === %s ? %s : %s", subject, style.text(name), style.write(v), at.Text())
	return Patch{{Span: at, Text: text}}.about(at, fmt.Sprintf("add a branch with %s for %s", brief(v), name)), nil
}

// picksForm reports whether a step says how all of the value at its place is written.
func picksForm(step value.Step) bool {
	return slices.ContainsFunc([]string{spreadObject, spreadList, copying}, func(prefix string) bool { return strings.HasPrefix(step.Key, prefix) })
}

func isDirective(step value.Step) bool { return strings.HasPrefix(step.Key, directive) }

func overrideSummary(path value.Path, v value.Value) string {
	if !v.Defined() {
		return "add an override that leaves out " + shownPath(path)
	}
	return "add the override " + shownPath(path) + ": " + brief(v)
}
