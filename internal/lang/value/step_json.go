package value

import "encoding/json"

// elementStep is the JSON of a step into a list. A step into an object is its key alone.
type elementStep struct {
	Index int    `json:"index"`
	Key   string `json:"key,omitempty"`
}

// MarshalJSON implements [json.Marshaler], so that a stored path reads back as the same steps.
func (s Step) MarshalJSON() ([]byte, error) {
	if s.Element {
		return json.Marshal(elementStep{Index: s.Index, Key: s.Key})
	}
	return json.Marshal(s.Key)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (s *Step) UnmarshalJSON(data []byte) error {
	*s = Step{}
	if json.Unmarshal(data, &s.Key) == nil {
		return nil
	}
	var element elementStep
	err := json.Unmarshal(data, &element)
	*s = Step{Key: element.Key, Index: element.Index, Element: true}
	return err
}
