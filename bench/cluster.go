package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
)

// A stage is a project and a real API server. No controllers run, so nothing else competes for the cores.
type stage struct {
	*bench
	ours, kubectl command
	transport     http.RoundTripper
	server        *url.URL
}

func (b *bench) cluster(growth bool) error {
	// Its rate limit, and so its speed, differs much between releases.
	version, err := command{args: []string{"kubectl", "version", "--client"}}.output()
	if err != nil {
		return err
	}
	release, _, _ := strings.Cut(string(version), "\n")
	b.note(true, "kubectl: %s", release)
	var plan sample
	err = b.onCluster(1_000, func(s *stage) (err error) {
		if plan, err = s.plans(); err != nil {
			return err
		}
		return s.firstApplies()
	})
	if err != nil {
		return err
	}
	if !growth {
		return nil
	}
	return b.onCluster(10_000, func(s *stage) error {
		samples, err := medians(3, s.in("bench", "plan", "--detailed-exitcode"))
		if err == nil {
			b.noteGrowth("plan 10,000", plan, samples[0])
		}
		return err
	})
}

// onCluster applies n objects to a new cluster, in the namespace and stack bench.
func (b *bench) onCluster(n int, work func(*stage) error) error {
	dir, err := b.generate(n)
	if err != nil {
		return err
	}
	cluster, err := kubetest.Launch("KUBE_CONTROLLERS=none")
	if err != nil {
		return err
	}
	defer cluster.Stop()
	env := []string{"KUBECONFIG=" + cluster.Kubeconfig, "KUBECACHEDIR=" + filepath.Join(dir, "cache")}
	s := &stage{bench: b, ours: command{dir, env, []string{b.cantor}}, kubectl: command{dir, env, []string{"kubectl"}}}
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	if err != nil {
		return err
	}
	if s.transport, err = rest.TransportFor(config); err != nil {
		return err
	}
	if s.server, err = url.Parse(config.Host); err != nil {
		return err
	}
	_, err = medians(1,
		s.kubectl.with("create", "namespace", "bench"),
		s.ours.with("build", "-o", "all.yaml"),
		s.in("bench", "apply", "--yes"))
	if err != nil {
		return err
	}
	return work(s)
}

func (s *stage) in(namespace string, args ...string) command {
	return s.ours.with(args...).with("--namespace", namespace, "--stack", namespace)
}

func (s *stage) peer(verb, namespace string) command {
	return s.kubectl.with(verb, "--server-side", "-n", namespace, "-f", "all.yaml")
}

// plans measures the work on objects that are as declared. Both tools fail here if they see a difference.
func (s *stage) plans() (sample, error) {
	plan := s.in("bench", "plan", "--detailed-exitcode", "--strict")
	apply := s.in("bench", "apply", "--yes", "--prune")
	for _, c := range []command{plan, apply} {
		seen, err := s.watch(c, 0)
		if err != nil {
			return sample{}, err
		}
		s.note(seen.writes == 0, "%s of 1,000 unchanged objects sends %d reads and %d writes", c.args[1], len(seen.reads), seen.writes)
	}
	if err := s.floor(plan); err != nil {
		return sample{}, err
	}
	samples, err := medians(3, plan, s.peer("diff", "bench"), apply)
	if err != nil {
		return sample{}, err
	}
	// kubectl's first apply records it as a manager, so only its later ones change nothing.
	theirs, err := medians(3, s.peer("apply", "bench"))
	if err != nil {
		return sample{}, err
	}
	s.compare(comparison{"plan 1,000", "kubectl diff --server-side", samples[0], samples[1], 15})
	s.compare(comparison{"no-op apply with prune, 1,000", "kubectl apply --server-side", samples[2], theirs[0], 6})
	return samples[0], nil
}

func (s *stage) send(method, path, accept, body string) error {
	request, err := http.NewRequest(method, s.server.String()+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", accept)
	if body != "" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return err
}

func (s *stage) reconcile() error {
	const drifted = 100
	var group errgroup.Group
	group.SetLimit(4)
	for i := range drifted {
		group.Go(func() error {
			return s.send(http.MethodPatch, fmt.Sprintf("/apis/apps/v1/namespaces/bench/deployments/app-%d",
				5*i), plainJSON, `{"spec":{"replicas":7}}`)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	reconcile := s.in("bench", "reconcile", "--json")
	if out, err := reconcile.output(); err != nil || strings.Count(string(out), `"edit-declaration"`) != drifted {
		return fmt.Errorf("reconcile did not find %d edits: %w", drifted, err)
	}
	samples, err := medians(5, reconcile, s.in("bench", "plan"))
	if err == nil {
		ratio := float64(samples[0].elapsed) / float64(samples[1].elapsed)
		s.note(ratio <= 3, "reconcile of 100 drifted fields in 1,000 objects takes %s: %.1f times their plan; the goal is at most 3",
			duration(samples[0].elapsed), ratio)
	}
	return err
}

func (s *stage) firstApplies() error {
	var ours, theirs []sample
	for round := range 3 {
		a := fmt.Sprint("ours-", round)
		b := fmt.Sprint("theirs-", round)
		samples, err := medians(1,
			s.kubectl.with("create", "namespace", a),
			s.kubectl.with("create", "namespace", b),
			s.peer("apply", b),
			s.in(a, "apply", "--yes"))
		if err != nil {
			return err
		}
		ours = append(ours, samples[3])
		theirs = append(theirs, samples[2])
	}
	s.compare(comparison{"first apply, 1,000", "kubectl apply --server-side", median(ours), median(theirs), 1.5})
	return nil
}
