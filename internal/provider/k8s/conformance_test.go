package k8s_test

import (
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon/conformance"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func TestConformance(t *testing.T) { conformance.Run(t, openTarget) }

func TestFaults(t *testing.T) { conformance.RunFaults(t, openTarget) }

func openTarget(t *testing.T) conformance.Target {
	server := kubetest.Start(t)
	n := &namespace{t: t, name: "suite-" + path.Base(t.Name()), server: server, proxy: server.Proxy(t, "limited")}
	n.kubectl("create", "namespace", n.name)
	n.proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		// Only the first page is short, because a listing holds the other tests' objects too.
		if !r.URL.Query().Has("continue") {
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=1000", "limit=1", 1)
		}
		next.ServeHTTP(w, r)
	})
	return n
}

// A namespace is a conformance target whose things are ConfigMaps.
type namespace struct {
	t      *testing.T
	name   string
	stack  string
	server *kubetest.Cluster
	proxy  *kubetest.Proxy
}

func (n *namespace) kubectl(args ...string) string {
	n.t.Helper()
	cmd := exec.CommandContext(n.t.Context(), testenv.Program(n.t, "kubectl"), append(kubectlFlags(n.server), append(args, "-n", n.name)...)...)
	output, err := cmd.Output()
	if err != nil {
		n.t.Fatalf("kubectl %q: %v", args, err)
	}
	return string(output)
}

func (n *namespace) Env() []string { return []string{"KUBECONFIG=" + n.proxy.Kubeconfig} }

func (n *namespace) Project(owner plan.Owner, things []conformance.Thing) map[string]string {
	n.stack = owner.Stack
	var source strings.Builder
	source.WriteString(`import { ConfigMap, PVC, Secret } from "@intentius/chant-lexicon-k8s";` + "\n")
	for _, thing := range things {
		class, props := "ConfigMap", fmt.Sprintf("data: { text: %q }", thing.Text)
		if thing.Secret {
			class, props = "Secret", fmt.Sprintf("stringData: { text: %q }", thing.Text)
		} else if thing.StoresData {
			class, props = "PVC", `accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } }`
		}
		fmt.Fprintf(&source, `export const %s = new %s({ metadata: { namespace: %q, annotations: { "chant.intentius.io/protect": "%t" } }, %s });`+"\n",
			thing.Name, class, n.name, thing.Protected, props)
	}
	return map[string]string{
		"chant.config.ts": fmt.Sprintf(`export default { lexicons: ["k8s"], ownership: { stack: %q, env: %q } };`, owner.Stack, owner.Env),
		"src/things.ts":   source.String(),
	}
}

func (n *namespace) Read(name string) (string, bool) {
	return strings.CutPrefix(n.kubectl("get", "configmap", name, "--ignore-not-found", "-o", "jsonpath={.kind}{.data.text}"), "ConfigMap")
}

func (n *namespace) Edit(name, text string) {
	n.kubectl("patch", "configmap", name, "-p", fmt.Sprintf(`{"data":{"text":%q}}`, text))
}

func (n *namespace) Plant(name, like string) {
	n.kubectl("create", "configmap", name)
	markers := n.kubectl("get", "configmap", like, "-o", `jsonpath="labels":{.metadata.labels},"annotations":{.metadata.annotations}`)
	n.kubectl("patch", "configmap", name, "-p", `{"metadata":{`+markers+`}}`)
}

func (n *namespace) Traffic() (writes int, deleted []string) {
	for _, call := range n.proxy.Calls() {
		if !call.Writes() {
			continue
		}
		if writes++; call.Method == http.MethodDelete && !isBookkeeping(call.URL.Path) {
			deleted = append(deleted, path.Base(call.URL.Path))
		}
	}
	return writes, deleted
}

func isBookkeeping(address string) bool {
	return strings.Contains(address, "/leases") || strings.Contains(address, "/configmaps/cantor-")
}

func (n *namespace) Subject(r *http.Request) string {
	if !n.Writes(r, "") || isBookkeeping(r.URL.Path) {
		return ""
	}
	return path.Base(r.URL.Path)
}

func (n *namespace) Attach(name, owner string) {
	uid := n.kubectl("get", "configmap", owner, "-o", "jsonpath={.metadata.uid}")
	n.kubectl("patch", "configmap", name, "-p", fmt.Sprintf(`{"metadata":{"ownerReferences":[{"apiVersion":"v1","kind":"ConfigMap","name":%q,"uid":%q}]}}`, owner, uid))
}

func (n *namespace) ExpireLocks() {
	leases := &cluster.Resource{GroupKind: object.Lease, APIVersion: "coordination.k8s.io/v1", Plural: "leases", Namespaced: true}
	found, err := n.server.Client.List(n.t.Context(), leases, cluster.ListOptions{Selector: object.BookkeepingLabel})
	for _, lease := range found {
		if strings.HasPrefix(object.Meta(lease, "name"), "cantor-"+n.stack+"-prod-") {
			past := value.Of(map[string]any{"spec": map[string]any{"renewTime": "2020-01-01T00:00:00.000000Z"}})
			_, failure := n.server.Client.Merge(n.t.Context(), leases, lease, past, cluster.WriteOptions{Manager: "suite"})
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		n.t.Fatal(err)
	}
}

func (n *namespace) Outage() {
	n.proxy.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
}

func (n *namespace) Intercept(handle testenv.Interceptor) func() { return n.proxy.Intercept(handle) }

func (n *namespace) Disown(name string) func() {
	n.kubectl("label", "configmap", name, "--overwrite", "chant.intentius.io/stack=another")
	return nil
}

func (*namespace) Writes(r *http.Request, _ string) bool {
	return kubetest.Call{Method: r.Method, URL: r.URL}.Writes()
}

func (*namespace) Refuse(w http.ResponseWriter, _ *http.Request, how conformance.Refusal, message string) {
	code := []int{http.StatusTooManyRequests, http.StatusUnauthorized, http.StatusGone, http.StatusUnprocessableEntity}[how]
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","status":"Failure","code":%d,"reason":%q,"message":%q}`, code, []string{"TooManyRequests", "Unauthorized", "Expired", "Invalid"}[how], message)
}
