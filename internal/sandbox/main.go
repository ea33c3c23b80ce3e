// Command sandbox opens a shell in which the manual's walkthroughs can be followed without a cluster or a cloud.
// The shell has the servers that the tests use, all on loopback, and a copy of the examples. It has a
// home folder of its own and inherits few variables, so nothing in it finds the user's credentials.
// scripts/sandbox installs the servers and runs this.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/k8s/kubetest"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

// artifacts is the templateBucket of examples/aws.
const artifacts = "uploads-artifacts"

const gitConfig = "[user]\nname = sandbox\nemail = sandbox@example.test\n"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	home, err := os.MkdirTemp("", "cantor-sandbox-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if err := furnish(home); err != nil {
		return err
	}

	fmt.Fprintln(os.Stderr, "Starting a Kubernetes control plane and moto on 127.0.0.1")
	cluster, err := kubetest.Launch("KUBE_CONTROLLERS=" + kubetest.Controllers)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	go cluster.RunPods(ctx, "")

	var moto awstest.Moto
	defer moto.Stop()
	cloud := awstest.Open(&moto)
	defer cloud.Close()
	if _, err := cloud.Call("s3", "PUT", "/"+artifacts); err != nil {
		return err
	}

	fmt.Fprintln(os.Stderr, "Ready. All of it is removed when you exit.")
	// A start-up file could point the shell at a real cluster.
	shell := exec.CommandContext(ctx, "bash", "--norc")
	shell.Dir = home
	shell.Env = append(cloud.Env(), "KUBECONFIG="+cluster.Kubeconfig, "HOME="+home, `PS1=sandbox \w $ `)
	for _, name := range []string{"PATH", "TERM", "LANG", "EDITOR"} {
		shell.Env = append(shell.Env, name+"="+os.Getenv(name))
	}
	shell.Stdin = os.Stdin
	shell.Stdout = os.Stdout
	shell.Stderr = os.Stderr
	err = shell.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		// That is the status of the user's last command.
		return nil
	}
	return err
}

func furnish(home string) error {
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(home, "examples"), os.DirFS(filepath.Join(testenv.Root(), "examples")))
}
