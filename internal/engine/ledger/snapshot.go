package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/project"
	"github.com/cantor-iac/cantor/internal/project/graph"
)

// A Snapshot is what one lexicon's target held at one time, in the format of the branch.
type Snapshot struct {
	Path string
	value.Value
}

// Snapshots returns what p observed, for each lexicon that observed anything. stack is empty unless the config has stacks.
func Snapshots(b *project.Build, p *plan.Plan, stack, commit string, now time.Time) []Snapshot {
	var snapshots []Snapshot
	digest := Digest(b)
	for _, output := range b.Outputs {
		resources := map[string]any{}
		unobserved := map[string]any{}
		for _, e := range p.Entries {
			if e.Lexicon == output.Lexicon && e.Action == plan.Unobserved {
				unobserved[e.Name] = texts("reason", string(e.Unobserved), "type", e.Type, "detail", e.UnobservedDetail)
			} else if e.Lexicon == output.Lexicon && e.Exists {
				resources[e.Name] = observed(e)
			}
		}
		if len(resources) == 0 {
			continue
		}
		document := texts("lexicon", output.Lexicon, "environment", p.Env, "stack", stack, ownerKey, b.Owner().Stack, "timestamp", Timestamp(now))
		document["commit"] = commit
		document["resources"] = resources
		if len(unobserved) > 0 {
			document["unobserved"] = unobserved
		}
		name := output.Lexicon + ".json"
		if stack != "" {
			name = stack + "__" + name
		}
		snapshot := Snapshot{p.Env + "/" + name, value.Of(document)}
		snapshot.Object().Set("digest", digest)
		snapshots = append(snapshots, snapshot)
	}
	return snapshots
}

// texts returns the pairs of keys and texts that are not empty.
func texts(pairs ...string) map[string]any {
	m := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			m[pair[0]] = pair[1]
		}
	}
	return m
}

// observed records a live resource. Its attributes are the live values that deviate from source.
func observed(e *plan.Entry) map[string]any {
	record := texts("type", e.Type, "status", cmp.Or(e.Status, "PRESENT"), "physicalId", cmp.Or(e.PhysicalID, e.ID),
		"lastUpdated", e.LastUpdated, "ownership", string(e.Ownership))
	attributes := map[string]any{}
	for _, f := range e.Fields {
		if !f.Secret && f.Live.Defined() {
			attributes[f.Path.String()] = f.Live.Any()
		}
	}
	if len(attributes) > 0 {
		record["attributes"] = attributes
	}
	return record
}

// Digest summarises a build's source: a hash of each resource's props without their secrets, and what depends on what.
func Digest(b *project.Build) value.Value {
	g := graph.Of(b, graph.Full)
	props := map[string]value.Value{}
	dependencies := map[string][]any{}
	for _, n := range g.Nodes {
		props[n.ID] = n.Props
	}
	for _, e := range g.Edges {
		if e.Kind == "ref" && !slices.Contains(dependencies[e.From], any(e.To)) {
			dependencies[e.From] = append(dependencies[e.From], e.To)
		}
	}
	resources := map[string]any{}
	edges := map[string]any{}
	outputs := map[string]any{}
	order := []any{}
	for _, output := range b.Outputs {
		order = append(order, output.Lexicon)
		for _, r := range output.Resources {
			sum := sha256.Sum256(value.AppendJSON(nil, props[r.Name], value.JSONStyle{Sort: value.Collate}))
			resources[r.Name] = texts("type", r.Type, "lexicon", output.Lexicon, "propsHash", hex.EncodeToString(sum[:]))
			edges[r.Name] = append([]any{}, dependencies[r.Name]...)
		}
	}
	for _, e := range g.Exports {
		outputs[e.Name] = texts("source", e.Lexicon, "entity", e.Node, "attribute", e.Attr)
	}
	return value.Of(map[string]any{"resources": resources, "dependencies": edges, "outputs": outputs, "deployOrder": order})
}

// FirstDigest is [Digest] as the first release took it, with no guessed secret hidden.
func FirstDigest(b *project.Build) value.Value {
	p := *b.Project
	p.Secrets = p.Secrets.Known()
	first := *b
	first.Project = &p
	return Digest(&first)
}

var errOthers = errors.New("another stack has this path")

// Save commits a snapshot. The first stack of an environment gets the path that s has, and any other
// one with its name before it. It returns the snapshot with the path that it got.
func (l *Ledger) Save(ctx context.Context, s Snapshot) (Snapshot, error) {
	write := func() error {
		return l.Update(ctx, s.Path, "State snapshot", func(old []byte) ([]byte, error) {
			if present, err := decode(s.Path, old); old != nil && err == nil && !s.succeeds(present) {
				return nil, errOthers
			}
			return encode(s.Value), nil
		})
	}
	err := write()
	if errors.Is(err, errOthers) {
		s.Path = path.Join(path.Dir(s.Path), url.PathEscape(stackOf(s.Value))+"@"+path.Base(s.Path))
		err = write()
	}
	return s, err
}

// succeeds reports whether s is a later snapshot of what an earlier one shows.
// The first release named no stack in its snapshots, so there a resource in common has to tell.
func (s Snapshot) succeeds(earlier value.Value) bool {
	if stackOf(earlier) != "" || stackOf(s.Value) == "" {
		return stackOf(earlier) == stackOf(s.Value)
	}
	return slices.ContainsFunc(earlier.Get("resources").Fields(), func(f value.Field) bool { return s.Get("resources", f.Key).Defined() })
}

