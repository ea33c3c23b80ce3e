// Package all lists the lexicons that are built into cantor.
package all

import (
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/provider/aws"
	"github.com/cantor-iac/cantor/internal/provider/azure"
	"github.com/cantor-iac/cantor/internal/provider/k8s"
)

// Lexicons returns them in the order in which they are applied.
func Lexicons() []lexicon.Lexicon {
	return []lexicon.Lexicon{aws.Lexicon{}, azure.New(), k8s.New()}
}
