package value

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Of returns plain Go data as a value without origins. Map keys are sorted, and
// other types convert as encoding/json writes them. It panics on what JSON cannot hold.
func Of(data any) Value {
	switch d := data.(type) {
	case nil:
		return Value{Data: Null{}}
	case Value:
		return d
	case string, bool, float64, BigInt, Null, *Array, *Object:
		return Value{Data: d}
	case []Value:
		return List(d...)
	case []any:
		return listOf(d)
	case []string:
		return listOf(d)
	case map[string]any:
		return recordOf(d)
	case map[string]string:
		return recordOf(d)
	case map[string]Value:
		return recordOf(d)
	}
	var v Value
	text, err := json.Marshal(data)
	if err == nil {
		v, err = DecodeJSON(text)
	}
	if err != nil {
		panic(fmt.Sprintf("value.Of(%T): %v", data, err))
	}
	return v
}

func listOf[T any](data []T) Value {
	items := make([]Value, len(data))
	for i, item := range data {
		items[i] = Of(item)
	}
	return List(items...)
}

func recordOf[T any](data map[string]T) Value {
	fields := make([]Field, 0, len(data))
	for _, key := range slices.Sorted(maps.Keys(data)) {
		fields = append(fields, F(key, Of(data[key])))
	}
	return Record(fields...)
}

// Any returns v as encoding/json would decode it, with a [BigInt] as a [json.Number].
func (v Value) Any() any {
	switch d := v.Data.(type) {
	case string, bool, float64:
		return d
	case BigInt:
		return json.Number(d)
	case *Array:
		items := make([]any, len(d.Items))
		for i, item := range d.Items {
			items[i] = item.Any()
		}
		return items
	case *Object:
		fields := make(map[string]any, len(d.Fields()))
		for _, f := range d.Fields() {
			if f.Value.Defined() {
				fields[f.Key] = f.Value.Any()
			}
		}
		return fields
	}
	return nil
}
