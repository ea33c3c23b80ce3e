package lexicon

import "github.com/cantor-iac/cantor/internal/lang/entity"

// Options that any resource takes in its second argument. Both are on unless they are false.
const (
	// ValidateOption checks the resource against its schema.
	ValidateOption = "Validate"
	// InferOption lets a lexicon move the resource's fields, or add those that follow from others.
	InferOption = "Infer"
)

// Off reports whether e turns an option off.
func Off(e *entity.Entity, option string) bool { return e.Instance.Options.Get(option).Data == false }