// SnapshotsAt returns the snapshots of a stack and environment in a commit. Those that name no stack serve where it has none.
func (l *Ledger) SnapshotsAt(ctx context.Context, commit string, owner plan.Owner) ([]Snapshot, error) {
	all, err := l.allSnapshotsAt(ctx, commit, owner.Env)
	part := func(s Snapshot) [2]string { return [2]string{s.Get("stack").Str(), s.Get("lexicon").Str()} }
	hasOwn := map[[2]string]bool{}
	for _, s := range all {
		hasOwn[part(s)] = hasOwn[part(s)] || stackOf(s.Value) == owner.Stack
	}
	return slices.DeleteFunc(all, func(s Snapshot) bool {
		standsIn := stackOf(s.Value) == "" && !hasOwn[part(s)]
		return stackOf(s.Value) != owner.Stack && !standsIn
	}), err
}

// hideAttributes masks what an earlier release recorded, and this one takes for a secret.
func hideAttributes(snapshot value.Value) {
	for _, resource := range snapshot.Get("resources").Fields() {
		attributes := resource.Value.Get("attributes").Fields()
		for i, f := range attributes {
			attributes[i].Value = secret.HideRecorded(f.Key, f.Value)
		}
	}
}

func (l *Ledger) allSnapshotsAt(ctx context.Context, commit, env string) ([]Snapshot, error) {
	paths, err := l.Files(ctx, commit, env+"/")
	var snapshots []Snapshot
	for _, path := range paths {
		if name := strings.TrimPrefix(path, env+"/"); strings.Contains(name, "/") || name == baselineFile || !strings.HasSuffix(name, ".json") {
			continue
		}
		content, err := l.ReadAt(ctx, commit, path)
		if err != nil {
			return nil, err
		}
		document, err := decode(path, content)
		if err != nil {
			return nil, err
		}
		if document.Get("resources").Object() != nil {
			hideAttributes(document)
			snapshots = append(snapshots, Snapshot{path, document})
		}
	}
	return snapshots, err
}

// A Difference sorts entities by how two records of them compare.
type Difference struct {
	Added     []string `json:"added"`
	Removed   []string `json:"removed"`
	Changed   []string `json:"changed"`
	Unchanged []string `json:"unchanged"`
	// Unobserved holds what one side could not read: it is neither added nor removed.
	Unobserved []string           `json:"unobserved,omitempty"`
	Deltas     map[string][]Delta `json:"deltas,omitempty"`
	// Blind means that some of it was not left out by the user.
	Blind bool `json:"-"`
}

// Any reports whether something was added, changed or removed.
func (d *Difference) Any() bool { return len(d.Added)+len(d.Changed)+len(d.Removed) > 0 }

// A Delta is one value that differs between two records of an entity.
type Delta struct {
	Path     string      `json:"path"`
	OldValue value.Value `json:"oldValue,omitzero"`
	NewValue value.Value `json:"newValue,omitzero"`
}

func gather(snapshots []Snapshot, keys ...string) map[string]value.Value {
	all := map[string]value.Value{}
	for _, s := range snapshots {
		for _, f := range s.Get(keys...).Fields() {
			if lexicon := f.Value.Get("lexicon"); !lexicon.Defined() || value.Equal(lexicon, s.Get("lexicon")) {
				all[f.Key] = f.Value
			}
		}
	}
	return all
}

// SinceSnapshots compares the digests of source with those that snapshots recorded.
// An entity that several digests have is unchanged if it is by any of them.
func SinceSnapshots(snapshots []Snapshot, digests []value.Value) *Difference {
	before := gather(snapshots, "digest", "resources")
	now := map[string]value.Value{}
	for _, digest := range digests {
		for _, f := range digest.Get("resources").Fields() {
			if !now[f.Key].Defined() || value.Equal(f.Value, before[f.Key]) {
				now[f.Key] = f.Value
			}
		}
	}
	d := difference(before, now, nil)
	d.Deltas = nil
	return d
}

// Between compares what two sets of snapshots observed.
func Between(before, after []Snapshot) *Difference {
	both := slices.Concat(before, after)
	d := difference(gather(before, "resources"), gather(after, "resources"), gather(both, "unobserved"))
	for _, s := range both {
		for _, f := range s.Get("unobserved").Fields() {
			d.Blind = d.Blind || f.Value.Get("reason").Str() != string(plan.Filtered)
		}
	}
	return d
}

func difference(before, after, unobserved map[string]value.Value) *Difference {
	d := &Difference{Added: []string{}, Removed: []string{}, Changed: []string{}, Unchanged: []string{}, Deltas: map[string][]Delta{}}
	all := maps.Clone(before)
	maps.Copy(all, after)
	maps.Copy(all, unobserved)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch old, now := before[name], after[name]; {
		case unobserved[name].Defined():
			d.Unobserved = append(d.Unobserved, name)
		case !old.Defined():
			d.Added = append(d.Added, name)
		case !now.Defined():
			d.Removed = append(d.Removed, name)
		case value.Equal(old, now):
			d.Unchanged = append(d.Unchanged, name)
		default:
			d.Changed = append(d.Changed, name)
			d.Deltas[name] = deltas("", old, now)
		}
	}
	return d
}

func deltas(prefix string, old, now value.Value) (found []Delta) {
	keys := slices.AppendSeq(slices.Collect(old.Object().Keys()), now.Object().Keys())
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if a, b := old.Get(key), now.Get(key); prefix == "" && key == "attributes" {
			found = append(found, deltas("attributes.", a, b)...)
		} else if !value.Equal(a, b) {
			found = append(found, Delta{prefix + key, a, b})
		}
	}
	return found
}
