package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/codec"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

const baselineFile = "observation-baseline.json"

// Timestamp writes an instant as the ledger's files do.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func encode(v value.Value) []byte {
	return append(value.AppendJSON(nil, v, value.JSONStyle{Indent: "  ", Sort: value.Collate}), '\n')
}

func decode(path string, content []byte) (value.Value, error) {
	v, err := codec.ParseJSON(&source.File{Name: Branch + ":" + path, Text: string(content)})
	if err == nil && v.Object() == nil {
		err = source.Errorf(v.Span(), "expected an object")
	}
	return v, err
}

// A deviation is one accepted path. Its record names the stack that accepted it; one that names none holds for all.
// Baselines are edited as trees, so that keys which cantor does not know are kept.
type deviation struct {
	lexicon, entity, typ string
	record               value.Value
}

func readBaseline(path string, content []byte) (document value.Value, found []deviation, err error) {
	if content == nil {
		return value.Record(value.F("baseline", value.String("v1")), value.F("lexicons", value.Record())), nil, nil
	}
	if document, err = decode(path, content); err != nil {
		return document, nil, fmt.Errorf("the baseline is unreadable: %s", err.Error())
	}
	valid := document.Get("baseline").Str() == "v1" && document.Get("lexicons").Object() != nil
	for _, lexicon := range document.Get("lexicons").Fields() {
		valid = valid && lexicon.Value.Object() != nil
		for _, entity := range lexicon.Value.Fields() {
			valid = valid && entity.Value.Get("accepted").Kind() == value.KindArray
			for _, record := range entity.Value.Get("accepted").Items() {
				valid = valid && record.Get("path").Str() != ""
				found = append(found, deviation{lexicon.Key, entity.Key, entity.Value.Get("type").Str(), record})
			}
		}
	}
	if !valid {
		return document, nil, fmt.Errorf("the baseline is unreadable: %s:%s is not in the format v1", Branch, path)
	}
	return document, found, nil
}

// ownerKey names the ownership stack in a deviation or a snapshot.
const ownerKey = "owner"

func stackOf(record value.Value) string { return record.Get(ownerKey).Str() }

// unitKey names the entry of the config's stacks in a deviation, since two may use one entity name.
const unitKey = "unit"

func unitOf(record value.Value) string { return record.Get(unitKey).Str() }

func (d deviation) addTo(document value.Value) {
	entity := document.Object().Child("lexicons", nil).Child(d.lexicon, nil).Child(d.entity, nil)
	if d.typ != "" {
		entity.Set("type", value.String(d.typ))
	}
	path := func(record value.Value) string { return record.Get("path").Str() }
	records := slices.DeleteFunc(entity.Get("accepted").Items(), func(r value.Value) bool {
		return path(r) == path(d.record) && stackOf(r) == stackOf(d.record) && unitOf(r) == unitOf(d.record)
	})
	records = append(records, d.record)
	// A stack's own record comes after the common one, and so replaces it.
	slices.SortFunc(records, func(a, b value.Value) int {
		return cmp.Or(cmp.Compare(path(a), path(b)), cmp.Compare(stackOf(a), stackOf(b)), cmp.Compare(unitOf(a), unitOf(b)))
	})
	entity.Set("accepted", value.List(records...))
}

func mergeBaselines(path string, was, ours, theirs []byte) ([]byte, error) {
	_, old, errOld := readBaseline(path, was)
	_, mine, errMine := readBaseline(path, ours)
	document, _, err := readBaseline(path, theirs)
	if err := errors.Join(errOld, errMine, err); err != nil {
		return nil, err
	}
	for _, d := range mine {
		if !slices.ContainsFunc(old, func(o deviation) bool { return o.entity == d.entity && value.Equal(o.record, d.record) }) {
			d.addTo(document)
		}
	}
	return encode(document), nil
}

// Baseline returns the accepted deviations of a stack and environment, in the checkout at
// dir. unit is the entry of stacks, if any. Without a checkout or a baseline there are none; one that is unreadable is an error.
func Baseline(ctx context.Context, dir string, owner plan.Owner, unit string, warn func(format string, args ...any)) (plan.Baseline, error) {
	env := owner.Env
	baseline := plan.Baseline{}
	l, noCheckout := Open(dir)
	if noCheckout != nil || CheckName("environment", env) != nil {
		return baseline, nil //nolint:nilerr // neither can have a baseline
	}
	l.Warn = warn
	if l.isPartialClone() {
		l.Fetch(ctx)
	}
	path := env + "/" + baselineFile
	content, err := l.Read(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("the baseline is unreadable: %w", err)
	}
	_, found, err := readBaseline(path, content)
	for _, d := range found {
		if stack := stackOf(d.record); stack != "" && stack != owner.Stack {
			continue
		}
		if isOthers := unit != "" && unitOf(d.record) != "" && unitOf(d.record) != unit; isOthers {
			continue
		}
		if baseline[d.entity] == nil {
			baseline[d.entity] = map[string]value.Value{}
		}
		baseline[d.entity][d.record.Get("path").Str()] = d.record.Get("value")
	}
	return baseline, err
}

// Accept adds the deviations of p to the baseline at their present values.
// It leaves out source edits, absent fields and secrets.
func (l *Ledger) Accept(ctx context.Context, p *plan.Plan, stack string, now time.Time) (accepted int, err error) {
	var fresh []deviation
	for _, e := range p.Entries {
		for _, f := range e.Fields {
			isNewDeviation := f.Kind != plan.Accepted && f.Cause != plan.CauseSource && f.Live.Defined()
			if !f.Acceptable() || !isNewDeviation {
				continue
			}
			record := value.Of(texts("path", f.Path.String(), ownerKey, stack, unitKey, e.Stack, "recordedAt", Timestamp(now)))
			record.Object().Set("value", f.Live)
			fresh = append(fresh, deviation{e.Lexicon, e.Name, e.Type, record})
		}
	}
	if len(fresh) == 0 {
		return 0, nil
	}
	path := p.Env + "/" + baselineFile
	return len(fresh), l.Update(ctx, path, "Accepted observation baseline", func(old []byte) ([]byte, error) {
		document, _, err := readBaseline(path, old)
		if err != nil {
			return nil, err
		}
		document.Object().Set("environment", value.String(p.Env))
		document.Object().Set("updated", value.String(Timestamp(now)))
		for _, d := range fresh {
			d.addTo(document)
		}
		return encode(document), nil
	})
}
