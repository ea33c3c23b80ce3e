package reconcile

// Files returns the files that the row's own edit changes, or nil if it has none.
func (r *Row) Files() []*FileChange {
	if !r.proven {
		return nil
	}
	return r.candidates[0].Files()
}
