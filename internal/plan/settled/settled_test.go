package settled

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

func added(key string, live any) plan.Field {
	return plan.Field{Path: value.Keys(key), Kind: plan.Unclaimed, Live: value.Of(live)}
}

func respelt(key string, declared, live any) plan.Field {
	return plan.Field{Path: value.Keys(key), Kind: plan.Changed, Declared: value.Of(declared), Live: value.Of(live)}
}

func reported(fields ...plan.Field) Reading { return Reading{Fields: fields} }
func quiet(fields ...plan.Field) Reading    { return Reading{Quiet: fields} }

func TestSift(t *testing.T) {
	password := added("A", "hunter2")
	password.Secret = true
	for name, c := range map[string]struct {
		shown        []plan.Field
		after, later Reading
		want         int
	}{
		"an addition":             {after: reported(added("A", 1)), later: reported(added("A", 1))},
		"in another order":        {after: reported(added("A", []string{"x", "y"})), later: reported(added("A", []string{"y", "x"}))},
		"a respelling":            {after: reported(respelt("A", "X", "x")), later: reported(respelt("A", "X", "x"))},
		"a changed addition":      {after: reported(added("A", 1)), later: reported(added("A", 2)), want: 1},
		"a changed respelling":    {after: reported(respelt("A", "X", "x")), later: reported(respelt("A", "X", "y")), want: 1},
		"an edit of source":       {after: reported(respelt("A", "X", "x")), later: reported(respelt("A", "Y", "x")), want: 1},
		"a switch that is not on": {after: reported(respelt("A", true, false)), later: reported(respelt("A", true, false)), want: 1},
		"a secret":                {after: reported(password), later: reported(password), want: 1},
		"a supposed default":      {after: quiet(added("A", true)), later: quiet(added("A", true))},
		"one that has moved":      {after: quiet(added("A", true)), later: quiet(added("A", false)), want: 1},
		"one that is new":         {after: quiet(added("A", true)), later: quiet(added("B", false))},
		"one that is gone":        {after: quiet(added("A", true)), later: Reading{Vacant: []value.Path{value.Keys("A"), value.Keys("B")}}, want: 1},
		"somebody's addition":     {shown: []plan.Field{added("A", 1)}, after: reported(added("A", 1)), later: reported(added("A", 1)), want: 1},
		"drift that stayed": {
			shown: []plan.Field{respelt("A", 1, 2)}, after: reported(respelt("A", 1, 2)), later: reported(respelt("A", 1, 2)), want: 1,
		},
	} {
		record := Parse(Learn(c.after, c.shown, nil).String())
		if got := record.Sift(c.later); len(got) != c.want {
			t.Errorf("%s: %d fields show, want %d", name, len(got), c.want)
		}
	}
}

func TestAnotherWriteKeepsWhatWasSettled(t *testing.T) {
	old := Learn(quiet(added("A", true)), nil, nil)
	moved := quiet(added("A", false))
	again := Learn(moved, old.Sift(moved), old)
	if len(again.Sift(moved)) != 1 || len(again.Sift(quiet(added("A", true)))) != 0 {
		t.Errorf("the record is %s after the second write, want %s", again, old)
	}
}

func TestStoredForm(t *testing.T) {
	const stored = "1.VZrq0Ijr_LPffnDltEpneQ"
	if got := Learn(reported(added("A", 1), respelt("B", "X", "x")), nil, nil).String(); got != stored {
		t.Errorf("got %s, want %s", got, stored)
	}
	for _, text := range []string{"", "2." + stored[2:], stored[:9], "1.?"} {
		if Parse(text) != nil {
			t.Errorf("%q is read as a record", text)
		}
	}
}
