package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"strconv"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/layout"
)

// jsonValue is the text of one value of a valid JSON document. It is taken apart in place, because
// unmarshalling builds all that a header holds before any limit applies, and matches keys in any case.
type jsonValue []byte

func parseJSON(text []byte) (jsonValue, error) {
	if !json.Valid(text) {
		return nil, json.Unmarshal(text, new(struct{})) // which says what is wrong
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8")
	}
	return bytes.TrimSpace(text), nil
}

func (v jsonValue) isObject() bool { return bytes.HasPrefix(v, []byte("{")) }
func (v jsonValue) isArray() bool  { return bytes.HasPrefix(v, []byte("[")) }
func (v jsonValue) isString() bool { return bytes.HasPrefix(v, []byte(`"`)) }

// parts yields an array's items, or an object's keys and values in turn.
func (v jsonValue) parts() iter.Seq[jsonValue] {
	return func(yield func(jsonValue) bool) {
		inner, start, depth := v[1:len(v)-1], 0, 0
		for i := 0; i < len(inner); i++ {
			switch inner[i] {
			case '"':
				for i++; inner[i] != '"'; i++ {
					if inner[i] == '\\' {
						i++
					}
				}
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case ',', ':':
				if depth > 0 {
					continue
				}
				if !yield(bytes.TrimSpace(inner[start:i])) {
					return
				}
				start = i + 1
			}
		}
		if last := bytes.TrimSpace(inner[start:]); len(last) > 0 {
			yield(last)
		}
	}
}

// members yields an object's keys with their values, and nothing for any other value.
func (v jsonValue) members() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		if !v.isObject() {
			return
		}
		var key jsonValue
		for part := range v.parts() {
			if key == nil {
				key = part
				continue
			}
			if !yield(key.text(), part) {
				return
			}
			key = nil
		}
	}
}

// text returns a string's characters, and "" for any other value.
func (v jsonValue) text() string {
	if !v.isString() {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	var text string
	_ = json.Unmarshal(v, &text) // it is a valid string
	return text
}

// integers reads an array of integers, and returns nil for anything else.
// It stops just past layout.MaxRank, where the tensor will be refused.
func (v jsonValue) integers() []int64 {
	if !v.isArray() {
		return nil
	}
	numbers := []int64{}
	for item := range v.parts() {
		n, err := strconv.ParseInt(string(item), 10, 64)
		if err != nil {
			return nil
		}
		if numbers = append(numbers, n); len(numbers) > layout.MaxRank {
			break
		}
	}
	return numbers
}
