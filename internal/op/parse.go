package op

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// A Parser reads definitions, and gathers their problems.
type Parser struct {
	// Site is where to report what the builders wrote.
	Site     source.Span
	Problems source.Diagnostics
}

// Errorf records a problem at v.
func (p *Parser) Errorf(v value.Value, format string, args ...any) {
	p.Problems.Errorf(p.SpanOf(v), format, args...)
}

// SpanOf returns the place in the user's files that is nearest to v.
func (p *Parser) SpanOf(v value.Value) source.Span {
	if span := v.Span(); span.Own() {
		return span
	}
	for _, leaf := range v.Leaves() {
		if span := leaf.Span(); span.Own() {
			return span
		}
	}
	return p.Site
}

// Flatten returns v as plain data.
func (p *Parser) Flatten(v value.Value) value.Value {
	f := &entity.Flattener{Site: p.Site, Reference: func(f *entity.Flattener, v value.Value) value.Value {
		f.Errorf(v, "a step takes plain data, not %s", entity.Describe(v))
		return value.Value{}
	}}
	flat := f.Flatten(v)
	p.Problems = append(p.Problems, f.Diagnostics...)
	return flat
}

// List returns the items of an optional array.
func (p *Parser) List(v value.Value, key string) []value.Value {
	list := v.Get(key)
	if !list.Nullish() && list.Kind() != value.KindArray {
		p.Errorf(list, "%s must be an array, not %s", key, entity.Describe(list))
	}
	return list.Items()
}

// Name returns a text that must be there.
func (p *Parser) Name(v value.Value, key, of string) string {
	name := v.Get(key).Str()
	if strings.TrimSpace(name) == "" {
		p.Errorf(v, "%s needs a %s", of, key)
	}
	return name
}

func (p *Parser) op(props value.Value) *Op {
	props = p.Flatten(props)
	o := &Op{
		Name: p.Name(props, "name", "an Op"), Overview: props.Get("overview").Str(), Schedule: props.Get("schedule").Str(),
		TaskQueue: props.Get("taskQueue").Str(), Namespace: props.Get("namespace").Str(),
		Attributes: map[string]string{}, Props: props, Span: p.Site,
	}
	for _, name := range p.List(props, "depends") {
		o.Depends = append(o.Depends, name.Text())
	}
	for _, f := range props.Get("searchAttributes").Fields() {
		o.Attributes[f.Key] = f.Value.Text()
	}
	if props.Get("phases").Nullish() {
		p.Errorf(props, "the Op %s needs phases", o.Name)
	}
	o.Root = &Step{Kind: Phase, Steps: p.phases(props, "phases"), OnFailure: p.phases(props, "onFailure")}
	p.Number(o.Root)
	return o
}

func (p *Parser) phases(props value.Value, key string) (phases []*Step) {
	for _, v := range p.List(props, key) {
		phase := &Step{Kind: Phase, Name: p.Name(v, "name", "a phase"), Parallel: v.Get("parallel").True()}
		for _, step := range p.List(v, "steps") {
			switch Kind(step.Get("kind").Str()) {
			case Gate:
				phase.Steps = append(phase.Steps, p.Gate(step))
			case Activity:
				phase.Steps = append(phase.Steps, p.Activity(step, p.Name(step, "fn", "an activity"), step.Get("args"), "fastIdempotent"))
			default:
				p.Errorf(step, "a step of the phase %s is neither an activity nor a gate", phase.Name)
			}
		}
		phases = append(phases, phase)
	}
	return phases
}

// Gate reads a gate.
func (p *Parser) Gate(v value.Value) *Step {
	return &Step{
		Kind: Gate, Name: p.Name(v, "signalName", "a gate"), Description: v.Get("description").Str(), Span: p.SpanOf(v),
		Retry: Retry{Timeout: p.duration(v.Get("timeout"), profiles()["humanGate"].Timeout)},
	}
}

