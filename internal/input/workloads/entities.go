package workloads

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

const (
	defaultVolumeSize = "1Gi"
	maxServiceName    = 63
)

// A mesh is the workloads of one build.
type mesh struct {
	*input.Context
	units      []*unit
	byIdentity map[string]*unit
}

// entitiesOf returns the Kubernetes resources of workload files.
func entitiesOf(ctx context.Context, c *input.Context, files []*source.File) ([]*entity.Entity, source.Diagnostics) {
	m := &mesh{Context: c, byIdentity: map[string]*unit{}}
	var problems source.Diagnostics
	for _, file := range files {
		u, found := read(file)
		problems = append(problems, found...)
		if u != nil {
			m.units = append(m.units, u)
		}
	}
	if problems.Err() != nil {
		return nil, problems // a peer that could not be read would only look missing
	}
	m.index()
	m.checkCycles()
	var entities []*entity.Entity
	byUnit := map[*unit][]*entity.Entity{}
	for _, u := range m.units {
		for _, made := range m.manifests(ctx, u) {
			props := fill(made.props, u.implied)
			e := &entity.Entity{Name: camel(strings.TrimPrefix(Namespace(u.Spec)+"-"+u.Name, "-")) + made.member, Props: props}
			e.Instance = &entity.Instance{Class: c.Class(lexiconName, made.class), Props: props, Span: u.span("name"), Entities: []*entity.Entity{e}}
			e.Lexicon = e.Instance.Class.Lexicon
			entities = append(entities, e)
			byUnit[u] = append(byUnit[u], e)
		}
		problems = append(problems, u.problems...)
	}
	for _, u := range m.units {
		for _, identity := range u.DependsOn {
			for _, first := range byUnit[m.byIdentity[identity]] {
				if name := first.Instance.Class.Name; runsPods(name) || name == "Service" {
					runner := byUnit[u][slices.IndexFunc(byUnit[u], func(e *entity.Entity) bool { return runsPods(e.Instance.Class.Name) })]
					runner.After = append(runner.After, first.Name)
				}
			}
		}
	}
	return entities, problems
}

func runsPods(class string) bool {
	return class == "Deployment" || class == "StatefulSet" || class == "Job"
}

// fill gives origin o, in place, to every node that has none.
func fill(v value.Value, o *value.Origin) value.Value {
	items := v.Items()
	fields := v.Fields()
	for i := range items {
		items[i] = fill(items[i], o)
	}
	for i := range fields {
		fields[i].Value = fill(fields[i].Value, o)
	}
	return v.From(cmp.Or(v.Origin, o))
}

func (m *mesh) manifests(ctx context.Context, u *unit) []manifest {
	p := &pod{unit: u}
	p.addEnv(ctx, directory{m, u}, m.Facts == nil)
	p.addSecrets()
	p.addVolumes()
	size := m.Config.Get("workload", "volumeSize")
	if !size.Defined() {
		size = value.String(defaultVolumeSize)
	}
	return slices.Concat(p.runners(size), []manifest{u.service(), u.networkPolicy()}, u.ingress())
}

// index finds workloads by identity, and those that would share a Service.
func (m *mesh) index() {
	path := at("expose", "mesh", "identity")
	services := map[[2]string]*unit{}
	for _, u := range m.units {
		identity := u.Expose.Mesh.Identity
		service := [2]string{Namespace(u.Spec), ServiceName(identity)}
		if other := m.byIdentity[identity]; other != nil {
			u.fail(path, "two workloads have the identity %q", identity).WithNote(other.span(path...), "the other is here")
		} else if other := services[service]; other != nil {
			u.fail(path, "the identities %q and %q collide: both become the Service %s", identity, other.Expose.Mesh.Identity, service[1]).
				WithNote(other.span(path...), "the other is here")
		} else if len(service[1]) > maxServiceName {
			u.fail(path, "its Service would be %s, which is longer than %d bytes", service[1], maxServiceName)
		}
		m.byIdentity[identity] = u
		services[service] = u
	}
}

func (m *mesh) checkCycles() {
	var trail []string
	onTrail := map[*unit]int{}
	done := map[*unit]bool{}
	var visit func(u *unit)
	visit = func(u *unit) {
		trail = append(trail, u.Expose.Mesh.Identity)
		onTrail[u] = len(trail)
		for i, identity := range u.DependsOn {
			if next := m.byIdentity[identity]; onTrail[next] > 0 {
				u.fail(at("depends_on", i), "dependency cycle: %s → %s", strings.Join(trail[onTrail[next]-1:], " → "), identity)
			} else if next != nil && !done[next] {
				visit(next)
			}
		}
		trail = trail[:len(trail)-1]
		onTrail[u] = 0
		done[u] = true
	}
	for _, u := range m.units {
		if !done[u] {
			visit(u)
		}
	}
}
