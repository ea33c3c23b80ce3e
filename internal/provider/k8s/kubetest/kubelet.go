package kubetest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/bounded"
)

var pods = &cluster.Resource{GroupKind: object.Pod, APIVersion: "v1", Plural: "pods", Namespaced: true}

// RunPods stands in for a kubelet in one namespace, or with "" in all, until ctx ends, so that the real controllers
// have pods to judge. A pod that is not restarted completes, and any other becomes ready. One whose image has
// "broken" in it fails, and one with "slow" never starts.
func (c *Cluster) RunPods(ctx context.Context, namespace string) {
	for bounded.Sleep(ctx, 100*time.Millisecond) == nil {
		// What fails is tried again in the next round.
		found, _ := c.Client.List(ctx, pods, cluster.ListOptions{Namespace: namespace})
		for _, pod := range found {
			if status := statusFor(pod); status != nil {
				_, _ = c.Client.Do(ctx, cluster.Request{
					Method: http.MethodPatch, Path: pods.Path(object.Meta(pod, "namespace"), object.Meta(pod, "name")) + "/status",
					ContentType: "application/merge-patch+json", Body: value.Of(fields{"status": status}),
				})
			}
		}
	}
}

type fields = map[string]any

// statusFor returns the status that a pod is to get, or nil.
func statusFor(pod value.Value) fields {
	container := pod.Get("spec", "containers").Items()[0]
	image := container.Get("image").Str()
	if pod.Get("status", "containerStatuses").Defined() || strings.Contains(image, "slow") {
		return nil
	}
	status := func(phase string, ready bool, state fields) fields {
		readiness := map[bool]string{true: "True", false: "False"}[ready]
		return fields{
			"phase":      phase,
			"conditions": []any{fields{"type": "Ready", "status": readiness, "lastTransitionTime": time.Now().UTC().Format(time.RFC3339)}},
			"containerStatuses": []any{
				fields{"name": container.Get("name"), "image": image, "imageID": "", "ready": ready, "restartCount": 0, "state": state},
			},
		}
	}
	isBroken := strings.Contains(image, "broken")
	runsOnce := pod.Get("spec", "restartPolicy").Str() != "Always"
	switch {
	case runsOnce && isBroken:
		return status("Failed", false, fields{"terminated": fields{"exitCode": 1, "reason": "Error", "message": "relation orders does not exist"}})
	case runsOnce:
		return status("Succeeded", false, fields{"terminated": fields{"exitCode": 0, "reason": "Completed"}})
	case isBroken:
		return status("Pending", false, fields{"waiting": fields{"reason": "ImagePullBackOff", "message": "the image is not there"}})
	}
	return status("Running", true, fields{"running": fields{}})
}
