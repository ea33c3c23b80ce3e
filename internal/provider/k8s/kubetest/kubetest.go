// Package kubetest runs a real Kubernetes control plane for tests.
package kubetest

import (
	"os"
	"sync"
	"testing"

	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// reuseVariable names the kubeconfig of a throwaway cluster that tests use instead of starting one.
const reuseVariable = "CANTOR_TEST_KUBECONFIG"

// Controllers are those whose children and bookkeeping a plan meets in a real cluster.
const Controllers = "namespace,garbagecollector,deployment,replicaset,horizontalpodautoscaling," +
	"job,ttl-after-finished,endpoint,endpointslice,root-ca-cert-publisher,persistentvolume-binder,pvc-protection,pv-protection"

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Start returns the cluster that all tests of this process share, so each needs
// a stack and namespaces of its own. A marked object that names no stack needs an
// environment of its own, or every test's plan lists it. TestMain should call [Stop].
func Start(t testing.TB) *Cluster {
	t.Helper()
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"} {
		testenv.Program(t, program)
	}
	shared.once.Do(func() {
		if path := os.Getenv(reuseVariable); path != "" {
			shared.cluster = &Cluster{Kubeconfig: path}
			shared.cluster.Client, shared.err = cluster.ConnectFile(path, "")
		} else {
			shared.cluster, shared.err = Launch("KUBE_CONTROLLERS=" + Controllers)
		}
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.cluster
}

// Stop ends the shared cluster, if a test started it.
func Stop() {
	if shared.cluster != nil {
		shared.cluster.Stop()
	}
}
