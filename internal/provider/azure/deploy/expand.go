package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// An expansion turns a template into resources: it unrolls loops, drops what a condition
// leaves out, works out IDs, and opens nested deployments.
//
// Each of these may need an output of a deployment that is further down the file, or a live
// value. So tasks are tried in rounds: without reading for as long as that gets anywhere, then
// with reads. What is still unknown after that is left for the apply to work out.
type expansion struct {
	*session
	tasks []task
	found source.Diagnostics
}

// A task is a step in the expansion of one resource. It returns an unknown error to be tried again, unless this try is its last.
type task struct {
	of  *resource
	run func(h host, last bool) error
}

func (s *session) expand(ctx context.Context) source.Diagnostics {
	x := &expansion{session: s}
	s.expanding = true
	defer func() { s.expanding = false }()
	x.add(s.root, s.Output.Resources)
	never := func(task) bool { return false }
	// A deployment gives up first, since the others may be waiting for what is in it.
	deployments := func(t task) bool { return template.IsDeployment(t.of.Type) }
	for len(x.tasks) > 0 {
		if !x.round(s.dryHost(ctx, nil), never) && !x.round(s.liveHost(ctx), never) && !x.round(s.liveHost(ctx), deployments) {
			x.round(s.liveHost(ctx), func(task) bool { return true })
		}
	}
	return x.found
}

// round tries each task once, and reports whether any has ended.
func (x *expansion) round(h host, isLast func(task) bool) (progressed bool) {
	tasks := x.tasks
	x.tasks = nil
	for _, t := range tasks {
		err := t.run(h, isLast(t))
		if errors.Is(err, armexpr.ErrUnknown) && !isLast(t) {
			x.tasks = append(x.tasks, t)
			continue
		}
		progressed = true
		if x.fail(t.of, err); errors.Is(err, errTooMany) {
			x.tasks = nil
			break
		}
	}
	return progressed
}

func (x *expansion) fail(r *resource, err error) {
	_, failedRead := errors.AsType[unreadable](err)
	_, awaits := errors.AsType[awaited](err)
	placed, isPlaced := errors.AsType[*source.Diagnostic](err)
	switch {
	case err == nil:
	case failedRead:
		x.unread(r.entry, err)
	case errors.Is(err, armexpr.ErrUnknown) && !awaits:
		r.entry.Unread(plan.NoBinding, err.Error())
	case isPlaced:
		x.found.Add(placed)
	default:
		x.found.Add(errorAt(r.Resource, r.Body.Get("name"), err))
	}
}

// maxResources bounds what loops within loops, and templates that link to themselves, can make.
const maxResources = 20_000

var errTooMany = fmt.Errorf("loops and nested deployments make more than the limit of %d resources", maxResources)

// add gives m its resources.
func (x *expansion) add(m *module, resources []*lexicon.Resource) {
	x.found = append(x.found, m.check(resources)...)
	children := map[*lexicon.Resource][]*lexicon.Resource{}
	for _, declared := range resources {
		parent := template.EntryOf(declared).Parent
		children[parent] = append(children[parent], declared)
	}
	// A child is repeated with its parent. It has a condition of its own.
	var declare func(declared *lexicon.Resource, scope *armexpr.Scope, suffix string)
	declare = func(declared *lexicon.Resource, scope *armexpr.Scope, suffix string) {
		x.repeat(newResource(m, declared, scope, suffix), func(r *resource) {
			x.tasks = append(x.tasks, task{r, func(h host, last bool) error { return x.settleIdentity(h, r, last) }})
			for _, child := range children[declared] {
				declare(child, r.scope, r.suffix)
			}
		}, declared)
	}
	for _, declared := range children[nil] {
		declare(declared, m.scope, "")
	}
}

// repeat puts r in its module, or else one resource for each iteration of its loop, and calls each with them.
func (x *expansion) repeat(r *resource, each func(*resource), declared *lexicon.Resource) {
	m := r.in
	m.declared = append(m.declared, r)
	loop := r.Envelope.Get("copy")
	if loop.Nullish() {
		each(r)
		return
	}
	x.tasks = append(x.tasks, task{r, func(h host, _ bool) error {
		settings, err := h.static(r, "copy", loop)
		if err != nil {
			return err
		}
		count, err := armexpr.Count(armexpr.Get(settings, "count"))
		if x.repeated += count; err != nil || x.repeated > maxResources {
			return cmp.Or(err, errTooMany)
		}
		name := armexpr.Get(settings, "name").Str()
		batch := count
		if strings.EqualFold(armexpr.Get(settings, "mode").Str(), "serial") {
			batch = max(int(armexpr.Get(settings, "batchSize").Num()), 1)
		}
		copies := make([]*resource, count)
		for i := range copies {
			copies[i] = newResource(m, declared, r.scope.InResource(name, i), fmt.Sprintf("%s[%d]", r.suffix, i))
			copies[i].labels = append(copies[i].labels, name)
			if start := i / batch * batch; start > 0 {
				copies[i].after = copies[start-batch : start]
			}
		}
		at := slices.Index(m.declared, r)
		m.declared = slices.Replace(m.declared, at, at+1, copies...)
		for _, one := range copies {
			each(one)
		}
		return nil
	}})
}

// settleIdentity decides whether r is deployed and where, and opens it if it is a deployment.
func (x *expansion) settleIdentity(h host, r *resource, last bool) error {
	mayWait := func(err error) bool {
		_, awaits := errors.AsType[awaited](err)
		return awaits && last
	}
	r.undecided = nil
	if r.in.deployment != nil {
		r.undecided = slices.Clone(r.in.deployment.undecided)
	}
	switch holds, err := h.condition(r); {
	case mayWait(err):
		r.undecided = append(r.undecided, r)
	case err != nil:
		return err
	case !holds:
		r.skipped = true
		_, _ = x.identify(h, r) // only so that a reference to it can be told from a misspelling
		return nil
	}
	place, err := x.identify(h, r)
	switch {
	case !template.IsDeployment(r.Type) && mayWait(err):
		r.derived = true
		return nil
	case mayWait(err) && !r.isExisting():
		// No deployment is made, so its name can wait for as long as nothing asks for it.
		if place, _, err = x.destination(h, r); err != nil {
			return err
		}
	case err != nil || !template.IsDeployment(r.Type) || r.isExisting():
		return err
	}
	m, err := x.open(h, r, place)
	if err != nil {
		return err
	}
	r.module = m
	resources, problems := template.Resources(m.document)
	if x.repeated += len(resources); x.repeated > maxResources {
		return errTooMany
	}
	x.found = append(x.found, problems...)
	x.add(m, resources)
	return nil
}
