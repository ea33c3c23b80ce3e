package k8s

import (
	"github.com/cantor-iac/cantor/internal/entity"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/workloads"
	"github.com/cantor-iac/cantor/internal/source"
)

var _ lexicon.FileReader = Lexicon{}

// Claims takes workload files.
func (Lexicon) Claims(name string) bool { return workloads.IsFile(name) }

// ReadFiles returns the resources of workload files.
func (l Lexicon) ReadFiles(files []*source.File, c *lexicon.Context) ([]*entity.Entity, source.Diagnostics) {
	return workloads.Entities(files, c, l.Class)
}
