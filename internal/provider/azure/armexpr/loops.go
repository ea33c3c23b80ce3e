package armexpr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// MaxCount is ARM's limit on the iterations of a loop.
const MaxCount = 800

// A Loop is an entry of copy that makes an array.
type Loop struct {
	Name         string
	Count, Input value.Value
}

// Loops returns the loops that a field of an object stands for, or nil if it is an ordinary one.
func Loops(f value.Field) (loops []Loop) {
	if !strings.EqualFold(f.Key, "copy") {
		return nil
	}
	for _, item := range f.Value.Items() {
		loop := Loop{Name: Get(item, "name").Str(), Count: Get(item, "count"), Input: Get(item, "input")}
		if loop.Name == "" || !loop.Count.Defined() || !loop.Input.Defined() {
			return nil
		}
		loops = append(loops, loop)
	}
	return loops
}

// Count returns the number of iterations that the value of a count asks for.
func Count(v value.Value) (int, error) {
	n, err := strconv.Atoi(v.Text())
	if err != nil || n < 0 || n > MaxCount {
		return 0, fmt.Errorf("the count of a copy loop must be an integer from 0 to %d", MaxCount)
	}
	return n, nil
}

type iteration struct {
	name  string
	index int
	// ofProperty means that copyIndex has to name the loop, if it lies within a resource's.
	ofProperty bool
}

// InResource returns the scope of one of the resources that a loop makes.
func (s *Scope) InResource(loop string, index int) *Scope { return s.in(iteration{loop, index, false}) }

// InProperty returns the scope of one of the elements that a loop makes.
func (s *Scope) InProperty(loop string, index int) *Scope { return s.in(iteration{loop, index, true}) }

func (s *Scope) in(i iteration) *Scope {
	inner := *s
	inner.loops = append(slices.Clip(s.loops), i)
	return &inner
}

// Repeat is [Scope.Later] for the array that a loop makes.
func (s *Scope) Repeat(loop Loop) value.Value {
	return postpone(func(ev *evaluation) (value.Value, error) {
		count, err := ev.force(s.Later(loop.Count))
		if err != nil {
			return value.Value{}, err
		}
		n, err := Count(count)
		items := make([]value.Value, n)
		for i := range items {
			items[i] = s.InProperty(loop.Name, i).Later(loop.Input)
		}
		return value.List(items...), err
	})
}

func copyIndex(c *call) value.Value {
	name := c.optional(0).Str()
	var offset int64
	if last := len(c.args) - 1; last >= 0 && c.args[last].Kind() != value.KindString {
		offset = c.int(last)
	}
	for _, loop := range slices.Backward(c.loops) {
		if strings.EqualFold(loop.name, name) || (name == "" && !loop.ofProperty) {
			return number(int64(loop.index) + offset)
		}
	}
	if name == "" && len(c.loops) > 0 { // as in an output's loop
		return number(int64(c.loops[0].index) + offset)
	}
	return c.fail("it is used outside the copy loop %s", name)
}
