// Package all lists the sources that are built into cantor.
package all

import (
	"github.com/cantor-iac/cantor/internal/input"
	"github.com/cantor-iac/cantor/internal/input/gitops"
	"github.com/cantor-iac/cantor/internal/input/helm"
	"github.com/cantor-iac/cantor/internal/input/kustomize"
	"github.com/cantor-iac/cantor/internal/input/manifests"
	"github.com/cantor-iac/cantor/internal/input/workloads"
)

// Sources returns them in the order in which they are read.
func Sources() []input.Source {
	return []input.Source{
		manifests.Source{},
		kustomize.Source{},
		helm.Source{},
		workloads.Source{},
		gitops.Source{},
	}
}
