package stack

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
)

// A stack's settled values lie in Parameter Store, as numbered pages below one path. They cannot
// lie in the stack, whose tags and template change only by a deployment. A line of a page is the key
// of a resource and its record, so a page that is stale or missing harms no other.

const (
	// pageBytes is what a parameter of the standard tier holds, which costs nothing.
	pageBytes = 4096
	// pagesAtOnce is how many parameters one request may delete.
	pagesAtOnce = 10
)

// A record is what is stored for one stack.
type record struct {
	pages      map[string]string // by name
	byResource map[string]settled.Record
	err        error // why it could not be read
}

func (s *session) recordPath() string { return "/cantor/settled/" + s.binding.stack }

// recordKey covers the physical ID, so that nothing carries over to a replacement.
func (it *item) recordKey() string { return plan.Hash(it.Ref.Name, it.live.physicalID)[:12] }

func (s *session) readRecord(ctx context.Context) record {
	found := record{pages: map[string]string{}, byResource: map[string]settled.Record{}}
	found.err = eachPage(func(token *string) (*string, error) {
		out, err := s.store(ctx, "GetParametersByPath", storeRequest{Path: s.recordPath(), NextToken: token})
		if err != nil {
			return nil, err
		}
		for _, page := range out.Parameters {
			found.pages[page.Name] = page.Value
			for line := range strings.Lines(page.Value) {
				key, text, _ := strings.Cut(strings.TrimSpace(line), " ")
				found.byResource[key] = settled.Parse(text)
			}
		}
		return out.NextToken, nil
	})
	return found
}

// reading compares a resource with a declaration, with all that may be secret marked so.
func (l *level) reading(sides drift.Resource) settled.Reading {
	reading := drift.Read(sides)
	for _, fields := range [][]plan.Field{reading.Fields, reading.Quiet} {
		for i := range fields {
			f := &fields[i]
			f.Secret = f.Secret || l.Secrets.GuessLive(f.Path, f.Live, f.Declared) || l.Secrets.Within(f.Declared) || l.Secrets.Within(f.Live)
		}
	}
	return reading
}

// differences returns how a resource differs from a declaration, less what is settled.
func (l *level) differences(it *item, sides drift.Resource) []plan.Field {
	known := l.record.byResource[it.recordKey()]
	if len(known) == 0 {
		return drift.Compare(sides)
	}
	return known.Sift(l.reading(sides))
}

// settle records how the services have restated what the run wrote. after is a reading since then.
func (r *run) settle(ctx context.Context, after *session) {
	lines := map[string]string{}
	for _, now := range after.items {
		if now.live == nil || now.member == nil {
			continue
		}
		key := now.recordKey()
		known := after.record.byResource[key]
		if shown, ok := r.shownBefore(now); ok && now.live.model.Defined() && !now.isMacroMade() {
			sides := now.level.sides(now, catalog.Lookup(now.Type))
			known = settled.Learn(now.level.reading(sides), shown, known)
		}
		if len(known) > 0 {
			lines[key] = known.String()
		}
	}
	if err := r.storeRecord(ctx, after.record, lines); err != nil && ctx.Err() == nil {
		r.Warn("what AWS has added to the resources of stack %s was not recorded, so a plan may show it: %s", r.binding.stack, describe(err))
	}
}

// shownBefore returns the fields that the plan had for a resource, and whether the run has written it, knowing what was there.
func (r *run) shownBefore(now *item) (shown []plan.Field, wasWritten bool) {
	before := r.item(now.Ref.Name)
	switch {
	case before == nil:
		return nil, false
	case before.live == nil || before.live.gone:
		return nil, true
	case before.live.physicalID != now.live.physicalID && !before.isAdopted:
		return nil, true
	}
	return before.Fields, before.Changes(false) && !before.Blind()
}

// storeRecord writes the pages that differ from the stored ones, and deletes those that are left over.
func (r *run) storeRecord(ctx context.Context, stored record, lines map[string]string) error {
	if stored.err != nil {
		if len(lines) == 0 {
			return nil
		}
		return stored.err
	}
	var pages []string
	for _, key := range slices.Sorted(maps.Keys(lines)) {
		line := key + " " + lines[key] + "\n"
		switch last := len(pages) - 1; {
		case len(line) > pageBytes: // its plan is as without a record
		case last >= 0 && len(pages[last])+len(line) <= pageBytes:
			pages[last] += line
		default:
			pages = append(pages, line)
		}
	}
	spare := maps.Clone(stored.pages)
	for i, page := range pages {
		name := fmt.Sprint(r.recordPath(), "/", i)
		delete(spare, name)
		if stored.pages[name] == page {
			continue
		}
		r.Progress("stack %s: recording settled values in the parameter %s", r.binding.stack, name)
		in := storeRequest{Name: name, Value: page, Type: "String", Overwrite: true}
		if _, err := r.store(ctx, "PutParameter", in); err != nil {
			return err
		}
	}
	isOthers := func(name string) bool {
		return strings.Trim(strings.TrimPrefix(name, r.recordPath()+"/"), "0123456789") != ""
	}
	for names := range slices.Chunk(slices.DeleteFunc(slices.Sorted(maps.Keys(spare)), isOthers), pagesAtOnce) {
		if _, err := r.store(ctx, "DeleteParameters", storeRequest{Names: names}); err != nil {
			return err
		}
	}
	return nil
}

// dropRecord deletes the record of a stack that is gone.
func (r *run) dropRecord(ctx context.Context) {
	if err := r.storeRecord(ctx, r.readRecord(ctx), nil); err != nil {
		r.Warn("the parameters below %s are left behind: %s", r.recordPath(), describe(err))
	}
}
