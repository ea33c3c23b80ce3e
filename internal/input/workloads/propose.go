package workloads

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cantor-iac/cantor/internal/edit"
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A proposer says in a workload's own terms what has been added to its pods, or taken from them.
// A value that has only changed is found by its origin.
type proposer struct{}

// Propose implements [input.Proposer].
func (proposer) Propose(_ context.Context, editors *edit.Editors, changes []input.Change) []input.Suggestion {
	suggestions := make([]input.Suggestion, len(changes))
	for i, change := range changes {
		w := writer{editors: editors, top: edit.Top(change.Entity.Instance.Span.File)}
		w.restate(change.Path, change.Old, change.New)
		if len(w.patch) > 0 && !w.failed {
			suggestions[i].Candidates = []edit.Patch{w.patch}
		} else if !change.Old.Defined() {
			suggestions[i].Refusal = "the workload format has no field for it"
		}
	}
	return suggestions
}

// A writer gathers the edits for one change.
type writer struct {
	editors *edit.Editors
	top     source.Span
	patch   edit.Patch
	failed  bool
}

func (w *writer) keep(patch edit.Patch, err error) {
	w.patch = append(w.patch, patch...)
	w.failed = w.failed || err != nil
}

// put sets the field at path, or with an undefined value removes it.
func (w *writer) put(path value.Path, v value.Value) {
	if v.Defined() {
		w.keep(w.editors.Set(w.top, path, v))
	} else {
		w.keep(w.editors.Delete(w.top, path))
	}
}

const containerPattern = "spec.template.spec.containers.*."

// sizeFields are the keys under resources, with their units, by the container's own.
var sizeFields = map[string][2]string{
	"resources.requests.cpu":               {"cpu_millis", "m"},
	"resources.requests.memory":            {"memory_request_mb", "Mi"},
	"resources.requests.ephemeral-storage": {"scratch_floor_mb", "Mi"},
	"resources.limits.cpu":                 {"cpu_limit_millis", "m"},
	"resources.limits.memory":              {"memory_mb", "Mi"},
	"resources.limits.ephemeral-storage":   {"ephemeral_storage_mb", "Mi"},
}

// restate edits the file for a field of a Kubernetes object that goes from old to now.
func (w *writer) restate(path value.Path, old, now value.Value) {
	field := strings.TrimPrefix(path.Pattern(), containerPattern)
	size, isSize := sizeFields[field]
	parent := path[:len(path)-1].Pattern()
	switch {
	case field == "command" || field == "args":
		if !old.Defined() || len(old.Items()) != len(now.Items()) {
			w.put(value.Keys(map[string]string{"command": "entrypoint", "args": "command"}[field]), unescaped(now))
		}
	case old.Defined() && now.Defined():
	case field == "env.*":
		w.restateVariable(path[len(path)-1], now)
	case field == "workingDir":
		w.put(value.Keys("workdir"), now)
	case field == "livenessProbe" || field == "readinessProbe":
		w.put(value.Keys("healthcheck"), healthcheckOf(now))
	case isSize:
		n, ok := inUnits(now, size[1])
		w.failed = w.failed || (now.Defined() && !ok)
		w.put(value.Keys("resources", size[0]), only(now.Defined(), n))
	case parent == "metadata.labels" || parent == "spec.template.metadata.labels":
		w.put(value.Keys("labels", path.Last()), now)
	case parent == "metadata.annotations":
		w.put(value.Keys("annotations", path.Last()), now)
	case !old.Container() && !now.Container():
		w.failed = true
	default:
		for _, f := range slices.Concat(old.Fields(), now.Fields()) {
			w.restate(path.Key(f.Key), old.Get(f.Key), now.Get(f.Key))
		}
		for i := range old.Items() {
			w.restate(path.Index(i), old.Items()[i], value.Value{})
		}
		for _, item := range now.Items() {
			w.restate(path.Keyed(item.Get("name").Str(), -1), value.Value{}, item)
		}
	}
}

func (w *writer) restateVariable(step value.Step, variable value.Value) {
	if !variable.Defined() {
		w.put(value.Keys("env").Index(step.Index), variable)
		return
	}
	from := object("literal", object("value", unescaped(value.String(variable.Get("value").Str()))))
	if ref := variable.Get("valueFrom", "secretKeyRef"); ref.Defined() {
		from = object("from_secret", object("secret", ref.Get("name"), "key", ref.Get("key")))
	}
	name := variable.Get("name")
	w.put(append(value.Keys("env"), edit.Append(name.Str())), object("name", name, "value", from))
}

// unescaped undoes [unit.verbatim], for a text or a list of them.
func unescaped(v value.Value) value.Value {
	return v.Clone().Rewrite(func(node value.Value) value.Value {
		if node.Kind() != value.KindString {
			return node
		}
		return value.String(strings.ReplaceAll(node.Str(), "$$", "$"))
	})
}

// inUnits returns a quantity as a whole number of some unit, if it is one.
func inUnits(quantity value.Value, unit string) (value.Value, bool) {
	one := resource.MustParse("1" + unit)
	q, err := resource.ParseQuantity(quantity.Text())
	return value.Number(q.MilliValue() / one.MilliValue()), err == nil && q.MilliValue()%one.MilliValue() == 0
}

// healthcheckOf undoes [unit.probe]. What a probe leaves out has the default of Kubernetes.
func healthcheckOf(probe value.Value) value.Value {
	if !probe.Defined() {
		return probe
	}
	setting := func(key string, fallback, scale float64) value.Value {
		if v := probe.Get(key); v.Defined() {
			fallback = v.Num()
		}
		return value.Number(fallback * scale)
	}
	get := probe.Get("httpGet")
	action := object(
		"http_get", only(get.Defined(), object("path", get.Get("path"), "port", get.Get("port"))),
		"tcp_connect", only(probe.Get("tcpSocket").Defined(), object("port", probe.Get("tcpSocket", "port"))),
		"exec", only(probe.Get("exec").Defined(), object("argv", unescaped(probe.Get("exec", "command")))))
	const millis = 1000
	return object("probe", action, "interval", setting("periodSeconds", 10, millis), "timeout", setting("timeoutSeconds", 1, millis),
		"initial_delay", setting("initialDelaySeconds", 0, millis), "failure_threshold", setting("failureThreshold", 3, 1))
}
