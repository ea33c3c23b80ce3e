package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/cantor-iac/cantor/internal/lang/provenance"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project/lint"
	"github.com/cantor-iac/cantor/internal/report"
)

// driftRule is the code of what the live system contradicts.
const driftRule = "drift"

// A publication is what the editor was last told of one file.
type publication struct {
	diagnostics []protocol.Diagnostic
	version     *protocol.UInteger // nil unless the file is open
}

// publish sends the diagnostics of each file in which they, or whose text, have changed.
func (w *workspace) publish(p *pass, units []*unit) {
	board := board{byPath: map[string][]protocol.Diagnostic{}, seen: map[posting]bool{}}
	for _, u := range units {
		board.addFindings(u, w.fallbackOf(u))
		board.addDrift(u)
	}
	now := map[string]publication{}
	for path, diagnostics := range board.byPath {
		now[path] = publication{diagnostics: diagnostics}
	}
	for path, d := range p.documents {
		if w.homes[path] != "" || now[path].diagnostics != nil {
			now[path] = publication{diagnostics: now[path].diagnostics, version: new(protocol.UInteger(d.version))}
		}
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(w.published))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if !reflect.DeepEqual(now[path], w.published[path]) {
			w.notify(protocol.ServerTextDocumentPublishDiagnostics, protocol.PublishDiagnosticsParams{
				URI: w.uriOf(path), Version: now[path].version, Diagnostics: append([]protocol.Diagnostic{}, now[path].diagnostics...),
			})
		}
	}
	w.published = now
}

// fallbackOf returns the file that shows those of a unit's problems which have no place: an open one, else its config.
func (w *workspace) fallbackOf(u *unit) string {
	for _, path := range slices.Sorted(maps.Keys(w.homes)) {
		if w.homes[path] == u.key {
			return path
		}
	}
	if p := u.views[0].Project; p != nil {
		return p.Config.Path
	}
	return ""
}

// A board collects diagnostics. What several environments or units find alike is posted once.
type board struct {
	byPath map[string][]protocol.Diagnostic
	seen   map[posting]bool
}

type posting struct {
	path, message string
	start         int32
}

var severities = map[source.Severity]protocol.DiagnosticSeverity{
	source.Error: protocol.DiagnosticSeverityError, source.Warning: protocol.DiagnosticSeverityWarning, source.Info: protocol.DiagnosticSeverityInformation,
}

func diagnosticOf(span source.Span, severity source.Severity, rule, message string) protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: headOf(span), Severity: new(severities[severity]), Code: &protocol.IntegerOrString{Value: rule}, Source: new(serverName), Message: message,
	}
}

func (v *view) diagnosticOf(f lint.Finding) protocol.Diagnostic {
	return diagnosticOf(f.Span, f.Severity, f.Rule, v.engine.Redact(strings.TrimSpace(f.Text()+"\n"+f.Hint)))
}

func (b board) addFindings(u *unit, fallback string) {
	for i, v := range u.views {
		findings := slices.Clip(v.Findings)
		for _, note := range v.Notes {
			findings = append(findings, lint.Finding{Rule: lint.BuildRule, Severity: note.Severity, Message: note.Message, Hint: note.Hint, Span: note.Span})
		}
		for _, f := range findings {
			path := fallback
			if isInFile(f.Span) {
				path = f.Span.File.Path
			} else {
				f.Message = strings.TrimPrefix(f.Span.String()+": "+f.Message, ": ")
				f.Span = source.Span{}
			}
			d := v.diagnosticOf(f)
			key := posting{path: path, message: d.Message, start: f.Span.Start}
			if path == "" || b.seen[key] {
				continue
			}
			b.seen[key] = true
			if i > 0 {
				d.Message = "in " + v.env + ": " + d.Message
			}
			b.byPath[path] = append(b.byPath[path], d)
		}
	}
}

func (b board) addDrift(u *unit) {
	if u.drift == nil {
		return
	}
	for _, e := range u.drift.Entries {
		for i := range e.Fields {
			f := &e.Fields[i]
			if span, d := u.driftOf(e, f); isDrift(f) && isInFile(span) {
				b.byPath[span.File.Path] = append(b.byPath[span.File.Path], d)
			}
		}
	}
}

func isDrift(f *plan.Field) bool {
	return f.Cause != plan.CauseSource && (f.Kind.Updates() || f.Kind == plan.Unclaimed)
}

// driftOf returns the place that a field contradicts, and what to say there. An addition has that of its resource.
func (u *unit) driftOf(e *plan.Entry, f *plan.Field) (source.Span, protocol.Diagnostic) {
	span := provenance.Of(f.Declared.Origin, e.Span, e.Call).Span.OwnOr(e.Span)
	shown := report.ViewField(e, f)
	message := fmt.Sprintf("%s has %s for %s.%s", cmp.Or(u.session.Plan.Env, "the live system"), report.Show(shown.Live), e.Name, shown.Path)
	if shown.Owner != "" {
		message += ", set by " + shown.Owner
	}
	severity := source.Warning
	if f.Kind == plan.Unclaimed {
		severity = source.Info
	}
	return span, diagnosticOf(span, severity, driftRule, source.Printable(message))
}
