package lexicon

import "sync"

// Contacts hold the connections over which a build's questions were answered, for the reading of the
// same target that follows at once. A nil *Contacts holds nothing.
type Contacts struct{ open sync.Map }

// Leave keeps a contact under a key of the lexicon's own.
func (c *Contacts) Leave(key, contact any) {
	if c != nil {
		c.open.Store(key, contact)
	}
}

// Take returns a contact, or nil. It gives each only once, since what a contact has learnt grows old.
func (c *Contacts) Take(key any) any {
	if c == nil {
		return nil
	}
	contact, _ := c.open.LoadAndDelete(key)
	return contact
}
