package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// readiness says whether o is ready and, if not, what it waits for. An error means that it has failed.
func readiness(o value.Value) (ready bool, waitingFor string, err error) {
	// To kstatus, work is current once it has started, and a Pod even when it has failed.
	if relate.RunsToCompletion(o) {
		return completion(o)
	}
	var u unstructured.Unstructured
	if err := u.UnmarshalJSON([]byte(o.JSON())); err != nil {
		return false, "", err
	}
	result, err := status.Compute(&u)
	if err != nil {
		return false, "", err
	}
	if result.Status == status.FailedStatus {
		return false, "", errors.New(cmp.Or(stallOf(o), result.Message))
	}
	return result.Status == status.CurrentStatus, result.Message, nil
}

// readiness is that of o, unless t is a Job that is not meant to run yet and that nothing waits for.
func (t *target) readiness(o value.Value) (ready bool, waitingFor string, err error) {
	if t.key.GroupKind == object.Job && o.Get("spec", "suspend").True() && !t.runsOnce {
		return true, "", nil
	}
	return readiness(o)
}

func condition(o value.Value, kind string) value.Value {
	for _, c := range o.Get("status", "conditions").Items() {
		if c.Get("type").Str() == kind {
			return c
		}
	}
	return value.Value{}
}

func isTrue(condition value.Value) bool { return condition.Get("status").Str() == "True" }

// reasonOf joins the reason and the message of a condition, a status or a container's state.
func reasonOf(v value.Value) string {
	const longest = 300
	parts := []string{v.Get("reason").Str(), source.Shorten(strings.TrimSpace(v.Get("message").Str()), longest)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// stallOf returns why a Deployment has given up, or "".
func stallOf(o value.Value) string {
	if progress := condition(o, "Progressing"); progress.Get("reason").Str() == "ProgressDeadlineExceeded" {
		return reasonOf(progress)
	}
	return ""
}

// completion is the readiness of a Job, or of a Pod that is not restarted.
func completion(o value.Value) (ready bool, waitingFor string, err error) {
	state := o.Get("status")
	switch phase := state.Get("phase").Str(); {
	case isTrue(condition(o, "Complete")), phase == "Succeeded":
		return true, "", nil
	case isTrue(condition(o, "Failed")):
		return false, "", errors.New(cmp.Or(reasonOf(condition(o, "Failed")), "the Job has failed"))
	case phase == "Failed":
		return false, "", errors.New(cmp.Or(reasonOf(state), "the Pod has failed"))
	case phase != "":
		return false, "it has not completed: it is " + strings.ToLower(phase), nil
	case o.Get("spec", "suspend").True():
		return false, "it has not completed: it is suspended", nil
	}
	count := func(key string) int { return int(state.Get(key).Num()) }
	return false, fmt.Sprintf("it has not completed: %d active, %d succeeded, %d failed", count("active"), count("succeeded"), count("failed")), nil
}

// troubleOfPods returns what keeps the newest troubled pod of a workload from working, or "".
func (s *session) troubleOfPods(ctx context.Context, o value.Value) string {
	pods := s.podsOf(ctx, o)
	slices.SortStableFunc(pods, func(a, b value.Value) int {
		return cmp.Compare(object.Meta(b, "creationTimestamp"), object.Meta(a, "creationTimestamp"))
	})
	for _, pod := range pods {
		if trouble := troubleOf(pod); trouble != "" {
			return s.Secrets.Redact("pod " + object.Meta(pod, "name") + ": " + trouble)
		}
	}
	// There is no pod to ask if a quota or an admission policy refuses them.
	if failure := condition(o, "ReplicaFailure"); isTrue(failure) {
		return s.Secrets.Redact(reasonOf(failure))
	}
	return ""
}

func (s *session) podsOf(ctx context.Context, o value.Value) []value.Value {
	if object.KindOf(o) == object.Pod {
		return []value.Value{o}
	}
	var labels []string
	for _, f := range o.Get("spec", "selector", "matchLabels").Fields() {
		labels = append(labels, f.Key+"="+f.Value.Str())
	}
	selectors := []string{strings.Join(labels, ",")}
	if object.KindOf(o) == object.Job {
		// The label by which kubectl finds them, in its old and its new form.
		selectors = append(selectors, "job-name="+object.Meta(o, "name"), "batch.kubernetes.io/job-name="+object.Meta(o, "name"))
	}
	kind := s.api.Preferred(object.Pod)
	for _, selector := range selectors {
		if kind == nil || selector == "" || !o.Get("spec", "template").Defined() {
			continue
		}
		// Without the right to list pods, the workload's own status is all there is to tell.
		pods, _ := s.client.List(ctx, kind, cluster.ListOptions{Namespace: object.Meta(o, "namespace"), Selector: selector})
		pods = filter(pods, func(pod value.Value) bool { return !isOfEarlierRun(pod, o) })
		if len(pods) > 0 {
			return pods
		}
	}
	return nil
}

// isOfEarlierRun reports whether a pod is left from a Job of the same name that has been replaced.
func isOfEarlierRun(pod, o value.Value) bool {
	return slices.ContainsFunc(pod.Get("metadata", "ownerReferences").Items(), func(ref value.Value) bool {
		return object.KindOf(ref) == object.Job && ref.Get("uid").Str() != uidOf(o)
	})
}

func troubleOf(pod value.Value) string {
	state := pod.Get("status")
	for _, container := range slices.Concat(state.Get("initContainerStatuses").Items(), state.Get("containerStatuses").Items()) {
		if trouble := troubleOfContainer(container); trouble != "" {
			return "container " + container.Get("name").Str() + " " + trouble
		}
	}
	if scheduled := condition(pod, "PodScheduled"); scheduled.Defined() && !isTrue(scheduled) {
		return reasonOf(scheduled)
	}
	return reasonOf(state)
}

func troubleOfContainer(container value.Value) string {
	exit := func(ended value.Value) string {
		if ended.Get("exitCode").Num() == 0 {
			return ""
		}
		return strings.TrimSuffix(fmt.Sprintf("exited with %s: %s", ended.Get("exitCode").Text(), reasonOf(ended)), ": ")
	}
	waiting := container.Get("state", "waiting")
	switch waiting.Get("reason").Str() {
	case "", "ContainerCreating", "PodInitializing":
		return exit(container.Get("state", "terminated"))
	}
	return joinReasons("is waiting: "+reasonOf(waiting), exit(container.Get("lastState", "terminated")))
}
