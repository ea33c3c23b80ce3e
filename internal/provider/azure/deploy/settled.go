package deploy

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

// After our own write the resource is read back, and whatever differs then is the service's doing.
// See package settled. The record lies in the ledger, and no deletion reads it.

// stored returns the text of a record, or "" if it holds nothing.
func stored(record settled.Record) string {
	if len(record) == 0 {
		return ""
	}
	return record.String()
}

// blinded returns f without its secrets. Of a secret, a record thus keeps only that the service adds one, or never gives ours back.
func (c *comparison) blinded(f plan.Field) plan.Field {
	if f.Secret {
		f.Secret = false
		f.Declared = value.Bool(f.Declared.Defined())
		f.Live = value.String(strconv.FormatBool(f.Live.Nullish()))
	}
	return f
}

// sift leaves out of c's fields what is settled, and adds what no longer is.
func (c *comparison) sift(record settled.Record) {
	reading := c.reading()
	shown := record.Sift(reading)
	var fields []plan.Field
	for _, f := range c.fields {
		at := slices.IndexFunc(shown, func(other plan.Field) bool { return other.Kind == f.Kind && slices.Equal(other.Path, f.Path) })
		switch {
		case at >= 0:
			shown = slices.Delete(shown, at, at+1)
		case c.holdsSecret(f.Declared):
			f.Kind = plan.Unverifiable
			f.Cause = ""
			f.Detail = "Azure does not return it as it was written"
		default:
			continue
		}
		fields = append(fields, f)
	}
	c.fields = append(fields, shown...)
}

// reading returns c for the record of settled values, with its secrets marked.
func (c *comparison) reading() settled.Reading {
	var reading settled.Reading
	for _, f := range c.fields {
		reading.Fields = append(reading.Fields, c.blinded(f))
	}
	// A second look, which supposes no default, finds what the first passed over.
	wary := *c
	wary.supposesNothing = true
	for _, f := range wary.newRules().Compare(c.declared, c.live, c.schema(), c.resource.Holds) {
		isShown := func(other plan.Field) bool { return value.Overlap(other.Path.String(), f.Path.String()) }
		if f.Kind == plan.Unclaimed && !slices.ContainsFunc(c.fields, isShown) {
			f.Cause = plan.CauseLive
			c.markSecret(&f)
			reading.Quiet = append(reading.Quiet, f)
		}
	}
	reading.Vacant = vacancies(nil, c.schema(), c.declared, c.live)
	return reading
}

// vacancies returns the settable fields of t, at any depth, that are neither declared nor live.
func vacancies(path value.Path, t *schema.Type, declared, live value.Value) (paths []value.Path) {
	t = t.For(live)
	for i, key := range elementKeys(declared) {
		at := slices.IndexFunc(live.Items(), func(item value.Value) bool { return strings.EqualFold(elementKey(item), key) })
		paths = append(paths, vacancies(path.Keyed(key, i), t.Element(), declared.Items()[i], itemAt(live.Items(), at))...)
	}
	if live.Kind() != value.KindObject {
		return paths
	}
	for name := range t.FieldNames(schema.ReadOnly) {
		ours := armexpr.Get(declared, name)
		if theirs := armexpr.Get(live, name); !theirs.Nullish() {
			paths = append(paths, vacancies(path.Key(name), t.Child(name), ours, theirs)...)
		} else if ours.Nullish() {
			paths = append(paths, path.Key(name))
		}
	}
	return paths
}

// learn records what the service has made of the write of r, whose comparison beforehand was before.
func (a applier) learn(ctx context.Context, r *resource, before *comparison) {
	live, err := a.read(ctx, r)
	if err != nil || !live.Defined() {
		return // the next plan then goes by the rules alone
	}
	r.readBack = live
	after := a.compareByRules(ctx, r, live)
	reading := after.reading()
	// A default that the rules know shows by itself once it has another value. One that they only pass over does not.
	reading.Quiet = slices.DeleteFunc(reading.Quiet, func(f plan.Field) bool {
		given, _ := defaultOf(r.kind, f.Path)
		return given != workedOut && !inSiteConfig(f.Path) && f.Path.Last() != "type"
	})
	// The whole body was sent, so a difference that stays is a respelling, unless a record would have known it.
	shown := slices.DeleteFunc(slices.Clone(before.fields), func(f plan.Field) bool {
		isDrift := f.Cause == plan.CauseLive && before.lastPrints != "" && !f.Secret
		return f.Kind.Updates() && !isDrift
	})
	// A setting is there before its first write, but only because we have just made its parent.
	if r.entry.Action == plan.Create {
		shown = nil
	}
	r.settled = settled.Learn(reading, shown, r.settled)
}
