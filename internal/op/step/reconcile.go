package step

import (
	"context"
	"fmt"
	"html"
	"slices"

	"github.com/cantor-iac/cantor/internal/engine"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/reconcile"
)

// maxBody keeps a description within what GitHub takes.
const maxBody = 50_000

// reconcile turns drift into a pull request, an issue or a report.
func (t *task) reconcile(ctx context.Context) (value.Value, error) {
	found, err := t.engine.Reconcile(ctx, t.sourceRequest(), engine.ReconcileOptions{})
	if err != nil {
		return value.Value{}, err
	}
	files, err := found.Edits()
	if err != nil {
		return value.Value{}, err
	}
	p := found.Plan
	isDrift := func(r *reconcile.Row) bool { return r.Field.Kind.Updates() || r.Field.Kind == plan.Unclaimed }
	summary := ""
	if slices.ContainsFunc(found.Proposal.Rows, isDrift) {
		summary += t.Display.Proposal(found.Proposal)
	}
	for _, e := range p.Entries {
		if e.Action == plan.Create {
			summary += source.Printable(e.Name) + " is declared, and is not live.\n"
		}
	}
	drifted := summary != ""
	result := map[string]any{"drifted": drifted, "files": len(files)}
	if p.Blind() {
		summary += "Some resources could not be read, and may have drifted unseen: cantor plan says why.\n"
		if !drifted {
			result["drifted"] = "unknown"
		}
	}
	t.show(summary)
	f := &forge{task: t, project: found.Build().Project, title: "Reconcile drift in " + p.Env}
	f.body = fmt.Sprintf("The live system in %s differs from source.\n\n<pre>\n%s</pre>\n", html.EscapeString(p.Env), source.Shorten(html.EscapeString(summary), maxBody))
	switch mode := t.text("mode"); {
	case summary == "":
		t.say("no field has drifted")
	case !drifted || mode == "report":
	case mode == "issue":
		result["url"], err = f.openIssue(ctx)
	case len(files) == 0:
		t.say("no edit could be proven, so there is no pull request")
	default:
		if result["branch"], err = f.commit(ctx, files); err == nil {
			result["url"], err = f.openPullRequest(ctx)
		}
	}
	if url, _ := result["url"].(string); url != "" {
		t.say("%s", url)
	}
	return value.Of(result), err
}