// Activity reads the step v, which calls fn with args under its own profile or else the given one.
func (p *Parser) Activity(v value.Value, fn string, args value.Value, profile string) *Step {
	if own := v.Get("profile"); own.Defined() {
		profile = own.Text()
	}
	retry, known := profiles()[profile]
	if !known {
		p.Errorf(v.Get("profile"), "unknown profile %q: use %s", profile, strings.Join(slices.Sorted(maps.Keys(profiles())), ", "))
	}
	retry.Timeout = p.duration(v.Get("timeout"), retry.Timeout)
	retry.Wait = p.duration(v.Get("retry", "wait"), retry.Wait)
	// It goes into the outline, from which Temporal takes its own limit.
	if ms := args.Get("timeoutMs").Num(); ms > 0 {
		retry.Timeout = time.Duration(min(ms, float64(maxDuration.Milliseconds()))) * time.Millisecond
	}
	retry.MaxWait = max(retry.MaxWait, retry.Wait)
	if attempts := v.Get("retry", "attempts"); attempts.Defined() {
		if attempts.Num() < 1 || attempts.Num() > maxAttempts {
			p.Errorf(attempts, "retry.attempts must be from 1 to %d", maxAttempts)
		}
		retry.Attempts = int(attempts.Num())
	}
	outcome := Outcome{From: v.Get("outcomeAttribute", "from").Str()}
	if attribute := v.Get("outcomeAttribute"); attribute.Defined() {
		outcome.Name = p.Name(attribute, "name", "an outcomeAttribute")
	}
	return &Step{Kind: Activity, Name: fn, Args: args, Retry: retry, Outcome: outcome, Span: p.SpanOf(v)}
}

const (
	maxAttempts = 1000
	maxDuration = 3650 * 24 * time.Hour
)

func (p *Parser) duration(v value.Value, usual time.Duration) time.Duration {
	if v.Nullish() {
		return usual
	}
	units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
	var sum time.Duration
	for rest := v.Str(); rest != ""; {
		tail := strings.TrimLeft(rest, "0123456789")
		next := strings.TrimLeft(tail, "msdh")
		n, err := strconv.ParseInt(rest[:len(rest)-len(tail)], 10, 64)
		unit := units[tail[:len(tail)-len(next)]]
		if err != nil || unit == 0 || n > int64((maxDuration-sum)/unit) {
			sum = 0
			break
		}
		sum = sum + time.Duration(n)*unit
		rest = next
	}
	if sum == 0 {
		p.Problems.Errorf(p.SpanOf(v), "%s is not a duration between 1ms and 3650d", v.JSON()).WithHint(`write whole numbers with ms, s, m, h or d, as in "1h30m"`)
	}
	return sum
}

// Number gives the steps within root their IDs, phases and fingerprints.
func (p *Parser) Number(root *Step) {
	p.number(root, false)
}

func (p *Parser) number(phase *Step, concurrent bool) {
	within := strings.TrimPrefix(phase.Phase+"/"+phase.Name, "/")
	for prefix, steps := range map[string][]*Step{"": phase.Steps, "f": phase.OnFailure} {
		for i, s := range steps {
			s.ID = strings.TrimPrefix(phase.ID+"."+prefix+strconv.Itoa(i+1), ".")
			s.Phase = within
			s.Unit = cmp.Or(s.Unit, phase.Unit)
			s.Fingerprint = plan.Hash(s.Phase, string(s.Kind), s.Name, storable(s.Args).JSON())
			if s.Kind == Gate && concurrent {
				p.Problems.Errorf(s.Span, "the gate %s is in a phase that runs beside others: move it before them", s.Name)
			}
			p.number(s, concurrent || phase.Parallel)
		}
	}
}

// storable leaves out of args what may be a secret: variables, parameters, and all that came from outside the source.
func storable(args value.Value) value.Value {
	args = args.Map(func(leaf value.Value) value.Value {
		if leaf.Origin.Open() {
			return value.String(source.Masked)
		}
		return leaf
	})
	for _, key := range []string{"env", "parameters", "inputs"} {
		for i := range args.Get(key).Fields() {
			args.Get(key).Fields()[i].Value = value.String(source.Masked)
		}
	}
	return args
}

// Fingerprint changes when any step is edited, added or moved.
func (o *Op) Fingerprint() string {
	var parts []string
	for _, s := range o.Root.All() {
		parts = append(parts, s.ID, s.Fingerprint)
	}
	return plan.Hash(parts...)
}
