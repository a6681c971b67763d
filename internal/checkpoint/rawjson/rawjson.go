// Package rawjson takes apart a JSON document in place, once encoding/json has validated it.
// Unmarshalling a safetensors header instead, whole or token by token, takes about 1.7 times as
// long, and builds values before a limit can apply: 1.5 GB for a header with one very long shape.
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Value is the text of one value of a valid JSON document.
type Value []byte

// Parse checks that text is JSON, and returns its outermost value.
func Parse(text []byte) (Value, error) {
	if !json.Valid(text) {
		return nil, json.Unmarshal(text, new(struct{})) // which says what is wrong
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8")
	}
	return bytes.TrimSpace(text), nil
}

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return bytes.HasPrefix(v, []byte("{")) }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return bytes.HasPrefix(v, []byte(`"`)) }

// cut splits the text between a pair of brackets at its first comma or colon.
func cut(list []byte) (first Value, rest []byte) {
	depth := 0
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '"':
			for i++; list[i] != '"'; i++ {
				if list[i] == '\\' {
					i++
				}
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case depth == 0 && (c == ',' || c == ':'):
			return bytes.TrimSpace(list[:i]), list[i+1:]
		}
	}
	return bytes.TrimSpace(list), nil
}

// inside returns the text between the brackets of an object or an array.
func (v Value) inside() []byte { return bytes.TrimSpace(v[1 : len(v)-1]) }

// Members yields an object's keys with their values, and nothing for any other value.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if !v.IsObject() {
			return
		}
		for rest, more := v.inside(), true; more && len(rest) > 0; {
			key, afterKey := cut(rest)
			value, afterValue := cut(afterKey)
			rest, more = afterValue, yield(key, value)
		}
	}
}

// Get returns an object's last value for key, and nil if there is none.
func (v Value) Get(key string) Value {
	var found [1]Value
	v.GetAll(found[:], key)
	return found[0]
}

// GetAll is like [Value.Get] for several keys, in one pass.
func (v Value) GetAll(found []Value, keys ...string) {
	for name, value := range v.Members() {
		text := name[1 : len(name)-1]
		if bytes.Contains(text, []byte(`\u00`)) { // no other escape stands for a letter of a key
			text = []byte(name.Text())
		}
		if i := slices.Index(keys, string(text)); i >= 0 {
			found[i] = value
		}
	}
}

// Text returns a string's characters, and "" for any other value.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	if text, err := strconv.Unquote(string(v)); err == nil { // Go has most of JSON's escapes, and reads them faster
		return text
	}
	var text string
	_ = json.Unmarshal(v, &text) // it is a valid string
	return text
}

// Int returns an integer, and false for any other value.
func (v Value) Int() (int64, bool) {
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// Ints returns the first limit items of an array of integers, and nil for any other value.
func (v Value) Ints(limit int) []int64 { return v.IntsBy(limit, Value.Int) }

// IntsBy is like [Value.Ints] for items that toInt converts.
func (v Value) IntsBy(limit int, toInt func(Value) (int64, bool)) []int64 {
	if !bytes.HasPrefix(v, []byte("[")) {
		return nil
	}
	numbers := make([]int64, 0, min(bytes.Count(v, []byte(","))+1, limit))
	for rest := v.inside(); len(rest) > 0 && len(numbers) < limit; {
		item, afterItem := cut(rest)
		n, ok := toInt(item)
		if !ok {
			return nil
		}
		numbers, rest = append(numbers, n), afterItem
	}
	return numbers
}
