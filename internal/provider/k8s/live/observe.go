// Package live compares declared objects with a cluster, and applies the difference.
//
// A plan takes three steps. It reads: one label-selected list of each kind finds
// both what is declared and what no longer is (read.go). It compares each declared
// object locally, where managedFields say who wrote what (compare.go). And for those
// that look different it asks the server, by a dry run, what an apply would really
// leave (assess.go). What is no longer declared is judged in undeclared.go, and all
// that a deletion would take with it in fallout.go.
//
// An apply writes objects as their order allows (schedule.go), then prunes. It never
// acts on an object other than the one that was compared: every write and delete names
// the resourceVersion that was read. If the object has moved on, it is read again, and
// written only if that asks for nothing beyond the agreed plan (write.go).
package live

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/deployer"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const lexiconName = "k8s"

// A session is one plan, and perhaps its apply.
type session struct {
	*lexicon.Request
	client  *cluster.Client
	api     *cluster.API
	manager string // our field manager

	targets    []*target
	byKey      map[object.Key]*target
	named      map[string]*target // by entity
	candidates []*candidate
	relics     []*relic
	// lingering are ours, and an earlier run has begun their deletion.
	lingering []*candidate
	// incomplete is the entry of a search for undeclared objects that could not look everywhere.
	incomplete *plan.Entry

	record  *record
	applier *applier // once the plan has been applied
	// isRolledBack means that the apply has been taken back, as far as that goes.
	isRolledBack bool

	records deployer.Records
	lineage lineage
	warned  sync.Map
}

// A target is a declared object.
type target struct {
	*lexicon.Resource
	entry *plan.Entry
	key   object.Key
	owner plan.Owner

	write *cluster.Resource // the version that it is declared in
	read  *cluster.Resource // the same, another while a CRD of this build is yet to add it, or nil
	crd   *target           // of this build, if one defines its kind
	shape *schema.Type

	autoscaled         bool // an autoscaler of this build targets it
	inContextNamespace bool // nothing but the shell's context says where it goes
	order

	desired value.Value // the body as the server should see it, without the digest
	holds   []plan.Hold // with paths through desired
	digest  string
	secrets *secret.Set

	live    value.Value // undefined if it does not exist
	readErr error
	verdict *verdict // on live
	// usurps are the undeclared objects that hold something which only one may have, and this one wants.
	usurps []*candidate
	trail
}

// Observe reads the cluster and compares it with a build.
func Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	deletes := r.Prune || r.Destroy
	if deletes && r.Owner.Stack == "" {
		return nil, errors.New("deleting on Kubernetes needs a stack, to prove what is ours: set ownership.stack in the config, or pass --stack")
	}
	if r.TakeOver && r.Owner.Stack == "" {
		return nil, errors.New("--take-over needs a stack to move the objects to: set ownership.stack in the config, or pass --stack")
	}
	s := &session{Request: r, manager: object.Manager(r.Owner.Stack)}
	var err error
	switch s.client, s.api, err = cluster.Reach(ctx, r.Contacts, r.Setting(lexiconName, "context")); {
	case s.client == nil:
		return s.unreachable("Kubernetes", plan.NoBinding, err)
	case err != nil:
		return s.unreachable(s.client.String(), reasonFor(err), err)
	}
	s.client.Warn = func(message string) { s.warn("the cluster warns: " + message) }
	if err := s.declare(); err != nil {
		return nil, err
	}
	if err := s.checkSettings(ctx); err != nil {
		return nil, err
	}
	var beside sync.WaitGroup
	beside.Go(func() { s.prepare(ctx) })
	beside.Go(func() { s.record = s.readRecord(ctx) })
	listings := s.read(ctx)
	beside.Wait()

	for _, t := range s.targets {
		s.recordSecrets(t.live)
	}
	if !r.Destroy {
		s.assessAll(ctx)
	}
	s.learn(listings)
	if !r.Partial {
		s.judgeUndeclared(ctx, listings)
	}
	s.guard(ctx)
	if !r.Destroy {
		s.warnOfPredecessors(ctx)
		s.warnOfMissingReleases(ctx)
		if r.TakeOver {
			s.findRelics(ctx)
		}
		s.foresee(ctx)
		s.showOrder()
	}
	return &lexicon.Observation{
		Target: s.client.String(), Place: s.client.Server, Revision: s.record.Revision,
		Entries: s.entries(), Session: s,
	}, nil
}

func (s *session) assessAll(ctx context.Context) {
	s.arrange()
	// A dry run is judged by what the apply would have put in place by then, so the stages go in turn.
	for _, stage := range byStage(s.targets) {
		cluster.Each(stage, func(_ int, t *target) {
			if t.entry.Action != plan.Unobserved {
				t.verdict = s.assess(ctx, t, t.entry)
				s.settleRun(t)
			}
		})
	}
}

// slots returns where the session keeps each entry of its plan.
func (s *session) slots() (slots []**plan.Entry) {
	for _, t := range s.targets {
		// In a destroy, a declared object that exists is among the candidates.
		if !s.Destroy || t.entry.Action == plan.Unobserved {
			slots = append(slots, &t.entry)
		}
	}
	for _, c := range s.candidates {
		slots = append(slots, &c.entry)
	}
	for _, r := range s.relics {
		for _, d := range r.revisions {
			slots = append(slots, &d.entry)
		}
	}
	if s.incomplete != nil {
		slots = append(slots, &s.incomplete)
	}
	return slots
}

func (s *session) entries() (entries []*plan.Entry) {
	for _, slot := range s.slots() {
		entries = append(entries, *slot)
	}
	return entries
}

// Outputs returns none: only templates have outputs.
func (s *session) Outputs() map[string]string { return nil }

// Matches implements [plan.Matcher].
func (s *session) Matches(e *plan.Entry, f *plan.Field, declared value.Value) bool {
	t := s.named[e.Name]
	if t == nil || t.verdict == nil || t.verdict.view == nil {
		return false
	}
	v := t.verdict.view
	return v.rules().MatchesField(v.desired, v.shape, f, declared)
}

func (s *session) unreachable(name string, reason plan.Reason, cause error) (*lexicon.Observation, error) {
	s.api = &cluster.API{}
	if err := s.declare(); err != nil {
		return nil, err
	}
	for _, t := range s.targets {
		t.entry.Unread(reason, cause.Error())
	}
	if len(s.targets) == 0 {
		s.incomplete = searchEntry(reason, cause.Error())
	}
	return &lexicon.Observation{Target: name, Entries: s.entries()}, nil
}

func reasonFor(err error) plan.Reason {
	if cluster.IsDenied(err) {
		return plan.NoCredentials
	}
	return plan.ReadFailed
}

func newEntry(key object.Key) *plan.Entry {
	return &plan.Entry{Name: key.Ref().Name, Lexicon: lexiconName, Type: catalog.TypeName(key.GroupKind), ID: key.ID(), Ref: key.Ref()}
}

// describe notes on e what a snapshot keeps of the live object.
func describe(e *plan.Entry, live value.Value) {
	e.Exists = true
	e.PhysicalID = uidOf(live)
	e.Status = cmp.Or(live.Get("status", "phase").Str(), "Present")
	e.LastUpdated = object.Meta(live, "creationTimestamp")
	for _, entry := range live.Get("metadata", "managedFields").Items() {
		if entry.Get("subresource").Str() != "status" {
			e.LastUpdated = max(e.LastUpdated, entry.Get("time").Str())
		}
	}
}

func (s *session) recordSecrets(live value.Value) {
	for _, part := range object.SecretParts(live) {
		s.Secrets.AddLive(part)
	}
}
