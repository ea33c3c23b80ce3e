package translate

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/importing/ts"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// expression writes a string that is an expression with its parameters, variables
// and resources as references. The rest keeps its text, down to the spaces.
func (t *translator) expression(v value.Value) (none ts.Expr, ok bool) {
	text := v.Str()
	if !armexpr.Is(text) || t.foreign[v.Origin] {
		return none, false
	}
	inner := text[1 : len(text)-1]
	if code := t.reference(inner); code != "" {
		return ts.Code(code), true
	}
	if constant := map[string]string{
		"resourceGroup().location":      "ResourceGroupLocation",
		"resourceGroup().name":          "ResourceGroupName",
		"resourceGroup().id":            "ResourceGroupId",
		"subscription().subscriptionId": "SubscriptionId",
		"subscription().tenantId":       "TenantId",
		"deployment().name":             "DeploymentName",
	}[inner]; constant != "" {
		return ts.Code(t.Import("Azure") + "." + constant), true
	}
	e, err := armexpr.Parse(text)
	if err != nil {
		return none, false
	}
	var code strings.Builder
	written := 0
	// visit looks at e, which begins at or after from, and returns where it ends.
	var visit func(e *armexpr.Expr, from int) int
	visit = func(e *armexpr.Expr, from int) int {
		start := from + strings.Index(inner[from:], e.Text)
		if reference := t.reference(e.Text); reference != "" {
			code.WriteString(ts.TemplateText(inner[written:start]) + "${" + reference + "}")
			written = start + len(e.Text)
			return written
		}
		at := start + len(e.Func)
		for _, arg := range e.Args {
			at = visit(arg, at)
		}
		return start + len(e.Text)
	}
	visit(e, 0)
	if written == 0 {
		return none, false
	}
	return ts.Code(t.Import("Expr") + "`" + code.String() + ts.TemplateText(inner[written:]) + "`"), true
}

// reference returns the source that builds to exactly this expression, or "".
func (t *translator) reference(expression string) string {
	d := t.references[expression]
	// A child must come after its parent, so it cannot be brought forward past it.
	r := t.ids[d]
	beforeParent := r != nil && r.parent != nil && !r.parent.Written()
	if beforeParent || !d.Use() {
		return ""
	} else if r != nil {
		return d.Name + ".id"
	}
	return d.Name
}
