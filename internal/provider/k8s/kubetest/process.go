package kubetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// A Cluster is a real etcd, API server and controller manager on loopback. It has no kubelet.
type Cluster struct {
	Kubeconfig string // of an administrator; its context is called local
	Client     *cluster.Client

	dir string // empty if somebody else runs the cluster
}

// Launch starts a cluster with scripts/kube-up, which reads its settings from env.
// The cluster ends with this process at the latest.
func Launch(env ...string) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "cantor-kube-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), dir: dir}
	if err = c.script("kube-up", append(env, "KUBE_OWNER="+strconv.Itoa(os.Getpid()))); err == nil {
		c.Client, err = cluster.ConnectFile(c.Kubeconfig, "")
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Stop ends the cluster and removes its files.
func (c *Cluster) Stop() {
	if c.dir == "" {
		return
	}
	if err := c.script("kube-down", nil); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(c.dir)
}

func (c *Cluster) script(name string, env []string) error {
	cmd := exec.CommandContext(context.Background(), filepath.Join(testenv.Root(), "scripts", name), c.dir)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, output)
	}
	return nil
}
