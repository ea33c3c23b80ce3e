package plan_test

import (
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
)

var us = plan.Owner{Stack: "shop", Env: "prod"}

func marked(stack, env string) plan.Marks {
	return plan.Marks{Managed: true, Owner: plan.Owner{Stack: stack, Env: env}}
}

func TestWhatIsUndeclared(t *testing.T) {
	const unlisted = plan.Action("")
	for _, c := range []struct {
		name   string
		us     plan.Owner
		marks  plan.Marks
		proven bool
		want   plan.Action
	}{
		{"our markers and the proof", us, marked("shop", "prod"), true, plan.Delete},
		{"a copy of our markers", us, marked("shop", "prod"), false, plan.Adopt},
		{"no managed-by marker", us, plan.Marks{Owner: us}, true, unlisted},
		{"another stack", us, marked("blog", "prod"), true, unlisted},
		{"another environment", us, marked("shop", "dev"), true, unlisted},
		{"no stack named", us, marked("", "prod"), true, plan.Adopt},
		{"no environment named", us, marked("shop", ""), true, plan.Adopt},
		{"an environment absent on both sides", plan.Owner{Stack: "shop"}, marked("shop", ""), true, plan.Delete},
		{"an environment where we have none", plan.Owner{Stack: "shop"}, marked("shop", "prod"), true, unlisted},
	} {
		if got, listed := c.us.Undeclared(c.marks, c.proven); got != c.want || listed != (c.want != unlisted) {
			t.Errorf("%s: got %q (listed: %v), want %q", c.name, got, listed, c.want)
		}
	}
}

func TestWhoseADeclaredResourceIs(t *testing.T) {
	for _, c := range []struct {
		name      string
		marks     plan.Marks
		want      plan.Ownership
		isBlocked bool
		movesFrom string
	}{
		{"ours", marked("shop", "prod"), plan.Owned, false, ""},
		{"unmarked", plan.Marks{}, plan.Foreign, false, ""},
		{"another environment's", marked("shop", "dev"), plan.Foreign, true, ""},
		{"another stack's", marked("blog", "prod"), plan.Owned, false, "blog"},
		{"another stack's in another environment", marked("blog", "dev"), plan.Foreign, true, ""},
	} {
		var e plan.Entry
		us.Claim(&e, c.marks)
		if e.Ownership != c.want || (e.Blocked != "") != c.isBlocked || e.MovesFrom != c.movesFrom {
			t.Errorf("%s: %s, blocked by %q, moves from %q", c.name, e.Ownership, e.Blocked, e.MovesFrom)
		}
	}
}
